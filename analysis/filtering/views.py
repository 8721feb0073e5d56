"""The filter's pages."""

import json
from functools import lru_cache

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from analysis.documents import figure_names
from analysis.filtering import versions
from analysis.filtering.in_use import current_version
from analysis.filtering.lookups import get_training_set, get_version
from analysis.filtering.training_sets import latest_training_set
from d2s_eval.corpus.models import Split
from d2s_eval.filter.report import filter_report
from d2s_eval.filter.shipped import shipped_evaluation
from d2s_eval.jobs.models import Job
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import (
    ResearcherRequest,
    data_url,
    errors_as_messages,
    errors_on,
    page_of,
    posted,
    uploaded_bytes,
)
from d2s_eval.web.table_forms import ACCEPT_TABLES, TableForm
from d2s_eval.wording import counted
from generation.training_sets import export_training_set


class TrainForm(forms.Form):
    feature_set = forms.ChoiceField(
        label="Features",
        choices=[("default", "The default ones"), ("paper", "The paper's nine ROUGE features")],
    )


class LabelsForm(TableForm):
    file = forms.FileField(
        label="A table of labels",
        max_length=255,
        help_text="The D2S authors' deriv_rouge.xlsx, or any table with paper, line and label.",
        widget=forms.FileInput(ACCEPT_TABLES),
    )
    credit = forms.CharField(label="Who made them", required=False, max_length=500)


def index(request: ResearcherRequest) -> HttpResponse:
    workspace = request.user.workspace
    is_import = "credit" in request.POST
    train_form = TrainForm(**({} if is_import else posted(request)))
    labels_form = LabelsForm(**(posted(request) if is_import else {}))
    if train_form.is_valid():
        with errors_on(train_form):
            return redirect(versions.start_training(workspace, **train_form.cleaned_data))
    if labels_form.is_valid():
        from analysis.filtering.labels import import_labels, read_label_set  # pandas is slow to load.

        file, credit, encoding = (labels_form.cleaned_data[name] for name in ("file", "credit", "encoding"))
        with errors_on(labels_form, "file"), labels_form.naming_fields():
            label_set, reading = read_label_set(file.name, uploaded_bytes(file), credit, encoding or None)
            imported = import_labels(workspace, label_set)
            messages.success(
                request,
                " ".join([f"{imported} has {counted(imported.size, 'labelled line')}.", *reading.sentences]),
            )
            return redirect("filters")

    corpora = workspace.corpora.filter(papers__split=Split.TRAIN).distinct()
    jobs = workspace.jobs.filter(task__startswith="filter.")
    last_if_failed = Q(pk__in=jobs.values("pk")[:1], status=Job.Status.FAILED)
    shown = jobs.filter(Q(status__in=Job.ACTIVE) | last_if_failed)
    context = {
        "train_form": train_form,
        "labels_form": labels_form,
        "page": page_of(request, workspace.filter_versions.defer("examples").select_related("job")),
        "current": current_version(workspace),
        "shipped": shipped_evaluation(),
        "label_sets": workspace.label_sets.defer("lines"),
        "corpora": [(corpus, latest_training_set(corpus)) for corpus in corpora],
        "jobs": shown,
        "is_working": any(job.is_active for job in shown),
    }
    return render(request, "filtering/index.html", context)


def version(request: ResearcherRequest, number: int) -> HttpResponse:
    found = get_version(request.user.workspace, number)
    evaluation = found.evaluation if found else shipped_evaluation()
    context = {
        "version": found,
        "number": number,
        "is_current": found == current_version(request.user.workspace),
    }
    if evaluation:
        context |= {"report": filter_report(evaluation), "figures": _figures(json.dumps(evaluation))}  # type: ignore[dict-item]
    return render(request, "filtering/version.html", context)


@lru_cache(16)
def _figures(evaluation_json: str) -> list[tuple[str, str]]:
    from d2s_eval.filter.figures import render_filter_figure  # matplotlib is slow to load.

    evaluation = json.loads(evaluation_json)
    return [
        (name, data_url(render_filter_figure(evaluation, name, "svg")))
        for name in figure_names(filter_report(evaluation))
    ]


@require_POST
def promote(request: ResearcherRequest, number: int) -> HttpResponse:
    with errors_as_messages(request):
        versions.promote(request.user.workspace, get_version(request.user.workspace, number))
    return redirect("filters")


def examples(request: ResearcherRequest, number: int) -> HttpResponseBase:
    found = get_object_or_404(request.user.workspace.filter_versions, number=number)
    return download(versions.export_examples(found), Format.CSV, for_excel=True)


@require_POST
def remove_labels(request: ResearcherRequest, pk: int) -> HttpResponse:
    get_object_or_404(request.user.workspace.label_sets, pk=pk).delete()
    return redirect("filters")


@require_POST
def apply(request: ResearcherRequest, name: str) -> HttpResponse:
    corpus = get_object_or_404(request.user.workspace.corpora, name=name)
    with errors_as_messages(request):
        versions.start_applying(corpus)
    return redirect("filters")


def training_set(request: ResearcherRequest, pk: int) -> HttpResponse:
    found = get_training_set(request.user.workspace, pk)
    page = page_of(request, found.slides.select_related("item__paper").defer("item__paper__content"))
    return render(request, "filtering/training_set.html", {"training_set": found, "page": page})


def training_set_file(request: ResearcherRequest, pk: int) -> HttpResponseBase:
    return download(export_training_set(get_training_set(request.user.workspace, pk)), Format.JSONL)
