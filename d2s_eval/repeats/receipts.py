"""Claiming a request, and storing its reply. The database's unique key decides between processes."""

import json
import time
from dataclasses import asdict, dataclass
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from d2s_eval.repeats.identity import Identity
from d2s_eval.repeats.models import Receipt

LEASE = timedelta(minutes=5)  # After this long with no reply, the process is taken to have died.
WAIT_SECONDS = 20
POLL_SECONDS = 0.1


class StillRunning(Exception):
    """The first sending of this request has not been answered yet."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: dict[str, str]
    text: str
    messages: list[tuple[int, str]]  # Each is a level and a text, for the page that a redirect leads to.
    sent_at: float


def claim(identity: Identity) -> Reply | None:
    """Return the reply that this request has had. With None, the caller acts, and calls `keep` or `release`."""
    Receipt.objects.filter(expires_at__lte=timezone.now()).delete()
    for _ in range(int(WAIT_SECONDS / POLL_SECONDS)):
        lease = {"expires_at": timezone.now() + LEASE}
        receipt, is_new = Receipt.objects.get_or_create(key=identity.key, defaults=lease)
        if is_new:
            return None
        if receipt.reply is not None:
            return Reply(**json.loads(identity.cipher.decrypt(bytes(receipt.reply))))
        time.sleep(POLL_SECONDS)
    raise StillRunning


def keep(identity: Identity, reply: Reply) -> None:
    """Store the reply for as long as a sign-in lasts. The next sign-in makes every earlier form invalid."""
    Receipt.objects.filter(key=identity.key).update(
        reply=identity.cipher.encrypt(json.dumps(asdict(reply)).encode()),
        expires_at=timezone.now() + timedelta(seconds=settings.SESSION_COOKIE_AGE),
    )


def release(identity: Identity) -> None:
    """Let the request be sent again."""
    Receipt.objects.filter(key=identity.key).delete()
