"""A tour of question types, importers, stages, decks, judges, pay and the client, inside Django."""

import gc
import re
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from importlib import import_module
from pathlib import Path
from random import Random
from typing import Any

from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.test import Client
from django.test.testcases import LiveServerThread
from django.urls import get_resolver
from django.utils import timezone

import d2s_eval
from analysis.judges.models import Judge
from analysis.models import Analysis
from annotation import lifecycle
from annotation.forms.survey import ProlificForm
from annotation.models import Kind, Study
from annotation.rating.bots import Bot
from annotation.rating.demo import demo_researcher
from benchmarks.load import samples
from benchmarks.load.costs import Cost, cost_of
from benchmarks.load.visiting import addresses_of, routes
from d2s_eval.accounts.access import create_token
from d2s_eval.accounts.models import Workspace
from d2s_eval.jobs import runner
from d2s_eval.jobs.models import Job, Queue, Worker
from d2s_eval.jobs.queueing import send

ITEMS, DECKS, RATERS, ROUNDS, DRAFT_PLACES = 500, 1, 10, 6, 200  # The usual size.
ANALYSED = ("ratings", "choices", "spans", "options", "picks", "rankings")
FILES = ("report.html", "bundle.zip", "methods.md", "heds.md")
LIBRARIES = (
    "pingouin",
    "scipy.optimize",
    "d2s_eval.python_api.client",
    "d2s_eval.stats.report",
    "generation.importing",
)
READS = "(recruit|design/preview|raters|results|spans|paper|progress|prolific/review)/|export/.+|"
PAY = {
    "recruitment": "prolific",
    "pay": {"reward": 3, "currency": "GBP", "minutes": 15},
    "completion_codes": {"complete": "DONE1234"},
}

Row = tuple[str, Cost]


def tour(size: int) -> list[Row]:
    """Take every action once, and after each the jobs that it queued. Libraries are loaded beforehand."""
    folder = Path.cwd()
    samples.write_outputs(folder, ITEMS * size)
    samples.write_scores(folder, ITEMS * size)
    samples.write_decks(folder, DECKS * size)
    for name in LIBRARIES:
        import_module(name)
    first = _timed("d2s-eval outputs import, CSV", _command, "outputs import outputs.csv --corpus texts")
    rows, guide = list(first), Tour(size)
    gc.freeze()  # Or each fork would pay for looking through what is loaded.
    for part in (
        guide.importing,
        guide.drafting,
        guide.rating,
        guide.judging,
        guide.staging,
        guide.showing_decks,
    ):
        rows += part()
    return rows


def _timed(label: str, action: Callable[..., object], *arguments: Any, **options: Any) -> Iterator[Row]:
    yield label, cost_of(partial(action, *arguments, **options))
    while job := Job.objects.filter(status=Job.Status.QUEUED).order_by("pk").first():
        yield f"{label}: job {job.task.rpartition('.')[2]}", cost_of(partial(runner.run, job.pk, "benchmark"))
        job.refresh_from_db()
        if job.status != Job.Status.DONE:
            raise RuntimeError(f"{job.title}: {job.message}")


def _command(line: str) -> None:
    call_command(*line.split())


