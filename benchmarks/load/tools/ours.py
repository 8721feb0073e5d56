"""d2s-eval, run as `d2s-eval serve` with its default settings and its default design."""

import csv
import io
import itertools
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import urlsplit

from benchmarks.load.client import Browser, Failure, hidden_field
from benchmarks.load.tools.base import Rater, Tool
from benchmarks.load.tools.peers import postmaster, scratch
from benchmarks.load.work import QUESTIONS, SCORES_A_ROUND, SYSTEMS, Scores, items
from tests.installation import Installation
from tests.services import postgres

DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
STUDY = "load"
ROUNDS = 125  # For each rater: twice their share of a pass.
PATIENCE_SECONDS = 20  # The page gives a request up after this long.
POSITIONS = range(1, len(SYSTEMS) + 1)
FIELDS = [f"model-{position}-{number}" for position in POSITIONS for number in range(1, len(QUESTIONS) + 1)]
RANKING = ",".join(map(str, POSITIONS))
PAGE_ID, FIRST_CHANGE = "1234567890_1234567890", 1_700_000_000_000  # As long as those of drafts.js.


@contextmanager
def installed(database: str) -> Iterator[tuple[Installation, list[int]]]:
    """Yield a new installation, and the process id of its database server if it has one."""
    with ExitStack() as stack:
        url, pids = "", []
        if database == "postgresql":
            server = stack.enter_context(postgres())
            url, pids = server.new_database(), [postmaster(server.folder)]
        yield stack.enter_context(Installation(stack.enter_context(scratch()), DATABASE_URL=url)), pids


@contextmanager
def start(database: str, places: int, rounds: int = ROUNDS, *, finished: int = 0) -> Iterator["Ours"]:
    """Start a server with an open study that has so many free places, after so many finished ones."""
    with installed(database) as (installation, pids):
        outputs = installation.folder / "outputs.csv"
        with outputs.open("w", newline="") as file:
            rows = [(item.name, item.source, item.reference, *item.outputs.values()) for item in items()]
            csv.writer(file).writerows([("item", "source", "reference", *SYSTEMS), *rows])
        installation.run(
            "study", "create", STUDY, "--outputs", outputs, "--raters", finished + places, "--rounds", rounds
        )
        link = urlsplit(installation.run("study", "open", STUDY).stdout.split()[-1]).path
        if finished:
            call(installation, "seeding.finish_places", STUDY, finished)
        yield Ours(database, installation, pids, link, rounds, finished)


def call(installation: Installation, function: str, *arguments: str | int) -> Any:
    """Call a function of this package in the installation's Django shell, and return its result."""
    module = f"benchmarks.load.{function.split('.')[0]}"
    code = f"import json, {module}; print(json.dumps(benchmarks.load.{function}(*{arguments!r})))"
    return json.loads(installation.run("shell", "--no-imports", "--command", code).stdout)


class Ours(Tool):
    def __init__(
        self,
        database: str,
        installation: Installation,
        pids: list[int],
        link: str,
        rounds: int,
        finished: int,
    ) -> None:
        self.installation, self.link, self.rounds, self.finished = installation, link, rounds, finished
        self.server = installation.serve()
        super().__init__(
            f"d2s-eval, {DATABASES[database]}", self.server.port, [self.server.process.pid, *pids]
        )

    @property
    def ratings(self) -> int:
        return (self.finished * self.rounds + len(self.acknowledged)) * SCORES_A_ROUND

    async def admit(self, count: int, drafts: int = 0) -> list["OurRater"]:
        raters = [OurRater(self, self.rounds, drafts) for _ in range(count)]
        for rater in raters:
            await rater.consent(self.link)
            await rater.fetch()
            rater.browser.close()
        return raters

    async def researcher(self) -> Browser:
        """Create the first researcher, and sign them in."""
        browser, link = Browser(self.port), urlsplit(self.server.link("first researcher")).path
        token = hidden_field((await browser.get(link)).body, "csrfmiddlewaretoken")
        account = {
            "email": "owner@example.org",
            "password1": "a long password",
            "password2": "a long password",
        }
        await browser.post_form(link, account | {"csrfmiddlewaretoken": token}, 302)
        return browser

    async def stored(self) -> list[list[int]]:
        exported = self.installation.run("study", "export", STUDY, "--table", "ratings").stdout
        rounds = defaultdict(list)
        for row in csv.DictReader(io.StringIO(exported)):
            if int(row["rater"].removeprefix("r")) > self.finished:
                rounds[row["rater"], row["round"]].append(int(row["score"]))
        return list(rounds.values())


class OurRater(Rater):
    def __init__(self, tool: Tool, rounds: int, drafts: int) -> None:
        super().__init__(tool)
        self.rounds, self.drafts = rounds, drafts
        self.round, self.order = 1, itertools.count(FIRST_CHANGE)
        self.page = b""  # The reply to the last submit, until it is read.
        self.saved: dict[str, int] = {}
        self.browser.timeout = PATIENCE_SECONDS

    async def consent(self, link: str) -> None:
        nonce = hidden_field((await self.browser.get(link)).body, "nonce")
        self.address = (await self.browser.post_form(link, {"nonce": nonce}, 302)).headers["location"]
        self.browser.cookies.clear()  # The one cookie is for the link's path alone.

    async def save_draft(self, scores: Scores) -> None:
        saved = (await self.browser.post_form(f"{self.address}draft/", self._form(scores))).json()
        if [saved[name][name] for name in FIELDS[: len(scores)]] != list(map(str, scores)):
            raise Failure("The draft that came back is not the one that was sent.")

    async def submit(self, scores: Scores) -> None:
        """Send the round as drafts.js does. The reply is the next round's page."""
        for number in range(1, self.drafts + 1):
            await self.save_draft(scores[: len(scores) * number // self.drafts])
        self.page = (await self.browser.post_form(self.address, self._form(scores, is_ranked=True))).body
        self.round += 1

    async def fetch(self) -> None:
        page, self.page = self.page or (await self.browser.get(self.address)).body, b""
        if f"Round {self.round} of".encode() not in page or FIELDS[-1].encode() not in page:
            raise Failure(f"The page is not round {self.round}.")
        self.step, self.saved = hidden_field(page, "step"), {}
        self.has_work = self.round < self.rounds  # After the last round comes no round, so it is no cycle.

    def _form(self, scores: Scores, *, is_ranked: bool = False) -> dict[str, Any]:
        """Return the whole form, with a report of each question that has changed since the last save."""
        given = dict(zip(FIELDS, scores, strict=False))
        changed = [name for name, score in given.items() if self.saved.get(name) != score]
        self.saved = given
        report = {"page": PAGE_ID, "order": next(self.order), "age": 400}
        changes = dict.fromkeys([*changed, "ranking"] if is_ranked else changed, report)
        ranking = {"ranking": RANKING, "ranked": "on"} if is_ranked else {"ranking": RANKING}
        return {"step": self.step, **given, **ranking, "comment": "", "changes": json.dumps(changes)}
