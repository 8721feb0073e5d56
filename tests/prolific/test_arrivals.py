"""Who is let in from Prolific, with a token and without."""

import pytest
from django.test import Client

from annotation import moderation
from annotation.models import Identity, Kind, Rater
from annotation.prolific.models import Listing
from d2s_eval.errors import Refusal
from tests.annotation.visitors import OTHER_PID, PID, PROLIFIC, come_back, fall_silent, ids_of, page_of
from tests.building import answers, finish, join, link_of, make_study, send, stored_by_earlier_release
from tests.prolific.people import PAID, consent, finisher, leaver, open_link, poll, published


@pytest.mark.parametrize(
    "ids",
    [
        {},
        ids_of("test"),
        {"PROLIFIC_PID": PID},
        {"PROLIFIC_PID": PID, "SESSION_ID": "0k3v9x2m1qa"},
        ids_of() | {"STUDY_ID": "{{%STUDY_ID%}}"},
        ids_of("x" * 65),
    ],
)
def test_a_link_with_no_proper_ids_leads_only_to_a_preview(workspace, client, ids):
    study = make_study(workspace, places=1, **PROLIFIC)
    for response in (client.get(link_of(study), ids), client.post(link_of(study), ids | {"nonce": "n"})):
        assert 'href="?preview"' in response.text
    assert not Rater.objects.exists()

    client.post(f"{link_of(study)}?preview", ids | {"nonce": "n"})
    previewer = finish(Rater.objects.get())
    assert (previewer.kind, Identity.objects.count()) == (Kind.PREVIEW, 0)
    assert "C0MPLETE" not in page_of(previewer)


@pytest.mark.parametrize("session", ["", "c" * 24])
def test_someone_elses_id_does_not_open_their_work(workspace, session):
    study = make_study(workspace, **PROLIFIC)
    rater, ids = join(study, **ids_of()), {"PROLIFIC_PID": PID, "SESSION_ID": session}
    for response in (Client().get(link_of(study), ids), Client().post(link_of(study), ids | {"nonce": "n"})):
        assert "already taken part" in response.text
        assert rater.code not in response.text
    assert Client().get(link_of(study), ids_of(PID.upper()))["Location"] == rater.get_absolute_url()


@pytest.mark.parametrize("has_token", [False, True])
@pytest.mark.parametrize("session", ["", "1"])
def test_a_rater_whom_an_earlier_release_stored_with_any_id_carries_on(
    workspace, request, has_token, session
):
    if has_token:
        request.getfixturevalue("prolific")
    study = make_study(workspace, **PROLIFIC)
    rater = stored_by_earlier_release(study, "test")
    Identity.objects.update(prolific_id="Test", prolific_session=session)
    arrival = Client().get(link_of(study), {"PROLIFIC_PID": "Test", "SESSION_ID": "1"})
    assert arrival["Location"] == rater.get_absolute_url()
    assert ('name="PROLIFIC_PID"' in Client().get(link_of(study)).text) == (session == "")
    assert "C0MPLETE" in page_of(finish(rater))


def test_with_no_token_a_replacement_gets_the_place_of_whoever_is_most_silent(workspace, client):
    study = make_study(workspace, places=2, **PROLIFIC)
    gone, reading = join(study, **ids_of()), join(study, **ids_of(OTHER_PID))
    waiting = client.get(link_of(study), ids_of("d" * 24)).text
    assert ("Waiting for a place" in waiting, 'http-equiv="refresh"' in waiting) == (True, True)

    fall_silent(gone, 3)
    fall_silent(reading, 4)
    assert "I agree" in client.get(link_of(study), ids_of("d" * 24)).text
    assert join(study, **ids_of("d" * 24)).place == reading.place
    # That guess was wrong, and the one who was only reading is not left without a place.
    assert (come_back(reading).status, reading.place) == ("active", gone.place)


def test_an_open_link_takes_nobodys_place_early(workspace, client):
    study = make_study(workspace, places=1)
    fall_silent(join(study), 10)
    assert "This study is full" in client.post(link_of(study), {"nonce": "n"}).text


