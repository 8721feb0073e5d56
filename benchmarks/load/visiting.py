"""Time each address that a researcher can GET, inside Django so that its queries can be counted."""

import gc
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLPattern, URLResolver, get_resolver

from analysis.analyses import analyse_study
from annotation.authoring import commissioning
from annotation.models import Kind, Study
from annotation.rating.demo import demo_researcher
from benchmarks.load.seeding import finished_project
from d2s_eval.accounts.access import create_token
from d2s_eval.jobs import runner

FILES = ("report.html", "tables.tex", "results.json", "bundle.zip")
TABLES = {
    "studies": ("ratings.csv", "ratings.xlsx", "rankings.csv", "rounds.csv", "raters.csv", "payment.csv"),
    "labelling": ("labels.csv", "lines.csv", "payment.csv"),
}
QUERIES = {
    "api/outputs.jsonl": "?system=alder",
    "api/studies/<slug:name>/export/": "?table=ratings",
    "api/labelling/<slug:name>/export/": "?table=labels",
}
SLOW_SECONDS = 2  # Anything quicker is timed on a second visit, which has nothing left to import.


def visit_all(name: str) -> list[tuple[str, float, str]]:
    study = Study.objects.get(name=name)
    corpus, researcher = study.workspace.corpora.get(), demo_researcher(study.workspace)
    paper = corpus.papers.filter(split="test")[0]
    task = commissioning.create_task(corpus, system="writers", papers=[paper.key])
    analysis = analyse_study(study, Kind.REAL)
    assert analysis
    assert analysis.job
    began = time.perf_counter()
    runner.run(analysis.job.pk, "benchmark")
    timings = [("The job that analyses the study", time.perf_counter() - began, "")]

    keys = {
        "studies": study.name,
        "raters": study.raters.filter(kind=Kind.REAL)[0].pk,
        "labelling": finished_project(corpus).name,
        "corpora": corpus.name,
        "papers": paper.pk,
        "items": paper.items.slides()[1].pk,
        "analyses": analysis.pk,
        "jobs": analysis.job.pk,
        "authoring": task.pk,
        "filter": 0,
        "versions": 0,
    }
    token = create_token(researcher, "benchmark")[1]
    client = Client(SERVER_NAME="localhost", headers={"Authorization": f"Bearer {token}"})
    client.force_login(researcher)
    addresses = [each for route in routes(get_resolver().url_patterns) for each in addresses_of(route, keys)]
    for label, address in [*addresses, ("/studies/DRAFT/", "/studies/draft/")]:
        status, seconds, queries = _visit(client, address)
        if status == 200 and seconds < SLOW_SECONDS:
            _, seconds, queries = _visit(client, address)
        if status != 405:
            timings.append((label, seconds, str(queries) if status == 200 else f"status {status}"))
    return timings


def routes(patterns: Iterable[URLPattern | URLResolver], prefix: str = "") -> Iterator[str]:
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, f"{prefix}{pattern.pattern}")
        else:
            yield f"{prefix}{pattern.pattern}"


def addresses_of(
    route: str, keys: dict[str, Any], reports: Sequence[str] = FILES
) -> Iterator[tuple[str, str]]:
    """Fill in a route's parameters, each known by the word before it.

    Routes with other parameters are skipped: they are raters' own, or take only a POST.
    """
    files = TABLES.get(route.split("/")[0], ()) if "<slug:table>" in route else reports
    pattern = r"<slug:table>\.<slug:suffix>|<str:filename>"
    for variant in dict.fromkeys(re.sub(pattern, file, route) for file in files):
        address = variant
        for word, key in keys.items():
            address = re.sub(rf"\b{word}/<[^>]+>", f"{word}/{key}", address)
        if "<" not in address:
            label = re.sub(r"<\w+:(\w+)>", lambda match: match[1].upper(), variant)
            yield f"/{label}", f"/{address}{QUERIES.get(route, '')}"


def _visit(client: Client, address: str) -> tuple[int, float, int]:
    gc.collect()  # Or a quick page would pay for what a slow one left behind.
    gc.freeze()
    connection.queries_log.clear()
    with CaptureQueriesContext(connection) as queries:
        began = time.perf_counter()
        response = client.get(address)
        response.getvalue()
        return response.status_code, time.perf_counter() - began, len(queries)
