"""Systems, and the runs that generate and train."""

from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from rest_framework import serializers

from d2s_eval.api.inputs import Input, OptionalText, Texts
from d2s_eval.api.routes import Routes
from d2s_eval.corpus.api import get_corpus
from d2s_eval.corpus.models import Split
from d2s_eval.engine.systems import RETRIEVERS
from d2s_eval.engine.training.recipes import MAX_SEED, RECIPE_NAMES, TRAINABLE
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.api import JobSerializer
from d2s_eval.jobs.models import Job
from d2s_eval.web.pages import ResearcherRequest
from generation import runs, training
from generation.models import SystemVersion, Training
from generation.versions import DEFAULT_RETRIEVER, model_version, written_versions

api = Routes("Systems and runs")


class VersionSerializer(serializers.ModelSerializer[SystemVersion]):
    system = serializers.CharField()
    note = serializers.CharField(help_text="Says so where a model is not fine-tuned.")

    class Meta:
        model = SystemVersion
        fields = ["system", "number", "note", "kind", "fine_tuned", "settings", "training", "created_at"]


class TrainingSerializer(serializers.ModelSerializer[Training]):
    curve = serializers.JSONField(help_text="Each check so far: step, train_loss and val_loss.")
    record = serializers.JSONField(help_text="How the weights were made. Empty until it has finished.")

    class Meta:
        model = Training
        fields = ["id", "model", "recipe", "seed", "job", "curve", "record", "finished_at", "is_in_use"]


class GenerationInput(Input):
    system = serializers.CharField(help_text="One of those that can generate, such as bartkeyword.")
    corpus = serializers.CharField()
    split = serializers.ChoiceField(Split.choices, default="", allow_blank=True)
    papers = Texts(default=list, max_length=5_000, help_text="The papers' keys. Empty means all.")
    limit = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=10**6)
    retriever = serializers.ChoiceField(RETRIEVERS, default=DEFAULT_RETRIEVER)


class TrainingInput(Input):
    system = serializers.ChoiceField(TRAINABLE)
    recipe = serializers.ChoiceField(RECIPE_NAMES, default=RECIPE_NAMES[0])
    corpus = OptionalText(help_text="Empty means all.")
    seed = serializers.IntegerField(default=0, min_value=0, max_value=MAX_SEED)


class WeightsInput(Input):
    model = serializers.ChoiceField(TRAINABLE)
    training_id = serializers.IntegerField(
        default=None,
        allow_null=True,
        min_value=1,
        max_value=2**31,
        help_text="Null means the shipped weights.",
    )


@api.get("systems/", lists=VersionSerializer)
def list_system_versions(request: ResearcherRequest) -> QuerySet[SystemVersion]:
    """List every version of the workspace's systems."""
    versions = SystemVersion.objects.filter(system__workspace=request.user.workspace)
    return versions.select_related("system").order_by("system", "number")


@api.get("corpora/<slug:name>/systems/", lists=VersionSerializer)
def list_systems_of_corpus(request: ResearcherRequest, name: str) -> list[SystemVersion]:
    """List each system's current version that has outputs in the corpus: the one that a new study would use."""
    return list(written_versions(get_corpus(request, name)).values())


@api.post("runs/generation/", takes=GenerationInput, returns=JobSerializer, status=HTTPStatus.ACCEPTED)
def start_generation(
    request: ResearcherRequest, system: str, retriever: str, corpus: str, **choice: Any
) -> Job:
    """Start a job that writes slides or summaries, whichever the system does. Stored outputs are skipped."""
    workspace = request.user.workspace
    within = find(workspace.corpora.all(), corpus)
    version = model_version(workspace, system, retriever)
    items = runs.select_items(workspace, task=version.task, corpus=within, **choice)
    return runs.start_generation(version, items)


@api.post("runs/training/", takes=TrainingInput, returns=JobSerializer, status=HTTPStatus.ACCEPTED)
def start_training(request: ResearcherRequest, system: str, corpus: str, **choice: Any) -> Job | None:
    """Start a job that trains a model on the train split, and stores the result as a new version."""
    workspace = request.user.workspace
    chosen = find(workspace.corpora.all(), corpus) if corpus else None
    return training.start_training(workspace, system, corpus=chosen, **choice).job


@api.get("trainings/", lists=TrainingSerializer)
def list_trainings(request: ResearcherRequest) -> QuerySet[Training]:
    """List the workspace's trainings, newest first."""
    return request.user.workspace.trainings.all()


@api.post("trainings/use/", takes=WeightsInput)
def use_weights(request: ResearcherRequest, model: str, training_id: int | None) -> None:
    """Choose the weights that new runs and studies use."""
    training.use_weights(request.user.workspace, model, training_id)


urlpatterns = api.urlpatterns()
