"""Importing items together with outputs. An import is stored whole or not at all, and can be repeated."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction

from corpus.models import Corpus
from corpus.storing import BATCH, as_stored, open_corpus, store_talks, store_uploaded_items
from d2s_eval.accounts.models import Workspace
from d2s_eval.errors import Refusal
from generation.models import Output, SystemVersion
from generation.versions import people_version, version_of, written_versions
from readers.documents import ItemOutputs, Talk


@dataclass(frozen=True)
class Imported:
    corpus: Corpus
    items: int
    versions: list[SystemVersion]

    def __str__(self) -> str:
        systems = ", ".join(
            str(version) if version.number == 1 else f"{version} (version {version.number})"
            for version in self.versions
        )
        return f"The corpus {self.corpus} has the file's {self.items:,} items, with outputs from {systems}."


@transaction.atomic
def import_talks(workspace: Workspace, name: str, talks: Sequence[Talk]) -> Corpus:
    """Papers, decks, the experts' slides as the system `human`, and the outputs published with them."""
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
        if _contradicts(version, corpus, outputs):
            raise Refusal(
                f"The corpus {corpus} already has other slides from “{version}”, and nothing was imported. "
                "Choose another name for the corpus."
            )
        store_outputs(version, outputs)
    return corpus


@transaction.atomic
def import_outputs(workspace: Workspace, name: str, rows: Sequence[ItemOutputs], file: str) -> Imported:
    """A researcher's own outputs. Those that differ from an earlier upload's become a new version."""
    corpus = open_corpus(workspace, name)
    rows = as_stored(corpus, rows)
    item_ids = store_uploaded_items(corpus, rows)
    by_system = defaultdict(list)
    for row in rows:
        for system, text in row.outputs.items():
            by_system[system].append(
                Output(item_id=item_ids[row.paper, row.key], text=text, provenance={"file": file})
            )

    written = written_versions(corpus)
    versions = []
    for system, outputs in by_system.items():
        version = written.get(system)
        if version and version.kind != SystemVersion.Kind.UPLOAD:
            raise Refusal(
                f"In the corpus {corpus}, “{system}” already names outputs that were not uploaded, and studies "
                "would see only one of the two. Rename that system in the file. Nothing was imported."
            )
        if not version or _contradicts(version, corpus, outputs):
            settings = {"corpus": corpus.name, "replaces": version.number if version else None}
            version = version_of(workspace, system, SystemVersion.Kind.UPLOAD, settings)
        store_outputs(version, outputs)
        versions.append(version)
    return Imported(corpus, len(rows), versions)


def store_outputs(version: SystemVersion, outputs: Sequence[Output]) -> None:
    """Outputs that are already stored stay as they are."""
    for output in outputs:
        output.version = version
    Output.objects.bulk_create(outputs, BATCH, ignore_conflicts=True)


def _contradicts(version: SystemVersion, corpus: Corpus, outputs: Iterable[Output]) -> bool:
    rows = version.outputs.filter(item__corpus=corpus).values_list("item", "writer", "text")
    stored = {(item, writer): text for item, writer, text in rows}
    return any(stored.get((each.item_id, each.writer), each.text) != each.text for each in outputs)
