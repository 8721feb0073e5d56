"""Importing items together with outputs. An import is stored whole or not at all, and can be repeated."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.template.defaultfilters import pluralize

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus
from d2s_eval.corpus.storing import (
    BATCH,
    as_stored,
    check_uploaded_items,
    open_corpus,
    store_talks,
    store_uploaded_items,
)
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import ItemOutputs, Talk
from generation.models import Output, SystemVersion
from generation.versions import people_version, version_of, written_versions

PREVIEWED_ITEMS = 3  # How many items a page or the API shows before an import is confirmed.
NAMED_ITEMS = 3


@dataclass(frozen=True)
class Changes:
    """What an import does to a corpus that already has items."""

    replaced: int  # Earlier outputs that the import has another text for.
    new_items: list[str]

    @property
    def added(self) -> int:
        return len(self.new_items)

    def __str__(self) -> str:
        message = (
            f"This import replaces {self.replaced:,} earlier output{pluralize(self.replaced)}, "
            f"and adds {self.added:,} new item{pluralize(self.added)}"
        )
        if self.new_items:
            more = " and more" if self.added > NAMED_ITEMS else ""
            message += f" ({', '.join(self.new_items[:NAMED_ITEMS])}{more})"
        return f"{message}. Open studies keep the texts that they froze." if self.replaced else f"{message}."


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
        message = f"The corpus {self.corpus} has the {items} imported, with outputs from {systems}."
        if self.changes:
            message += f" {self.changes}"
        if self.kept:
            message += (
                f" The corrected systems keep the {self.kept:,} output{pluralize(self.kept)} that it lacks."
            )
        if any(each.number > 1 and not each.settings.get("replaces") for each in self.versions):
            message += " Where another corpus has a system of the same name, this one is its next version."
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
    changes = _changes(corpus, rows)
    item_ids = store_uploaded_items(corpus, rows)
    metadata = dict(corpus.items.values_list("pk", "metadata"))
    by_system = defaultdict(list)
    for row in rows:
        item = item_ids[row.paper, row.key]
        # A value that the stored item has otherwise must belong to these outputs.
        differing = {name: value for name, value in row.metadata.items() if metadata[item].get(name) != value}
        for system, text in row.outputs.items():
            provenance: dict[str, Any] = {"file": row.files.get(system, file)}
            if own := differing | row.output_metadata.get(system, {}):
                provenance["metadata"] = own
            by_system[system].append(
                Output(item_id=item, text=text, turns=row.turns.get(system, []), provenance=provenance)
            )

    written = written_versions(corpus)
    _check_systems(corpus, rows, written)
    versions, replaced, kept = [], 0, 0
    for system, outputs in by_system.items():
        version = written.get(system)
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
    return Imported(corpus, len(rows), versions, replaced, kept, changes)


def foresee(workspace: Workspace, name: str, rows: Sequence[ItemOutputs]) -> Changes | None:
    """Say what importing would change in an existing corpus, or refuse as it would, without storing anything."""
    corpus = workspace.corpora.filter(name=name).first()
    if not corpus or not rows:
        return None
    rows = as_stored(corpus, rows)
    check_uploaded_items(corpus, rows)
    _check_systems(corpus, rows, written_versions(corpus))
    return _changes(corpus, rows)


def _check_systems(corpus: Corpus, rows: Sequence[ItemOutputs], written: Mapping[str, SystemVersion]) -> None:
    for system in dict.fromkeys(system for row in rows for system in row.outputs):
        if system in written and written[system].kind != SystemVersion.Kind.UPLOAD:
            raise Refusal(
                f"In the corpus {corpus}, “{system}” already names outputs that were not uploaded, and studies "
                "would see only one of the two. Rename that system in the file. Nothing was imported."
            )


def _changes(corpus: Corpus, rows: Sequence[ItemOutputs]) -> Changes | None:
    ids = {(paper or "", key): pk for paper, key, pk in corpus.items.values_list("paper__key", "key", "pk")}
    if not ids:
        return None
    known = [(ids[row.paper, row.key], row.outputs) for row in rows if (row.paper, row.key) in ids]
    systems = {system for _, texts in known for system in texts}
    replaced = sum(
        _count_changed(
            version, corpus, (Output(item_id=pk, text=texts[name]) for pk, texts in known if name in texts)
        )
        for name, version in written_versions(corpus).items()
        if name in systems
    )
    new = [row for row in rows if (row.paper, row.key) not in ids]
    return Changes(replaced, [f"{row.paper}/{row.key}" if row.paper else row.key for row in new])


def store_outputs(version: SystemVersion, outputs: Sequence[Output]) -> None:
    """Store a version's outputs, leaving those that it already has as they are."""
    for output in outputs:
        output.version = version
    Output.objects.bulk_create(outputs, BATCH, ignore_conflicts=True)


def _other_outputs(version: SystemVersion, corpus: Corpus, outputs: Iterable[Output]) -> list[Output]:
    """Copy a version's outputs for the items that `outputs` lack. Each still names the file that it came from."""
    given = {each.item_id for each in outputs}
    stored = version.outputs.filter(item__corpus=corpus).values(
        "item_id", "writer", "text", "turns", "provenance"
    )
    return [Output(**fields) for fields in stored.order_by("pk") if fields["item_id"] not in given]


def _count_changed(version: SystemVersion, corpus: Corpus, outputs: Iterable[Output]) -> int:
    rows = version.outputs.filter(item__corpus=corpus).values_list("item", "writer", "text")
    stored = {(item, writer): text for item, writer, text in rows}
    return sum(stored.get((each.item_id, each.writer), each.text) != each.text for each in outputs)
