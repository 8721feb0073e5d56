"""The rounds that a judge takes: each set of outputs that raters meet together, in their order and reversed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from annotation.models import Plan
from annotation.rating.blinding import blind
from annotation.rating.models import Slot
from annotation.rating.rounds import SOURCE, LoadedRound, load_round
from d2s_eval.corpus.models import Item
from d2s_eval.design.protocol import PRACTICE, Design
from d2s_eval.identifiers.codes import digest
from d2s_eval.questions.base import Answered, Shown


@dataclass(frozen=True)
class Showing:
    """One round's outputs in one order, which takes one request."""

    key: str
    place: int
    number: int
    item: int
    systems: list[str]  # In the order shown.
    is_reversed: bool
    pictures: int

    def load(self, plan: Plan, item: Item) -> LoadedRound:
        """Load the round as a rater gets it, but without its attention check."""
        loaded = load_round(plan, self.place, self.number)
        order = loaded.blind.panels[::-1] if self.is_reversed else loaded.blind.panels
        moved = {panel.position: position for position, panel in enumerate(order, start=1)} | {SOURCE: SOURCE}
        panels = [replace(panel, position=moved[panel.position]) for panel in order]
        return replace(
            loaded,
            blind=blind(item, self.number, panels, None, plan.design_as(Design)),
            slot_ids={moved[position]: slot for position, slot in loaded.slot_ids.items()},
            renderings={moved[position]: each for position, each in loaded.renderings.items()},
        )

    def rows(self, answer: Answered) -> Iterator[dict[str, Any]]:
        """Unblind an answer, as rows of its question's long table."""
        question = answer.prompt.question
        for cells in question.export(answer.rows, answer.prompt.outputs):
            row: dict[str, Any] = {"dimension": question.name}
            for column, cell in zip(question.table.columns, cells, strict=True):
                row[column] = self.systems[cell.position - 1] if isinstance(cell, Shown) else cell
                if column == "system" and isinstance(cell, Shown):
                    row["position"] = cell.position
            yield row


def showings_of(plan: Plan) -> list[Showing]:
    """List the requests that a plan takes. Rounds that show the same outputs are taken once in each direction."""
    slots = Slot.objects.filter(round__place__plan=plan).exclude(round__number=PRACTICE)
    rows = slots.order_by("round", "position").values_list(
        *("round__place", "round__number", "round__item"),
        *("output", "output__version__system__name", "output__rendering__page_count"),
    )
    seen: set[frozenset[int]] = set()
    showings = []
    for (place, number, item), own in groupby(rows, itemgetter(0, 1, 2)):
        outputs, systems, pages = zip(*(row[3:] for row in own), strict=True)
        if frozenset(outputs) in seen:
            continue
        seen.add(frozenset(outputs))
        for step in (1, -1) if len(outputs) > 1 else (1,):
            key, pictures = digest(outputs[::step]), sum(filter(None, pages))
            showings.append(Showing(key, place, number, item, list(systems[::step]), step < 0, pictures))
    return showings
