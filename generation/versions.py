"""Finding and creating the versions of systems."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, Max, OuterRef

from corpus.models import Corpus
from d2s_eval.accounts.models import Workspace
from d2s_eval.codes import digest
from d2s_eval.errors import Refusal
from engine.systems import RETRIEVERS, SYSTEMS, default_settings
from generation.models import Output, System, SystemVersion

DEFAULT_RETRIEVER = RETRIEVERS[0]
EXPERTS = "human"


def version_of(
    workspace: Workspace, name: str, kind: SystemVersion.Kind, settings: dict[str, Any], **details: Any
) -> SystemVersion:
    """The version with these settings. If there is none, it becomes the system's newest."""
    fingerprint = digest([kind, settings])
    versions = SystemVersion.objects.select_related("system").filter(fingerprint=fingerprint)
    if version := versions.filter(system__workspace=workspace, system__name=name).first():
        return version
    with transaction.atomic():
        system, _ = System.objects.select_for_update().get_or_create(workspace=workspace, name=name)
        details |= {
            "kind": kind,
            "settings": settings,
            "number": (system.versions.aggregate(last=Max("number"))["last"] or 0) + 1,
        }
        return system.versions.get_or_create(fingerprint=fingerprint, defaults=details)[0]


def people_version(workspace: Workspace, name: str = EXPERTS) -> SystemVersion:
    return version_of(workspace, name, SystemVersion.Kind.PEOPLE, {})


def model_version(workspace: Workspace, name: str, retriever: str = DEFAULT_RETRIEVER) -> SystemVersion:
    """One of our models, on the weights last trained in this workspace, or else on the shipped ones."""
    if name not in SYSTEMS:
        raise Refusal(f"“{name}” is not a system that can generate. Choose from: {', '.join(SYSTEMS)}.")
    if retriever not in RETRIEVERS:
        raise Refusal(f"“{retriever}” is not a retriever. Choose from: {', '.join(RETRIEVERS)}.")

    settings = default_settings(name, retriever)
    details: dict[str, Any] = {"fine_tuned": SYSTEMS[name].fine_tuned}
    versions = SystemVersion.objects.filter(system__workspace=workspace, system__name=name)
    if trained := versions.exclude(weights="").last():
        settings["weights_sha256"] = trained.settings["weights_sha256"]
        details = {"fine_tuned": True, "weights": trained.weights.name, "training": trained.training}
    # Another retriever makes another system, so that a study can compare the two.
    full_name = name if retriever == DEFAULT_RETRIEVER else f"{name}-{retriever}"
    return version_of(workspace, full_name, SystemVersion.Kind.MODEL, settings, **details)


def written_versions(corpus: Corpus) -> dict[str, SystemVersion]:
    """For each system, by name, its newest version that has outputs in the corpus."""
    outputs = Output.objects.filter(version=OuterRef("pk"), item__corpus=corpus)
    versions = SystemVersion.objects.filter(Exists(outputs), system__workspace=corpus.workspace_id)
    return {each.system.name: each for each in versions.select_related("system").order_by("system", "number")}


def available_versions(corpus: Corpus) -> dict[str, SystemVersion]:
    """What a study can compare: the systems that have written, and our models, which still can."""
    versions = written_versions(corpus)
    if corpus.items.with_document().exists():
        versions |= {name: model_version(corpus.workspace, name) for name in SYSTEMS if name not in versions}
    return dict(sorted(versions.items()))
