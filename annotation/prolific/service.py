"""Calls to Prolific's API. The token comes from the environment, and enters no row, page, log or error."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from time import sleep
from typing import Any
from urllib.parse import urlencode

import urllib3
from django.conf import settings
from urllib3.exceptions import ConnectTimeoutError, HTTPError

from annotation.anonymity import PROLIFIC_ID
from annotation.models import Study
from d2s_eval.errors import Refusal

Fields = dict[str, Any]

PAGE_SIZE = 200
LONGEST_DETAIL = 300


class Declined(Refusal):
    """Prolific did not do what was asked. The status is None where the request never reached it."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NoAnswer(Refusal):
    """The request may have been carried out, or not."""


@dataclass(frozen=True)
class Service:
    waits: Sequence[float]  # Seconds before each further attempt.
    timeout: float

    def get(self, path: str, **query: object) -> Any:
        return self.call("GET", f"{path}?{urlencode(query)}" if query else path, is_repeatable=True)

    def rows(self, path: str) -> Iterator[Fields]:
        """Yield a whole list. A page may be shorter than was asked for, and its count and links are optional."""
        seen: set[str] = set()
        offset = 0
        while True:
            page = self.get(path, limit=PAGE_SIZE, offset=offset)
            fresh = [row for row in page["results"] if row["id"] not in seen]
            yield from fresh
            seen.update(row["id"] for row in fresh)
            offset += len(page["results"])
            if not fresh or offset == (page.get("meta") or {}).get("count"):
                return

    def call(self, method: str, path: str, body: Fields | None = None, *, is_repeatable: bool) -> Any:
        """Send a request. One that is not repeatable is sent again only where Prolific cannot have acted on it."""
        for wait in self.waits:
            try:
                return self._send(method, path, body)
            except Declined as error:
                if error.status not in (None, HTTPStatus.TOO_MANY_REQUESTS):
                    raise
            except NoAnswer:
                if not is_repeatable:
                    raise
            sleep(wait)
        return self._send(method, path, body)

    def _send(self, method: str, path: str, body: Fields | None) -> Any:
        try:
            with urllib3.PoolManager(retries=False, timeout=self.timeout) as http:
                reply = http.request(
                    method,
                    f"{settings.PROLIFIC_URL}/api/v1/{path}",
                    json=body,
                    headers={"Authorization": f"Token {settings.PROLIFIC_TOKEN}"},
                )
        except ConnectTimeoutError:  # Every failure to connect is one of these.
            raise Declined("Prolific cannot be reached. Try again in a moment.") from None
        except HTTPError:
            raise NoAnswer("Prolific's answer was lost. Try again in a moment.") from None
        if reply.status == HTTPStatus.UNAUTHORIZED:
            raise Declined("Prolific does not accept the token in D2S_PROLIFIC_TOKEN.", reply.status)
        if HTTPStatus.BAD_REQUEST <= reply.status < HTTPStatus.INTERNAL_SERVER_ERROR:
            raise Declined(f"Prolific answered {reply.status}: {_explanation(reply)}", reply.status)
        if reply.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise NoAnswer(f"Prolific answered {reply.status}. Try again in a moment.")
        try:
            return reply.json() if reply.data else None
        except ValueError:
            raise NoAnswer("Prolific's answer cannot be read. Try again in a moment.") from None


PROMPT = Service(waits=(0.5, 1, 2), timeout=10)  # For a request that someone waits on.
PATIENT = Service(waits=(1, 2, 4, 8, 16, 32), timeout=30)


def is_connected(study: Study) -> bool:
    """Tell whether a study may use the operator's token, which spends the operator's money."""
    return bool(settings.PROLIFIC_TOKEN) and study.workspace.name in settings.PROLIFIC_WORKSPACES


def require_connection(study: Study) -> None:
    if not is_connected(study):
        raise Refusal(
            "This needs a Prolific token. Start d2s-eval with it in D2S_PROLIFIC_TOKEN, "
            f"and with {study.workspace.name} among D2S_PROLIFIC_WORKSPACES."
        )


def status_of(found: Fields) -> str:
    """Return the status of a study or a submission, which Prolific spells in several ways."""
    return str(found["status"]).upper().replace("_", " ").replace("-", " ")


def _explanation(reply: urllib3.BaseHTTPResponse) -> str:
    """Quote an error without any ID, since the text may be stored for longer than a participant's ID is."""
    try:
        body = reply.json()
        error = body.get("error", body)
        text = str(error.get("detail") or error.get("title") or error.get("message") or "")
    except (ValueError, AttributeError):
        text = ""
    text = PROLIFIC_ID.sub("…", text.replace(settings.PROLIFIC_TOKEN, "…"))
    return text[:LONGEST_DETAIL] or "it gave no reason."
