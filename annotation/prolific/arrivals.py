"""Checking that whoever arrives is the participant whom their link names."""

import re
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus

from django.db import transaction
from django.utils import timezone

from annotation import places
from annotation.models import Identity, Link, Rater, Study
from annotation.places import NoPlace, Participant
from annotation.prolific import listings
from annotation.prolific.following import follow
from annotation.prolific.models import Listing, Submission, current_listing
from annotation.prolific.service import PROMPT, Declined, is_connected, status_of
from d2s_eval.errors import Refusal

ID = re.compile(r"[0-9a-f]{24}", re.IGNORECASE)
FRESH = timedelta(seconds=3)  # A crowd that finds the study full causes one poll in this time, not one each.


def verify(link: Link, participant: Participant | None) -> Listing | None:
    """Raise `NoPlace` unless a newcomer has a submission under way. Return its listing, if Prolific is followed."""
    if participant is None or not _is_well_formed(participant):
        raise NoPlace("unknown")
    if not is_connected(link.study):
        return None
    try:
        submission = PROMPT.get(f"submissions/{participant.session}/")
        is_theirs = str(submission["participant"]).lower() == participant.id.lower()
        if not is_theirs or participant.study not in ("", submission["study_id"]):
            raise NoPlace("unknown")
        listing = _listing(link, submission["study_id"])
    except Refusal as error:
        is_unknown = isinstance(error, Declined) and error.status in (
            HTTPStatus.NOT_FOUND,
            HTTPStatus.FORBIDDEN,
        )
        if not is_unknown:
            link.study.listings.update(problem=str(error))
        raise NoPlace("unknown" if is_unknown else "unchecked") from None
    if status_of(submission) not in Submission.AT_WORK:
        raise NoPlace("submission_ended")
    return listing


def look_for_room(study: Study) -> None:
    """Poll now if the study is full: Prolific sends a replacement at once, before a poll has seen why."""
    if study.plan and not study.type.work.has_room(study.plan):
        stale = study.listings.exclude(remote_id="").exclude(read_at__gt=timezone.now() - FRESH)
        for listing in stale.all():
            with suppress(Refusal):
                if stale.filter(pk=listing.pk).update(read_at=timezone.now()):
                    follow(listing)


@transaction.atomic
def join(link: Link, nonce: str, participant: Participant | None, listing: Listing | None) -> Rater:
    rater = places.join(link, nonce, participant)
    if listing and Identity.objects.filter(rater=rater).exists():
        Submission.objects.get_or_create(
            identity_id=rater.pk, defaults={"listing": listing, "status": "ACTIVE"}
        )
        if not places.has_room(rater.plan):  # Prolific may have to be paused before it sends anyone else.
            listing.change(poll_at=timezone.now())
    return rater


def completion_code(study: Study, outcome: str) -> str:
    listing = current_listing(study)
    made = listing.codes.get(outcome, "") if listing else ""
    return str(made or getattr(study.design.completion_codes, outcome, ""))


def _is_well_formed(participant: Participant) -> bool:
    ids = (participant.id, participant.session, participant.study or participant.id)
    return all(ID.fullmatch(each) for each in ids)


def _listing(link: Link, remote_id: str) -> Listing:
    """Find the listing, or take on one that was made on Prolific's own pages with this link."""
    if listing := link.study.listings.filter(remote_id=remote_id).first():
        return listing
    if link.get_absolute_url() not in PROMPT.get(f"studies/{remote_id}/")["external_study_url"]:
        raise NoPlace("unknown")
    listing, _ = link.study.listings.get_or_create(remote_id=remote_id)
    listings.read(listing)
    return listing
