"""Who gets which place, and what someone who comes back gets."""

from collections import Counter
from random import Random

import pytest
from django.test import Client
from django.urls import reverse

from annotation import lifecycle, moderation, places
from annotation.rating.lifecycle import add_places
from annotation.rating.models import Round
from tests.annotation.visitors import come_back, fall_silent, join_by, page_of, withdraw
from tests.building import answers, finish, join, link_of, make_rows, make_study, send


def items_rated(rater):
    return list(rater.submissions.values_list("round__item", flat=True))


def displaced(workspace, items=6, **design):
    """A rater has done one round, someone else has their place, and another place has come free."""
    study = make_study(workspace, rows=make_rows(items), places=1, **design)
    rater = join(study)
    while not rater.submissions.exists():
        send(rater)
    fall_silent(rater)
    assert join(study).place == rater.place
    add_places(study, 1)
    rater.refresh_from_db()
    return rater


def test_unused_places_go_first_and_then_that_of_whoever_has_been_away_longest(workspace):
    study = make_study(workspace, places=4)
    first, second, gone = join(study), join(study), join(study)
    fall_silent(first, 40)
    fall_silent(second, 90)
    withdraw(gone)
    assert [join(study).place.number for _ in range(4)] == [3, 4, 2, 1]


def test_a_personal_link_keeps_its_place_until_a_researcher_releases_it(workspace, client):
    study = make_study(workspace, places=1, recruitment="personal")
    first, second = lifecycle.make_personal_links(study, ["Ada", "Bo"])
    assert "Your place is kept" in client.get(first.get_absolute_url()).text
    ada = join_by(first)
    fall_silent(ada, 10_000)
    assert "This study is full" in client.post(second.get_absolute_url(), {"nonce": "n"}).text
    assert "Round 1" in page_of(ada)

    moderation.release(ada)
    assert join_by(second).place == ada.place


def test_raters_are_told_the_limit(workspace, client):
    study = make_study(workspace, place_minutes=45)
    for page in (client.get(link_of(study)).text, page_of(join(study))):
        assert "After 45 minutes without activity" in page


def test_someone_whose_place_is_taken_does_another_and_keeps_their_rounds(workspace):
    rater = displaced(workspace, practice=True)
    assert "another place is free. It has 2 rounds" in page_of(rater)
    assert "Round 1 of 2" in page_of(come_back(rater))
    assert (finish(rater).status, rater.place.number, len(set(items_rated(rater)))) == ("complete", 2, 3)


def test_a_move_leaves_out_the_items_that_were_rated(workspace):
    rater = displaced(workspace, items=4, rounds=4, attention_checks=2)
    assert "It has 3 rounds" in page_of(rater)
    assert "Round 2 of 4" in page_of(come_back(rater))
    assert finish(rater).status == "complete"
    assert len(items_rated(rater)) == len(set(items_rated(rater))) == 4


def test_a_page_of_the_old_place_is_not_taken_for_one_of_the_new(workspace, client):
    rater = displaced(workspace, items=4, rounds=4)
    old_page = answers(rater)
    client.post(reverse("draft", args=[rater.code]), old_page)
    come_back(rater)
    assert client.post(reverse("draft", args=[rater.code]), old_page).status_code == 409
    client.post(rater.get_absolute_url(), old_page)
    rater.refresh_from_db()
    assert (rater.submissions.count(), rater.draft) == (1, {})


def test_someone_who_comes_back_is_told_the_true_reason(workspace):
    study = make_study(workspace, places=1)
    away = join(study)
    fall_silent(away)
    holder = join(study)
    assert "Every place is taken" in page_of(away)
    fall_silent(holder)
    assert "Carry on" in page_of(away)
    lifecycle.close_study(study)
    assert "This study is closed" in page_of(away)
    assert come_back(away).status == "timed_out"


@pytest.mark.parametrize("seed", range(4))
def test_whoever_comes_and_goes_every_place_is_done_whole_and_nobody_rates_an_item_twice(workspace, seed):
    random = Random(seed)
    study = make_study(workspace, rows=make_rows(5), rounds=3, places=4, seed=seed)
    for _ in range(8):  # Twice as many people as places start, and leave.
        send(rater := join(study))
        fall_silent(rater)
    taken = join(study).place
    assert come_back(taken.raters.first()).place != taken
    while study.raters.filter(status="complete").count() < 4:
        rater = random.choice([None, *study.raters.filter(status__in=["active", "timed_out"])])
        if rater is None:
            Client().post(link_of(study), {"nonce": random.random()})
        elif rater.status == "timed_out":
            come_back(rater)
        elif random.random() < 0.4:
            fall_silent(rater)
            places.release_silent(study.plan)
        else:
            send(rater)

    for rater in study.raters.all():
        rated = Counter(items_rated(rater))
        assert set(rated.values()) <= {1}
        if rater.status == "complete":
            assert set(Round.objects.filter(place=rater.place).values_list("item", flat=True)) <= set(rated)
