"""A rater's work, as `annotation.work` wants it. A step is a round of a planned place."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from annotation import places, survey
from annotation.blinding import blind
from annotation.forms.survey import RoundAnswers, RoundForm
from annotation.models import Kind, Plan, Rank, Rater, Rating, Round, Submission
from annotation.work import Page
from design import quality
from design.protocol import PRACTICE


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


def page(rater: Rater, number: int, data: Any = None) -> Page:
    round_ = load_round(rater, number)
    form = RoundForm(blind(round_, rater.plan.design), data=data, initial=rater.draft)
    return Page("survey/round.html", form, lambda: submit_round(rater, round_, form.answers()))


def done(rater: Rater) -> str:
    rounds = rater.submissions.count()
    return f"{rounds} round{'s' * (rounds != 1)}" if rounds else ""


def erase(rater: Rater) -> None:
    rater.submissions.all().delete()


def load_round(rater: Rater, number: int) -> Round:
    return (
        Round.objects.select_related("item")
        .prefetch_related("slots")
        .get(place=rater.place_id, number=number)
    )


def submit_round(rater: Rater, round_: Round, answers: RoundAnswers) -> bool:
    """Store the round whole, in one transaction. False where it was already stored, or the place is gone."""
    design = rater.plan.design
    if round_.number == PRACTICE:
        return survey.advance(rater)

    seconds = (timezone.now() - rater.step_started_at).total_seconds()
    submission = Submission(
        rater=rater,
        round=round_,
        seconds=round(seconds, 1),
        comment=answers.comment,
        failed_attention=answers.attention_score != round_.attention_score,
        straight_line=quality.is_straight_line(answers.scores),
        speeding=quality.is_speeding(answers.scores, seconds),
        contradictory=quality.contradicts(answers.scores, answers.ranking),
    )
    slots = {slot.position: slot for slot in round_.slots.all()}
    dimensions = design.dimensions_for(has_reference=bool(round_.item.reference))
    ratings = [
        Rating(
            submission=submission,
            slot=slots[position],
            dimension=dimension.name,
            score=score,
            scale_points=len(design.scale),
        )
        for position, scores in answers.scores.items()
        for dimension, score in zip(dimensions, scores, strict=True)
    ]
    ranks = [
        Rank(submission=submission, slot=slots[position], rank=rank)
        for rank, position in enumerate(answers.ranking, start=1)
    ]

    changes = {}
    if submission.failed_attention:
        failures = rater.submissions.filter(failed_attention=True).count() + 1
        if failures > design.attention_failures_allowed:
            reason = f"Failed {failures} of {design.attention_checks} attention checks."
            changes = {"status": Rater.Status.FAILED_ATTENTION, "exclusion": reason}
    with transaction.atomic():
        if not survey.advance(rater, **changes):
            return False
        submission.save()
        Rating.objects.bulk_create(ratings)
        Rank.objects.bulk_create(ranks)
    return True
