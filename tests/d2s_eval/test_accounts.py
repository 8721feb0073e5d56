import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone

from d2s_eval.accounts import access
from d2s_eval.accounts.models import AccessLink, User
from tests.building import PASSWORD, make_researcher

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

    (mail,) = mailoutbox
    client.post(re.search(r"/enter/\w+/", mail.body)[0], {"new_password1": NEW, "new_password2": NEW})
    assert (sign_in(owner.email, PASSWORD), sign_in(owner.email, NEW)) == (200, 302)


def test_guessing_locks_one_account_and_not_the_address(workspace, owner):
    colleague = make_researcher(workspace, "colleague@example.org")
    for attempt in range(10):
        sign_in(owner.email.upper() if attempt % 2 else owner.email, "a guess")
    assert (sign_in(owner.email, PASSWORD), sign_in(colleague.email, PASSWORD)) == (429, 302)
