"""Who is kept out of a study, and who is who."""

import csv
import io
import json
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils.crypto import salted_hmac

from analysis.exports import export_table
from annotation import lifecycle, moderation
from annotation.cohorts import find_cohort
from annotation.models import Identity, Rater
from annotation.rating.models import Submission
from tests.annotation.visitors import OTHER_PID, PID, PROLIFIC, come_back, ids_of, join_by, page_of, withdraw
from tests.api.client import Api
from tests.building import answers, finish, join, link_of, make_study, send

CHECK = {"text": "Fluent?", "options": ["Yes", "No"], "accepted": ["Yes"]}


def act(researcher, rater, action):
    researcher.post(reverse("rater-action", args=[rater.study.name, rater.pk, action]))
    rater.refresh_from_db()


@pytest.mark.parametrize("recruitment", ["open", "personal", "prolific"])
def test_a_revoked_rater_is_locked_out_by_every_door_and_can_withdraw(
    workspace, client, researcher, recruitment
):
    study = make_study(workspace, **PROLIFIC | {"recruitment": recruitment})
    door = link_of(study)
    if recruitment == "personal":
        door = lifecycle.make_personal_links(study, ["Ada"])[0].get_absolute_url()
    client.post(door, {"nonce": "1"} | ids_of())
    rater = Rater.objects.get()
    send(rater)
    act(researcher, rater, "revoke")

    for response in (
        client.get(door, ids_of(), follow=True),
        client.post(f"{door}?new=1", {"nonce": "2"} | ids_of(), follow=True),
        client.post(reverse("come-back", args=[rater.code]), follow=True),
        client.post(rater.get_absolute_url(), answers(rater), follow=True),
    ):
        assert "can no longer use this link" in response.text
        assert reverse("withdraw", args=[rater.code]) in response.text
    assert client.get(reverse("source", args=[rater.code, 1])).status_code == 404
    assert (Rater.objects.get().draft, Submission.objects.count()) == ({}, 1)
    withdraw(rater)
    assert "You have withdrawn" in page_of(rater)
    assert not Submission.objects.exists()


def test_restoring_or_replacing_a_revoked_link_lets_its_holder_back(workspace, researcher):
    study = make_study(workspace, recruitment="personal")
    (link,) = lifecycle.make_personal_links(study, ["Ada"])
    rater = join_by(link)
    for undo in (lambda: act(researcher, rater, "restore"), lambda: lifecycle.replace_links(study, link)):
        moderation.revoke(rater)
        undo()
        rater.refresh_from_db()
        assert come_back(rater).status == "active"


def test_a_link_that_an_earlier_release_revoked_is_locked_too(workspace):
    study = make_study(workspace)
    revoked, _ = join(study), join(study)
    Rater.objects.update(status="timed_out")
    study.log("revoke", "Revoked the link of r001.")
    import_module("annotation.migrations.0004_time_worked").mark_revoked(apps, None)
    assert Rater.objects.get(is_revoked=True) == revoked


@pytest.mark.parametrize("rounds", [1, 2])
def test_a_return_on_prolific_is_a_withdrawal_once_it_is_confirmed(workspace, researcher, rounds):
    study = make_study(workspace, places=1, **PROLIFIC)
    rater = join(study, **ids_of())
    for _ in range(rounds):
        send(rater)
    confirmation = reverse("withdraw-rater", args=[study.name, rater.pk])
    listed = researcher.get(reverse("raters", args=[study.name])).text
    assert (confirmation in listed, "Release place" in listed) == (True, False)
    assert f"({rounds} round" in researcher.get(confirmation).text
    assert Submission.objects.count() == rounds

    for _ in range(2):
        researcher.post(confirmation)
    assert (Submission.objects.count(), Identity.objects.count()) == (0, 0)
    assert study.events.filter(action="withdraw").count() == 1
    assert come_back(join(study, **ids_of())).status == "withdrawn"
    assert join(study, **ids_of(OTHER_PID)).place == rater.place


@pytest.mark.parametrize("rounds", [1, 2])
def test_releasing_a_prolific_place_ends_its_raters_part_and_erases_nothing(workspace, researcher, rounds):
    study = make_study(workspace, places=1, **PROLIFIC)
    rater = join(study, **ids_of())
    for _ in range(rounds):
        send(rater)
    act(researcher, rater, "release")

    assert (come_back(rater).status, rater.submissions.count()) == ("returned", rounds)
    ratings = export_table(find_cohort(study), "ratings")
    assert {row[ratings.header.index("excluded")] for row in ratings.rows} == {True}
    assert "C0MPLETE" not in page_of(rater)
    assert join(study, **ids_of(OTHER_PID)).place == rater.place


