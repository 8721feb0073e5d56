"""Requests to a running server's API, and waiting for the jobs that they start."""

import time
from collections.abc import Iterator, Mapping, Sequence
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode
from uuid import uuid4

import urllib3

Fields = dict[str, Any]
Form = Sequence[tuple[str, str | tuple[str, bytes]]]  # A file is its name and its content.

FIRST_PAUSE, LONGEST_PAUSE = 0.05, 2.0  # Seconds between two polls.
WORKER_SECONDS = 120  # A server answers before its workers have started.
# A POST is safe to repeat, since it carries an Idempotency-Key. A redirect could lead the token elsewhere.
RETRIES = urllib3.Retry(3, redirect=False, allowed_methods=("GET", "POST", "PUT"), backoff_factor=0.3)
TIMEOUT = urllib3.Timeout(connect=10, read=600)


class ApiError(Exception):
    """The server refused a request, could not be reached, or failed at a job. `status` is a refusal's HTTP status."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    def __init__(self, url: str, token: str, timeout: float | None) -> None:
        self.url, self.timeout = url.rstrip("/").removesuffix("/api"), timeout
        self._authorization = f"Bearer {token.strip()}"

    def send(
        self, method: str, path: str, query: Mapping[str, object] = {}, *, json: Any = None, form: Form = ()
    ) -> urllib3.BaseHTTPResponse:
        chosen = urlencode({name: value for name, value in query.items() if value not in (None, "")})
        url = f"{self.url}/api/{path}?{chosen}" if chosen else f"{self.url}/api/{path}"
        headers = {"Authorization": self._authorization, "Idempotency-Key": uuid4().hex}
        try:
            with urllib3.PoolManager(retries=RETRIES, timeout=TIMEOUT) as http:
                reply = http.request(method, url, headers=headers, json=json, fields=form or None)
        except urllib3.exceptions.HTTPError as error:
            raise ApiError(f"No answer came from {self.url}. Is `d2s-eval serve` running there?") from error
        if reply.status >= HTTPStatus.MULTIPLE_CHOICES:
            raise ApiError(_explanation(reply, url), reply.status)
        return reply

    def settled(self, path: str, query: Mapping[str, object] = {}) -> Fields:
        """Ask for something until the server is no longer at work on it."""
        for _ in self.polls(path):
            reply = self.send("GET", path, query)
            answer: Fields = reply.json()
            if reply.status != HTTPStatus.ACCEPTED:
                break
            self.wait(answer["job"])
        return answer

    def wait(self, job: Fields | None) -> None:
        """Wait for a job, if there is one, and raise its failure."""
        if job is None:
            return
        for waited in self.polls(f"the job “{job['title']}”"):
            state = self.send("GET", f"jobs/{job['id']}/").json()
            if state["status"] == "done":
                return
            if state["status"] not in ("queued", "running"):
                raise ApiError(f"The job “{state['title']}” ended as {state['status']}. {state['message']}")
            if state["is_stranded"] and waited > WORKER_SECONDS:
                raise ApiError(f"The job “{state['title']}” waits for a worker. Start `d2s-eval worker`.")

    def polls(self, awaited: str) -> Iterator[float]:
        """Yield the seconds waited: at once, and then after ever longer pauses, until the time is up."""
        began, pause = time.monotonic(), FIRST_PAUSE
        while True:
            yield time.monotonic() - began
            if self.timeout is not None and time.monotonic() - began >= self.timeout:
                raise TimeoutError(f"Waited {self.timeout:g} s for {awaited}. The server carries on.")
            time.sleep(pause)
            pause = min(LONGEST_PAUSE, pause * 1.5)


def _explanation(reply: urllib3.BaseHTTPResponse, url: str) -> str:
    if not reply.headers.get("Content-Type", "").startswith("application/json"):
        target = reply.headers.get("Location")
        return (
            f"{url} leads to {target}."
            if target
            else f"{url} answered {reply.status}, and not as the API does."
        )
    error = reply.json()
    faults = (f"{name}: {problem}" for name, problem in error.get("fields", {}).items())
    return " ".join([str(error.get("detail", error)), *faults])
