"""A labelling project's pages, for researchers. The Recruit page is shared with every type of study."""

from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation import lifecycle
from annotation.cohorts import Cohort
from annotation.labelling import projects, results, tasks
from annotation.labelling.blinding import blind
from annotation.labelling.exports import LabelTable, export_labels
from annotation.labelling.forms import NewProjectForm, project_editor
from annotation.labelling.lookups import get_project, labelling_projects
from annotation.models import Kind, Study
from annotation.payment import with_prolific_id
from annotation.views.designs import edit_design
from annotation.views.studies import overview_context, shared_action
from d2s_eval.corpus.models import Paper, Split
from d2s_eval.design.files import validated
from d2s_eval.design.labelling import Labelling
from d2s_eval.jobs.registry import task_name
from d2s_eval.stats.report import build_report
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages, errors_on, page_of, posted, posted_value


def index(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    corpora = workspace.corpora.with_documents()
    form = NewProjectForm(**posted(request))
    form.fields["corpus"].queryset = corpora  # type: ignore[attr-defined]
    if form.is_valid():
        corpus, papers = form.cleaned_data["corpus"], form.cleaned_data["papers"].replace(",", " ").split()
        split = Split.TRAIN.value if not papers and corpus.papers.filter(split=Split.TRAIN).exists() else ""
        with errors_on(form):
            design = validated(Labelling, {"corpus": corpus.name, "papers": papers, "split": split})
            return redirect(
                lifecycle.create_study(workspace, form.cleaned_data["name"], design, by=request.user)
            )
    page = page_of(request, labelling_projects(workspace))
    return render(
        request, "labelling/index.html", {"form": form, "page": page, "has_papers": corpora.exists()}
    )


def overview(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_project(request, name)
    context = overview_context(Cohort(study, Kind.REAL))
    if projects.lines_of(study).filter(evidence__isnull=True).exists():
        jobs = study.workspace.jobs.filter(task=task_name(tasks.find_evidence))
        context["job"] = jobs.filter(arguments__plan_id=study.plan_id).first()
    return render(request, "labelling/overview.html", context)


def design(request: ResearcherRequest, name: str) -> HttpResponse:
    return edit_design(request, get_project(request, name), project_editor, "labelling/design.html")


def annotators(request: ResearcherRequest, name: str) -> HttpResponse:
    study = get_project(request, name)
    page = page_of(request, with_prolific_id(results.annotators(study), request.GET.get("participant", "")))
    context = {
        "study": study,
        "on_prolific": study.is_on_prolific(),
        "page": page,
        "rows": [(each, results.seconds_a_line(each), results.flags(each)) for each in page],
        "report": build_report(results.agreement(study)) if page else None,
    }
    return render(request, "labelling/annotators.html", context)


def lines(request: ResearcherRequest, name: str) -> HttpResponse:
    """Show the adjudication queue or the other lines, and take a verdict."""
    study = get_project(request, name)
    if request.method == "POST":
        return _give_verdict(request, study)
    show = request.GET.get("show", "ties" if study.is_frozen else "all")
    if show not in results.FILTERS:
        raise Http404
    page = page_of(request, results.voted_lines(study, show).select_related("item"))
    papers = Paper.objects.in_bulk({line.paper_id for line in page})
    shown = {
        line.pk: drawn
        for paper in papers.values()
        for own in [[line for line in page if line.paper_id == paper.pk]]
        for line, drawn in zip(own, blind(own, paper.document).lines, strict=True)
    }
    rows = [(line, papers[line.paper_id], shown[line.pk]) for line in page]
    context = {"study": study, "page": page, "rows": rows, "show": show, "filters": list(results.FILTERS)}
    return render(request, "labelling/lines.html", context)


def _give_verdict(request: ResearcherRequest, study: Study) -> HttpResponse:
    with errors_as_messages(request):
        line = get_object_or_404(projects.lines_of(study), pk=posted_value(request, "line", int))
        verdict, gold = request.POST.get("verdict", ""), "gold" in request.POST
        results.give_verdict(study, line, verdict, gold=gold, by=request.user)
        return redirect(f"{request.get_full_path()}#line-{line.pk}")
    return redirect(request.get_full_path())


@require_POST
def act(request: ResearcherRequest, name: str, action: str) -> HttpResponse:
    """Handle a button of the overview."""
    study = get_project(request, name)
    with errors_as_messages(request):
        if action != "evidence":
            return shared_action(request, study, action)
        projects.find_evidence(study)
    return redirect(study)


def export(request: ResearcherRequest, name: str, table: str, suffix: str) -> HttpResponseBase:
    study = get_project(request, name)
    if table not in list(LabelTable) or suffix not in list(Format):
        raise Http404
    return download(export_labels(study, LabelTable(table)), Format(suffix), for_excel=True)
