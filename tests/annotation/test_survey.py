import re
from dataclasses import replace
from itertools import permutations

import pytest
from django.db import IntegrityError, transaction
from django.urls import reverse

from annotation import lifecycle
from annotation.models import Rater
from annotation.rating import rounds
from annotation.rating.models import Rank, Rating, Submission
from d2s_eval.storage.inserting import insert_rows
from tests.building import SYSTEMS, answers, finish, join, link_of, make_rows, make_study, send

YES_OR_NO = {"text": "Do you read English?", "options": ["Yes", "No"], "accepted": ["Yes"]}


def test_each_score_and_rank_goes_to_the_system_whose_text_stood_there(workspace, client):
    rater = join(make_study(workspace, rounds=6))
    while rater.status == "active":
        page = client.get(rater.get_absolute_url()).text
        shown = [int(n) for n in re.findall(r"Text \d-(\d)", page)[:3]]
        scores = {f"model-{p}-{q}": shown[p - 1] + q for p in (1, 2, 3) for q in (1, 2, 3)}
        send(rater, ranking=",".join(str(shown.index(n) + 1) for n in range(3)), **scores)

    system = "slot__output__version__system__name"
    dimensions = ["readability", "informativeness", "consistency"]
    assert Rating.objects.count() == 54
    assert set(Rating.objects.values_list(system, "dimension", "score")) == {
        (name, dimension, n + q)
        for n, name in enumerate(SYSTEMS)
        for q, dimension in enumerate(dimensions, 1)
    }
    assert set(Rank.objects.values_list(system, "rank")) == {(name, n) for n, name in enumerate(SYSTEMS, 1)}


def test_blind_by_construction_the_page_is_the_same_whoever_wrote_what(workspace, client):
    """Every system says the same thing with its own list marks, and each place has them in another order."""
    styles = {
        "zebra": "- One thing\n- Another",
        "yak": "One thing\nAnother",
        "xerus": "• One thing\n• Another",
    }
    study = make_study(
        workspace, rows=[replace(make_rows()[0], outputs=styles)], unit="slide", rounds=1, places=6
    )
    raters = [join(study) for _ in range(6)]

    orders = {
        tuple(r.place.rounds.get().slots.values_list("output__version__system__name", flat=True))
        for r in raters
    }
    pages = {client.get(r.get_absolute_url()).text.replace(r.code, "") for r in raters}
    assert orders == set(permutations(SYSTEMS))
    assert len(pages) == 1
    assert not re.search("|".join([*SYSTEMS, study.name]), pages.pop())


@pytest.mark.parametrize(
    "fault",
    [
        {"model-2-1": ""},
        {"model-2-1": "0"},
        {"model-2-1": "7"},
        {"model-2-1": "99"},
        {"model-2-1": "2.5"},
        {"ranked": ""},  # An untouched order is not an answer.
        {"ranking": ""},
        {"ranking": "1,1,2"},
        {"ranking": "1,2"},
        {"ranking": "1,2,4"},
    ],
)
def test_an_incomplete_round_stores_nothing_and_keeps_what_was_entered(workspace, client, fault):
    rater = join(make_study(workspace))
    response = send(rater, **{"model-1-1": "5"} | fault)

    assert "This round is not complete" in response.text
    assert not Submission.objects.exists()
    for page in (response, client.get(rater.get_absolute_url())):
        assert 'name="model-1-1" value="5" checked' in page.text


def test_nothing_is_preselected(workspace, client):
    page = client.get(join(make_study(workspace)).get_absolute_url()).text
    assert page.count('type="radio"') == 3 * 3 * 6
    assert "checked" not in page


def test_sending_a_round_again_changes_nothing(workspace, client):
    rater = join(make_study(workspace))
    first = answers(rater, **{"model-1-1": "1"})
    client.post(rater.get_absolute_url(), first)
    stored = list(Rating.objects.values())

    again = client.post(rater.get_absolute_url(), first | {"model-1-1": "6"}, follow=True)
    assert list(Rating.objects.values()) == stored
    assert "your first answers stand" in again.text
    assert "Round 2 of 2" in again.text
    assert client.post(reverse("draft", args=[rater.code]), first).status_code == 409


def test_a_round_is_stored_whole_or_not_at_all(workspace, monkeypatch):
    rater = join(make_study(workspace))
    with monkeypatch.context() as patch:
        patch.setattr(
            "annotation.rating.storing.insert_rows",
            lambda model, *rows: 1 / 0 if model is Rank else insert_rows(model, *rows),
        )
        with pytest.raises(ZeroDivisionError):
            send(rater)
    rater.refresh_from_db()
    assert (rater.progress, Submission.objects.count(), Rating.objects.count()) == (0, 0, 0)
    assert finish(rater).submissions.count() == 2


