"""Storing a plan so that all of it appears at once: in one transaction if it is short, and else by staging it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass

from django.db import IntegrityError, transaction
from django.db.models import Count, F, Max, OuterRef, Subquery
from django.template.defaultfilters import pluralize

from d2s_eval.corpus.models import Corpus, Item, Paper
from d2s_eval.corpus.storing import open_corpus
from d2s_eval.identifiers.codes import new_code
from d2s_eval.jobs.queueing import Progress
from generation.imports.batches import BATCH_CHARACTERS, BATCH_ROWS
from generation.imports.planning import Changes, ImportPlan, SystemPlan, check_systems
from generation.imports.staging import working_on
from generation.imports.writing import Share, Writer, enrich_stored_items
from generation.models import System, SystemVersion, Upload
from generation.versions import version_of, written_versions

UPLOAD = SystemVersion.Kind.UPLOAD


class Outdated(Exception):
    """The corpus changed after the import was planned."""


@dataclass(frozen=True)
class Imported:
    corpus: Corpus
    items: int
    versions: list[SystemVersion]
    replaced: int = 0  # Earlier outputs that the file has another text for.
    kept: int = 0  # Earlier outputs that the file lacks, and that the new versions took over.
    changes: Changes | None = None  # None where the corpus had no items.

    def __str__(self) -> str:
        systems = ", ".join(
            f"{version} (version {version.number})" if version.settings.get("replaces") else str(version)
            for version in self.versions
        )
        items = f"{self.items:,} item{pluralize(self.items)}"
        message = f"Imported {items} into the corpus {self.corpus}, with outputs from {systems}."
        if self.changes:
            message += f" {self.changes}"
        if self.kept:
            message += (
                f" The corrected systems keep the {self.kept:,} output{pluralize(self.kept)} that it lacks."
            )
        if any(each.number > 1 and not each.settings.get("replaces") for each in self.versions):
            message += " Where another corpus has a system of the same name, this one is its next version."
        return message


def is_short(plan: ImportPlan) -> bool:
    """Tell whether a plan is no more than one batch."""
    if plan.output_count > BATCH_ROWS:
        return False
    texts = (
        text for row in plan.rows for text in (row.title, row.source, row.reference, *row.outputs.values())
    )
    return sum(map(len, texts)) <= BATCH_CHARACTERS


@transaction.atomic
def store_at_once(plan: ImportPlan) -> Imported:
    corpus = _locked_corpus(plan)
    writer = Writer(plan, corpus, nullcontext)
    writer.write_items()
    enrich_stored_items(plan)
    versions = [_version(plan, system) for system in plan.systems]
    for system, version in zip(plan.systems, versions, strict=True):
        writer.write_outputs([(system.name, version, system.rows)])
        writer.copy_kept(system, version)
    return _imported(plan, corpus, versions)


def store_staged(
    plan: ImportPlan, upload: Upload, progress: Progress, report: Callable[[Imported], object]
) -> Imported:
    """Write in short batches, then publish. What `report` returns is stored with the upload, in that transaction."""
    total = plan.output_count

    @contextmanager
    def batch(written: int) -> Iterator[None]:
        with working_on(upload):
            progress(written, total)
            yield

    staged = upload.staged_corpus()
    writer = Writer(plan, staged, batch)
    writer.write_items()
    drafts = _write_outputs(writer)
    with working_on(upload):
        progress(total, total)
        corpus = _publish_items(plan, staged)
        versions = [_publish_version(plan, *each) for each in zip(plan.systems, drafts, strict=True)]
        imported = _imported(plan, corpus, versions)
        upload.state, upload.report = Upload.State.IMPORTED, report(imported)
        upload.save(update_fields=["state", "report"])
    return imported


def _write_outputs(writer: Writer) -> list[SystemVersion]:
    """Write the outputs so that a hidden version or a hidden item keeps each out of sight, and return the versions."""
    drafts, stored = [], writer.plan.stored
    shares: list[Share] = []
    for system in writer.plan.systems:
        with writer.batch(0):
            hidden = System.objects.create(workspace_id=writer.corpus.workspace_id, name=new_code())
            drafts.append(hidden.versions.create(number=1, kind=UPLOAD, settings={}, fingerprint=""))
        if system.extended is None:
            shares.append((system.name, drafts[-1], system.rows))
        else:
            known = [row for row in system.rows if (row.paper, row.key) in stored]
            new = [row for row in system.rows if (row.paper, row.key) not in stored]
            shares += [(system.name, drafts[-1], known), (system.name, system.extended, new)]
    writer.write_outputs(shares)
    for system, draft in zip(writer.plan.systems, drafts, strict=True):
        writer.copy_kept(system, draft)
    return drafts


def _locked_corpus(plan: ImportPlan) -> Corpus:
    """Lock the corpus, or create it, and check that it is still as the plan found it."""
    corpus = open_corpus(plan.workspace, plan.name)
    is_same = corpus.revision == (plan.corpus.revision if plan.corpus else 0) and plan.corpus in (
        None,
        corpus,
    )
    last = max((item.pk for item in plan.stored.values()), default=None)
    if not is_same or corpus.items.aggregate(count=Count("pk"), last=Max("pk")) != {
        "count": len(plan.stored),
        "last": last,
    }:
        raise Outdated
    if plan.corpus:
        check_systems(corpus, (system.name for system in plan.systems), written_versions(corpus))
    if plan.output_count or any(row.quiz or row.metadata for row in plan.rows):
        Corpus.objects.filter(pk=corpus.pk).update(revision=F("revision") + 1)
    return corpus


def _publish_items(plan: ImportPlan, staged: Corpus) -> Corpus:
    if not plan.workspace.corpora.filter(name=plan.name).exists():
        if plan.corpus:
            raise Outdated
        try:
            with transaction.atomic():
                Corpus.objects.filter(pk=staged.pk).update(workspace=plan.workspace, revision=1)
        except IntegrityError:
            raise Outdated from None
        return plan.workspace.corpora.get(pk=staged.pk)
    corpus = _locked_corpus(plan)
    twins = staged.papers.filter(key__in=corpus.papers.values("key"))
    key = Paper.objects.filter(pk=OuterRef(OuterRef("paper"))).values("key")
    twin = corpus.papers.filter(key=Subquery(key)).values("pk")
    Item.objects.filter(paper__in=twins).update(paper=Subquery(twin))
    staged.papers.exclude(pk__in=twins).update(corpus=corpus)
    staged.items.update(corpus=corpus)
    known = corpus.renderings.values("checksum")
    staged.renderings.filter(page_count__gt=0).exclude(checksum__in=known).update(corpus=corpus)
    enrich_stored_items(plan)
    return corpus


def _version(plan: ImportPlan, system: SystemPlan) -> SystemVersion:
    settings = {"corpus": plan.name, "replaces": system.earlier.number if system.earlier else None}
    return system.extended or version_of(plan.workspace, system.name, UPLOAD, settings)


def _publish_version(plan: ImportPlan, system: SystemPlan, draft: SystemVersion) -> SystemVersion:
    """Give the draft the place of the version that it was written for, so that its outputs need not be touched."""
    last = SystemVersion.objects.aggregate(last=Max("pk"))["last"]
    version = _version(plan, system)
    if version.pk <= last:  # Others may know this version by its id.
        draft.outputs.update(version=version)
        return version
    SystemVersion.objects.filter(pk=version.pk).delete()
    version.pk = draft.pk
    version.save()
    return version


def _imported(plan: ImportPlan, corpus: Corpus, versions: list[SystemVersion]) -> Imported:
    replaced = sum(system.replaced for system in plan.systems)
    kept = sum(len(system.kept) for system in plan.systems)
    return Imported(corpus, len(plan.rows), versions, replaced, kept, plan.changes)
