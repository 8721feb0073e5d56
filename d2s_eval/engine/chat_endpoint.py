"""Asking an OpenAI-compatible endpoint for a completion.

The endpoint's address and key are read from the worker's environment, and never enter settings, provenance or
an error's text.
"""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from time import sleep
from typing import Any

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader

from d2s_eval.engine.systems import Refused, Unavailable, chat_variables

Fields = dict[str, Any]  # Of a request's JSON body.

DEFAULT_TIMEOUT = 120  # Seconds.
BACKOFF = (1, 2, 4, 8)  # Seconds before each further attempt, where the endpoint names none.
LONGEST_WAIT = 120

_TRANSIENT = {408, 409, 425, 429, *range(500, 600)} - {HTTPStatus.NOT_IMPLEMENTED}
# These concern one prompt. Any other would be the same for every prompt.
_BAD_PROMPT = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
_OUT_OF_TOKENS = ("length", "max_tokens", "model_length")
_FILTERED = ("content_filter", "safety", "recitation", "refusal")
_SUCCESSORS = {"max_tokens": "max_completion_tokens"}
_ABOUT_SIZE = re.compile(r"too (?:large|long|many)|exceed|at most|less than|context (?:length|window)", re.I)


@dataclass(frozen=True)
class Completion:
    content: str
    finish_reason: str | None
    refusal: str | None
    model: str | None
    options: Fields  # The options that were sent.

    @property
    def is_cut_off(self) -> bool:
        return str(self.finish_reason).lower() in _OUT_OF_TOKENS

    @property
    def is_filtered(self) -> bool:
        return str(self.finish_reason).lower() in _FILTERED


@dataclass(frozen=True)
class _Reply:
    status: int  # The error's status, where a 200 holds an error.
    body: Any  # None where it is not JSON.
    text: str
    retry_after: float | None


class Endpoint:
    def __init__(self, name: str, model: str, connections: int) -> None:
        self._prefix = chat_variables(name)
        url, key, timeout = (
            os.environ.get(f"{self._prefix}_{part}", "").strip() for part in ("URL", "KEY", "TIMEOUT")
        )
        if not url.startswith(("http://", "https://")):
            raise Unavailable(
                f"Set {self._prefix}_URL where the worker runs, such as to http://127.0.0.1:8080/v1."
            )
        if not (key.isascii() and key.isprintable()):
            raise Unavailable(f"{self._prefix}_KEY has a character that no key has.")
        if timeout and not (timeout.isdecimal() and int(timeout)):
            raise Unavailable(f"{self._prefix}_TIMEOUT must be a whole number of seconds.")
        self._model, self._key = model, key
        self._url = f"{url.rstrip('/')}/chat/completions"
        self._http = urllib3.PoolManager(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=int(timeout) if timeout else DEFAULT_TIMEOUT,
            retries=False,
            maxsize=connections,
        )
        self._rejected: set[str] = set()  # The options that this endpoint does not take.

    def complete(self, prompt: str | list[Fields], options: Fields) -> Completion:
        """Get a completion. Raise `Refused` if this prompt is rejected, and `Unavailable` if any would be."""
        rejected = set(self._rejected)
        while True:
            sent = _without(rejected, options)
            reply = self._post(
                {"model": self._model, "messages": [{"role": "user", "content": prompt}], **sent}
            )
            if not (named := _rejected_options(reply, sent)):
                break
            rejected |= named
        if reply.status != HTTPStatus.OK:
            problem = Refused if reply.status in _BAD_PROMPT else Unavailable
            raise problem(f"{self._prefix}_URL answered {reply.status}. {self._explanation(reply)}")
        self._rejected |= rejected  # Only an answer shows that they were the cause.
        try:
            choice = reply.body["choices"][0]
            message = choice["message"]
            content = _text_of(message.get("content"))
        except (LookupError, TypeError, AttributeError):
            raise Unavailable(f"{self._prefix}_URL did not answer with a chat completion.") from None
        return Completion(
            content, choice.get("finish_reason"), message.get("refusal"), reply.body.get("model"), sent
        )

    def _post(self, question: Fields) -> _Reply:
        """Post, retrying transient failures. urllib3's own retries cannot see an error inside a 200."""
        for wait in BACKOFF:
            try:
                reply = self._post_once(question)
            except Unavailable:
                sleep(wait)
                continue
            if reply.status not in _TRANSIENT:
                return reply
            sleep(wait if reply.retry_after is None else min(reply.retry_after, LONGEST_WAIT))
        return self._post_once(question)

    def _post_once(self, question: Fields) -> _Reply:
        try:
            # The key goes to the address that the operator gave, and to no other.
            response = self._http.request("POST", self._url, json=question, redirect=False)
        except HTTPError as error:
            raise Unavailable(
                f"{self._prefix}_URL did not answer ({type(error).__name__}). Check it, and try again."
            ) from None
        body = None
        with suppress(ValueError):
            body = response.json()
        status = _status_in(body) if response.status == HTTPStatus.OK else response.status
        text = response.data.decode(errors="replace")
        return _Reply(status, body, text, _seconds(response.headers.get("Retry-After", "")))

    def _explanation(self, reply: _Reply) -> str:
        # These answers may quote part of the key.
        if reply.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return f"Check {self._prefix}_KEY."
        return (reply.text.replace(self._key, "…") if self._key else reply.text)[:300]


def _without(rejected: set[str], options: Fields) -> Fields:
    """Leave out the rejected options, but give one its newer name where it has one."""
    renamed = {_SUCCESSORS.get(name, name) if name in rejected else name: options[name] for name in options}
    return {name: value for name, value in renamed.items() if name not in rejected}


def _rejected_options(reply: _Reply, sent: Fields) -> set[str]:
    if reply.status not in _BAD_PROMPT or _ABOUT_SIZE.search(reply.text):
        return set()
    match reply.body:
        case {"error": {"param": str(name)}} if name in sent:
            return {name}
    return {name for name in sent if re.search(rf"\b{name}\b", reply.text, re.I)}


def _status_in(body: Any) -> int:
    """Return the status of an error in a 200's body, where gateways put their provider's errors."""
    match body:
        case {"error": error} | {"choices": [{"error": error}, *_]} if error:
            code = str(error.get("code")) if isinstance(error, dict) else ""
            return int(code) if re.fullmatch("[45][0-9][0-9]", code) else HTTPStatus.BAD_GATEWAY
        case {"choices": [{"finish_reason": "error" | "abort" | "insufficient_system_resource"}, *_]}:
            return HTTPStatus.BAD_GATEWAY
    return HTTPStatus.OK


def _seconds(retry_after: str) -> float | None:
    if re.fullmatch(r"[0-9]*\.[0-9]+", retry_after.strip()):  # urllib3 takes only a whole number or a date.
        return float(retry_after)
    try:
        return urllib3.Retry().parse_retry_after(retry_after)
    except InvalidHeader:
        return None


def _text_of(content: Any) -> str:
    """Return a message's text. Its content is a string or a list of parts, some of which may be reasoning."""
    match content:
        case None:
            return ""
        case str():
            return content
        case list():
            return "".join(map(_text_of, content))
        case dict():
            return _text_of(content["text"]) if content.get("type", "text") in ("text", "output_text") else ""
    raise TypeError(content)