@pytest.mark.parametrize(
    ("design", "wrong"),
    [
        ({"screening": [CHECK]}, {"question-1": "No"}),
        ({"comprehension": [CHECK]}, {"question-1": "No"}),
        ({"attention_checks": 2, "attention_failures_allowed": 0}, None),
    ],
)
def test_someone_who_was_turned_away_gets_no_second_try_in_that_browser(workspace, client, design, wrong):
    study = make_study(workspace, **design)
    client.post(link_of(study), {"nonce": "1"})
    rater = Rater.objects.get()
    while rater.status == "active":
        send(rater, **wrong or {"attention": "2" if answers(rater)["attention"] == "1" else "1"})

    for _ in ("before withdrawing", "and after"):
        assert "new rater" not in page_of(rater)
        assert client.post(f"{link_of(study)}?new=1", {"nonce": "2"})["Location"] == rater.get_absolute_url()
        withdraw(rater)


def test_someone_who_finished_can_hand_the_browser_on(workspace, client):
    study = make_study(workspace)
    client.post(link_of(study), {"nonce": "1"})
    assert "start as a new rater" in page_of(finish(Rater.objects.get()))
    client.post(f"{link_of(study)}?new=1", {"nonce": "2"})
    assert Rater.objects.count() == 2


def test_a_prolific_id_is_one_in_any_letter_case(workspace, researcher):
    study = make_study(workspace, **PROLIFIC)
    rater = join(study, **ids_of(PID.upper()))
    assert Identity.objects.get().prolific_id == PID
    assert join(study, **ids_of(PID.title())) == rater

    Identity.objects.update(prolific_id=PID.title())  # As an earlier release would have stored it.
    assert join(study, **ids_of()) == rater
    assert "r001" in researcher.get(reverse("raters", args=[study.name]), {"participant": PID.upper()}).text
    withdraw(rater)
    assert join(study, **ids_of(PID.upper())) == rater

    old_mark = salted_hmac(f"withdrawn-{study.pk}", PID.upper(), algorithm="sha256").hexdigest()
    Rater.objects.update(withdrawn_mark=old_mark)
    assert join(study, **ids_of()) == rater


def test_personal_links_are_downloaded_with_their_raters(workspace, researcher):
    study = make_study(workspace, recruitment="personal")
    links = lifecycle.make_personal_links(study, ["=1+1", "Zoë", "Gone"])
    join_by(links[1])
    withdraw(join_by(links[2]))
    content = researcher.get(reverse("personal-links", args=[study.name, "csv"])).getvalue()
    urls = [f"http://testserver{link.get_absolute_url()}" for link in links]
    assert list(csv.reader(io.StringIO(content.decode("utf-8-sig")))) == [
        ["participant", "url", "rater", "outcome"],
        ["'=1+1", urls[0], "", ""],
        ["Zoë", urls[1], "r001", "active"],
        ["", urls[2], "r002", "withdrawn"],
    ]
    assert "r001" in researcher.get(reverse("recruit", args=[study.name])).text


def test_a_program_matches_a_link_to_its_rater_and_moderates_them(workspace, owner):
    api, study = Api(owner), make_study(workspace, recruitment="personal")
    send(join_by(lifecycle.make_personal_links(study, ["Ada", "Bo"])[0]))
    taken, unused = api("GET studies/trial/personal-links/")["results"]
    assert (taken["rater"], unused["rater"], unused["rater_id"]) == ("r001", None, None)
    rows = map(json.loads, api("GET studies/trial/personal-links/export/?format=jsonl").splitlines())
    assert [(row["participant"], row["rater"]) for row in rows] == [("Ada", "r001"), ("Bo", "")]

    rater = f"studies/trial/raters/{taken['rater_id']}"
    assert [api(f"POST {rater}/{each}/")["is_revoked"] for each in ("revoke", "restore")] == [True, False]
    withdrawn = api(f"POST {rater}/withdraw/")
    assert (withdrawn["status"], withdrawn["rounds"]) == ("withdrawn", 0)
