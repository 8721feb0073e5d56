"""Faults of several steps. Each also says what it expects, besides what is checked at the end of the trial."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from random import Random

import psutil

from tests.faults import material
from tests.faults.bots import Bot, Crowd, round_form
from tests.faults.deployment import Service
from tests.faults.injection import restart
from tests.installation import Installation
from tests.services import fetch, free_port, running

NEWCOMERS = 8
START_PILOT = """
from annotation import lifecycle
from annotation.models import Study
from annotation.rating.bots import start_bots
study = lifecycle.clone_study(Study.objects.get(name="trial"), {name!r})
lifecycle.redesign(study, study.design.model_copy(update={{"places": 4}}))
for count in (1000, 999):
    start_bots(study, count)
"""
DELETE_STUDY = """
from annotation import lifecycle, models
lifecycle.delete_study(models.Study.objects.get(name={name!r}))
"""


def restart_redis_between_jobs(trial):
    """Kill Redis while one job runs and another waits, and start it again once the second has begun."""
    first, second, third = (f"{each}-{len(trial.faults)}" for each in ("first", "second", "third"))
    redis = trial.deployment.redis
    with _cpu_worker(trial):
        _start_holds(trial, first, second)
        _wait_to_begin(trial, first)
        time.sleep(1)  # The worker takes the second job's message ahead of time.
        trial.rush()
        redis.stop()
        try:
            _release(trial, first)
            _wait_to_begin(trial, second)
            _release(trial, second)
            trial.wait_for("health to miss the broker", lambda: "cpu" not in trial.deployment.health()[1])
        finally:
            redis.start()
        _start_holds(trial, third)
        _release(trial, third)
        _wait_to_begin(trial, third)
        trial.wait_for("health to recover", lambda: "cpu" in trial.deployment.health()[1])


def freeze_an_idle_worker(trial):
    """Stop the process that would run the next job. The worker lives on, and takes nothing."""
    before, after = (f"{each}-{len(trial.faults)}" for each in ("before", "after"))
    with _cpu_worker(trial):
        _release(trial, before, after)
        _start_holds(trial, before)
        pid = _wait_to_begin(trial, before)
        trial.wait_for("the job to end", lambda: _statuses(trial, before) == ["done"])
        trial.wait_for("a healthy worker", lambda: "cpu" in trial.deployment.health()[1])
        trial.rush()
        psutil.Process(pid).suspend()
        trial.wait_for("health to notice", lambda: "cpu" not in trial.deployment.health()[1])
        _start_holds(trial, after)
        _wait_to_begin(trial, after)
        trial.wait_for("health to recover", lambda: "cpu" in trial.deployment.health()[1])


def move_the_data_folder(trial):
    folder = trial.deployment.database.path.parent
    trial.rush()
    away = folder.rename(folder.with_name("moved"))
    try:
        trial.expect(trial.deployment.health()[0] == 503, "Health was not 503 without the data folder.")
        time.sleep(trial.lease / 2)  # Every worker has three heartbeats in this time.
        trial.expect(
            not folder.exists(), "A new data folder appeared in the place of the one that was moved."
        )
    finally:
        if folder.exists():
            folder.rename(folder.with_name(f"appeared-{len(trial.faults)}"))
        away.rename(folder)
    trial.wait_for("health to recover", lambda: trial.deployment.health() == (200, {"cpu", "gpu"}))


def delete_a_busy_study(trial):
    """Delete a study while one of its jobs runs and another waits."""
    name, query = f"doomed-{len(trial.faults)}", trial.deployment.database.query
    with _cpu_worker(trial) as worker:
        _shell(trial, START_PILOT.format(name=name))
        trial.wait_for(
            "a simulated rater",
            lambda: query(f"SELECT 1 FROM jobs_job WHERE title LIKE '%{name}' AND done > 0"),
        )
        trial.rush()
        logged = len(worker.running.log.read_text())
        _shell(trial, DELETE_STUDY.format(name=name))
        _release(trial, f"{name}-next")
        _start_holds(trial, f"{name}-next")
        _wait_to_begin(trial, f"{name}-next")
        statuses = _statuses(trial, name)
        trial.expect(statuses == ["cancelled"] * 2, f"A deleted study's jobs are {statuses}.")
        is_quiet = "Traceback" not in worker.running.log.read_text()[logged:]
        trial.expect(is_quiet, f"Deleting a study left a traceback in {worker.running.log}.")


def restart_a_paused_demo(trial):
    folder = trial.folder / f"demo-{len(trial.faults)}"
    folder.mkdir()
    installation = Installation(folder, REDIS_URL="", D2S_PUBLIC_URL="")
    with running(Service(installation, "demo", "--port", free_port())) as demo:
        demo.running.expect("Ctrl-C")
        installation.run("study", "pause", "demo")
        trial.rush()
        restart(demo)
        page = fetch(demo.running.link("Rater"))[1]
        trial.expect('name="nonce"' not in page, "Restarting the demo opened its paused study.")


def pass_a_place_on(trial):
    """A rater goes silent in a study's only place. Many ask for it at once, and then the first sends a round."""
    name, database = f"relay-{len(trial.faults)}", trial.deployment.database
    link = material.open_study(trial.deployment.installation, places=1, name=name)
    crowd = Crowd(trial.deployment.port, link, trial.seed)
    crowd.dismissed = trial.crowd.dismissed
    with ExitStack() as stack:
        silent, *newcomers = (
            stack.enter_context(closing(Bot(crowd, Random(n)))) for n in range(1 + NEWCOMERS)
        )
        address = silent.consent()
        silent.rate(address, 1)
        late = round_form("1-0", *silent.opinions(material.RATED_SYSTEMS))
        code = address.split("/")[-2]
        database.change(f"UPDATE annotation_rater SET seen_at = '2000-01-01 00:00:00' WHERE code = '{code}'")

        def arrive(number):
            return newcomers[number].insist(newcomers[number].connection, link, {"nonce": number}, 200, 302)

        trial.rush()
        with ThreadPoolExecutor(NEWCOMERS) as pool:
            admitted = [reply for reply in pool.map(arrive, range(NEWCOMERS)) if reply.startswith("/rate/")]
        silent.post(address, late, duplicated=1)
        for page in admitted:
            for number in range(1, material.ROUNDS_A_PLACE + 1):
                newcomers[0].rate(page, number)
    found = database.query(
        f"""SELECT rater.status, (SELECT count(*) FROM annotation_submission WHERE rater_id = rater.id)
        FROM annotation_rater rater JOIN annotation_study study ON study.id = rater.study_id
        WHERE study.name = '{name}' ORDER BY rater.number"""
    )
    expected = [("timed_out", 1), ("complete", material.ROUNDS_A_PLACE)]
    trial.expect(found == expected, f"After a place had passed on, its raters and their rounds were {found}.")


@contextmanager
def _cpu_worker(trial):
    """Give the one service that serves the `cpu` queue. The shared mode has none of its own."""
    if trial.mode == "embedded":
        yield trial.deployment.web
        return
    worker = Service(trial.deployment.installation, "worker", "--queue", "cpu")
    worker.start()
    try:
        yield worker
    finally:
        worker.running.stop()  # A killed one would count as healthy until its lease ended.


def _shell(trial, script):
    trial.deployment.installation.run("shell", "--no-imports", "--command", script)


def _start_holds(trial, *names):
    _shell(trial, f"from tests.faults import holding; holding.start(*{names})")


def _release(trial, *names):
    for name in names:
        (trial.deployment.signals / f"{name}.released").touch()


def _wait_to_begin(trial, name):
    """Wait for a held job to begin, and return the id of its process."""
    sign = trial.deployment.signals / f"{name}.begun"
    return int(trial.wait_for(f"the job {name}", lambda: sign.exists() and sign.read_text()))


def _statuses(trial, title):
    rows = trial.deployment.database.query(f"SELECT status FROM jobs_job WHERE title LIKE '%{title}'")
    return [status for (status,) in rows]
