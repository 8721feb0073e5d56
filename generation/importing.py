"""Importing items together with outputs. An import is stored whole or not at all, and can be repeated."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from django.db import transaction

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus
from d2s_eval.corpus.storing import BATCH, open_corpus, store_talks
from d2s_eval.errors import Refusal
from d2s_eval.jobs.queueing import Progress
from d2s_eval.readers.documents import ItemOutputs, Talk
from generation.imports.planning import Changes, ImportPlan, plan_import
from generation.imports.publishing import Imported, Outdated, is_short, store_at_once, store_staged
from generation.imports.staging import begin_upload, clean_up, clear_rows
from generation.models import Output, SystemVersion, Upload
from generation.versions import people_version, version_of, written_versions

PREVIEWED_ITEMS = 3  # How many items a page or the API shows before an import is confirmed.


@transaction.atomic
def import_talks(workspace: Workspace, name: str, talks: Sequence[Talk]) -> Corpus:
    """Store papers, decks, the experts' slides as the system `human`, and the outputs published with them."""
    corpus = open_corpus(workspace, name)
    item_ids = store_talks(corpus, talks)
    experts = [
        Output(item_id=item_ids[talk.paper.key, slide.slide], writer=slide.writer, text=slide.text)
        for talk in talks
        for slide in talk.expert_slides
    ]
    by_version = defaultdict(list, {people_version(workspace): experts} if experts else {})
    for talk in talks:
        for slide in talk.published_slides:
            credit = {"credit": slide.credit}
            by_version[version_of(workspace, slide.system, SystemVersion.Kind.UPLOAD, credit)].append(
                Output(item_id=item_ids[talk.paper.key, slide.slide], text=slide.text, provenance=credit)
            )

    for version, outputs in by_version.items():
        if _count_changed(version, corpus, outputs):
            raise Refusal(
                f"The corpus {corpus} already has other slides from “{version}”, and nothing was imported. "
                "Choose another name for the corpus."
            )
        store_outputs(version, outputs)
    return corpus


def import_outputs(
    workspace: Workspace,
    name: str,
    rows: Sequence[ItemOutputs],
    file: str,
    progress: Progress = lambda *_: None,
) -> Imported:
    """Store a researcher's own texts, and return once they are visible.

    A system whose outputs differ from its earlier ones gets a new version, which keeps those that the file lacks.
    """
    while is_short(plan := plan_import(workspace, name, rows, file)):
        with suppress(Outdated):
            return store_at_once(plan)
    upload = begin_upload(workspace, name, file)
    try:
        return import_staged(upload, rows, progress, str, plan)
    finally:
        clean_up(upload)


def import_staged(
    upload: Upload,
    rows: Sequence[ItemOutputs],
    progress: Progress,
    report: Callable[[Imported], object],
    plan: ImportPlan | None = None,
) -> Imported:
    """Import in short batches. If another import comes between, this one starts again from what that left."""
    while True:
        try:
            return store_staged(
                plan or plan_import(upload.workspace, upload.corpus, rows, upload.file),
                upload,
                progress,
                report,
            )
        except Outdated:
            clear_rows(upload)
            plan = None


def foresee(workspace: Workspace, name: str, rows: Sequence[ItemOutputs]) -> Changes | None:
    """Say what importing would change in an existing corpus, or refuse as it would, without storing anything."""
    if not rows or not workspace.corpora.filter(name=name).exists():
        return None
    return plan_import(workspace, name, rows, "").changes


def namesakes(workspace: Workspace, corpus: str, systems: Sequence[str]) -> list[str]:
    """List the systems that only other corpora have, and that an import would give their next version."""
    versions = SystemVersion.objects.filter(system__workspace=workspace, system__name__in=systems)
    own = workspace.corpora.filter(name=corpus).first()
    return sorted(
        set(versions.values_list("system__name", flat=True)) - set(written_versions(own) if own else ())
    )


def store_outputs(version: SystemVersion, outputs: Sequence[Output]) -> None:
    """Store a version's outputs, leaving those that it already has as they are."""
    for output in outputs:
        output.version = version
    Output.objects.bulk_create(outputs, BATCH, ignore_conflicts=True)


def _count_changed(version: SystemVersion, corpus: Corpus, outputs: Iterable[Output]) -> int:
    rows = version.outputs.filter(item__corpus=corpus).values_list("item", "writer", "text")
    stored = {(item, writer): text for item, writer, text in rows}
    return sum(stored.get((each.item_id, each.writer), each.text) != each.text for each in outputs)
