"""Which planned places are free, and moving a rater who comes back to find their own taken.

A rater who moves does the whole of the new place, so that a finished place still means a rating of each of its
items. An item that they have already rated is not shown again: their first rating of it stands.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Max, Q, QuerySet
from django.utils import timezone

from annotation import survey
from annotation.models import Kind, Place, Plan, Rater
from annotation.rating.models import Round
from d2s_eval.design.protocol import PRACTICE, Design


@dataclass(frozen=True)
class Move:
    place: Place
    rated: list[int]  # The numbers of its rounds whose items the rater has rated.
    to_do: list[int]


def free_places(plan: Plan) -> QuerySet[Place]:
    """List the places that nobody holds, in the order in which they are given out.

    First come those that nobody may come back to, and then those whose rater has been away longest.
    A stage that has been looked at takes no more ratings, so a place of it that a withdrawal frees stays empty.
    """
    holders = plan.raters.filter(kind=Kind.REAL, status__in=Rater.HOLDING)
    may_return = Q(raters__kind=Kind.REAL, raters__status=Rater.Status.TIMED_OUT, raters__is_revoked=False)
    return (
        plan.places.filter(batch__look=None)
        .exclude(pk__in=holders.values("place"))
        .annotate(left_at=Max("raters__seen_at", filter=may_return))
        .order_by(F("left_at").asc(nulls_first=True), "number")
    )


def best_move(rater: Rater) -> Move | None:
    """Choose a free place with something new in it.

    One that nobody may come back to is best. Next is one that repeats the fewest items, since each round that
    is left out costs the plan a little of its balance.
    """
    total, free = rater.plan.design_as(Design).rounds, free_places(rater.plan)
    rated = Round.objects.filter(place__plan=rater.plan, item__in=rater.submissions.values("round__item"))
    repeated = list(rated.exclude(number=PRACTICE).values_list("place", "number"))
    repeats = Counter(place for place, _ in repeated)
    useful: list[Any] = [place for place in free if repeats[place.pk] < total]
    if not useful:
        return None
    place = min(useful, key=lambda place: (place.left_at is not None, repeats[place.pk]))
    numbers = sorted(number for place_id, number in repeated if place_id == place.pk)
    return Move(place, numbers, [number for number in range(1, total + 1) if number not in numbers])


def move(rater: Rater) -> None:
    """Put the rater, unsaved, in the best place. Its rounds that they need not do count as its first."""
    chosen, step = best_move(rater), survey.current_step(rater)
    assert chosen is not None
    rater.place, rater.round_order = chosen.place, chosen.rated + chosen.to_do
    rater.moves += 1  # This changes the step's key, so that a form from the old place is refused.
    if isinstance(step, str):
        return
    rater.draft, rater.step_started_at = {}, timezone.now()
    if step != PRACTICE:
        rater.progress = survey.steps(rater.plan.design).index(len(chosen.rated) + 1)
