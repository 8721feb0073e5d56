from collections import Counter
from random import Random
from urllib.parse import urlencode

import pytest
from django.test import Client
from django.urls import reverse

from analysis.analyses import analyse_study
from analysis.models import Analysis
from annotation import lifecycle
from annotation.models import Identity, Kind, Rater
from annotation.rating.lifecycle import add_places
from annotation.rating.models import Rating, Submission
from tests.annotation.visitors import CODES, OTHER_PID, PID, PROLIFIC, fall_silent, ids_of
from tests.building import finish, join, link_of, make_rows, make_study, send, work


def test_opening_a_link_takes_no_place(workspace, client):
    study = make_study(workspace)
    assert "I agree" in client.get(link_of(study)).text
    client.head(link_of(study))
    client.post(link_of(study))
    client.get(f"{link_of(study)}no/")
    assert not Rater.objects.exists()


def test_consenting_twice_or_reopening_the_link_is_one_rater(workspace, client):
    study = make_study(workspace)
    pages = {each.post(link_of(study), {"nonce": "same"})["Location"] for each in (client, Client())}
    pages.add(client.get(link_of(study))["Location"])
    assert pages == {Rater.objects.get().get_absolute_url()}
    assert "I agree" in client.get(f"{link_of(study)}?new=1").text  # The next person at a shared computer.


def test_a_full_study_says_so(workspace, client):
    study = make_study(workspace, places=1)
    join(study)
    for response in (client.get(link_of(study)), client.post(link_of(study), {"nonce": "late"})):
        assert "This study is full" in response.text
    assert Rater.objects.count() == 1


def test_a_silent_raters_place_goes_to_the_next_and_their_work_is_kept(workspace, client):
    study = make_study(workspace, places=1)
    silent = join(study)
    send(silent)
    fall_silent(silent)

    assert "I agree" in client.get(link_of(study)).text
    assert finish(join(study)).place == silent.place
    client.post(reverse("come-back", args=[silent.code]))
    send(silent)
    assert (silent.status, silent.submissions.count()) == ("timed_out", 1)
    page = client.get(silent.get_absolute_url()).text
    assert "(1 round) is kept" in page
    assert "Every place is taken" in page


def test_a_rater_whose_place_is_still_free_carries_on_with_their_draft(workspace, client, researcher):
    study = make_study(workspace)
    rater = join(study)
    fall_silent(rater)
    assert "Left early" in researcher.get(reverse("raters", args=[study.name])).text

    send(rater, **{"model-1-1": "6"})
    assert "Carry on" in client.get(rater.get_absolute_url()).text
    page = client.post(reverse("come-back", args=[rater.code]), follow=True).text
    assert 'name="model-1-1" value="6" checked' in page


@pytest.mark.parametrize("seed", range(6))
def test_completed_places_are_balanced_whoever_drops_out(workspace, seed):
    random = Random(seed)
    systems, places = "abcde"[: random.randint(2, 5)], random.randint(3, 9)
    rows = make_rows(12, systems, papers=random.choice([0, 3, 4]))
    study = make_study(workspace, rows=rows, rounds=4, places=places - 2, seed=seed)
    add_places(study, 2)
    while study.raters.filter(status="complete").count() < places:
        rater = join(study)
        if random.random() < 0.6:
            finish(rater)
        else:
            send(rater)
            fall_silent(rater) if random.random() < 0.7 else Client().post(
                reverse("withdraw", args=[rater.code])
            )

    rated = Rating.objects.filter(submission__rater__status="complete", dimension="readability")
    positions = Counter(rated.values_list("slot__output__version__system__name", "slot__position"))
    firsts = rated.filter(slot__position=1)
    items = Counter(firsts.values_list("slot__round__item__key", flat=True))
    papers = Counter(
        paper for _, paper in set(firsts.values_list("submission__rater", "slot__round__item__paper__key"))
    )
    groups = [[positions[system, n + 1] for system in systems for n in range(len(systems))]]
    groups += [
        [items[row.key] for row in rows if row.paper == paper] for paper in {row.paper for row in rows}
    ]
    groups.append([papers[row.paper or None] for row in rows])
    assert all(max(counts) - min(counts) <= 1 for counts in groups)