def test_the_database_enforces_the_rules(workspace):
    study = make_study(workspace)
    rater, other = finish(join(study)), join(study)
    submission, rating = rater.submissions.first(), Rating.objects.first()
    breaches = [
        lambda: Submission.objects.create(rater=rater, round=submission.round, seconds=1),
        lambda: Rating.objects.filter(slot=rating.slot).update(dimension="readability"),
        lambda: Rating.objects.update(score=7),
        lambda: Rating.objects.update(score=0),
        lambda: submission.ranks.update(rank=1),
        lambda: Rater.objects.filter(pk=other.pk).update(place=rater.place),
    ]
    for breach in breaches:
        with pytest.raises(IntegrityError), transaction.atomic():
            breach()


def test_a_draft_comes_back_on_another_device_and_to_nobody_else(workspace, client):
    study = make_study(workspace, comment=True)
    rater, other = join(study), join(study)
    draft = {"step": "0-0", "model-3-2": "4", "ranking": "3,1,2", "comment": "So <b>far</b>"}
    assert client.post(reverse("draft", args=[rater.code]), draft).status_code == 204

    page = client.get(rater.get_absolute_url()).text
    assert 'name="model-3-2" value="4" checked' in page
    assert re.findall(r'data-position="(\d)"', page) == ["3", "1", "2"]
    assert "So &lt;b&gt;far&lt;/b&gt;" in page
    assert "checked" not in client.get(other.get_absolute_url()).text


def test_a_question_about_the_reference_is_left_out_where_there_is_none(workspace):
    with_one, without = make_rows(2)
    finish(join(make_study(workspace, rows=[with_one, replace(without, reference="")])))
    asked = Rating.objects.filter(dimension="consistency").values_list("slot__round__item__key", flat=True)
    assert (set(asked), Rating.objects.count()) == ({"i0"}, 9 + 6)


def test_screening_ends_the_study_and_frees_the_place(workspace, client):
    study = make_study(workspace, places=1, screening=[YES_OR_NO])
    rater = join(study)
    send(rater, **{"question-1": "No"})
    assert rater.status == "screened_out"
    assert "different background" in client.get(rater.get_absolute_url()).text
    assert finish(join(study)).answers == {"Do you read English?": "Yes"}


@pytest.mark.parametrize(("second", "status"), [("Yes", "active"), ("No", "failed_comprehension")])
def test_the_comprehension_check_has_two_attempts_and_a_double_click_uses_one(
    workspace, client, second, status
):
    rater = join(make_study(workspace, comprehension=[YES_OR_NO]))
    wrong = answers(rater, **{"question-1": "No"})
    client.post(rater.get_absolute_url(), wrong)
    assert "second and last attempt" in client.post(rater.get_absolute_url(), wrong, follow=True).text

    send(rater, **{"question-1": second})
    assert (rater.status, rater.progress) == (status, int(second == "Yes"))


def test_practice_is_checked_but_not_stored(workspace, client):
    rater = join(make_study(workspace, practice=True))
    assert "Practice round" in send(rater, ranked="").text
    send(rater)
    assert (rater.progress, Submission.objects.count()) == (1, 0)
    assert finish(rater).submissions.count() == 2


def test_a_second_failed_attention_check_ends_the_study_and_keeps_the_answers(workspace):
    study = make_study(workspace, rounds=4, attention_checks=4, places=1)
    rater = join(study)
    for wanted in ("active", "failed_attention"):
        send(rater, attention=int(answers(rater)["attention"]) % 6 + 1)
        assert rater.status == wanted
    assert (rater.submissions.count(), rater.exclusion) == (2, "Failed 2 of 4 attention checks.")
    assert not finish(join(study)).submissions.filter(failed_attention=True).exists()


def test_pausing_lets_raters_finish_and_closing_keeps_their_work_as_a_draft(workspace, client):
    study = make_study(workspace)
    rater = join(study)
    lifecycle.pause_study(study)
    assert "paused" in client.post(link_of(study), {"nonce": "n"}).text
    send(rater)
    lifecycle.close_study(study)
    send(rater, **{"model-1-1": "6"})
    assert (rater.submissions.count(), rater.draft["model-1-1"]) == (1, "6")
    assert "This study is closed" in client.get(rater.get_absolute_url()).text


def test_a_round_costs_a_fixed_number_of_queries(workspace, client, django_assert_num_queries):
    rater = join(make_study(workspace, rows=make_rows(systems="abcdefghij")))
    sent = answers(rater)
    rounds.load_round.cache_clear()
    with django_assert_num_queries(2):
        client.get(rater.get_absolute_url())
    with django_assert_num_queries(7):
        client.post(rater.get_absolute_url(), sent)
