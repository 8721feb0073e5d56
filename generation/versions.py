"""Finding and creating the versions of systems."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from typing import Any, cast

from django.db import transaction
from django.db.models import Exists, F, Max, OuterRef, QuerySet, Subquery

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Item, Task
from d2s_eval.engine.settings import RetrieverSettings
from d2s_eval.engine.shipped import shipped_records
from d2s_eval.engine.systems import (
    KINDS,
    RETRIEVER,
    RETRIEVERS,
    SYSTEMS,
    Settings,
    SystemSpec,
    default_retriever,
    default_settings,
    installed_systems,
)
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest
from generation.models import Output, System, SystemVersion

DEFAULT_RETRIEVER = RETRIEVERS[0]
EXPERTS = "human"


def version_of(
    workspace: Workspace, name: str, kind: SystemVersion.Kind, settings: dict[str, Any], **details: Any
) -> SystemVersion:
    """Find the version with these settings, or create it as the system's newest."""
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


def model_version(
    workspace: Workspace, name: str, retriever: str = DEFAULT_RETRIEVER, *, task: Task | None = None
) -> SystemVersion:
    """Return a model's version for the weights that the workspace has in use."""
    models = Models(workspace)
    if name not in models.ready:
        if name in SYSTEMS:
            raise Refusal(f"{name} comes with no weights. Train it first: d2s-eval train {name}")
        raise Refusal(f"“{name}” is not a system that can generate. Choose from: {', '.join(models.ready)}.")
    if task and name not in (fitting := models.writing(task)):
        raise Refusal(f"{name} does not write {task.plural}. Choose from: {', '.join(fitting)}.")
    if retriever not in RETRIEVERS:
        raise Refusal(f"“{retriever}” is not a retriever. Choose from: {', '.join(RETRIEVERS)}.")
    return models.version(name, retriever)


def retriever_settings(workspace: Workspace, method: str) -> RetrieverSettings:
    return cast(RetrieverSettings, Models(workspace).retriever(method))


class Models:
    """The systems that can generate in a workspace, with the weights that are in use."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        in_use = workspace.trainings.filter(is_in_use=True).order_by("pk")
        records = shipped_records() | dict(in_use.values_list("model", "record"))
        sharing = {
            name: records[spec.weights_of] for name, spec in SYSTEMS.items() if spec.weights_of in records
        }
        self.records: dict[str, dict[str, Any]] = records | sharing

    @cached_property
    def added(self) -> dict[str, Settings]:
        return {each.name: each.added for each in self._workspace.systems.all() if each.added}

    @cached_property
    def ready(self) -> dict[str, SystemSpec]:
        specs = installed_systems() | {name: KINDS[each["system"]] for name, each in self.added.items()}
        return {name: spec for name, spec in specs.items() if name in self.records or not spec.learns_from}

    def writing(self, task: str) -> list[str]:
        return [name for name, spec in self.ready.items() if spec.task == task]

    def retriever(self, method: str) -> Settings:
        settings = default_retriever(method)
        return settings | self._weights(RETRIEVER) if "model" in settings else settings

    def settings(self, name: str, retriever: str = DEFAULT_RETRIEVER) -> Settings:
        settings = self.added.get(name) or default_settings(name) | self._weights(name)
        retrieves = name in self.added or "retriever" in settings
        return settings | {"retriever": self.retriever(retriever)} if retrieves else settings

    def version(self, name: str, retriever: str = DEFAULT_RETRIEVER) -> SystemVersion:
        if retriever != DEFAULT_RETRIEVER and not self.ready[name].retrieves:
            raise Refusal(f"{name} reads the whole paper, so it takes no retriever.")
        # Another retriever makes another system, so that a study can compare the two.
        full_name = name if retriever == DEFAULT_RETRIEVER else f"{name}-{retriever}"
        kind, settings = SystemVersion.Kind.MODEL, self.settings(name, retriever)
        has_weights = name in SYSTEMS and (name in self.records or "model" in settings)
        return self._stored.get((full_name, digest([kind, settings]))) or version_of(
            self._workspace,
            full_name,
            kind,
            settings,
            fine_tuned=name in self.records if has_weights else None,
            training=self.records.get(name, {}),
        )

    def would_write_as(self, version: SystemVersion) -> bool:
        retriever = version.settings.get("retriever", {}).get("method", DEFAULT_RETRIEVER)
        name = version.system.name.removesuffix(f"-{retriever}")
        return name in self.ready and version.settings == self.settings(name, retriever)

    @cached_property
    def _stored(self) -> dict[tuple[str, str], SystemVersion]:
        versions = SystemVersion.objects.filter(system__workspace=self._workspace).select_related("system")
        return {(version.system.name, version.fingerprint): version for version in versions}

    def _weights(self, model: str) -> Settings:
        return dict(self.records.get(model, {}).get("settings", {}))


def written_versions(corpus: Corpus, task: str = "") -> dict[str, SystemVersion]:
    """Map each system's name to its current version among those with outputs in the corpus.

    That is the one that it would write with now, which after going back to earlier weights is not the newest.
    """
    outputs = _outputs_in(corpus.pk)
    outputs = outputs.filter(item__task=task) if task else outputs
    versions = SystemVersion.objects.filter(Exists(outputs), system__workspace=corpus.workspace_id)
    written = list(versions.select_related("system").order_by("system", "number"))
    return _current(written, lambda: Models(corpus.workspace))


def written_versions_by_corpus(
    workspace: Workspace, corpora: Iterable[Corpus]
) -> dict[Corpus, list[SystemVersion]]:
    """List the current versions of each of a workspace's corpora, with one query for them all."""
    outputs = _outputs_in(OuterRef("written_in"))
    pairs = SystemVersion.objects.annotate(written_in=F("system__workspace__corpora"))
    written = defaultdict(list)
    for version in (
        pairs.filter(Exists(outputs), system__workspace=workspace)
        .select_related("system")
        .order_by("system", "number")
    ):
        written[version.written_in].append(version)
    models = cache(partial(Models, workspace))
    return {corpus: list(_current(written[corpus.pk], models).values()) for corpus in corpora}


def _outputs_in(corpus: int | OuterRef) -> QuerySet[Output]:
    """Select the outer query's version's outputs in a corpus.

    The range of its items' ids spares the database a look at every output that the version has elsewhere.
    """
    ids = Item.objects.filter(corpus=corpus if isinstance(corpus, int) else OuterRef(corpus)).values("pk")
    first, last = (Subquery(ids.order_by(order)[:1]) for order in ("pk", "-pk"))
    return Output.objects.filter(version=OuterRef("pk"), item__corpus=corpus, item__gte=first, item__lte=last)


def _current(written: Sequence[SystemVersion], models: Callable[[], Models]) -> dict[str, SystemVersion]:
    current = {each.system.name: each for each in written}
    if earlier := [
        each
        for each in written
        if each.kind == SystemVersion.Kind.MODEL and each != current[each.system.name]
    ]:
        in_use = models()
        current |= {each.system.name: each for each in earlier if in_use.would_write_as(each)}
    return current


def available_versions(corpus: Corpus, task: str = Task.SLIDE) -> dict[str, SystemVersion]:
    """Return the versions that a study can compare: those that have written, and the models as they are now."""
    versions = written_versions(corpus, task)
    if corpus.items.with_document(task).exists():
        models = Models(corpus.workspace)
        uploaded = {name for name, version in versions.items() if version.kind != SystemVersion.Kind.MODEL}
        versions |= {name: models.version(name) for name in models.writing(task) if name not in uploaded}
    return dict(sorted(versions.items()))