def test_a_personal_link_admits_one_person_and_the_open_link_none(workspace, client):
    study = make_study(workspace, recruitment="personal")
    (link,) = lifecycle.make_personal_links(study, ["A colleague"])
    pages = {Client().post(link.get_absolute_url(), {"nonce": nonce})["Location"] for nonce in "ab"}
    pages.add(client.get(link.get_absolute_url())["Location"])
    assert pages == {Rater.objects.get().get_absolute_url()}
    assert "not open" in client.post(link_of(study), {"nonce": "c"}).text


def test_a_prolific_participant_is_bound_on_arrival_and_gets_one_place(workspace, client):
    study = make_study(workspace, places=2, **PROLIFIC)
    arrival = f"{link_of(study)}?{urlencode(ids_of())}"
    assert f'value="{PID}"' in client.get(arrival).text
    assert not Identity.objects.exists()

    rater = join(study, **ids_of())
    assert join(study, **ids_of()) == rater
    assert client.get(arrival)["Location"] == rater.get_absolute_url()
    page = client.get(finish(rater).get_absolute_url()).text
    assert "/submissions/complete?cc=C0MPLETE" in page


def test_each_outcome_shows_its_own_code_and_no_other(workspace, client):
    question = {"text": "Fluent?", "options": ["Yes", "No"], "accepted": ["Yes"]}
    study = make_study(workspace, screening=[question], **PROLIFIC)
    rater = join(study, **ids_of())
    pages = {"": client.get(link_of(study)).text + client.get(rater.get_absolute_url()).text}
    send(rater, **{"question-1": "No"})
    pages |= {
        "SCR33N": client.get(rater.get_absolute_url()).text,
        "N0PE": client.get(f"{link_of(study)}no/").text,
    }
    for code, page in pages.items():
        assert "".join(each for each in CODES.values() if each in page) == code


def test_withdrawing_erases_answers_identifiers_and_results_that_held_them(workspace, client):
    study = make_study(workspace, places=2, background=[{"text": "Your town?"}], **PROLIFIC)
    rater, other = join(study, **ids_of()), finish(join(study, **ids_of(OTHER_PID)))
    send(rater, **{"question-1": "Smallville"})
    finish(rater)
    analyse_study(study, Kind.REAL)
    work()

    assert "cannot be undone" in client.get(reverse("withdraw", args=[rater.code])).text
    assert rater.submissions.count() == 2
    assert "erased" in client.post(reverse("withdraw", args=[rater.code]), follow=True).text
    assert {each.rater for each in Submission.objects.all()} == {other}
    assert [identity.prolific_id for identity in Identity.objects.all()] == [OTHER_PID]
    assert "Smallville" not in str(list(Rater.objects.values()))
    assert not Analysis.objects.exists()
    assert join(study, **ids_of("c" * 24)).place == rater.place


def test_trial_raters_take_no_places_and_studies_do_not_share_them(workspace):
    first, second = (make_study(workspace, name, places=1) for name in ("first", "second"))
    for kind in (Kind.PILOT, Kind.PILOT, Kind.SIMULATED, Kind.PREVIEW, Kind.REAL):
        finish(join(first, kind))
    assert [str(rater) for rater in first.raters.order_by("pk")] == [
        "pilot001",
        "pilot002",
        "simulated001",
        "preview001",
        "r001",
    ]
    assert str(join(second)) == "r001"


def test_withdrawing_buys_no_second_try_in_any_browser_and_another_participant_can_use_it(workspace, client):
    study = make_study(workspace, **PROLIFIC)
    page = client.post(link_of(study), {"nonce": "1"} | ids_of())["Location"]
    client.post(f"{page}withdraw/")
    assert "You have withdrawn" in client.get(link_of(study), ids_of(), follow=True).text
    assert "I agree" in client.get(link_of(study), ids_of(OTHER_PID)).text
    assert join(study, **ids_of()).status == Rater.Status.WITHDRAWN
    assert PID not in str(list(Rater.objects.values()))
    assert join(make_study(workspace, "other", **PROLIFIC), **ids_of()).status == Rater.Status.ACTIVE


def test_a_researcher_finds_one_rater_by_prolific_id_and_no_page_lists_them(workspace, researcher):
    study = make_study(workspace, **PROLIFIC)
    join(study, **ids_of(OTHER_PID))
    join(study, **ids_of())
    assert PID not in researcher.get(reverse("raters", args=[study.name])).text
    found = researcher.get(reverse("raters", args=[study.name]), {"participant": f" {PID}"}).text
    assert ("r001" in found, "r002" in found) == (False, True)
