"""The real command, with real servers and workers."""

import re
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import psutil
import pytest

from tests.installation import SUMMARIES, migrated_postgres
from tests.services import is_listening, wait_until


def fetch(url, data=None, **headers):
    with urlopen(Request(url, data and urlencode(data).encode(), headers), timeout=60) as response:
        return response.url, response.read().decode()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_serve_starts_a_worker_for_each_queue_and_leaves_nothing_behind(installation, stop):
    (installation.folder / "analysis.py").write_text("raise SystemExit('shadowed')")
    server = installation.serve()
    assert "Create your account" in fetch(server.link("first researcher"))[1]

    family = psutil.Process(server.process.pid).children(recursive=True)
    assert {"gpu", "cpu"} <= {process.cmdline()[-1] for process in family}
    server.process.send_signal(stop)
    assert server.process.wait(20) == (-9 if stop == signal.SIGKILL else 0)
    wait_until(lambda: not any(map(is_alive, family)), 10)
    assert not is_listening(server.port)
    assert "Traceback" not in server.log.read_text()


def test_links_use_the_public_url_and_a_taken_port_is_refused(installation):
    server = installation.serve("serve", "--no-worker", "--public-url", "https://rate.example.org/")
    assert server.link("first researcher").startswith("https://rate.example.org/enter/")
    assert "Sign in" in fetch(f"{server.url}/sign-in/", Host="rate.example.org")[1]
    assert "--port" in installation.run("serve", "--port", server.port, check=False).stderr


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_sixty_four_raters_arriving_at_once_for_twenty_places_get_twenty(installation, database, request):
    if database == "postgres":
        installation.environment["DATABASE_URL"] = migrated_postgres(request.getfixturevalue("postgres"))
    installation.serve("serve", "--no-worker")
    installation.run("study", "create", "rush", "--outputs", SUMMARIES, "--raters", 20, "--rounds", 2)
    link = installation.run("study", "open", "rush").stdout.split()[-1]
    together = threading.Barrier(64)

    def arrive(number):
        together.wait()
        return fetch(link, {"nonce": number})

    with ThreadPoolExecutor(64) as pool:
        arrivals = list(pool.map(arrive, range(64)))
    admitted = {url for url, page in arrivals if "Round 1 of 2" in page}
    assert (len(admitted), sum("This study is full" in page for _, page in arrivals)) == (20, 44)

    # And one round, sent eight times at once, is stored once.
    page = admitted.pop()
    answers = dict.fromkeys(re.findall(r'name="(model-\d-\d)"', fetch(page)[1]), 4)
    answers |= {"step": "0-0", "ranking": "1,2,3", "ranked": "on"}
    with ThreadPoolExecutor(8) as pool:
        assert all("Round 2 of 2" in text for _, text in pool.map(lambda _: fetch(page, answers), range(8)))
    assert len(installation.run("study", "export", "rush").stdout.splitlines()) == 1 + 9


def test_a_study_from_a_file_to_an_export_by_commands(installation):
    refused = installation.run("study", "create", "s", "--outputs", SUMMARIES, "--rounds", 9, check=False)
    assert (refused.returncode, installation.run("corpus", "list").stdout) == (1, "")
    assert refused.stderr == "Error: A rater cannot do 9 rounds on 8 items. Ask for fewer rounds.\n"

    installation.run("study", "create", "s", "--outputs", SUMMARIES, "--raters", 4, "--rounds", 2)
    installation.run("study", "pilot", "s", "--raters", 3)
    header, *rows = installation.run(
        "study", "export", "s", "--table", "ratings", "--pilot"
    ).stdout.splitlines()
    assert header.startswith("rater,paper,item,system,dimension,score,position,")
    assert len(rows) == 3 * 2 * 9
    assert installation.run("study", "export", "s").stdout.splitlines() == [header]


def test_a_worker_that_dies_is_replaced_while_the_web_server_goes_on(installation):
    server = installation.serve()
    parent = psutil.Process(server.process.pid)
    children = set(parent.children())
    next(child for child in children if child.cmdline()[-1] == "cpu").kill()
    replacement = wait_until(lambda: set(parent.children()) - children).pop()
    wait_until(lambda: replacement.cmdline()[-1:] == ["cpu"])
    assert "Sign in" in fetch(f"{server.url}/sign-in/")[1]


@pytest.mark.parametrize(
    ("name", "url"), [("DATABASE_URL", "postgres://u:hun/ter2@127.0.0.1:1/a"), ("REDIS_URL", "127.0.0.1:1")]
)
def test_a_mistyped_url_is_refused_without_printing_its_password(installation, name, url):
    installation.environment[name] = url
    error = installation.run("corpus", "list", check=False).stderr
    assert error.startswith(f"Error: {name} must look like")
    assert "hun" not in error
