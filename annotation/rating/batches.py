"""Storing places: they are written unseen, in short transactions, and then open all at once.

Opening a study, adding places and starting a stage all do this. If the process is killed part of the way, raters
and researchers see nothing of it, and the next batch clears it away.
"""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import F, Min, QuerySet

from annotation.models import Batch, Place, Plan, Study
from annotation.rating.models import Round, Slot
from annotation.rating.planning import DraftPlan, in_parts
from annotation.rating.shown import lines_to_freeze, turns_to_freeze
from annotation.sql import insert_rows
from d2s_eval.design.assignment import PlannedRound
from d2s_eval.errors import Refusal
from d2s_eval.jobs.queueing import Progress

SLOTS_A_WRITE = 2_000
CHARACTERS_A_WRITE = 2_000_000
PLACES_A_DELETE = 10

Shown = tuple[int, str, str]  # An output's id, and its lines and turns as JSON.
Written = list[tuple[int, list[tuple[PlannedRound, list[Shown]]]]]  # Places, each with its number and rounds.


class Overtaken(Refusal):
    def __init__(self) -> None:
        super().__init__("The study has just been given other places. Look at it, and try again.")


@contextmanager
def written(
    study: Study, draft: DraftPlan, progress: Progress | None = None, request: str = ""
) -> Iterator[Batch]:
    """Write the places as a batch, for the block to `publish`. If it does not, they are cleared away."""
    if draft.unwritten:
        raise Refusal(
            f"{draft.unwritten_count:,} {draft.task.plural} have yet to be generated for these places."
        )
    batch = study.batches.create(systems=draft.systems, planner=draft.planner_state, request=request)
    try:
        for places in _in_writes(draft):
            with _short_write(then_pause=places[-1][0] < draft.numbers.stop):
                _write(batch, places)
            if progress:
                progress(places[-1][0] - draft.numbers.start, len(draft.numbers))
        yield batch
    finally:
        _abandon(Batch.objects.filter(pk=batch.pk))
        clear_leftovers()


def publish(batch: Batch, plan: Plan, draft: DraftPlan, stage: int | None = None) -> None:
    """Open a batch's places. The study must be locked."""
    if plan.places.count() != draft.numbers.start:
        raise Overtaken
    plan.batches.update(planner="")
    if not Batch.objects.filter(pk=batch.pk).update(plan=plan, stage=stage):
        raise Overtaken
    batch.places.update(plan=plan)
    _abandon(batch.study.batches.all())  # The rest were killed, or were planned from what is now out of date.


def clear_leftovers() -> None:
    """Delete the places that belong to no plan and no batch. Nobody has rated them."""
    leftovers = Place.objects.filter(plan=None, batch=None).order_by().values_list("pk", flat=True)
    while places := list(leftovers[:PLACES_A_DELETE]):
        among = f"({', '.join(['%s'] * len(places))})"
        # The ORM would load every round and slot, to look for answers that point at them.
        with _short_write(then_pause=len(places) == PLACES_A_DELETE), connection.cursor() as cursor:
            rounds = f"annotation_round WHERE place_id IN {among}"
            cursor.execute(f"DELETE FROM annotation_slot WHERE round_id IN (SELECT id FROM {rounds})", places)
            cursor.execute(f"DELETE FROM {rounds}", places)
            cursor.execute(f"DELETE FROM annotation_place WHERE id IN {among}", places)


@transaction.atomic
def _abandon(batches: QuerySet[Batch]) -> None:
    """Delete those of the batches that have not opened. Their places are then leftovers."""
    unopened = list(batches.filter(plan=None).select_for_update().values_list("pk", flat=True))
    Batch.objects.filter(pk__in=unopened).only("pk").delete()


@contextmanager
def _short_write(*, then_pause: bool) -> Iterator[None]:
    """Hold a transaction. SQLite's waiting writers only poll for the lock, so it is then left free for as long."""
    with transaction.atomic():
        began = time.monotonic()
        yield
    if then_pause and connection.vendor == "sqlite":
        time.sleep(time.monotonic() - began)


def _in_writes(draft: DraftPlan) -> Iterator[Written]:
    """Yield the places a few at a time, with what their slots store."""
    outputs, unit = draft.outputs, draft.design.unit
    turns = {
        output: json.dumps(each)
        for output, each in turns_to_freeze(draft.items, draft.versions.values()).items()
    }
    lines = _frozen_lines(draft.follows, [pk for pk, _ in outputs.values()]) if draft.follows else {}

    def shown(item: int, system: str, writer: str) -> Shown:
        output, text = outputs[item, system, writer]
        if output not in lines:
            lines[output] = json.dumps(lines_to_freeze(text, unit))
        return output, lines[output], turns.get(output, "[]")

    places: Written = []
    slots = characters = 0
    for number, place in zip(draft.numbers, draft.places, strict=True):
        rounds = [(each, [shown(each.item, *author) for author in each.outputs]) for each in place]
        places.append((number + 1, rounds))
        slots += sum(len(each.outputs) for each in place)
        characters += sum(len(text) + len(said) for _, row in rounds for _, text, said in row)
        if slots >= SLOTS_A_WRITE or characters >= CHARACTERS_A_WRITE or number + 1 == draft.numbers.stop:
            yield places
            places, slots, characters = [], 0, 0


def _frozen_lines(plan: Plan, outputs: Sequence[int]) -> dict[int, str]:
    """Return the lines that a plan first froze for these outputs, so that added places show them the same way."""
    lines = {}
    for part in in_parts(outputs):
        # The plan is tested row by row. As a join, it could lead the database to go through all of its slots.
        slots = Slot.objects.filter(output__in=part).order_by()
        firsts = slots.values_list("round__place__plan", "output").annotate(first=Min("pk"))
        ours = [first for plan_id, _, first in firsts if plan_id == plan.pk]
        for output, frozen in Slot.objects.filter(pk__in=ours).values_list("output", "lines"):
            lines[output] = json.dumps(frozen)
    return lines


def _write(batch: Batch, places: Written) -> None:
    if not Batch.objects.filter(pk=batch.pk).update(size=F("size") + len(places)):
        raise Overtaken
    stored = Place.objects.bulk_create(Place(batch=batch, number=number) for number, _ in places)
    rounds = [(place.pk, *each) for place, (_, rest) in zip(stored, places, strict=True) for each in rest]
    insert_rows(
        Round,
        ("place_id", "number", "item_id", "attention_score"),
        [(place, each.number, each.item, each.attention_score) for place, each, _ in rounds],
    )
    found = Round.objects.filter(place__in=stored).values_list("place", "number", "pk")
    ids = {(place, number): pk for place, number, pk in found}
    insert_rows(
        Slot,
        ("round_id", "position", "output_id", "lines", "turns"),
        [
            (ids[place, each.number], position, *slot)
            for place, each, slots in rounds
            for position, slot in enumerate(slots, start=1)
        ],
    )
