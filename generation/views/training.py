"""Starting a training from a page, and following it."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from d2s_eval.engine.shipped import shipped_records
from d2s_eval.engine.training.recipes import best_check
from d2s_eval.web.pages import ResearcherRequest, data_url, errors_as_messages, errors_on, page_of, posted
from generation.forms import TrainingForm
from generation.training import start_training, use_weights


def trainings(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    form = TrainingForm(workspace, **posted(request))
    if form.is_valid():
        with errors_on(form):
            return redirect(start_training(workspace, **form.cleaned_data))
    page = page_of(request, workspace.trainings.select_related("job").defer("job__arguments"))
    replaced = set(workspace.trainings.filter(is_in_use=True).values_list("model", flat=True))
    context = {"form": form, "page": page, "shipped": sorted(shipped_records().items()), "replaced": replaced}
    return render(request, "generation/trainings.html", context)


@require_POST
def use(request: ResearcherRequest, model: str, pk: int) -> HttpResponse:
    """Switch a model to a training's weights. Number 0 means the shipped weights."""
    with errors_as_messages(request):
        use_weights(request.user.workspace, model, pk or None)
    return redirect("trainings")


def training(request: ResearcherRequest, pk: int) -> HttpResponse:
    row = get_object_or_404(request.user.workspace.trainings.select_related("job"), pk=pk)
    return _show(request, str(row), row.record, row.curve, job=row.job)


def shipped_training(request: ResearcherRequest, model: str) -> HttpResponse:
    if (record := shipped_records().get(model)) is None:
        raise Http404
    return _show(request, f"{model} (as shipped)", record, record["curve"])


def _show(
    request: ResearcherRequest,
    title: str,
    record: dict[str, Any],
    curve: list[dict[str, Any]],
    **context: Any,
) -> HttpResponse:
    if curve:
        from generation.curves import draw_curve

        context |= {"best": best_check(curve), "figure": data_url(draw_curve(curve, best_check(curve)))}
    return render(
        request, "generation/training.html", {"title": title, "record": record, "curve": curve, **context}
    )
