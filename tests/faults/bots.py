"""Raters over real HTTP. They send what the page's script sends, and log what the server acknowledged."""

import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from random import Random
from urllib.parse import urlencode

from tests.faults.material import DIMENSIONS, ROUNDS_A_PLACE

BOTS = 64
SENT_PLAIN = 0.25  # The share of submits that report no changes, as when the script falls back on the form.
TIMEOUT_SECONDS = 20  # This is the timeout of drafts.js.
RETRY_SECONDS = 0.3  # This is a tenth of the script's pause.
# These are shares of the rounds, the submits and the consents.
DRAFTED = 0.5
DUPLICATED_SUBMITS = 0.05
DUPLICATED_CONSENTS = 0.25
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


@dataclass(frozen=True)
class Acknowledged:
    code: str  # The rater's code.
    number: int
    item: str
    systems: tuple[str, ...]  # In the order shown.
    scores: dict[tuple[int, str], int]  # By position and dimension.
    ranking: tuple[int, ...]  # Positions, best first.
    sent_at: float
    acknowledged_at: float


class Dismissed(Exception):
    """The trial is over."""


class Crowd:
    """The bots and their log. Rounds are let through in shares, so that none runs out before the last fault."""

    def __init__(self, port, link, seed):
        self.port, self.link = port, link
        self.turns, self.dismissed = threading.Semaphore(0), threading.Event()
        self.allowed = 0
        self.acknowledged, self.consents, self.surprises = [], [], []
        self.failed_requests, self.duplicated_requests = [], []
        self.threads = [
            threading.Thread(target=Bot(self, Random(f"{seed}-{number}")).run) for number in range(BOTS)
        ]

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self.dismissed.set()
        self.turns.release(BOTS)
        for thread in self.threads:
            thread.join()

    def allow(self, rounds):
        self.allowed += rounds
        self.turns.release(rounds)

    @property
    def rounds_left(self):
        return self.allowed - len(self.acknowledged)


class Bot:
    def __init__(self, crowd, random):
        self.crowd, self.random = crowd, random
        self.connection, self.spare = (
            HTTPConnection("127.0.0.1", crowd.port, timeout=TIMEOUT_SECONDS) for _ in range(2)
        )

    def run(self):
        try:
            with suppress(Dismissed):
                while True:
                    self.take_a_place()
        except Exception as error:
            self.crowd.surprises.append(f"A bot gave up: {error!r}")
        finally:
            self.close()

    def close(self):
        self.connection.close()
        self.spare.close()

    def take_a_place(self):
        self.crowd.turns.acquire()
        address = self.consent()
        self.crowd.consents.append(address.split("/")[-2])
        for number in range(1, ROUNDS_A_PLACE + 1):
            if number > 1:
                self.crowd.turns.acquire()
            self.rate(address, number)
        self.get(address)

    def consent(self):
        nonce = re.search(r'name="nonce" value="([^"]+)"', self.get(self.crowd.link))[1]
        addresses = self.post(self.crowd.link, {"nonce": nonce}, DUPLICATED_CONSENTS)
        assert len(addresses) == 1, f"one form led to {addresses}"
        return addresses.pop()

    def rate(self, address, number):
        page = self.get(address)
        assert f"Round {number} of" in page, f"{address} does not show round {number}"
        step = re.search(r'name="step" value="([^"]+)"', page)[1]
        systems, items = zip(*dict.fromkeys(re.findall(r"(\w+) wrote (item\d+)", page)), strict=True)

        if self.random.random() < DRAFTED:  # A draft has other answers, so that storing it would show.
            self.send(self.connection, f"{address}draft/", round_form(step, *self.opinions(systems)), 204)
        scores, ranking = self.opinions(systems)
        sent_at = time.monotonic()
        form = round_form(step, scores, ranking)
        if self.random.random() < SENT_PLAIN:
            self.post(address, form, DUPLICATED_SUBMITS)
        else:  # The reply is the next round, a redirect after the last, or a conflict for a repeat.
            changes = json.dumps({name: {"page": "bot", "order": 1, "age": 0} for name in form})
            self.post(address, form | {"changes": changes}, DUPLICATED_SUBMITS, (200, 302, 409))
        code = address.split("/")[-2]
        self.crowd.acknowledged.append(
            Acknowledged(code, number, items[0], systems, scores, ranking, sent_at, time.monotonic())
        )

    def opinions(self, systems):
        positions = range(1, len(systems) + 1)
        scores = {(at, name): self.random.randint(1, 6) for at in positions for name in DIMENSIONS}
        return scores, tuple(self.random.sample(positions, len(positions)))

    def get(self, path):
        return self.insist(self.connection, path, None, 200)

    def post(self, path, form, duplicated, expected=(302,)):
        """Return the distinct replies. A duplicated form goes twice at once, and then once more."""
        if self.random.random() >= duplicated:
            return {self.insist(self.connection, path, form, *expected)}
        self.crowd.duplicated_requests.append(path)
        with ThreadPoolExecutor(1) as pool:
            twin = pool.submit(self.insist, self.spare, path, form, *expected)
            replies = {self.insist(self.connection, path, form, *expected), twin.result()}
        self.spare.close()
        return replies | {self.insist(self.connection, path, form, *expected)}

    def insist(self, *request):
        while (answer := self.send(*request)) is None:
            time.sleep(RETRY_SECONDS)
        return answer

    def send(self, connection, path, form, *expected):
        """Return the page or the address redirected to, or None if the script would send the request again."""
        if self.crowd.dismissed.is_set():
            raise Dismissed
        try:
            if form:
                connection.request("POST", path, urlencode(form).encode(), FORM)
            else:
                connection.request("GET", path)
            response = connection.getresponse()
            body = response.read().decode()
        except (OSError, HTTPException):
            connection.close()
            response = None
        if response is None or response.status >= 500 or response.status == 429:
            self.crowd.failed_requests.append(path)
            return None
        assert response.status in expected, f"{path} answered {response.status}, not {expected}"
        return response.getheader("Location", "").partition("?")[0] or body


def round_form(step, scores, ranking):
    fields = {f"model-{at}-{DIMENSIONS.index(name) + 1}": score for (at, name), score in scores.items()}
    return {"step": step, **fields, "ranking": ",".join(map(str, ranking)), "ranked": "on"}
