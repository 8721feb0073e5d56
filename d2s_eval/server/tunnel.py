"""Keeping a tunnel open, and its address known to every process."""

import logging
import re
import threading
import time
from collections import deque
from contextlib import ExitStack, suppress
from typing import Self

from django.conf import settings

from d2s_eval.errors import Refusal
from d2s_eval.server.processes import program_process
from d2s_eval.server.routes import Route
from d2s_eval.storage.data_folder import is_in_place
from d2s_eval.web.addresses import PublicAddress, remember_shared

logger = logging.getLogger(__name__)

CONNECTING_SECONDS = 60
LONGEST_PAUSE_SECONDS = 30
CHANGED = (
    "The raters' address has changed to %s, and links with the old one no longer work. Answers and places are kept: "
    "give raters their links again from the Recruit page, which lists who was cut off."
)


class Attempt(ExitStack):
    """One run of the tunnel's program."""

    def __init__(self, route: Route, port: int) -> None:
        super().__init__()
        self.url = ""
        self._route, self._started_at, self._is_over = route, time.monotonic(), False
        self._lines: deque[str] = deque(maxlen=4)
        command = [word.replace("{port}", str(port)) for word in route.command]
        self._process = self.enter_context(program_process(command))
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started_at

    @property
    def has_failed(self) -> bool:
        is_late = not self.url and self.seconds > CONNECTING_SECONDS
        return self._is_over or is_late

    @property
    def last_words(self) -> str:
        return "\n".join(self._lines) or "It printed nothing."

    def _listen(self) -> None:
        assert self._process.stdout
        with suppress(ValueError):  # The pipe has been closed under us.
            for printed in self._process.stdout:
                line = printed.decode(errors="replace").strip()
                if not line.startswith("debug1:"):
                    self._lines.append(re.sub(r"\?\S+", "", line))  # A link's query may name a participant.
                if not self.url and (found := self._route.connected.search(line)):
                    self.url = self._route.fixed_url or found[0]
                if self._route.lost and self._route.lost.search(line):
                    break
        self._is_over = True


class Tunnel:
    """A tunnel to a local port. It must open when it is entered; after that, it is tried again for ever."""

    def __init__(self, route: Route, port: int) -> None:
        self._route, self._port = route, port
        self._attempt: Attempt | None = None
        self._url, self._is_up = "", False
        self._pause, self._retry_at = 0.5, 0.0

    def __enter__(self) -> Self:
        with ExitStack() as unless_open:
            self._attempt = attempt = unless_open.enter_context(Attempt(self._route, self._port))
            while not attempt.url:
                if attempt.has_failed and not attempt.url:
                    raise Refusal(f"The tunnel did not open. Its last words:\n{attempt.last_words}")
                time.sleep(0.05)
            self._publish(attempt.url)
            unless_open.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._end_attempt()

    def revive(self) -> None:
        if not is_in_place(settings.DATA_DIR):  # The address is kept there.
            return
        if self._attempt is None:
            if time.monotonic() >= self._retry_at:
                self._attempt = Attempt(self._route, self._port)
        elif self._attempt.has_failed:
            has_lasted = self._is_up and self._attempt.seconds > LONGEST_PAUSE_SECONDS
            self._pause = 1 if has_lasted else min(2 * self._pause, LONGEST_PAUSE_SECONDS)
            self._retry_at = time.monotonic() + self._pause
            words = self._attempt.last_words
            logger.warning(
                "The tunnel is down, and starts again in %.0f s. Its last words:\n%s", self._pause, words
            )
            self._end_attempt()
        elif self._attempt.url and not self._is_up:
            has_changed = self._attempt.url != self._url
            self._publish(self._attempt.url)
            logger.warning(CHANGED if has_changed else "The tunnel is back, at %s.", self._url)

    def _publish(self, url: str) -> None:
        self._url, self._is_up = url, True
        remember_shared(PublicAddress(url, is_fixed=bool(self._route.fixed_url)))

    def _end_attempt(self) -> None:
        if not self._route.fixed_url:  # A fixed address stays right, so links can be made while it is down.
            remember_shared(None)
        if self._attempt:
            self._attempt.close()
        self._attempt, self._is_up = None, False
