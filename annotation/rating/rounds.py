"""Loading a planned round for a rater, and storing it once they have answered."""

from dataclasses import dataclass
from functools import lru_cache

from django.db import transaction
from django.utils import timezone

from annotation import survey
from annotation.models import Plan, Rater
from annotation.rating.answers import RoundAnswers, store_answers
from annotation.rating.blinding import BlindRound, Panel, blind
from annotation.rating.models import Submission
from annotation.sql import find_round
from d2s_eval.design import quality
from d2s_eval.design.protocol import PRACTICE, Design


@dataclass(frozen=True)
class LoadedRound:
    id: int
    slot_ids: dict[int, int]  # By position.
    attention_score: int | None
    blind: BlindRound


def round_at(rater: Rater, step: int) -> LoadedRound:
    """Load the round that a rater does at this step. After a move, that is not the round with its number."""
    is_reordered = bool(rater.round_order) and step != PRACTICE
    return load_round(rater.plan, rater.place_id, rater.round_order[step - 1] if is_reordered else step)


@lru_cache(1024)  # A round never changes, and each of its drafts needs it again.
def load_round(plan: Plan, place_id: int, number: int) -> LoadedRound:
    row = find_round(place_id, number)
    panels = [Panel(slot.position, slot.lines) for slot in row.slots]
    shown = blind(row.item, number, panels, row.attention_score, plan.design_as(Design))
    return LoadedRound(row.id, {slot.position: slot.id for slot in row.slots}, row.attention_score, shown)


def submit_round(rater: Rater, round_: LoadedRound, answers: RoundAnswers) -> bool:
    """Store the round whole, in one transaction. Return False if it already is, or the place is gone."""
    design = rater.plan.design_as(Design)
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
        store_answers(submission.pk, round_.blind, round_.slot_ids, answers, design)
    return True
