"""A rater's work, as `annotation.work` wants it. A step is a round of a planned place."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation import places, survey
from annotation.models import Kind, Plan, Rank, Rater, Rating, Slot, Submission
from annotation.rating import moving
from annotation.rating.blinding import BlindRound, Panel, blind
from annotation.rating.forms import RoundAnswers, RoundForm
from annotation.work import Offer, Step
from d2s_eval.corpus.models import Item
from d2s_eval.design import quality
from d2s_eval.design.protocol import PRACTICE, Design
from d2s_eval.storage.sql import insert_rows

# One query, written out, since building it would cost several times as much as running it.
SLOTS = """
    SELECT slot.id, slot.position, slot.lines, slot.round_id, round.attention_score, round.item_id,
           item.paper_id, item.title, item.source, item.reference, item.in_deck
    FROM annotation_round round
    JOIN annotation_slot slot ON slot.round_id = round.id
    JOIN corpus_item item ON item.id = round.item_id
    WHERE round.place_id = %s AND round.number = %s
    ORDER BY slot.position
"""


@dataclass(frozen=True)
class LoadedRound:
    id: int
    slot_ids: dict[int, int]  # By position.
    attention_score: int | None
    blind: BlindRound


def has_room(plan: Plan) -> bool:
    return places.free_places(plan).exists() or places.silent_raters(plan).exists()


def admit(rater: Rater) -> bool:
    plan = rater.plan
    if rater.kind == Kind.REAL:
        places.release_silent(plan)
        place = places.free_places(plan).first()
    else:  # Trial raters borrow the places in turn, and hold none.
        place = plan.places.all()[(rater.number - 1) % plan.places.count()]
    if place:
        rater.place = place
        rater.save()
    return place is not None


def offer(rater: Rater) -> Offer:
    free = places.free_places(rater.plan)
    if rater.kind != Kind.REAL or free.filter(pk=rater.place_id).exists():
        return Offer("same")
    if move := moving.best_move(rater):
        return Offer("other", len(move.to_do))
    return Offer("repeats" if free.exists() else "full")


def resume(rater: Rater) -> None:
    """Leave their rounds and their draft as they were, unless they must move to another place."""
    if offer(rater).kind == "other":
        moving.move(rater)
    rater.save()


def page(rater: Rater, number: int, data: Any = None) -> Step:
    round_ = round_at(rater, number)
    form = RoundForm(round_.blind, data, rater.draft)
    return Step("survey/round.html", form, lambda: submit_round(rater, round_, form.answers()))


def done(rater: Rater) -> str:
    rounds = rater.submissions.count()
    return f"{rounds} round{'s' * (rounds != 1)}" if rounds else ""


def erase(rater: Rater) -> None:
    rater.submissions.all().delete()


def round_at(rater: Rater, step: int) -> LoadedRound:
    is_reordered = bool(rater.round_order) and step != PRACTICE
    return load_round(rater.plan, rater.place_id, rater.round_order[step - 1] if is_reordered else step)


@lru_cache(1024)  # A round never changes, and each of its drafts needs it again.
def load_round(plan: Plan, place_id: int, number: int) -> LoadedRound:
    slots: list[Any] = list(Slot.objects.raw(SLOTS, [place_id, number]))
    row = slots[0]
    item = Item(
        id=row.item_id,
        paper_id=row.paper_id,
        title=row.title,
        source=row.source,
        reference=row.reference,
        in_deck=bool(row.in_deck),
    )
    panels = [Panel(slot.position, slot.lines) for slot in slots]
    shown = blind(item, number, panels, row.attention_score, plan.design)
    return LoadedRound(row.round_id, {slot.position: slot.id for slot in slots}, row.attention_score, shown)


def submit_round(rater: Rater, round_: LoadedRound, answers: RoundAnswers) -> bool:
    """Store the round whole, in one transaction. False where it was already stored, or the place is gone."""
    design = rater.plan.design
    if round_.blind.number == PRACTICE:
        return survey.advance(rater)

    seconds = (timezone.now() - rater.step_started_at).total_seconds()  # Negative if the clock stepped back.
    submission = Submission(
        rater=rater,
        round_id=round_.id,
        seconds=round(max(0, seconds), 1),
        comment=answers.comment,
        failed_attention=answers.attention_score != round_.attention_score,
        straight_line=quality.is_straight_line(answers.scores),
        speeding=seconds >= 0 and quality.is_speeding(answers.scores, seconds),
        contradictory=quality.contradicts(answers.scores, answers.ranking),
    )
    changes = {}
    if submission.failed_attention:
        failures = rater.submissions.filter(failed_attention=True).count() + 1
        if failures > design.attention_failures_allowed:
            met = rater.submissions.exclude(round__attention_score=None).count() + 1  # More, after a move.
            reason = f"Failed {failures} of {max(met, design.attention_checks)} attention checks."
            changes = {"status": Rater.Status.FAILED_ATTENTION, "exclusion": reason}
    with transaction.atomic():
        if not survey.advance(rater, **changes):
            return False
        submission.save()
        _store_answers(submission.pk, round_, answers, design)
    return True


def _store_answers(submission: int, round_: LoadedRound, answers: RoundAnswers, design: Design) -> None:
    slots, dimensions = round_.slot_ids, design.dimensions_for(has_reference=bool(round_.blind.reference))
    ratings = [
        (submission, slots[position], dimension.name, score, len(design.scale))
        for position, scores in answers.scores.items()
        for dimension, score in zip(dimensions, scores, strict=True)
    ]
    ranks = [(submission, slots[position], rank) for rank, position in enumerate(answers.ranking, start=1)]
    insert_rows(Rating, ("submission_id", "slot_id", "dimension", "score", "scale_points"), ratings)
    insert_rows(Rank, ("submission_id", "slot_id", "rank"), ranks)
