"""A chat model behind an OpenAI-compatible endpoint.

The endpoint's address and key are read from the worker's environment, and never enter settings, provenance or
an error's text.
"""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path

import urllib3
from urllib3.exceptions import HTTPError

from engine.prompts import as_lines, prompt_for
from engine.retrieval import Context, Retriever
from engine.runtime import Runtime
from engine.systems import Draft, Request, Settings, Unavailable, chat_variables

DEFAULT_TIMEOUT = 120  # Seconds.
RETRIES = urllib3.Retry(
    total=4,
    redirect=False,  # The key goes to the address that the operator gave, and to no other.
    allowed_methods=None,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=1,
    retry_after_max=120,
    raise_on_status=False,
)
# These concern one slide's prompt. Any other would be the same for every slide.
_BAD_PROMPT = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)


class ChatWriter:
    batch_size = 4  # Requests under way at once.

    def __init__(self, settings: Settings, runtime: Runtime, cache_dir: Path) -> None:
        self._prefix = chat_variables(settings["endpoint"])
        url, key, timeout = (
            os.environ.get(f"{self._prefix}_{name}", "").strip() for name in ("URL", "KEY", "TIMEOUT")
        )
        if not url.startswith(("http://", "https://")):
            raise Unavailable(
                f"Set {self._prefix}_URL where the worker runs, such as to http://127.0.0.1:8080/v1."
            )
        if not (key.isascii() and key.isprintable()):
            raise Unavailable(f"{self._prefix}_KEY has a character that no key has.")
        if timeout and not (timeout.isdecimal() and int(timeout)):
            raise Unavailable(f"{self._prefix}_TIMEOUT must be a whole number of seconds.")
        self._settings, self._key = settings, key
        self._url = f"{url.rstrip('/')}/chat/completions"
        self._http = urllib3.PoolManager(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=int(timeout) if timeout else DEFAULT_TIMEOUT,
            retries=RETRIES,
            maxsize=self.batch_size,
        )
        self._retriever = Retriever(settings["retriever"], runtime, cache_dir)

    def write(self, requests: Sequence[Request]) -> Iterator[tuple[int, Draft]]:
        with ThreadPoolExecutor(self.batch_size) as pool:
            for start, contexts in self._retriever.in_batches(requests, self.batch_size):
                yield from enumerate(pool.map(self._ask, contexts), start)

    def _ask(self, context: Context) -> Draft:
        message = {"role": "user", "content": prompt_for(self._settings["prompt"], context)}
        question = {"model": self._settings["model"], "messages": [message], **self._settings["options"]}
        try:
            response = self._http.request("POST", self._url, json=question, redirect=False)
        except HTTPError as error:
            cause = type(getattr(error, "reason", None) or error).__name__
            raise Unavailable(
                f"{self._prefix}_URL did not answer ({cause}). Check it, and generate again."
            ) from None
        if response.status != HTTPStatus.OK:
            problem = ValueError if response.status in _BAD_PROMPT else Unavailable
            raise problem(f"{self._prefix}_URL answered {response.status}.{self._explanation(response)}")
        try:
            answer = response.json()
            choice = answer["choices"][0]
            text = _bullets(choice["message"]["content"] or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Unavailable(f"{self._prefix}_URL did not answer with a chat completion.") from None
        if not text:
            raise ValueError(f"The model wrote nothing (finish_reason: {choice.get('finish_reason')}).")
        origin = {"answered_by": answer.get("model"), "finish_reason": choice.get("finish_reason")}
        return Draft(text, context.provenance() | origin)

    def _explanation(self, response: urllib3.BaseHTTPResponse) -> str:
        if response.status in (
            HTTPStatus.UNAUTHORIZED,
            HTTPStatus.FORBIDDEN,
        ):  # These may quote part of the key.
            return f" Check {self._prefix}_KEY."
        said = response.data.decode(errors="replace")
        return " " + (said.replace(self._key, "…") if self._key else said)[:300]


def _bullets(answer: str) -> str:
    """Without Markdown's bold or an opening such as "Here are the points:", which would unblind a rater."""
    first, _, rest = as_lines(answer.replace("**", "")).partition("\n")
    return rest if rest and first.endswith(":") else f"{first}\n{rest}".strip()
