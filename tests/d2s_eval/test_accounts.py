import re
import smtplib
import threading
import time
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from d2s_eval.accounts import access
from d2s_eval.accounts.models import AccessLink, User
from d2s_eval.web import guards
from tests.building import PASSWORD, make_researcher
from tests.services import wait_until

NEW = "another long password"


def sign_in(email, password):
    return Client().post("/sign-in/", {"username": email, "password": password}).status_code


def test_the_first_link_creates_an_owner_once(workspace, client):
    replaced, link = access.invite_first_researcher(workspace), access.invite_first_researcher(workspace)
    account = {"email": "First@Example.org", "password1": PASSWORD, "password2": PASSWORD}
    assert client.post(replaced, account).status_code == 410
    assert client.get(link).status_code == 200  # Looking does not use it up, and nor does a weak password.
    assert "too short" in client.post(link, account | {"password1": "abc", "password2": "abc"}).text

    assert "Studies" in client.post(link, account, follow=True).text
    assert Client().post(link, account | {"email": "second@example.org"}).status_code == 410
    assert (User.objects.get().email, User.objects.get().role) == ("first@example.org", "owner")
    assert access.invite_first_researcher(workspace) is None
    assert sign_in("FIRST@example.org", PASSWORD) == 302


def test_an_invitation_expires_and_dies_with_whoever_issued_it(workspace, owner, client):
    old = access.invite(workspace, "member", by=owner)
    AccessLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    leaver = make_researcher(workspace, "leaver@example.org", "owner")
    kept_back = access.invite(workspace, "owner", by=leaver)
    access.remove_researcher(leaver, by=owner)
    assert client.get(old).status_code == client.get(kept_back).status_code == 410


def test_a_password_is_reset_by_email_without_saying_who_has_an_account(owner, client, settings, mailoutbox):
    settings.SENDS_EMAIL = True
    pages = [
        client.post("/forgotten/", {"email": email}, follow=True).text
        for email in (owner.email, "no@example.org")
    ]
    assert all("If that address has an account" in page for page in pages)

    (mail,) = wait_until(lambda: mailoutbox)
    client.post(re.search(r"/enter/\w+/", mail.body)[0], {"new_password1": NEW, "new_password2": NEW})
    assert (sign_in(owner.email, PASSWORD), sign_in(owner.email, NEW)) == (200, 302)


def test_guessing_locks_one_account_and_not_the_address(workspace, owner):
    colleague = make_researcher(workspace, "colleague@example.org")
    for attempt in range(10):
        sign_in(owner.email.upper() if attempt % 2 else owner.email, "a guess")
    assert (sign_in(owner.email, PASSWORD), sign_in(colleague.email, PASSWORD)) == (429, 302)


def test_a_mail_server_that_hangs_and_refuses_does_not_show_who_has_an_account(
    owner, client, settings, monkeypatch, caplog
):
    settings.SENDS_EMAIL, answered = True, threading.Event()

    def refuse(*_):
        answered.wait(30)
        raise smtplib.SMTPAuthenticationError(535, b"Wrong password")

    monkeypatch.setattr(access, "send_mail", refuse)
    assert client.post("/forgotten/", {"email": owner.email}).url == "/sign-in/"
    assert "Check EMAIL_URL" not in caplog.text
    answered.set()
    wait_until(lambda: "Check EMAIL_URL" in caplog.text)


@pytest.mark.parametrize("purpose", ["reset", "sign-in"])
def test_changing_a_password_cancels_that_researchers_unused_links(workspace, owner, researcher, purpose):
    colleague = make_researcher(workspace, "colleague@example.org")
    links = [access.personal_link(user, purpose) for user in (owner, colleague)]
    links.append(access.invite(workspace, "member", by=owner))
    assert sign_in(owner.email, PASSWORD) == 302
    assert Client().get(links[0]).status_code == 200

    researcher.post("/account/", {"old_password": PASSWORD, "new_password1": NEW, "new_password2": NEW})
    assert [Client().get(link).status_code for link in links] == [410, 200, 200]


@pytest.mark.parametrize("page", ["/sign-in/", "/health/", "/api/", "/api/openapi.json"])
def test_a_guess_at_a_token_is_throttled_even_if_a_page_has_taken_it(owner, researcher, monkeypatch, page):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    monkeypatch.setattr(guards, "MISSES_A_MINUTE", 2)

    def status(path, token):
        return researcher.get(path, headers={"Authorization": f"Bearer {token}"}).status_code

    real = access.create_token(owner, "Tests")[1]
    assert status("/api/me/", real) == 200
    status(page, "guess")
    assert [status("/api/me/", "guess") for _ in range(4)][2:] == [429, 429]
    waits.clear()
    assert (status("/api/me/", real), waits) == (200, [])
