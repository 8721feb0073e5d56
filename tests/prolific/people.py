"""A researcher who confirms what they are shown, and participants who come from the stand-in."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.test import Client
from django.utils import timezone

from annotation.models import Rater
from annotation.prolific import drafting, following, listings, paying
from annotation.prolific.confirming import Unconfirmed
from annotation.prolific.models import Listing, Payout
from d2s_eval.jobs.queueing import cancel
from tests.annotation.visitors import PROLIFIC, page_of
from tests.building import finish, make_study, send

PAY = {"reward": "2.50", "currency": "GBP", "minutes": 12}
PAID = PROLIFIC | {"pay": PAY}
FLUENT = {"text": "Fluent?", "options": ["Yes", "No"], "accepted": ["Yes"]}


def quote(action, *arguments, **options):
    with pytest.raises(Unconfirmed) as asked:
        action(*arguments, **options)
    return asked.value


def confirmed(action, *arguments, **options):
    return action(*arguments, **options, confirm=quote(action, *arguments, **options).amount)


def published(workspace, **design):
    study = make_study(workspace, **PAID | design)
    drafting.create(study)
    confirmed(listings.publish, study)
    return study


def poll():
    """Do what a worker does when a listing's turn has come."""
    Listing.objects.update(poll_at=timezone.now())
    following.follow_due()


def open_link(submission, **changes):
    link = urlsplit(submission["link"])
    return Client().get(link.path, dict(parse_qsl(link.query)) | changes, follow=True)


def consent(submission, **changes):
    """Return the rater, or None if they were not let in."""
    link = urlsplit(submission["link"])
    response = Client().post(link.path, dict(parse_qsl(link.query)) | {"nonce": submission["id"]} | changes)
    return (
        Rater.objects.get(code=response["Location"].split("/")[-2]) if response.status_code == 302 else None
    )


def enter_code(prolific, submission, rater):
    prolific.complete(submission, re.search(r"/submissions/complete\?cc=(\w+)", page_of(rater))[1])


def finisher(prolific):
    submission = prolific.start()
    enter_code(prolific, submission, finish(consent(submission)))
    return submission


def leaver(prolific, status="TIMED-OUT"):
    """Someone who does one round."""
    submission = prolific.start()
    send(consent(submission))
    prolific.set_status(submission, status)
    return submission


def add_to_world(world, prolific, settings):
    """Give the tables of requests a published study, with pay that is due and a batch that is not yet sent."""
    settings.PROLIFIC_WORKSPACES = [world.workspace.name]
    study = published(world.workspace, name=f"{world.workspace.name}-paid")
    finisher(prolific)
    leaver(prolific)
    cancel(confirmed(paying.pay, study, ["r002"]))
    world.names |= {"paid": study.name, "payout": Payout.objects.get().pk}
