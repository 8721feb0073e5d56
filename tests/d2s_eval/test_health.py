"""Health means that answers can be stored and that work is taken. The fault harness has the same with real workers."""

import os
from contextlib import closing, nullcontext
from datetime import timedelta
from types import SimpleNamespace

import pytest
from celery.worker import state
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.utils import timezone

from annotation import lifecycle
from annotation.models import Study
from annotation.rating import bots
from d2s_eval.celery import app
from d2s_eval.identifiers.codes import new_code
from d2s_eval.jobs import periodic, pulse, queueing, runner, sweeper
from d2s_eval.jobs.models import ORPHANED, Job
from d2s_eval.storage import data_folder
from d2s_eval.storage.sqlite3.base import DatabaseWrapper
from tests.building import make_study

on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="is about SQLite's file")
chores_done = []


@pytest.fixture
def worker(db, monkeypatch):
    """Give the pulse of a worker on the real embedded broker, and a way to have it take a message."""
    monkeypatch.setattr(state, "all_total_count", [0])
    name = new_code()
    with app.connection_for_write() as broker, closing(broker.SimpleQueue(name)) as queue:

        def accept():
            queue.get_nowait().ack()
            state.all_total_count[0] += 1

        yield SimpleNamespace(pulse=pulse.Pulse("worker", name), accept=accept, waiting=queue.qsize)


def test_a_worker_that_ignores_its_queue_is_unhealthy_at_once_and_stuck_after_a_lease(worker):
    assert not worker.pulse.take()
    worker.accept()
    assert worker.pulse.take()
    beats = [(worker.pulse.take(), worker.pulse.is_stuck) for _ in range(7)]
    assert beats == [(False, False)] * 6 + [(False, True)]
    assert worker.waiting() == 1


def test_a_busy_worker_is_healthy_and_an_idle_one_needs_the_broker(worker, workspace, monkeypatch):
    monkeypatch.setattr(app, "connection_for_write", lambda **_: 1 / 0)
    assert not any(worker.pulse.take() or worker.pulse.is_stuck for _ in range(20))
    Job.objects.create(
        workspace=workspace, arguments={}, due_at=timezone.now(), status="running", worker="worker"
    )
    assert worker.pulse.take()


def test_health_counts_only_workers_that_take_work(client, db):
    sweeper.sweep("deaf", "cpu", takes_work=False)
    sweeper.sweep("well", "gpu")
    assert client.get("/health/").json() == {"database": True, "queues": {"gpu": True, "cpu": False}}


@on_sqlite
def test_a_full_disk_is_unhealthy(client, db, monkeypatch):
    monkeypatch.setattr("d2s_eval.storage.database.disk_usage", lambda _: SimpleNamespace(free=0))
    assert client.get("/health/").status_code == 503


@on_sqlite
@pytest.mark.parametrize("moved", ["data", "data/d2s.sqlite3"])
def test_nothing_takes_the_place_of_moved_data_and_it_can_be_put_back(db, tmp_path, monkeypatch, moved):
    folder, file = tmp_path / "data", tmp_path / "data" / "d2s.sqlite3"
    data_folder.make_folder(folder)
    monkeypatch.setattr(os, "environ", dict(os.environ))

    def request(sql):
        database.close_if_unusable_or_obsolete()
        with database.cursor() as cursor:
            return cursor.execute(sql).fetchall()

    with closing(DatabaseWrapper(connection.settings_dict | {"NAME": file}, "other")) as database:
        request("CREATE TABLE answers AS SELECT 7")
        data_folder.pin(folder, file)
        (tmp_path / moved).rename(tmp_path / "away")
        with pytest.raises(OperationalError, match="has been moved"):
            request("SELECT 1")
        with pytest.raises(ImproperlyConfigured) if moved == "data" else nullcontext():
            data_folder.make_folder(folder)
        assert not (tmp_path / moved).exists()
        (tmp_path / "away").rename(tmp_path / moved)
        assert request("SELECT * FROM answers") == [(7,)]


def test_deleting_a_study_ends_its_own_jobs_quietly_and_for_good(workspace, monkeypatch, caplog):
    study = make_study(workspace)
    other = bots.start_bots(lifecycle.clone_study(study, "other"), 1)
    running, waiting = bots.start_bots(study, 1), bots.start_bots(study, 2)
    monkeypatch.setattr(
        bots.Bot, "take", lambda *_: lifecycle.delete_study(study) or Study.objects.get(name=study.name)
    )
    runner.run(running.pk, "worker")
    queueing.retry(waiting)
    ended = Job.objects.filter(status="cancelled", message=ORPHANED)
    assert {job: job.is_retryable for job in ended} == {running: False, waiting: False}
    assert Job.objects.get(pk=other.pk).status == "queued"
    assert not [record for record in caplog.records if record.exc_info]


def test_starting_the_demo_again_leaves_its_study_paused(workspace, monkeypatch, capsys):
    monkeypatch.setattr("annotation.management.commands.demo.serving", nullcontext)
    call_command("demo", raters=2)
    lifecycle.pause_study(Study.objects.get())
    call_command("demo", raters=2)
    assert Study.objects.get().status == Study.Status.PAUSED
    assert "still paused" in capsys.readouterr().out


def fail():
    chores_done.append("fail")
    raise ValueError


def poll():
    chores_done.append("poll")


def test_one_worker_does_each_chore_when_it_is_due_whatever_the_others_do(transactional_db, monkeypatch):
    monkeypatch.setattr(
        periodic, "CHORES", {f"{__name__}.fail": timedelta(0), f"{__name__}.poll": timedelta(hours=1)}
    )
    for name, queue in (("models", "gpu"), ("first", "cpu"), ("second", "cpu")):
        sweeper.sweep(name, queue)
    for chores in 2 * [periodic.Chores(name) for name in ("models", "first", "second")]:
        chores.run_due()
    assert chores_done == ["fail", "poll", "fail"]