def test_a_released_prolific_rater_stays_excluded(workspace):
    rater = finish(join(make_study(workspace, **PROLIFIC), **ids_of()))
    moderation.release(rater)
    with pytest.raises(Refusal, match="returned"):
        moderation.include(rater)
    assert Rater.objects.get().exclusion


@pytest.mark.parametrize(("minutes", "status"), [(4, "failed_attention"), (5, "active")])
def test_one_missed_check_ends_only_a_short_study(workspace, minutes, status):
    pay = PAID["pay"] | {"minutes": minutes}
    checks = {"rounds": 3, "attention_checks": 3, "attention_failures_allowed": 0}
    rater = join(make_study(workspace, **PAID | {"pay": pay} | checks), **ids_of())
    for expected in (status, "failed_attention"):
        if rater.status == "active":
            send(rater, attention="2" if answers(rater)["attention"] == "1" else "1")
        assert rater.status == expected


def test_each_arrival_is_checked_against_their_submission(workspace, prolific):
    published(workspace)
    honest, ended = prolific.start(), prolific.start()
    prolific.set_status(ended, "RETURNED")
    elsewhere = prolific.create(
        prolific.studies[honest["study_id"]] | {"external_study_url": "https://x.example/"}
    )
    elsewhere["status"] = "ACTIVE"
    foreign = prolific.start(elsewhere)
    foreign_ids = {
        "PROLIFIC_PID": foreign["participant"],
        "SESSION_ID": foreign["id"],
        "STUDY_ID": elsewhere["id"],
    }

    for forged in ({"PROLIFIC_PID": PID}, {"SESSION_ID": "c" * 24}, {"STUDY_ID": "c" * 24}, foreign_ids):
        assert consent(honest, **forged) is None
        assert "names no submission" in open_link(honest, **forged).text
    assert (consent(ended), "has ended" in open_link(ended).text) == (None, True)
    assert consent(honest) == Rater.objects.get()


def test_while_prolific_is_down_newcomers_wait_and_raters_carry_on(workspace, prolific):
    published(workspace)
    first, second = prolific.start(), prolific.start()
    rater = consent(first)
    prolific.throttled = 1
    assert (consent(second), "not answered yet" in open_link(second).text) == (None, True)
    assert open_link(first).redirect_chain[-1][0] == rater.get_absolute_url()


@pytest.mark.parametrize(("status", "rounds_kept"), [("RETURNED", 0), ("TIMED-OUT", 1)])
def test_a_replacement_gets_the_place_before_any_poll(workspace, prolific, status, rounds_kept):
    published(workspace, places=1)
    leaver(prolific, status)
    left = Rater.objects.get()
    assert consent(prolific.start()).place == left.place
    assert (left.submissions.count(), Identity.objects.filter(rater=left).count()) == (
        rounds_kept,
        rounds_kept,
    )


def test_someone_who_timed_out_on_prolific_cannot_come_back(workspace, prolific):
    published(workspace)
    leaver(prolific)
    poll()
    rater = come_back(Rater.objects.get())
    assert (rater.status, "paid as a bonus" in page_of(rater)) == ("timed_out", True)


def test_a_rejection_on_prolific_frees_the_place_and_excludes_the_answers(workspace, prolific):
    published(workspace, places=1)
    prolific.set_status(finisher(prolific), "REJECTED")
    poll()
    rejected = Rater.objects.get()
    assert (rejected.exclusion, rejected.submissions.count()) == ("Rejected on Prolific.", 2)
    assert consent(prolific.start()).place == rejected.place


def test_a_study_that_was_made_on_prolifics_pages_is_followed_from_its_first_arrival(workspace, prolific):
    study = published(workspace)
    Listing.objects.update(status="PAUSED")
    Listing.objects.all().delete()
    leaver(prolific, "RETURNED")
    poll()
    assert (study.listings.get().reward, Rater.objects.get().status) == (250, "withdrawn")
