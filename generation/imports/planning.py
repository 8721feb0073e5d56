"""Working out what an import adds to a corpus, or refusing it. Planning only reads, and holds no lock."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.template.defaultfilters import pluralize

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus
from d2s_eval.corpus.uploaded_items import Keys, StoredItem, as_stored, check_uploaded_items, stored_items
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import check_name
from d2s_eval.readers.documents import ItemOutputs
from d2s_eval.web.downloads import in_batches
from generation.models import SystemVersion
from generation.versions import written_versions

NAMED_ITEMS = 3


@dataclass(frozen=True)
class Changes:
    """What an import does to a corpus that already has items."""

    replaced: int  # Earlier outputs that the import has another text for.
    new_items: list[str]
    filled: int  # Outputs of items that were there, from systems that had none for them.

    @property
    def added(self) -> int:
        return len(self.new_items)

    def __str__(self) -> str:
        if not (self.replaced or self.added or self.filled):
            return "It already has every output of this import."
        message = (
            f"This import replaces {self.replaced:,} earlier output{pluralize(self.replaced)}, "
            f"and adds {self.added:,} new item{pluralize(self.added)}"
        )
        if self.new_items:
            more = " and more" if self.added > NAMED_ITEMS else ""
            message += f" ({', '.join(self.new_items[:NAMED_ITEMS])}{more})"
        if self.filled:
            message += f". The items that were there gain {self.filled:,} output{pluralize(self.filled)}"
        return f"{message}. Open studies keep the texts that they froze." if self.replaced else f"{message}."


@dataclass(frozen=True)
class SystemPlan:
    name: str
    rows: Sequence[ItemOutputs]  # Those whose output is to be written.
    earlier: SystemVersion | None = None  # Its current version in the corpus.
    replaced: int = 0
    kept: Sequence[int] = ()  # The earlier outputs that its next version takes over.
    filled: int = 0  # Stored items that it had no output for.

    @property
    def extended(self) -> SystemVersion | None:
        """Return the version that the outputs are added to, or None where they make the next one."""
        return None if self.replaced else self.earlier


@dataclass(frozen=True)
class ImportPlan:
    workspace: Workspace
    name: str
    file: str
    corpus: Corpus | None  # As it was when it was read. None where it is new.
    rows: Sequence[ItemOutputs]
    systems: Sequence[SystemPlan]
    stored: Mapping[Keys, StoredItem] = field(default_factory=dict)

    @property
    def new_rows(self) -> list[ItemOutputs]:
        return [row for row in self.rows if (row.paper, row.key) not in self.stored]

    @property
    def output_count(self) -> int:
        return sum(len(system.rows) + len(system.kept) for system in self.systems)

    @property
    def changes(self) -> Changes | None:
        if not self.stored:
            return None
        names = [f"{row.paper}/{row.key}" if row.paper else row.key for row in self.new_rows]
        return Changes(
            sum(system.replaced for system in self.systems),
            names,
            sum(system.filled for system in self.systems),
        )


def plan_import(workspace: Workspace, name: str, rows: Sequence[ItemOutputs], file: str) -> ImportPlan:
    corpus = workspace.corpora.filter(name=check_name(name)).first()
    if corpus is None:
        systems = [SystemPlan(system, own) for system, own in _by_system(rows).items()]
        return ImportPlan(workspace, name, file, None, rows, systems)
    stored = stored_items(corpus)
    rows = as_stored(corpus, rows, stored)
    check_uploaded_items(corpus, rows, stored)
    by_system, written = _by_system(rows), written_versions(corpus)
    check_systems(corpus, by_system, written)
    systems = [
        _compared(corpus, written[system], own, stored)
        if system in written
        else SystemPlan(system, own, filled=sum((row.paper, row.key) in stored for row in own))
        for system, own in by_system.items()
    ]
    return ImportPlan(workspace, name, file, corpus, rows, systems, stored)


def check_systems(corpus: Corpus, systems: Iterable[str], written: Mapping[str, SystemVersion]) -> None:
    for system in systems:
        if system in written and written[system].kind != SystemVersion.Kind.UPLOAD:
            raise Refusal(
                f"In the corpus {corpus}, “{system}” already names outputs that were not uploaded, and studies "
                "would see only one of the two. Rename that system in the file. Nothing was imported."
            )


def _by_system(rows: Sequence[ItemOutputs]) -> dict[str, list[ItemOutputs]]:
    by_system = defaultdict(list)
    for row in rows:
        for system in row.outputs:
            by_system[system].append(row)
    return by_system


def _compared(
    corpus: Corpus, version: SystemVersion, rows: Sequence[ItemOutputs], stored: Mapping[Keys, StoredItem]
) -> SystemPlan:
    """Compare a system's outputs with its earlier ones: a deck by its files, and any other by its text."""
    name = version.system.name
    unwritten = {stored[row.paper, row.key].pk: row for row in rows if (row.paper, row.key) in stored}
    replaced, kept = 0, []
    earlier = in_batches(
        version.outputs.filter(item__corpus=corpus), "id", "item", "text", "rendering__checksum"
    )
    for pk, item, text, checksum in earlier:
        if (row := unwritten.pop(item, None)) is None:
            kept.append(pk)
        elif name in row.pictures:
            replaced += row.pictures[name].checksum != checksum
        else:
            replaced += row.outputs[name] != text or checksum is not None
    if replaced:
        return SystemPlan(name, rows, version, replaced, kept, len(unwritten))
    new = [row for row in rows if (row.paper, row.key) not in stored]
    return SystemPlan(name, [*unwritten.values(), *new], version, filled=len(unwritten))
