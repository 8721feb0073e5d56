"""A submit from the page's script, whose reply is the next page."""

import json

import pytest
from django.test import Client

from annotation.models import Rater
from annotation.rating.models import Rating
from tests.annotation.test_drafts import save
from tests.building import answers, join, make_study


def send(rater, form, changed=()):
    changes = {name: {"page": "laptop", "order": 9, "age": 0} for name in changed}
    return Client().post(rater.get_absolute_url(), form | {"changes": json.dumps(changes)})


@pytest.fixture
def rater(workspace):
    return join(make_study(workspace, rounds=2))


def test_the_reply_is_the_page_that_a_reload_gives_and_a_repeat_changes_nothing(rater, client):
    form = answers(rater)
    reply = send(rater, form, form)
    assert reply["Content-Location"] == rater.get_absolute_url()
    assert "no-store" in reply["Cache-Control"]
    assert "Round 2 of 2" in reply.text
    assert reply.text == client.get(rater.get_absolute_url()).text

    stored = list(Rating.objects.values()), list(Rater.objects.values())
    assert send(rater, form | {"model-1-1": "1"}, form).status_code == 409
    assert (list(Rating.objects.values()), list(Rater.objects.values())) == stored

    assert send(rater, answers(rater))["Location"] == rater.get_absolute_url()
    assert Rater.objects.get().status == Rater.Status.COMPLETE


def test_a_newer_answer_from_another_device_is_shown_before_anything_is_sent(rater):
    form = answers(rater, **{"model-1-1": "1", "model-1-2": "2"})
    save(rater, {"model-1-1": "6"}, page="phone")
    merged = send(rater, form, ["model-1-2"]).json()
    assert merged == {"model-1-1": {"model-1-1": "6"}, "model-1-2": {"model-1-2": "2"}}
    assert not rater.submissions.exists()
    assert "Round 2 of 2" in send(rater, form | {"model-1-1": "6"}).text


def test_an_incomplete_round_is_kept_as_a_draft(rater):
    assert send(rater, {"step": "0-0", "model-1-1": "4"}, ["model-1-1"]).json() == {
        "model-1-1": {"model-1-1": "4"}
    }
    rater.refresh_from_db()
    assert (rater.progress, rater.draft["model-1-1"]) == (0, "4")


def test_a_rater_whose_place_was_released_stores_no_round_and_keeps_their_answers(rater):
    form = answers(rater)
    Rater.objects.update(status=Rater.Status.TIMED_OUT)
    assert send(rater, form, form).status_code == 409
    rater.refresh_from_db()
    assert (rater.submissions.count(), rater.draft["model-1-1"]) == (0, str(form["model-1-1"]))