class Tour:
    def __init__(self, size: int) -> None:
        self.size, researcher = size, demo_researcher(Workspace.objects.get())
        self.token = create_token(researcher, "benchmark")[1]
        self.client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {self.token}"})
        self.client.force_login(researcher)
        # With a worker, requests leave to jobs whatever they would leave to them on a server.
        Worker.objects.create(name="benchmark", queue=Queue.CPU, seen_at=timezone.now() + timedelta(days=1))
        send(0, Queue.CPU)  # These load what a server has loaded after its first requests.
        for address in ("/", "/new-study/", "/api/studies/"):
            self.client.get(address)

    def importing(self) -> Iterator[Row]:
        yield from self._run("outputs import outputs.xlsx --corpus sheet")
        yield from self._run("outputs import outputs.jsonl --corpus lines")
        yield from self._upload("/upload/", "outputs.csv", corpus="page")
        yield from self._upload("/api/uploads/preview/", "outputs.xlsx")
        yield from self._upload("/api/uploads/", "outputs.jsonl", corpus="api", background="true")

    def drafting(self) -> Iterator[Row]:
        yield from self._create(
            "draft", places=DRAFT_PLACES * self.size, rounds=20, systems_per_round=4, **PAY
        )
        yield from self._create("unsized", **PAY)
        yield from self._visit("studies/<slug:name>/recruit/$", "unsized")
        yield from self._visit("studies/<slug:name>/(recruit/|design/|check/|paper/|results/)?$", "draft")
        for action in ("generate", "preview", "preregistrations"):
            yield from self._post(f"/api/studies/draft/{action}/")
        yield from self._run("paper preregister draft")
        yield from self._post("/api/studies/draft/bots/", count=1)
        yield from self._post("/api/studies/draft/open/")
        yield from self._visit("studies/<slug:name>/(recruit/|progress/|prolific/|paper/)?$", "draft", "open")

    def rating(self) -> Iterator[Row]:
        places, questions = RATERS * self.size, samples.questions()
        yield from self._create(
            "mixed", places=places, rounds=ROUNDS, systems_per_round=2, questions=questions, **PAY
        )
        yield from self._post("/api/studies/mixed/open/")
        yield from _timed("Raters answer nine types of question", _rate, "mixed", places)
        yield from self._post("/api/studies/mixed/close/")
        yield from self._visit(f"studies/<slug:name>/({READS})$", "mixed")
        keys = {"analyses": Analysis.objects.latest("pk").pk}
        for route in routes(get_resolver().url_patterns):
            if re.match("analyses/<int:pk>/(files|$)", route):
                yield from self._get_all(addresses_of(route, keys, FILES))
        for table in ANALYSED:
            yield from _timed(
                f"GET export, {table}", self._save, f"/api/studies/mixed/export/?table={table}", table
            )
            yield from self._run(f"analyze {table}.csv")
        yield from self._upload("/api/analyses/", "ratings.csv")
        yield from _timed("Client: ratings, progress and results", self._use_client, "mixed")

    def judging(self) -> Iterator[Row]:
        Judge.objects.create(workspace=Workspace.objects.get(), name="mini", endpoint="local", model="mini")
        yield from self._upload("/api/studies/mixed/judges/tables/", "judges.csv")
        yield from self._visit("studies/<slug:name>/(judges/(report/)?|results/)$", "mixed", "judged")
        yield from self._run("analyze ratings.csv --judges judges.csv")

    def staging(self) -> Iterator[Row]:
        design = {"difference": 0.3, "budget": 4 * RATERS * self.size, "questions": samples.questions(1)}
        yield from self._create("staged", rounds=ROUNDS, systems_per_round=4, **design, **PAY)
        yield from self._visit("studies/<slug:name>/(recruit/)?$", "staged", "draft")
        yield from self._post("/api/studies/staged/open/")
        places = Study.objects.get(name="staged").plans.get().places.count()
        yield from _timed("Raters finish a stage", _rate, "staged", places)
        yield from self._visit("studies/<slug:name>/(progress/|recruit/)?$", "staged")

    def showing_decks(self) -> Iterator[Row]:
        yield from self._upload("/api/uploads/", "decks.zip", corpus="decks")
        yield from self._run("study create decks --corpus decks --preset decks")
        yield from self._visit("(studies|corpora)/<slug:name>/$", "decks")
        yield from self._post("/api/studies/decks/open/")

    def _create(self, name: str, **design: Any) -> Iterator[Row]:
        body = {"name": name, "corpus": "texts", "design": design}
        return _timed(
            f"POST /api/studies/, {name}", self._send, "post", "/api/studies/", body, "application/json"
        )

    def _run(self, line: str) -> Iterator[Row]:
        return _timed(f"d2s-eval {line}", _command, line)

    def _post(self, address: str, **body: Any) -> Iterator[Row]:
        return _timed(f"POST {address}", self._send, "post", address, body, "application/json")

    def _upload(self, address: str, file: str, **fields: str) -> Iterator[Row]:
        with Path(file).open("rb") as opened:
            yield from _timed(
                f"POST {address}, {file}", self._send, "post", address, {"file": opened, **fields}
            )

    def _visit(self, pattern: str, name: str, state: str = "") -> Iterator[Row]:
        """GET the pages and API addresses whose routes match, for one study."""
        for route in routes(get_resolver().url_patterns):
            if re.match(pattern, route.removeprefix("api/")):
                found = addresses_of(route, {"studies": name, "corpora": name})
                yield from self._get_all(((address, address) for _, address in found), state)

    def _get_all(self, addresses: Iterator[tuple[str, str]], state: str = "") -> Iterator[Row]:
        """GET each address, and again if it queued a job. Those that refuse are left out: most take only a POST."""
        for label, address in addresses:
            name = f"GET {label}, {state}" if state else f"GET {label}"
            rows = list(_timed(name, self._status, address))
            if len(rows) > 1:
                rows += _timed(f"{name}, after its job", self._status, address)
            if rows[0][1].result in (200, 202):
                yield from rows

    def _status(self, address: str) -> int:
        response = self.client.get(address)
        response.getvalue()
        return response.status_code

    def _save(self, address: str, table: str) -> None:
        Path(f"{table}.csv").write_bytes(self.client.get(address).getvalue())

    def _send(self, method: str, *arguments: Any) -> None:
        response = getattr(self.client, method)(*arguments)
        if response.status_code >= 400:
            raise RuntimeError(response.content.decode())

    def _use_client(self, name: str) -> None:
        """Call a server in this process, so that the cost is of both ends."""
        server = LiveServerThread("127.0.0.1", StaticFilesHandler)
        server.daemon = True
        server.start()
        server.is_ready.wait()
        study = d2s_eval.Client(f"http://127.0.0.1:{server.port}", self.token, timeout=60).study(name)
        study.ratings()
        study.progress()
        study.results()


def _rate(name: str, count: int) -> None:
    link = lifecycle.shared_link(Study.objects.get(name=name), Kind.REAL).get_absolute_url()
    for number in range(count):
        bot = Bot(Random(number))
        bot.client = _Participant(number)
        bot.take(link)


class _Participant(Client):
    """A browser that came from Prolific, and so sends its ids with its consent."""

    def __init__(self, number: int) -> None:
        super().__init__(SERVER_NAME="localhost")
        self.ids = dict.fromkeys(ProlificForm.base_fields, f"{number:024x}")

    def post(self, path: Any, data: Any = None, *arguments: Any, **options: Any) -> Any:
        return super().post(path, data | self.ids if "nonce" in data else data, *arguments, **options)
