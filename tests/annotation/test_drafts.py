"""Merging a rater's unsent answers from several devices."""

import json
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from django.db import connection
from django.test import Client
from django.urls import reverse

from annotation.drafts import Change, Draft, merge
from annotation.models import Rater
from d2s_eval.accounts.models import Workspace
from tests.building import join, make_study


def save(rater, answers, *, page="laptop", order=1, age=0, changed=None):
    """Save as the page's script does. By default, it says that all the answers are changes."""
    changes = {name: {"page": page, "order": order, "age": age} for name in changed or answers}
    sent = answers | {"step": "0-0", "changes": json.dumps(changes)}
    return Client().post(reverse("draft", args=[rater.code]), sent)


def test_the_last_answer_to_each_question_wins_however_requests_are_reordered_or_repeated():
    random = Random(0)
    for _ in range(200):
        made = [(random.choice("abc"), random.choice(["1", "2", "3"]), time) for time in range(10)]
        pages = random.choices(["laptop", "phone"], k=len(made))
        draft = Draft({}, {})
        for question, value, time in random.sample(made * 2, 2 * len(made)):
            sent = Draft(
                dict.fromkeys("abc", "stale") | {question: value}, {question: Change(pages[time], time, time)}
            )
            draft = Draft.load(json.loads(json.dumps(merge(draft, sent, now=10).dump())))
        assert draft.values == {question: value for question, value, _ in made}


def test_a_slow_request_cannot_undo_the_same_pages_later_answer(workspace):
    rater = join(make_study(workspace))
    save(rater, {"model-1-1": "2"}, order=2, age=400)
    assert save(rater, {"model-1-1": "1"}, order=1).json() == {"model-1-1": {"model-1-1": "2"}}


def test_an_answer_still_wins_after_the_servers_clock_stepped_back():
    stored = Draft({"a": "1"}, {"a": Change("phone", 1, time=100)})
    assert merge(stored, Draft({"a": "2"}, {"a": Change("laptop", 1, time=49)}), now=50).values == {"a": "2"}


def test_an_answer_that_was_taken_back_stays_so(workspace):
    rater = join(make_study(workspace, comment=True))
    save(rater, {"comment": "Oops", "ranking": "1,2,3", "ranked": "on"}, changed=["comment", "ranking"])
    save(rater, {"comment": "", "ranking": "2,1,3"}, order=2)
    late = save(rater, {"comment": "Old", "ranking": "3,2,1", "ranked": "on"}, page="phone", age=60_000)
    assert late.json() == {"comment": {}, "ranking": {"ranking": "2,1,3"}}


def test_an_undated_draft_and_a_plain_form_are_merged_too(workspace, client):
    rater = join(make_study(workspace))
    Rater.objects.update(draft={"model-1-1": "1", "model-1-2": "1"})
    client.post(reverse("draft", args=[rater.code]), {"step": "0-0", "model-1-2": "2"})
    merged = save(rater, {"model-1-3": "3", "unknown": "4"}).json()
    assert merged == {f"model-1-{n}": {f"model-1-{n}": str(n)} for n in (1, 2, 3)}


@pytest.mark.parametrize(
    "changes", ["", "[]", '{"a": 1}', '{"a": {"page": "\\u0000", "order": 1, "age": 0}}']
)
def test_an_unreadable_list_of_changes_is_refused(workspace, client, changes):
    rater = join(make_study(workspace))
    sent = {"step": "0-0", "model-1-1": "1", "changes": changes}
    assert client.post(reverse("draft", args=[rater.code]), sent).status_code == 400
    assert Rater.objects.get().draft == {}


def test_a_draft_costs_one_read_and_one_write(workspace, django_assert_num_queries):
    rater = join(make_study(workspace))
    save(rater, {"model-1-1": "1"})
    with django_assert_num_queries(4):  # Two of these open and close the transaction.
        save(rater, {"model-1-2": "1"}, page="phone")


@pytest.mark.django_db(transaction=True)
def test_answers_saved_at_the_same_moment_are_all_kept():
    rater = join(make_study(Workspace.objects.create(name="default")))
    names = [f"model-{position}-{number}" for position in (1, 2, 3) for number in (1, 2, 3)]

    def send(name):
        try:
            return save(rater, {name: "1"}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(len(names)) as pool:
        assert set(pool.map(send, names)) == {200}
    assert sorted(Draft.load(Rater.objects.get().draft).values) == names
