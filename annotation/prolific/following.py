"""Keeping a study in step with Prolific by polling, which needs no address that Prolific can call."""

from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from annotation import places
from annotation.lifecycle import lock
from annotation.models import Identity, Rater, Study
from annotation.prolific import listings, payouts
from annotation.prolific.models import Listing, Payout, Submission
from annotation.prolific.service import PROMPT, Fields, Service, is_connected, require_connection, status_of
from d2s_eval.errors import Refusal

BUSY_PACE = timedelta(seconds=20)
IDLE_PACE = timedelta(minutes=10)
RETURN_OUTCOMES = ("no_consent", "failed_comprehension")  # Their codes make Prolific ask for a return.


def follow_due() -> None:
    """Poll each listing whose turn has come. Every worker calls this, and one of them gets each listing."""
    if not settings.PROLIFIC_TOKEN:
        return
    due = Listing.objects.filter(poll_at__lte=timezone.now()).exclude(remote_id="")
    for listing in list(due.select_related("study__workspace")):
        if is_connected(listing.study) and due.filter(pk=listing.pk).update(
            poll_at=timezone.now() + BUSY_PACE
        ):
            try:
                follow(listing)
                listings.keep_reachable(listing)
                listings.resume_if_wanted(listing)
            except Refusal as error:
                listing.change(problem=str(error))


def follow_study(study: Study, service: Service = PROMPT) -> None:
    require_connection(study)
    for listing in study.listings.exclude(remote_id=""):
        follow(listing, service)


def follow(listing: Listing, service: Service = PROMPT) -> None:
    """Read a listing and its submissions, and act on returns and time-outs."""
    listings.read(listing, service)
    _record(listing, list(service.rows(f"{listing.path}submissions/")))
    payouts.settle(listing)
    listings.pause_if_unwanted(listing, service)
    pace = _pace(listing)
    listing.change(problem="", read_at=timezone.now(), poll_at=timezone.now() + pace if pace else None)


def _record(listing: Listing, rows: Sequence[Fields]) -> None:
    identities = Identity.objects.filter(study=listing.study).select_related("submission")
    by_participant = {each.prolific_id.lower(): each for each in identities}
    return_codes = {listing.codes[outcome] for outcome in RETURN_OUTCOMES if outcome in listing.codes}
    strays, arriving = [], 0
    for row in rows:
        status, identity = status_of(row), by_participant.get(str(row["participant_id"]).lower())
        is_return_asked = row.get("study_code") in return_codes
        # An earlier release admitted people with no submission's id.
        if identity and identity.prolific_session.lower() in ("", str(row["id"]).lower()):
            bonuses = sum(round(each) for each in row.get("bonus_payments") or ())
            known = getattr(identity, "submission", None)
            if not known or (known.status, known.bonuses) != (status, bonuses):
                _update(listing, identity, row["id"], status, bonuses, is_return_asked)
        elif status in Submission.APPROVED or (status == Submission.AWAITING_REVIEW and not is_return_asked):
            strays.append(status)
        elif status in Submission.AT_WORK:
            arriving += 1
    listing.change(
        strays=len(strays), strays_to_review=strays.count(Submission.AWAITING_REVIEW), arriving=arriving
    )


@transaction.atomic
def _update(
    listing: Listing, identity: Identity, session: str, status: str, bonuses: int, is_return_asked: bool
) -> None:
    study = listing.study
    lock(study)
    if not Identity.objects.filter(pk=identity.pk).update(prolific_session=session):
        return  # They have just withdrawn.
    rater = study.raters.get(pk=identity.pk)
    if status == Submission.RETURNED:
        places.withdraw(rater)
        listing.log("withdraw", f"Erased the answers of {rater}, who returned their submission on Prolific.")
        return
    submission, _ = Submission.objects.get_or_create(identity=identity, defaults={"listing": listing})
    has_moved = submission.status != status
    submission.status = status
    submission.bonuses = max(submission.bonuses, bonuses)  # A slower poll may bring an older figure.
    submission.is_return_asked |= is_return_asked
    submission.save()

    row = Rater.objects.filter(pk=rater.pk)
    if has_moved and status == Submission.REJECTED:
        row.update(status=Rater.Status.RETURNED, exclusion=rater.exclusion or "Rejected on Prolific.")
        listing.log("release", f"Released the place of {rater}, whose submission was rejected on Prolific.")
    elif has_moved and status in (Submission.TIMED_OUT, Submission.SCREENED_OUT):
        # Prolific has given their place away, so they must not come back to ours.
        unfinished = row.filter(status__in=[Rater.Status.ACTIVE, Rater.Status.TIMED_OUT])
        unfinished.update(status=Rater.Status.TIMED_OUT, is_revoked=True)


def _pace(listing: Listing) -> timedelta | None:
    if (
        listing.status in Listing.RECRUITING
        or listing.is_stranded
        or listing.arriving
        or listings.is_wanted_again(listing)
        or listing.submissions.filter(status__in=[*Submission.AT_WORK, Submission.AWAITING_REVIEW]).exists()
        or listing.payouts.filter(state__in=Payout.UNSETTLED).exists()
    ):
        return BUSY_PACE
    return None if listing.study.status == Study.Status.CLOSED else IDLE_PACE
