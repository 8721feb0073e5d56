"""Letting researchers in, and out. There is no default password: everyone starts from a one-time link."""

import logging
import threading

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.core.exceptions import PermissionDenied
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from d2s_eval.accounts.models import AccessLink, Role, Token, User, Workspace
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest, new_code
from d2s_eval.web.addresses import absolute_url

logger = logging.getLogger(__name__)


def require_owner(user: User) -> None:
    if not user.is_owner:
        raise PermissionDenied("Only an owner of the workspace can do that.")


def invite(workspace: Workspace, role: str, *, by: User | None = None) -> str:
    """Make a link that creates an account, and return its path."""
    return _issue(AccessLink(purpose=AccessLink.Purpose.JOIN, workspace=workspace, role=role, issued_by=by))


def invite_first_researcher(workspace: Workspace) -> str | None:
    """Make an invitation to own the workspace, unless somebody can already sign in."""
    if User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists():
        return None
    AccessLink.objects.filter(purpose=AccessLink.Purpose.JOIN, workspace=workspace, issued_by=None).delete()
    return invite(workspace, Role.OWNER)


def personal_link(user: User, purpose: AccessLink.Purpose, *, by: User | None = None) -> str:
    """Return the path of a new link that signs `user` in, or resets their password. It replaces any earlier one."""
    AccessLink.objects.filter(user=user, purpose=purpose).delete()
    return _issue(AccessLink(purpose=purpose, workspace=user.workspace, user=user, issued_by=by))


def email_reset_link(email: str, request: HttpRequest) -> None:
    """Mail a password link from a thread, so that no error or delay shows that the address has an account."""
    if settings.SENDS_EMAIL and (user := User.objects.filter(email=email.lower()).first()):
        url = absolute_url(personal_link(user, AccessLink.Purpose.RESET), request)
        threading.Thread(target=_send_reset_link, args=[user.email, url], daemon=True).start()


def _send_reset_link(email: str, url: str) -> None:
    text = f"Choose a new password here:\n\n{url}\n\nIf you did not ask for this, ignore this message."
    try:
        send_mail("Reset your d2s-eval password", text, None, [email])
    except OSError as error:  # SMTP's own errors are among these.
        logger.error("The mail server did not take a password link. Check EMAIL_URL. %s", error)


def account_tried(request: HttpRequest, credentials: dict[str, str] | None) -> str:
    """Name the account that a sign-in counts against. Another letter case must not buy more guesses."""
    return str((credentials or request.POST).get("username", "")).lower()


def find_link(code: str) -> AccessLink | None:
    return AccessLink.objects.filter(digest=digest(code), expires_at__gt=timezone.now()).first()


def use_up(link: AccessLink) -> None:
    deleted, _ = AccessLink.objects.filter(pk=link.pk).delete()
    if not deleted:
        raise Refusal("This link has just been used. If that was you, sign in with your password.")


def unused_links(workspace: Workspace) -> QuerySet[AccessLink]:
    return AccessLink.objects.filter(workspace=workspace, expires_at__gt=timezone.now())


def revoke_links(*, by: User) -> None:
    """Revoke every unused invitation and password link of the workspace."""
    require_owner(by)
    unused_links(by.workspace).delete()


def remove_researcher(user: User, *, by: User) -> None:
    require_owner(by)
    if user == by:
        raise Refusal("You cannot remove yourself. Another owner can.")
    user.delete()


def create_token(user: User, name: str) -> tuple[Token, str]:
    """Return a new token and its secret, which is not stored."""
    secret = new_code()
    return user.tokens.create(name=name, digest=digest(secret)), secret


def token_holder(secret: str) -> User | None:
    return User.objects.select_related("workspace").filter(tokens__digest=digest(secret)).first()


def _issue(link: AccessLink) -> str:
    code = new_code()
    link.digest, link.expires_at = digest(code), timezone.now() + AccessLink.LIFETIME
    link.save()
    return reverse("access-link", args=[code])
