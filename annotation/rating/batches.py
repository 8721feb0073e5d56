"""Storing places: they are written unseen, in short transactions, and then open all at once.

Opening a study, adding places and starting a stage all do this. If the process is killed part of the way, raters
and researchers see nothing of it, and the next batch clears it away.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.models import Max, Min, Model, QuerySet

from annotation.models import Batch, Place, Plan, Study
from annotation.rating.models import Round, Slot
from annotation.rating.planning import DraftPlan, in_parts
from annotation.rating.shown import lines_to_freeze, turns_to_freeze
from d2s_eval.design.assignment import PlannedRound
from d2s_eval.errors import Refusal
from d2s_eval.jobs.queueing import Progress
from d2s_eval.storage.inserting import insert_rows
from generation.imports.batches import short_transaction

SLOTS_A_WRITE = 3_000
CHARACTERS_A_WRITE = 2_000_000
ROWS_A_WRITE = 500  # Of places, and of rounds to delete with their slots.

Shown = tuple[int, str, str]  # An output's id, and its lines and turns as JSON.
Rounds = list[tuple[int, PlannedRound, list[Shown]]]  # Each with its place's id, and what its slots store.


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
    size, state = len(draft.numbers), draft.planner_state
    batch = study.batches.create(systems=draft.systems, size=size, planner=state, request=request)
    try:
        places: list[Place] = []
        for numbers in in_parts(draft.numbers, ROWS_A_WRITE):
            with _writing(batch):
                places += Place.objects.bulk_create(
                    Place(batch=batch, number=number + 1) for number in numbers
                )
        done, total = 0, sum(map(len, draft.places))
        for rounds in _in_writes(draft, places):
            with _writing(batch):
                _write(rounds)
            done += len(rounds)
            if progress:
                progress(done, total)
        yield batch
        if study.plan_id:  # Any batch begun earlier was killed, or is out of date. A preview outdates none.
            _abandon(study.batches.filter(pk__lt=batch.pk))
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


def clear_leftovers() -> None:
    """Delete the places that belong to no plan and no batch. Nobody has rated them."""
    places = list(Place.objects.filter(plan=None, batch=None).values_list("pk", flat=True))
    rounds = [
        pk
        for part in in_parts(places, ROWS_A_WRITE)
        for pk in Round.objects.filter(place__in=part).values_list("pk", flat=True)
    ]
    for part in in_parts(rounds, ROWS_A_WRITE):
        with short_transaction():
            _delete(Slot, "round_id", part)
            _delete(Round, "id", part)
    for part in in_parts(places, ROWS_A_WRITE):
        with short_transaction():
            _delete(Place, "id", part)


def _delete(model: type[Model], column: str, values: list[int]) -> None:
    """Delete rows unread. The ORM would load each, to look for answers that point at it."""
    with connection.cursor() as cursor:
        among = ", ".join(["%s"] * len(values))
        cursor.execute(f"DELETE FROM {model._meta.db_table} WHERE {column} IN ({among})", values)


@transaction.atomic
def _abandon(batches: QuerySet[Batch]) -> None:
    """Delete those of the batches that have not opened. Their places are then leftovers."""
    unopened = list(batches.filter(plan=None).select_for_update().values_list("pk", flat=True))
    Batch.objects.filter(pk__in=unopened).only("pk").delete()


@contextmanager
def _writing(batch: Batch) -> Iterator[None]:
    """Hold a short transaction, during which nobody can abandon the batch."""
    with short_transaction():
        if not Batch.objects.filter(pk=batch.pk).select_for_update().exists():
            raise Overtaken
        yield


def _in_writes(draft: DraftPlan, places: Sequence[Place]) -> Iterator[Rounds]:
    """Yield the rounds, a transaction's worth at a time.

    They come by item, since each transaction then touches only a few pages of the indexes of items and outputs.
    """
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

    planned = [
        (place.pk, each) for place, rounds in zip(places, draft.places, strict=True) for each in rounds
    ]
    rounds: Rounds = []
    slots = characters = 0
    for place, each in sorted(planned, key=lambda pair: pair[1].item):
        row = [shown(each.item, *author) for author in each.outputs]
        rounds.append((place, each, row))
        slots += len(row)
        characters += sum(len(text) + len(said) for _, text, said in row)
        if slots >= SLOTS_A_WRITE or characters >= CHARACTERS_A_WRITE:
            yield rounds
            rounds, slots, characters = [], 0, 0
    if rounds:
        yield rounds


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


def _write(rounds: Rounds) -> None:
    last = Round.objects.aggregate(last=Max("pk", default=0))["last"]
    insert_rows(
        Round,
        ("place_id", "number", "item_id", "attention_score"),
        [(place, each.number, each.item, each.attention_score) for place, each, _ in rounds],
    )
    found = Round.objects.filter(pk__gt=last).values_list("place", "number", "pk")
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
