"""Publishing, pausing and enlarging a study on Prolific."""

from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from annotation.lifecycle import recruiting_url, replace_links
from annotation.models import Rater, Study
from annotation.prolific.confirming import require_confirmation
from annotation.prolific.models import Listing, Submission, current_listing
from annotation.prolific.service import (
    PROMPT,
    Declined,
    NoAnswer,
    Service,
    is_connected,
    require_connection,
    status_of,
)
from d2s_eval.accounts.models import User
from d2s_eval.design.pay import Pay, money
from d2s_eval.errors import Refusal
from d2s_eval.web.addresses import LOOPBACK_HOSTS, public_address
from d2s_eval.wording import counted

MAY_CHANGE = (
    "The public address changes whenever its tunnel restarts. Prolific is then given the new link, and the study "
    "is paused there if it will not take it. A fixed address avoids that."
)


def publish(study: Study, *, confirm: Decimal | None = None, by: User | None = None) -> None:
    listing = _listing(study)
    if listing.status != Listing.UNPUBLISHED:
        return
    _require_ready(listing)
    pay = _pay(listing)
    if listing.places > (wanted := places_wanted(listing)):
        raise Refusal(
            f"The draft on Prolific has {listing.places:,} places, and the study has room for {wanted:,}."
        )
    cost = _cost(pay.cents, listing.places)
    lines = [f"Publish {counted(listing.places, 'place')} on Prolific at {pay} each."]
    rewards = pay.cents * listing.places
    if listing.screen_outs:
        each = pay.for_screening(len(study.design.screening))
        cost += _cost(each, listing.screen_outs)
        rewards += each * listing.screen_outs
        lines.append(
            f"Set aside {money(each, pay.currency)} each for up to {listing.screen_outs:,} who are screened out."
        )
    lines.append(_fee_line(cost, rewards, pay))
    if (address := public_address()) and not address.is_fixed:
        lines.append(MAY_CHANGE)
    require_confirmation(confirm, cost, pay.currency, lines)
    _move(listing, "PUBLISH", away_from=[Listing.UNPUBLISHED])
    study.log(
        "prolific",
        f"Published {counted(listing.places, 'place')} on Prolific, for {money(cost, pay.currency)}.",
        by,
    )


def pause(study: Study, *, by: User | None = None) -> None:
    """Stop Prolific from sending more people. Those whom it has sent can still join and finish."""
    listing = _listing(study)
    listing.change(is_stranded=False, pause_reason="")
    if listing.status in Listing.RECRUITING:
        _move(listing, "PAUSE", away_from=Listing.RECRUITING)
        study.log("prolific", "Paused it on Prolific.", by)


def resume(study: Study, *, by: User | None = None) -> None:
    """Offer again the places that were paid for when they were published."""
    listing = _listing(study)
    if listing.status == Listing.PAUSED:
        _require_ready(listing)
        if _would_overfill(listing):
            raise Refusal("Every place here is taken, so there is nothing to offer.")
        _start(listing)
        study.log("prolific", "Resumed it on Prolific.", by)


def raise_places(
    study: Study, total: int | None = None, *, confirm: Decimal | None = None, by: User | None = None
) -> None:
    """Raise Prolific's places to a total, by default all that the study can take. A repeat adds none."""
    listing = _listing(study)
    most = places_wanted(listing, count_returns=True)
    total = total or places_wanted(listing)
    if total <= listing.places:
        return
    if listing.status == Listing.UNPUBLISHED:
        raise Refusal("Publish the study first.")
    if total > most:
        raise Refusal(
            f"The study has room for {most:,} places on Prolific. Add places to it first, on its overview."
        )
    _require_ready(listing)
    pay, added = _pay(listing), counted(total - listing.places, "place")
    cost = _cost(pay.cents, total - listing.places)
    lines = [f"Add {added} on Prolific at {pay} each, making {total:,}."]
    lines.append(_fee_line(cost, pay.cents * (total - listing.places), pay))
    if listing.status == Listing.PAUSED:
        lines.append("Resume the study there.")
    require_confirmation(confirm, cost, pay.currency, lines)
    PROMPT.call("PATCH", listing.path, {"total_available_places": total}, is_repeatable=True)
    study.log("prolific", f"Added {added} on Prolific, for {money(cost, pay.currency)}.", by)
    listing.change(poll_at=timezone.now())
    resume(study, by=by)


