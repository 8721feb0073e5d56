"""Labelling projects. Their links, log, pausing, closing, deleting and exclusions are under `studies/`."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from annotation import lifecycle
from annotation.api.designs import BaseDesignSerializer
from annotation.api.studies import PreviewLinkSerializer, StudySerializer
from annotation.labelling import projects, results
from annotation.labelling.exports import LabelTable, export_labels
from annotation.labelling.lookups import get_project, labelling_projects
from annotation.labelling.models import Label, Line
from annotation.models import Link, Rater, Study
from d2s_eval.api.fields import DataSerializer
from d2s_eval.api.inputs import Input
from d2s_eval.api.routes import Routes
from d2s_eval.design.files import validated
from d2s_eval.design.labelling import Labelling
from d2s_eval.jobs.api import JobSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.stats.schema import LabelsResult
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest

api = Routes("Labelling")


class LabellingSerializer(BaseDesignSerializer):
    model = Labelling
    needed = ["corpus"]

    def to_internal_value(self, data: Mapping[str, Any]) -> dict[str, Any]:
        return {"design": validated(Labelling, data)}


class ProjectInput(Input):
    name = serializers.CharField(max_length=50)
    design = serializers.DictField(
        help_text="Settings, as in `labelling/{name}/design/`. Only `corpus` is needed."
    )


class SourceSerializer(serializers.Serializer[results.Source]):
    name = serializers.CharField()
    lines = serializers.IntegerField()
    not_derivable = serializers.IntegerField()


class LabellingProgressSerializer(serializers.Serializer[results.Progress]):
    lines = serializers.IntegerField()
    labels = serializers.IntegerField()
    decided = serializers.IntegerField()
    derivable = serializers.IntegerField()
    ties = serializers.IntegerField()
    gold = serializers.IntegerField()
    sources = SourceSerializer(many=True, help_text="Of the decided lines that were drawn at random.")


class AnnotatorSerializer(serializers.ModelSerializer[Rater]):
    annotator = serializers.CharField(source="*")
    lines = serializers.IntegerField()
    unsure = serializers.IntegerField()
    gold_answered = serializers.IntegerField()
    gold_right = serializers.IntegerField()
    minutes = serializers.FloatField()

    class Meta:
        model = Rater
        fields = [
            "id",
            "annotator",
            "status",
            "is_revoked",
            "lines",
            "unsure",
            "gold_answered",
            "gold_right",
            "minutes",
            "exclusion",
        ]


class LinesQuery(Input):
    show = serializers.ChoiceField(list(results.FILTERS), default="all")


class LineSerializer(serializers.ModelSerializer[Line]):
    yes = serializers.IntegerField()
    no = serializers.IntegerField()
    unsure = serializers.IntegerField()
    decision = serializers.CharField(
        allow_blank=True, help_text="The verdict or else the majority, if there is one."
    )

    class Meta:
        model = Line
        fields = ["id", "item", "text", "sources", "is_random", "is_gold", "yes", "no", "unsure", "decision"]


class VerdictInput(Input):
    verdict = serializers.ChoiceField([Label.DERIVABLE.value, Label.NOT_DERIVABLE.value], allow_blank=True)
    gold = serializers.BooleanField(default=False)


class LabelExportQuery(Input):
    table = serializers.ChoiceField([table.value for table in LabelTable], default=LabelTable.LABELS.value)
    format = serializers.ChoiceField(
        [each.value for each in Format], default=Format.CSV.value, source="suffix"
    )


@api.get("labelling/", lists=StudySerializer)
def list_projects(request: ResearcherRequest) -> QuerySet[Study]:
    return labelling_projects(request.user.workspace)


@api.post("labelling/", takes=ProjectInput, returns=StudySerializer, status=HTTPStatus.CREATED)
def create_project(request: ResearcherRequest, name: str, design: dict[str, Any]) -> Study:
    """Create a draft. A job starts to find its lines' evidence, and it can be opened when that is done.

    Its links, log, pausing, closing, deleting and exclusions are those of a study with its name.
    """
    return lifecycle.create_study(request.user.workspace, name, validated(Labelling, design), by=request.user)


@api.get("labelling/<slug:name>/design/", returns=LabellingSerializer)
def read_project_design(request: ResearcherRequest, name: str) -> Labelling:
    return get_project(request, name).design_as(Labelling)


@api.put("labelling/<slug:name>/design/", takes=LabellingSerializer, returns=LabellingSerializer)
def replace_project_design(request: ResearcherRequest, name: str, design: Labelling) -> Labelling:
    lifecycle.redesign(get_project(request, name), design, by=request.user)
    return design


@api.post("labelling/<slug:name>/evidence/", returns=JobSerializer, status=HTTPStatus.ACCEPTED)
def find_evidence(request: ResearcherRequest, name: str) -> Job:
    """Get the job that is finding the lines' evidence, or start one for whatever is missing."""
    return projects.find_evidence(get_project(request, name))


@api.post("labelling/<slug:name>/preview/", returns=PreviewLinkSerializer)
def make_annotator_preview_link(request: ResearcherRequest, name: str) -> Link:
    return lifecycle.prepare_preview(get_project(request, name))


@api.post("labelling/<slug:name>/open/", returns=StudySerializer)
def open_project(request: ResearcherRequest, name: str) -> Study:
    lifecycle.open_study(study := get_project(request, name), by=request.user)
    return study


@api.get("labelling/<slug:name>/progress/", returns=LabellingProgressSerializer)
def read_labelling_progress(request: ResearcherRequest, name: str) -> results.Progress:
    return results.progress(get_project(request, name))


@api.get("labelling/<slug:name>/annotators/", lists=AnnotatorSerializer)
def list_annotators(request: ResearcherRequest, name: str) -> QuerySet[Rater]:
    return results.annotators(get_project(request, name))


@api.get("labelling/<slug:name>/agreement/", returns=DataSerializer)
def read_agreement(request: ResearcherRequest, name: str) -> LabelsResult:
    """Get the agreement, as `d2s-eval analyze --json` gives it for labels. "Unsure" and gold lines are left out."""
    return results.agreement(get_project(request, name))


@api.get("labelling/<slug:name>/lines/", takes=LinesQuery, lists=LineSerializer)
def list_lines(request: ResearcherRequest, name: str, show: str) -> QuerySet[Line]:
    """List the lines with their votes. `show=ties` is the adjudication queue."""
    return results.voted_lines(get_project(request, name), show)


@api.put("labelling/<slug:name>/lines/<int:pk>/verdict/", takes=VerdictInput)
def give_verdict(request: ResearcherRequest, name: str, pk: int, verdict: str, gold: bool) -> None:
    """Adjudicate a line, or make it gold. An empty verdict takes that back."""
    study = get_project(request, name)
    results.give_verdict(
        study, get_object_or_404(projects.lines_of(study), pk=pk), verdict, gold=gold, by=request.user
    )


@api.get("labelling/<slug:name>/export/", takes=LabelExportQuery, streams=True)
def export_project(request: ResearcherRequest, name: str, table: str, suffix: str) -> HttpResponseBase:
    return download(export_labels(get_project(request, name), LabelTable(table)), Format(suffix))


urlpatterns = api.urlpatterns()
