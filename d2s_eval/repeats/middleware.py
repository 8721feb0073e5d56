"""Answering a repeat with the first reply, for every view of a researcher."""

import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.db import connection, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.utils.deprecation import MiddlewareMixin

from d2s_eval.repeats import receipts
from d2s_eval.repeats.identity import Identity, identify_call, identify_form
from d2s_eval.repeats.receipts import Reply
from d2s_eval.web.guards import is_api, refusal

DOUBLE_CLICK_SECONDS = 3
ALREADY_DONE = "You had already sent that form, so nothing was done a second time."
STILL_RUNNING = "This was already sent, and the server has not finished with it. Try again in a few minutes."


class ActOnce(MiddlewareMixin):
    """Middleware that remembers each request that changed something. A preview, download or refusal runs again."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if request.method != "POST":
            return None
        if is_api(request):
            identity = identify_call(request)
        else:  # A rater's steps are taken once by other means.
            identity = identify_form(request) if getattr(view, "login_required", True) else None
        if identity is None:
            return None
        try:
            if reply := receipts.claim(identity):
                return _replay(request, reply)
        except receipts.StillRunning:
            return refusal(request, HTTPStatus.CONFLICT, "That is still being done", STILL_RUNNING)
        request.META["attempt"] = Attempt(request, identity)
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if attempt := request.META.pop("attempt", None):
            attempt.finish(response)
        return response


class Attempt:
    """The first sending of a request, which is watched to see whether it commits a change."""

    def __init__(self, request: HttpRequest, identity: Identity) -> None:
        self._request, self._identity = request, identity
        self._earlier_messages = len(_pending_messages(request))
        self._has_changed = False
        connection.execute_wrappers.append(self._watch)

    def finish(self, response: HttpResponseBase) -> None:
        connection.execute_wrappers.remove(self._watch)
        is_redirect = response.status_code == HTTPStatus.FOUND  # Any other page has shown its messages.
        notes = _pending_messages(self._request)[self._earlier_messages :] if is_redirect else []
        is_refused = response.status_code >= HTTPStatus.BAD_REQUEST or messages.ERROR in dict(notes)
        is_download = "Content-Disposition" in response
        if self._has_changed and isinstance(response, HttpResponse) and not (is_refused or is_download):
            reply = Reply(response.status_code, dict(response.headers), response.text, notes, time.time())
            receipts.keep(self._identity, reply)
        else:
            receipts.release(self._identity)

    def _watch(self, execute: Callable[..., Any], sql: str, *arguments: Any) -> Any:
        result = execute(sql, *arguments)
        if sql.startswith(("INSERT", "UPDATE", "DELETE")):
            transaction.on_commit(self._note_change)
        return result

    def _note_change(self) -> None:
        self._has_changed = True


def _replay(request: HttpRequest, reply: Reply) -> HttpResponse:
    if reply.status != HTTPStatus.FOUND:
        return HttpResponse(reply.text, status=reply.status, headers=reply.headers)
    notes = list(reply.messages)
    # Someone who went back to an old page may have meant to do it again, and must know that it was not.
    if time.time() - reply.sent_at > DOUBLE_CLICK_SECONDS:
        notes.insert(0, (messages.WARNING, ALREADY_DONE))
    pending = _pending_messages(request)
    for level, text in notes:
        if (level, text) not in pending:
            messages.add_message(request, level, text)
    return HttpResponseRedirect(reply.headers["Location"])


def _pending_messages(request: HttpRequest) -> list[tuple[int, str]]:
    """List the messages that the next page will show, without using them up."""
    storage: Any = messages.get_messages(request)
    pending = [(message.level, str(message)) for message in storage]
    storage.used = False
    return pending