def places_wanted(listing: Listing, *, count_returns: bool = False) -> int:
    """Count the places that Prolific needs for every place here to be filled.

    Some of its places go to people who fill none here. Those who were asked to return should free theirs.
    """
    sent_in = Q(status__in=Submission.SENT_IN)
    if not count_returns:
        sent_in &= ~Q(status=Submission.AWAITING_REVIEW, is_return_asked=True)
    at_work = Q(status__in=Submission.AT_WORK, identity__rater__status__in=Rater.HOLDING)
    free = listing.study.type.people_wanted(listing.study)
    return listing.submissions.filter(sent_in | at_work).count() + listing.strays + free


def read(listing: Listing, service: Service = PROMPT) -> None:
    found = service.get(listing.path)
    listing.change(
        status=status_of(found),
        url=found["external_study_url"],
        reward=round(found["reward"]),
        places=found["total_available_places"],
        places_taken=found.get("places_taken") or 0,
    )


def spare_places(listing: Listing) -> int:
    """Count Prolific's places that the study cannot use, as when a finisher entered no code and timed out."""
    return max(0, listing.places - places_wanted(listing, count_returns=True))


def pause_if_unwanted(listing: Listing, service: Service) -> None:
    """Pause a listing that would send people to a study which cannot take them."""
    if listing.status != Listing.ACTIVE:
        return
    reason = ""
    if listing.study.status != Study.Status.OPEN:
        reason = Listing.PauseReason.NOT_OPEN
    elif _would_overfill(listing):
        reason = Listing.PauseReason.FULL
    listing.change(pause_reason=reason)  # This is stored first, since the reply may be lost.
    if reason:
        _move(listing, "PAUSE", away_from=[Listing.ACTIVE], service=service)
        listing.log("prolific", f"Paused it on Prolific, since {listing.get_pause_reason_display()}.")


def is_wanted_again(listing: Listing) -> bool:
    """Tell whether a listing that was paused for want of room has a place to offer again."""
    is_held = listing.status == Listing.PAUSED and listing.pause_reason == Listing.PauseReason.FULL
    return (
        is_held
        and listing.study.status == Study.Status.OPEN
        and listing == current_listing(listing.study)
        and _has_room(listing)
    )


def resume_if_wanted(listing: Listing) -> None:
    if is_wanted_again(listing) and not listing.is_stranded:
        _require_ready(listing)
        _start(listing)
        listing.log("prolific", "Resumed it on Prolific, since a place has come free.")


def replace_shared_links(study: Study, *, by: User | None = None) -> None:
    """Replace a study's shared links, and give Prolific the new one without waiting for a poll."""
    replace_links(study, by=by)
    if is_connected(study) and (listing := current_listing(study)):
        listing.change(poll_at=timezone.now())
        with suppress(Refusal):  # That poll tries again, and reports what is wrong.
            keep_reachable(listing)


def keep_reachable(listing: Listing) -> None:
    """Give Prolific the study's link whenever it changes. Until Prolific has a link that works, pause it there."""
    study = listing.study
    if listing != current_listing(study) or not (listing.is_stranded or listing.status == Listing.ACTIVE):
        return
    with suppress(Unreachable, Declined):
        _send_link(listing)
    if not _has_link(listing):
        if listing.status == Listing.ACTIVE:
            listing.change(is_stranded=True)
            _move(listing, "PAUSE", away_from=[Listing.ACTIVE])
            listing.log("prolific", "Paused it on Prolific, since its link there no longer leads here.")
    elif listing.is_stranded:
        if listing.status == Listing.PAUSED:
            if study.status != Study.Status.OPEN:
                listing.change(pause_reason=Listing.PauseReason.NOT_OPEN)
            elif _would_overfill(listing):
                listing.change(pause_reason=Listing.PauseReason.FULL)
            else:
                _start(listing)
                listing.log("prolific", "Resumed it on Prolific, since its link there works again.")
        listing.change(is_stranded=False)


