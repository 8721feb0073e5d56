"""Writing a plan's rows, in batches, into a corpus and into versions that the caller chooses."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any

from django.db import connection
from django.db.models import Model

from d2s_eval.corpus.models import Corpus, Item, Paper, QuizQuestion, Task
from d2s_eval.corpus.storing import BATCH
from d2s_eval.corpus.uploaded_items import Keys
from d2s_eval.readers.documents import ItemOutputs
from d2s_eval.storage.inserting import insert_rows
from d2s_eval.web.downloads import in_batches
from generation.imports.batches import batched
from generation.imports.planning import ImportPlan, SystemPlan
from generation.models import Output, SystemVersion

PAPER_FIELDS = ("corpus_id", "key", "title", "split")
ITEM_FIELDS = (
    *("corpus_id", "paper_id", "key", "title", "source", "source_rendering_id", "reference", "metadata"),
    *("task", "in_deck", "pages", "figures"),
)
OUTPUT_FIELDS = ("version_id", "item_id", "writer", "text", "turns", "rendering_id", "provenance")
QUIZ_FIELDS = ("item_id", "number", "text", "options", "answer")

Share = tuple[str, SystemVersion, Sequence[ItemOutputs]]  # A system's outputs that go into one version.
SizedRow = tuple[tuple[Any, ...], int]  # A row's values, and about how many characters they hold.


@dataclass
class Writer:
    """`batch` gives the context that each batch is written in, and is told how many outputs are written by then."""

    plan: ImportPlan
    corpus: Corpus  # New papers and items go here.
    batch: Callable[[int], AbstractContextManager[object]]
    _written: int = 0
    _item_ids: dict[Keys, int] = field(default_factory=dict)
    _renderings: dict[str, int] = field(default_factory=dict)

    def write_items(self) -> None:
        rows = self.plan.new_rows
        if any(row.pictures or row.source_pictures for row in self.plan.rows):
            for corpus in filter(
                None, (self.corpus, self.plan.corpus)
            ):  # The corpus's own come last, and win.
                self._renderings |= corpus.renderings.filter(page_count__gt=0).values_list("checksum", "pk")
        papers = self._papers({row.paper: None for row in rows if row.paper})
        self._insert(Item, ITEM_FIELDS, (self._item(row, papers.get(row.paper)) for row in rows))
        self._item_ids = {keys: item.pk for keys, item in self.plan.stored.items()}
        if rows:
            written = in_batches(self.corpus.items.all(), "paper__key", "key", "id")
            self._item_ids |= {(paper or "", key): pk for paper, key, pk in written}
        quizzes = (each for row in rows for each in _quiz(row, self._item_ids[row.paper, row.key]))
        self._insert(QuizQuestion, QUIZ_FIELDS, quizzes)

    def write_outputs(self, shares: Sequence[Share]) -> None:
        """Write the systems in step, so that the database looks at each item once and not for each system."""
        in_step = zip_longest(*(self._outputs(system, version.pk, rows) for system, version, rows in shares))
        self._insert(Output, OUTPUT_FIELDS, filter(None, chain.from_iterable(in_step)))

    def copy_kept(self, system: SystemPlan, version: SystemVersion) -> None:
        """Copy the earlier outputs that the import lacks. Each still names the file that it came from."""
        copies = (
            (
                (version.pk, item, writer, text, json.dumps(turns), rendering, json.dumps(provenance)),
                len(text),
            )
            for first in range(0, len(system.kept), BATCH)
            for item, writer, text, turns, rendering, provenance in Output.objects.filter(
                pk__in=system.kept[first : first + BATCH]
            )
            .order_by("pk")
            .values_list(*OUTPUT_FIELDS[1:])
        )
        self._insert(Output, OUTPUT_FIELDS, copies)

    def _insert(self, model: type[Model], fields: Sequence[str], rows: Iterable[SizedRow]) -> None:
        for batch in batched(rows):
            self._written += len(batch) if model is Output else 0
            with self.batch(self._written):
                insert_rows(model, fields, batch)

    def _papers(self, keys: Mapping[str, None]) -> dict[str, int]:
        if not keys:
            return {}
        known = set(self.corpus.papers.values_list("key", flat=True))
        self._insert(
            Paper, PAPER_FIELDS, (((self.corpus.pk, key, "", ""), 0) for key in keys if key not in known)
        )
        return dict(self.corpus.papers.values_list("key", "pk"))

    def _item(self, row: ItemOutputs, paper: int | None) -> SizedRow:
        rendering = self._renderings[row.source_pictures.checksum] if row.source_pictures else None
        values = (self.corpus.pk, paper, row.key, row.title, row.source, rendering, row.reference)
        size = len(row.title) + len(row.source) + len(row.reference)
        return (*values, json.dumps(row.metadata), Task.SLIDE.value, False, "[]", "[]"), size

    def _outputs(self, system: str, version: int, rows: Iterable[ItemOutputs]) -> Iterator[SizedRow]:
        by_file: dict[str, str] = {}
        for row in rows:
            file, own = row.files.get(system, self.plan.file), row.output_metadata.get(system, {})
            if row.metadata and (stored := self.plan.stored.get((row.paper, row.key))):
                # A value that the stored item has otherwise must belong to these outputs.
                held = stored.metadata
                own = {
                    name: value for name, value in row.metadata.items() if held.get(name, value) != value
                } | own
            if own:
                provenance = json.dumps({"file": file, "metadata": own})
            else:
                provenance = by_file.get(file) or by_file.setdefault(file, json.dumps({"file": file}))
            text, item = row.outputs[system], self._item_ids[row.paper, row.key]
            turns = json.dumps(row.turns[system]) if system in row.turns else "[]"
            rendering = self._renderings[row.pictures[system].checksum] if system in row.pictures else None
            yield (version, item, "", text, turns, rendering, provenance), len(text) + len(turns)


def enrich_stored_items(plan: ImportPlan) -> None:
    """Give stored items the metadata and the questions that they lack. What they have stays as it is."""
    known = [(row, stored) for row in plan.rows if (stored := plan.stored.get((row.paper, row.key)))]
    metadata = [
        (json.dumps(row.metadata | stored.metadata), stored.pk)
        for row, stored in known
        if row.metadata.keys() - stored.metadata.keys()
    ]
    if metadata:
        with connection.cursor() as cursor:
            cursor.executemany(f"UPDATE {Item._meta.db_table} SET metadata = %s WHERE id = %s", metadata)
    if quizzes := [each for row, stored in known if not stored.quiz for each, _ in _quiz(row, stored.pk)]:
        insert_rows(QuizQuestion, QUIZ_FIELDS, quizzes)


def _quiz(row: ItemOutputs, item: int) -> Iterator[SizedRow]:
    for number, quiz in enumerate(row.quiz, 1):
        options = json.dumps(quiz.options)
        yield (item, number, quiz.text, options, quiz.answer), len(quiz.text) + len(options)
