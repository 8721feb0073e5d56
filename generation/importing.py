"""Importing items together with outputs. An import is stored whole or not at all, and can be repeated."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db import transaction
from django.template.defaultfilters import pluralize

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus
from d2s_eval.corpus.storing import BATCH, as_stored, open_corpus, store_talks, store_uploaded_items
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import ItemOutputs, Talk
from generation.models import Output, SystemVersion
from generation.versions import people_version, version_of, written_versions

PREVIEWED_ITEMS = 3  # How many items a page or the API shows before an import is confirmed.


@dataclass(frozen=True)
class Imported:
    corpus: Corpus
    items: int
    versions: list[SystemVersion]
    replaced: int = 0  # Earlier outputs that the file has another text for.
    kept: int = 0  # Earlier outputs that the file lacks, and that the new versions took over.

    def __str__(self) -> str:
        systems = ", ".join(
            str(version) if version.number == 1 else f"{version} (version {version.number})"
            for version in self.versions
        )
        items = f"{self.items:,} item{pluralize(self.items)}"
        message = f"The corpus {self.corpus} has the file's {items}, with outputs from {systems}."
        if self.replaced:
            message += f" The file replaced {self.replaced:,} earlier output{pluralize(self.replaced)}."
        if self.kept:
            message += f" Their systems keep the {self.kept:,} that it does not have."
        return message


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


@transaction.atomic
def import_outputs(workspace: Workspace, name: str, rows: Sequence[ItemOutputs], file: str) -> Imported:
    """Store a researcher's own outputs.

    A system whose outputs differ from its earlier ones gets a new version, which keeps those that the file lacks.
    """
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
    versions, replaced, kept = [], 0, 0
    for system, outputs in by_system.items():
        version = written.get(system)
        if version and version.kind != SystemVersion.Kind.UPLOAD:
            raise Refusal(
                f"In the corpus {corpus}, “{system}” already names outputs that were not uploaded, and studies "
                "would see only one of the two. Rename that system in the file. Nothing was imported."
            )
        changed = _count_changed(version, corpus, outputs) if version else 0
        if version and changed:
            others = _other_outputs(version, corpus, outputs)
            outputs.extend(others)
            replaced, kept = replaced + changed, kept + len(others)
        if not version or changed:
            settings = {"corpus": corpus.name, "replaces": version.number if version else None}
            version = version_of(workspace, system, SystemVersion.Kind.UPLOAD, settings)
        store_outputs(version, outputs)
        versions.append(version)
    return Imported(corpus, len(rows), versions, replaced, kept)


def store_outputs(version: SystemVersion, outputs: Sequence[Output]) -> None:
    """Store a version's outputs, leaving those that it already has as they are."""
    for output in outputs:
        output.version = version
    Output.objects.bulk_create(outputs, BATCH, ignore_conflicts=True)


def _other_outputs(version: SystemVersion, corpus: Corpus, outputs: Iterable[Output]) -> list[Output]:
    """Copy a version's outputs for the items that `outputs` lack. Each still names the file that it came from."""
    given = {each.item_id for each in outputs}
    stored = version.outputs.filter(item__corpus=corpus).values("item_id", "writer", "text", "provenance")
    return [Output(**fields) for fields in stored.order_by("pk") if fields["item_id"] not in given]


def _count_changed(version: SystemVersion, corpus: Corpus, outputs: Iterable[Output]) -> int:
    rows = version.outputs.filter(item__corpus=corpus).values_list("item", "writer", "text")
    stored = {(item, writer): text for item, writer, text in rows}
    return sum(stored.get((each.item_id, each.writer), each.text) != each.text for each in outputs)