class Unreachable(Refusal):
    """Participants cannot open the study's link."""


def public_url(study: Study) -> str:
    is_stand_in = urlsplit(settings.PROLIFIC_URL).hostname in LOOPBACK_HOSTS
    if not (public_address() or is_stand_in):
        raise Unreachable(
            "Only this machine can open the study's link. Start the server with --share or --public-url."
        )
    return recruiting_url(study)


def require_open(study: Study) -> None:
    if study.status != Study.Status.OPEN:
        raise Refusal("Open the study first, so that it can take the people whom Prolific sends.")


def _listing(study: Study) -> Listing:
    require_connection(study)
    if not (listing := current_listing(study)):
        raise Refusal("Create the study on Prolific first.")
    read(listing)
    return listing


def _require_ready(listing: Listing) -> None:
    require_open(listing.study)
    try:
        _send_link(listing)
    except Declined as error:
        listing.change(is_stranded=not _has_link(listing), poll_at=timezone.now())
        raise Refusal(
            f"The study's link has changed, and Prolific did not take the new one. {error}"
        ) from None


def _has_link(listing: Listing) -> bool:
    """Compare the links without their queries, which someone may have extended on Prolific."""
    try:
        return listing.url.partition("?")[0] == public_url(listing.study).partition("?")[0]
    except Unreachable:
        return False


def _send_link(listing: Listing) -> None:
    if not _has_link(listing):
        PROMPT.call(
            "PATCH", listing.path, {"external_study_url": public_url(listing.study)}, is_repeatable=True
        )
        read(listing)
        if not _has_link(listing):
            raise Declined("It kept the old one.")
        listing.log("prolific", "Gave Prolific the study's new link.")


def _pay(listing: Listing) -> Pay:
    pay = listing.study.design.pay
    if pay is None:
        raise Refusal("The design does not say what it pays, so do this on Prolific's own pages.")
    if pay.cents != listing.reward:
        theirs = money(listing.reward, pay.currency)
        raise Refusal(
            f"The design pays {pay}, and the study on Prolific {theirs}. Make them agree, or do this there."
        )
    return pay


def _cost(reward: int, places: int) -> int:
    """Ask what places cost, with Prolific's fee and tax."""
    asked = {"reward": reward, "total_available_places": places}
    cost: float = PROMPT.call("POST", "study-cost-calculator/", asked, is_repeatable=True)["total_cost"]
    return round(cost)


def _fee_line(cost: int, rewards: int, pay: Pay) -> str:
    theirs, ours = money(cost - rewards, pay.currency), money(rewards, pay.currency)
    return f"That is {ours} for participants, and {theirs} for Prolific's fee and any tax."


def _has_room(listing: Listing) -> bool:
    """Tell whether a place is free here, besides those for the people whom Prolific has already sent."""
    return listing.study.type.people_wanted(listing.study) > listing.arriving


def _would_overfill(listing: Listing) -> bool:
    return not _has_room(listing) and spare_places(listing) > 0


def _start(listing: Listing) -> None:
    _move(listing, "START", away_from=[Listing.PAUSED])
    listing.change(pause_reason="")


def _move(listing: Listing, action: str, *, away_from: Collection[str], service: Service = PROMPT) -> None:
    """Change a listing's status. After a lost reply, the status tells whether to ask again."""
    listing.change(poll_at=timezone.now())
    for _ in range(3):
        try:
            service.call("POST", f"{listing.path}transition/", {"action": action}, is_repeatable=False)
        except NoAnswer:
            read(listing, service)
            if listing.status not in away_from:
                return
        else:
            with suppress(Refusal):  # It is done, and the next poll shows that.
                read(listing, service)
            return
    raise NoAnswer("Prolific did not answer. Try again: nothing is done twice.")
