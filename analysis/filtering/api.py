from http import HTTPStatus
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from analysis.filtering import versions
from analysis.filtering.lookups import get_training_set, get_version
from analysis.filtering.models import FilterVersion, LabelSet
from analysis.filtering.training_sets import training_sets_of
from d2s_eval.api.inputs import Input, OptionalText
from d2s_eval.api.routes import Routes
from d2s_eval.filter.examples import FEATURE_SETS
from d2s_eval.jobs.api import JobSerializer, JobsSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.web.downloads import Format, download
from d2s_eval.web.pages import ResearcherRequest, uploaded_bytes
from generation.api.outputs import TableReadingSerializer
from generation.models import TrainingSet
from generation.training_sets import export_training_set

api = Routes("The filter")


class FilterSerializer(serializers.ModelSerializer[FilterVersion]):
    evaluation = serializers.DictField(
        allow_null=True, help_text="As `d2s-eval filter train --json`. Null until trained."
    )

    class Meta:
        model = FilterVersion
        fields = [
            "number",
            "feature_set",
            "seed",
            "sources",
            "is_automatic",
            "is_current",
            "job",
            "comparison",
            "evaluation",
        ]


class FilterTrainingInput(Input):
    feature_set = serializers.ChoiceField(FEATURE_SETS, default=FEATURE_SETS[0])
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)


class LabelSetSerializer(serializers.ModelSerializer[LabelSet]):
    class Meta:
        model = LabelSet
        fields = ["id", "name", "credit", "size"]


class ImportedLabelsSerializer(LabelSetSerializer):
    reading = TableReadingSerializer()

    class Meta(LabelSetSerializer.Meta):
        fields = [*LabelSetSerializer.Meta.fields, "reading"]


class LabelsInput(Input):
    file = serializers.FileField(
        max_length=255, help_text="deriv_rouge.xlsx, or a table of paper, line and label."
    )
    credit = OptionalText(max_length=500, help_text="Who made the labels.")
    encoding = OptionalText(max_length=50, help_text="The file's encoding, if it is refused or misread.")


class TrainingSetSerializer(serializers.ModelSerializer[TrainingSet]):
    corpus = serializers.CharField()
    is_current = serializers.BooleanField(
        help_text="The filter in use made it, from the train split as it is now."
    )

    class Meta:
        model = TrainingSet
        fields = ["id", "corpus", "filter", "threshold", "lines", "kept", "is_current", "created_at"]


@api.get("filter/versions/", lists=FilterSerializer)
def list_filter_versions(request: ResearcherRequest) -> QuerySet[FilterVersion]:
    """List the filter's versions. Where none is current, the shipped filter is in use."""
    return request.user.workspace.filter_versions.defer("examples")


@api.post("filter/versions/", takes=FilterTrainingInput, returns=FilterSerializer, status=HTTPStatus.ACCEPTED)
def train_filter(request: ResearcherRequest, feature_set: str, seed: int) -> FilterVersion:
    """Train a version on all the workspace's labels. It is put to use if it is no worse than the current one."""
    return versions.start_training(request.user.workspace, feature_set=feature_set, seed=seed)


@api.get("filter/versions/<int:number>/", returns=FilterSerializer)
def read_filter_version(request: ResearcherRequest, number: int) -> FilterVersion:
    """Show one version of the filter, with its evaluation."""
    return get_object_or_404(list_filter_versions(request), number=number)


@api.get("filter/versions/<int:number>/labels.csv", streams=True)
def download_filter_labels(request: ResearcherRequest, number: int) -> HttpResponseBase:
    """Download the labelled lines that a version learned from."""
    return download(
        versions.export_examples(read_filter_version(request, number)), Format.CSV, for_excel=True
    )


@api.post("filter/versions/<int:number>/promote/", returns=JobsSerializer, is_pending=bool)
def promote_filter(request: ResearcherRequest, number: int) -> list[Job]:
    """Put a version to use; 0 is the shipped filter. The jobs score again whatever the last filter had scored."""
    return versions.promote(request.user.workspace, get_version(request.user.workspace, number))


@api.get("filter/labels/", lists=LabelSetSerializer)
def list_imported_labels(request: ResearcherRequest) -> QuerySet[LabelSet]:
    """List the imported tables of labels."""
    return request.user.workspace.label_sets.defer("lines")


@api.post("filter/labels/", takes=LabelsInput, returns=ImportedLabelsSerializer, status=HTTPStatus.CREATED)
def import_labels(
    request: ResearcherRequest, file: UploadedFile[bytes], credit: str, encoding: str
) -> dict[str, Any]:
    """Import a table of labels for every later training. The same labels a second time change nothing."""
    from analysis.filtering import labels  # Imported here, since pandas is slow to load.

    label_set, reading = labels.read_label_set(str(file.name), uploaded_bytes(file), credit, encoding or None)
    return vars(labels.import_labels(request.user.workspace, label_set)) | {"reading": reading}


@api.delete("filter/labels/<int:pk>/")
def remove_imported_labels(request: ResearcherRequest, pk: int) -> None:
    """Remove an imported table of labels. Versions that learned from it keep their own copy."""
    get_object_or_404(request.user.workspace.label_sets, pk=pk).delete()


@api.post("corpora/<slug:name>/filter/", returns=JobSerializer, status=HTTPStatus.ACCEPTED)
def apply_filter(request: ResearcherRequest, name: str) -> Job:
    """Make a training set from a corpus's train split. Val and test are never filtered."""
    return versions.start_applying(get_object_or_404(request.user.workspace.corpora, name=name))


@api.get("training-sets/", lists=TrainingSetSerializer)
def list_training_sets(request: ResearcherRequest) -> QuerySet[TrainingSet]:
    """List the training sets, with how many lines each keeps."""
    return training_sets_of(request.user.workspace).select_related("corpus")


@api.get("training-sets/<int:pk>/slides.jsonl", streams=True)
def download_training_set(request: ResearcherRequest, pk: int) -> HttpResponseBase:
    """Download a training set's slides, each with the lines that were kept."""
    return download(export_training_set(get_training_set(request.user.workspace, pk)), Format.JSONL)


urlpatterns = api.urlpatterns()
