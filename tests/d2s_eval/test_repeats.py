"""A researcher's request is acted on once. These tests commit, since only a commit counts as a change."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.template.loader import render_to_string
from django.test import Client
from django.utils import timezone

from annotation.models import Place
from annotation.rating import tasks
from d2s_eval.accounts import access
from d2s_eval.accounts.models import AccessLink, Token
from d2s_eval.errors import Refusal
from d2s_eval.repeats import middleware, receipts
from d2s_eval.repeats.models import Receipt
from tests.building import make_study

pytestmark = pytest.mark.django_db(transaction=True)

ADD_PLACES = "/studies/trial/do/add-places/"


@pytest.fixture
def browser_of(researcher):
    """Make clients that have the researcher's cookies as they are now, as if no later reply had arrived."""
    researcher.get("/account/")
    cookies = researcher.cookies.output(attrs=[], header="", sep=";")

    def make():
        client = Client(enforce_csrf_checks=True, raise_request_exception=False)
        client.cookies.load(cookies)
        return client

    return make


@pytest.fixture
def form(browser_of):
    """Fill in a form on a fresh page."""

    def fill(**fields):
        page = browser_of().get("/account/").text
        return fields | {"csrfmiddlewaretoken": re.search(r'"csrfmiddlewaretoken" value="(\w+)"', page)[1]}

    return fill


@pytest.fixture
def added(workspace):
    make_study(workspace, places=3)
    return lambda: Place.objects.count() - 3


def notices(response):
    return re.findall(r'class="notice \w+" role="status">(.*?)<', response.text)


def test_a_repeat_lands_where_the_first_did_and_a_fresh_page_acts_again(browser_of, form, added):
    sent = form(count=3)
    first, repeat = (browser_of().post(ADD_PLACES, sent, follow=True) for _ in range(2))
    assert (repeat.redirect_chain, added()) == (first.redirect_chain, 3)
    assert [text for text in notices(repeat) if text != middleware.ALREADY_DONE] == notices(first)

    browser_of().post(ADD_PLACES, sent | {"count": 6})
    browser_of().post(ADD_PLACES, form(count=3))
    assert added() == 12


def test_a_late_repeat_has_the_first_message_once_and_says_that_nothing_was_done(
    browser_of, form, owner, monkeypatch
):
    monkeypatch.setattr(middleware, "DOUBLE_CLICK_SECONDS", -1)
    address, sent = f"/account/tokens/{access.create_token(owner, 'Old')[0].pk}/revoke/", form()
    first = browser_of()
    first.post(address, sent)
    expected = {middleware.ALREADY_DONE, "The token “Old” no longer works."}
    for client in (first, browser_of()):  # The second never had the cookie with the message.
        assert sorted(notices(client.post(address, sent, follow=True))) == sorted(expected)


def test_a_button_that_opens_a_new_tab_acts_at_each_press(browser_of, form, added):
    button = render_to_string("parts/button.html", {"action": ADD_PLACES, "new_tab": True})
    sent = form(count=3) | dict(re.findall(r'name="(\w+)" value="(\w+)"', button))
    for _ in range(2):
        browser_of().post(ADD_PLACES, sent)
    assert added() == 6


def test_repeats_that_arrive_together_wait_for_the_first(browser_of, form, added, monkeypatch):
    sent, arrived, add, claim = form(count=3), threading.Semaphore(0), tasks.start_adding, receipts.claim

    def slowly(*arguments, **options):
        assert all(arrived.acquire(timeout=30) for _ in range(4))
        return add(*arguments, **options)

    def post(_):
        try:
            return browser_of().post(ADD_PLACES, sent)
        finally:
            connection.close()

    monkeypatch.setattr(receipts, "claim", lambda identity: arrived.release() or claim(identity))
    monkeypatch.setattr(tasks, "start_adding", slowly)
    with ThreadPoolExecutor(4) as pool:
        replies = {(each.status_code, each["Location"]) for each in pool.map(post, range(4))}
    assert (replies, added()) == ({(302, "/studies/trial/")}, 3)


@pytest.mark.parametrize("error", [Refusal("Not now."), RuntimeError()])
def test_an_action_that_was_refused_or_failed_can_be_sent_again(browser_of, form, added, monkeypatch, error):
    def fail(study, *_, **__):
        study.save()
        raise error

    sent = form(count=3)
    with monkeypatch.context() as broken:
        broken.setattr(tasks, "start_adding", fail)
        browser_of().post(ADD_PLACES, sent)
    browser_of().post(ADD_PLACES, sent)
    assert added() == 3


def test_a_request_whose_process_died_is_not_repeated_until_its_lease_ends(
    browser_of, form, added, monkeypatch
):
    sent = form(count=3)
    browser_of().post(ADD_PLACES, sent)
    Receipt.objects.update(reply=None)
    monkeypatch.setattr(receipts, "WAIT_SECONDS", 0.2)
    assert (browser_of().post(ADD_PLACES, sent).status_code, added()) == (409, 3)
    Receipt.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert (browser_of().post(ADD_PLACES, sent).status_code, added()) == (302, 6)


@pytest.mark.parametrize(
    ("address", "fields", "model"),
    [("/account/tokens/", {"name": "Mine"}, Token), ("/people/", {"role": "member"}, AccessLink)],
)
def test_a_reload_shows_the_same_secret_which_is_not_stored_in_clear(
    browser_of, form, address, fields, model
):
    sent = form(**fields)
    first, reloaded = (browser_of().post(address, sent) for _ in range(2))
    assert (reloaded.text, model.objects.count()) == (first.text, 1)
    assert "no-store" in reloaded["Cache-Control"]
    secret = re.search(r"readonly value=\S*([0-9a-f]{32})", first.text)[1]
    stored = str([bytes(reply) for reply in Receipt.objects.values_list("reply", flat=True)])
    assert (secret in stored, "html" in stored) == (False, False)
    assert Client().post(address, sent).url.startswith("/sign-in/")


def test_a_preview_is_not_remembered_and_another_file_is_another_request(browser_of, form, workspace):
    sent = form()

    def upload(text, **fields):
        file = SimpleUploadedFile("outputs.csv", f"item,system,output\n1,a,{text}\n1,b,Other\n".encode())
        return browser_of().post("/upload/", sent | fields | {"file": file})

    assert "Mosses" in upload("Mosses").text
    assert not Receipt.objects.exists()

    def analyse(score):
        rows = "".join(f"{n % 3},{n // 6},{'ab'[n % 2]},{(n * score) % 5}\n" for n in range(24))
        file = SimpleUploadedFile("ratings.csv", f"rater,item,system,score\n{rows}".encode())
        return browser_of().post("/analyses/", sent | {"file": file, "confirm": "on"})

    assert analyse(1).url == analyse(1).url != analyse(2).url


def test_the_api_acts_once_for_each_idempotency_key(owner):
    token, secret = access.create_token(owner, "Tests")

    def post(**headers):
        headers["Authorization"] = f"Bearer {secret}"
        return Client().post("/api/tokens/", {"name": "New"}, "application/json", headers=headers)

    first, repeat, other = (post(**{"Idempotency-Key": key}) for key in "aab")
    assert (repeat.status_code, repeat.json()) == (201, first.json())
    assert len({each.json()["secret"] for each in (first, other, post(), post())}) == 4
    token.delete()
    assert post(**{"Idempotency-Key": "a"}).status_code == 401
