"""Browsing corpora and the outputs in them."""

from collections import Counter

from django.db.models import Count, Exists, OuterRef, Subquery
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from d2s_eval.corpus.models import Item, Task
from d2s_eval.web.pages import ResearcherRequest, page_of
from generation.attention_shades import shaded
from generation.models import Output, SystemVersion
from generation.versions import written_versions, written_versions_by_corpus


def corpora(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    rows = written_versions_by_corpus(workspace, workspace.corpora.counted()).items()
    return render(request, "generation/corpora.html", {"rows": rows})


def corpus(request: ResearcherRequest, name: str) -> HttpResponse:
    found = get_object_or_404(request.user.workspace.corpora, name=name)
    tasks = [task for task in Task if found.items.to_write(task).exists()] or [Task.SLIDE]
    task = next((task for task in tasks if task == request.GET.get("task")), tasks[0])
    versions = written_versions(found, task).values()
    outputs = Output.objects.filter(item__corpus=found, item__task=task, version__in=versions)
    written = Counter(dict(outputs.values_list("version").annotate(Count("item", distinct=True))))
    items = (
        found.items.to_write(task)
        .select_related("paper")
        .only("corpus", "key", "title", "paper__key", "paper__title")
    )
    shown = _version_named(request)
    if shown:
        written_by = shown.outputs.filter(item=OuterRef("pk"))
        items = items.filter(Exists(written_by)).annotate(
            output=Subquery(written_by.values("text")[:1]),
            rendering=Subquery(written_by.values("rendering")[:1]),
        )
    context = {
        "corpus": found,
        "shown": shown,
        "task": task,
        "has_both_tasks": len(tasks) > 1,
        "systems": [(version, written[version.pk]) for version in versions],
        "page": page_of(request, items),
    }
    return render(request, "generation/corpus.html", context)


def _version_named(request: ResearcherRequest) -> SystemVersion | None:
    """Find the version whose outputs the address asks for, as a finished run's link does."""
    if not (name := request.GET.get("system")):
        return None
    versions = SystemVersion.objects.filter(system__workspace=request.user.workspace, system__name=name)
    for version in versions.select_related("system"):
        if str(version.number) == request.GET.get("version"):
            return version
    raise Http404


def item(request: ResearcherRequest, pk: int) -> HttpResponse:
    items = Item.objects.filter(corpus__workspace=request.user.workspace).select_related("corpus", "paper")
    found = get_object_or_404(items, pk=pk)
    outputs = found.outputs.filter(
        version__system__workspace=request.user.workspace
    )  # Not an unfinished upload's.
    outputs = (
        outputs.select_related("version__system", "rendering")
        .prefetch_related("rendering__pages")
        .order_by("version__system", "version", "writer")
    )
    if found.task == Task.SUMMARY:
        extracts = sorted(
            ((output, shaded(output)) for output in outputs), key=lambda extract: not extract[1]
        )
        return render(request, "generation/summary.html", {"item": found, "extracts": extracts})
    context = {
        "item": found,
        "outputs": outputs,
        "metadata": found.metadata.items(),
        "quiz": found.quiz.all(),
    }
    return render(request, "generation/item.html", context)
