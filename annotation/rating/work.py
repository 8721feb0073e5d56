"""A rater's work, implementing `annotation.work.Work`. A step is a round of a planned place."""

from typing import Any

from django.urls import reverse
from django.utils.translation import gettext_lazy

from annotation import survey
from annotation.models import Kind, Plan, Rater
from annotation.places import release_silent, silent_raters
from annotation.rating import places
from annotation.rating.answers import RoundForm
from annotation.rating.rounds import round_at, submit_round
from annotation.work import NO_PLACE, SAME_PLACE, Offer, Step
from d2s_eval.languages import gettext, ngettext

NOTHING_NEW = Offer(
    False,
    gettext_lazy(
        "Someone else has it now, and you have already rated all that the free places hold, so you cannot carry on. "
        "You may try again later."
    ),
)


def has_room(plan: Plan) -> bool:
    return places.free_places(plan).exists() or silent_raters(plan).exists()


def admit(rater: Rater) -> bool:
    plan = rater.plan
    if rater.kind == Kind.REAL:
        release_silent(plan)
        place = places.free_places(plan).first()
    else:  # Trial raters borrow the places in turn, and hold none.
        place = plan.places.all()[(rater.number - 1) % plan.places.count()]
    if place:
        rater.place = place
        rater.save()
    return place is not None


def offer(rater: Rater) -> Offer:
    if _keeps_place(rater):
        return SAME_PLACE
    if move := places.best_move(rater):
        text = ngettext(
            "Someone else has it now, but another place is free. It has {count} round for you to do.",
            "Someone else has it now, but another place is free. It has {count} rounds for you to do.",
            len(move.to_do),
        )
        if rater.submissions.exists():
            text += " " + gettext("You will not be asked about anything that you have already rated.")
        return Offer(True, text)
    return NOTHING_NEW if places.free_places(rater.plan).exists() else NO_PLACE


def resume(rater: Rater) -> None:
    """Leave the rater's rounds and draft as they were, unless they must move to another place."""
    if not _keeps_place(rater):
        places.move(rater)
    rater.save()


def step(rater: Rater, number: int, data: Any = None) -> Step:
    round_ = round_at(rater, number)
    here = rater.code, survey.step_key(rater)
    form = RoundForm(
        round_.blind, data, rater.draft, lambda *page: reverse("round-page", args=[*here, *page])
    )
    return Step(
        "rating/round.html", form, lambda: submit_round(rater, round_, form.answers(), form.page_times())
    )


def done(rater: Rater) -> str:
    rounds = rater.submissions.count()
    return ngettext("{count} round", "{count} rounds", rounds) if rounds else ""


def erase(rater: Rater) -> None:
    rater.submissions.all().delete()


def _keeps_place(rater: Rater) -> bool:
    return rater.kind != Kind.REAL or places.free_places(rater.plan).filter(pk=rater.place_id or 0).exists()
