"""Creating, designing and running a study."""

from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, OuterRef, Q, Subquery
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation import lifecycle
from annotation.checks import check_design
from annotation.corpora import delete_corpus
from annotation.forms.design import design_editor
from annotation.forms.studies import NewStudyForm, PersonalLinksForm
from annotation.models import Kind, Place, Rater, Study, Task
from annotation.monitoring import plan_with_answers, progress
from annotation.presets import suggest_design
from d2s_eval.addresses import absolute_url
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.pages import ResearcherRequest, errors_as_messages, errors_on, page_of, posted, posted_value
from d2s_eval.tables import attachment
from design import files

TRANSITIONS: dict[str, Callable[..., None]] = {
    "pilot": lifecycle.start_pilot,
    "open": lifecycle.open_study,
    "pause": lifecycle.pause_study,
    "close": lifecycle.close_study,
}


def get_study(request: ResearcherRequest, name: str, task: Task | None = Task.RATING) -> Study:
    """With no task, a study or a labelling project."""
    return get_object_or_404(
        request.user.workspace.studies.filter(task__in=[task] if task else Task.values), name=name
    )


def chosen_kind(request: ResearcherRequest, study: Study) -> dict[str, Any]:
    """Whose answers a page shows (`?data=pilot`), and the kinds that it can switch to."""
    present = set(study.raters.values_list("kind", flat=True))
    kinds = [kind for kind in (Kind.REAL, Kind.PILOT, Kind.SIMULATED) if kind == Kind.REAL or kind in present]
    default = Kind.REAL if study.is_frozen or len(kinds) == 1 else kinds[1]
    asked = request.GET.get("data", default)
    if asked not in (Kind.REAL, Kind.PILOT, Kind.SIMULATED):
        raise Http404
    return {"study": study, "kind": Kind(asked), "kinds": list(dict.fromkeys([*kinds, Kind(asked)]))}


def studies(request: ResearcherRequest) -> HttpResponse:
    places = Place.objects.filter(plan=OuterRef("plan")).order_by("-number").values("number")[:1]
    finished = Count("raters", Q(raters__kind=Kind.REAL, raters__status=Rater.Status.COMPLETE))
    rows = (
        request.user.workspace.studies.filter(task=Task.RATING)
        .annotate(places=Subquery(places), finished=finished)
        .order_by("-pk")
    )
    context = {"page": page_of(request, rows), "has_items": request.user.workspace.corpora.exists()}
    return render(request, "studies/list.html", context)


def new_study(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    corpus = request.GET.get("corpus", "")
    initial = {"corpus": corpus, "name": corpus, "preset": request.GET.get("preset", "default")}
    form = NewStudyForm(workspace, initial=initial, **posted(request))
    design = None
    if form.is_valid():
        config = form.cleaned_data["config"]
        with errors_on(form, "config" if config else "corpus"):
            suggested = suggest_design(form.cleaned_data["corpus"], form.cleaned_data["preset"])
            design = (
                files.from_toml(config.name, config.read(files.MAX_BYTES + 1), suggested)
                if config
                else suggested
            )
    if design:
        with errors_on(form):
            return redirect(
                lifecycle.create_study(workspace, form.cleaned_data["name"], design, by=request.user)
            )
    return render(request, "studies/new.html", {"form": form, "has_items": workspace.corpora.exists()})


def overview(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_study(request, name)
    context = chosen_kind(request, study)
    context["events"] = study.events.all()[:50]
    if not study.is_frozen:
        context["check"] = check_design(study)
        context["generating"] = study.workspace.jobs.filter(queue=Queue.GPU, status__in=Job.ACTIVE).defer(
            "arguments"
        )
    if (study.is_frozen or context["kind"] != Kind.REAL) and (
        plan := plan_with_answers(study, context["kind"])
    ):
        context |= {"progress": progress(plan, context["kind"]), "systems": plan.versions_by_name().values()}
    return render(request, "studies/overview.html", context)


def design(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_study(request, name)
    editor = design_editor(study, request.POST if request.method == "POST" else None)
    if request.method == "POST" and (new := editor.design()):
        with errors_on(editor.settings):
            lifecycle.redesign(study, new, by=request.user)
            messages.success(request, "The design is saved.")
            return redirect(study)
    return render(request, "studies/design.html", {"study": study, "editor": editor})


def design_file(request: ResearcherRequest, name: str) -> HttpResponseBase:
    study = get_study(request, name)
    return attachment([files.to_toml(study.design).encode()], f"{study}.toml", "application/toml")


def recruit(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_study(request, name, task=None)
    form = PersonalLinksForm(**posted(request))
    if form.is_valid():
        with errors_on(form, "people"):
            lifecycle.make_personal_links(study, form.cleaned_data["people"])
            return redirect("recruit", name)
    page = page_of(request, study.links.filter(is_personal=True).select_related("rater"))
    context = {
        "study": study,
        "design": study.terms,
        "form": form,
        "page": page,
        "personal": [(link, absolute_url(link.get_absolute_url(), request)) for link in page],
        "url": lifecycle.recruiting_url(study, request),
        "pilot_url": absolute_url(lifecycle.shared_link(study, Kind.PILOT).get_absolute_url(), request),
        "is_public": bool(settings.PUBLIC_URL),
    }
    return render(request, "studies/recruit.html", context)


@require_POST
def remove_corpus(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    with errors_as_messages(request):
        delete_corpus(corpus)
        return redirect("corpora")
    return redirect("corpus", name)


@require_POST
def replace_links(request: ResearcherRequest, name: str, pk: int | None = None) -> HttpResponse:
    study = get_study(request, name, task=None)
    personal = None if pk is None else get_object_or_404(study.links, pk=pk, is_personal=True)
    lifecycle.replace_links(study, personal, by=request.user)
    return redirect("recruit", name)


@require_POST
def act(request: ResearcherRequest, name: str, action: str) -> HttpResponse:
    """The buttons of the overview."""
    study, by = get_study(request, name), request.user
    with errors_as_messages(request):
        match action:
            case "preview":
                return redirect(lifecycle.prepare_preview(study))
            case "generate":
                lifecycle.generate_missing(study)
            case "clone":
                return redirect(lifecycle.clone_study(study, posted_value(request, "name", str), by=by))
            case "delete":
                lifecycle.delete_study(study)
                return redirect("studies")
            case "add-places":
                if lifecycle.add_places(study, posted_value(request, "count", int), by=by):
                    messages.info(
                        request, "Those places need new outputs. Add them again when these jobs are done."
                    )
                    return redirect("jobs")
            case _ if action in TRANSITIONS:
                TRANSITIONS[action](study, by=by)
                if action in ("pilot", "open"):
                    return redirect("recruit", name)
            case _:
                raise Http404
    return redirect(study)
