import errno
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.utils import timezone

from d2s_eval.accounts.access import create_token
from d2s_eval.accounts.models import Workspace
from d2s_eval.celery import app
from d2s_eval.errors import Refusal
from d2s_eval.jobs import queueing, registry, runner, sweeper
from d2s_eval.jobs.models import Job, Queue

calls = []


def task(progress, outcome):
    calls.append(outcome)
    if outcome == "cancel":
        queueing.cancel(Job.objects.get())
        progress(1, 2)
        calls.append("went on")
    if outcome == "refuse":
        raise Refusal("No papers.")
    if outcome == "fill the disk":
        raise OSError(errno.ENOSPC, "No space left on device")
    if outcome == "advance and die":
        progress(len(calls), 100)
    if outcome == "start over and die":
        progress(0, 100)
        progress(1, 100)
    if outcome.endswith("die"):
        raise SystemExit
    if outcome == "link":
        return queueing.Outcome("Made.", "/corpora/", "See the outputs")
    return "Fine."


@pytest.fixture
def enqueue(workspace, monkeypatch):
    monkeypatch.setitem(registry.TASKS, "test", f"{__name__}.task")
    calls.clear()
    return lambda outcome: queueing.enqueue(
        task, workspace=workspace, queue=Queue.CPU, title="Job", outcome=outcome
    )


@pytest.fixture
def sent(monkeypatch):
    messages = []
    monkeypatch.setattr(app, "send_task", lambda name, args, **_: messages.append(args[0]))
    return messages


def run(job):
    runner.run(job.pk, "worker")
    job.refresh_from_db()
    return job.status, job.message


def test_the_same_request_or_message_twice_runs_once(enqueue):
    job = enqueue("fine")
    assert enqueue("fine") == job
    assert run(job) == run(job) == ("done", "Fine.")
    assert calls == ["fine"]
    assert enqueue("fine") != job


def test_a_refusal_becomes_the_jobs_message(enqueue):
    assert run(enqueue("refuse")) == ("failed", "No papers.")


def test_cancelling_stops_a_task_at_its_next_report(enqueue):
    assert run(enqueue("cancel")) == ("cancelled", "")
    assert calls == ["cancel"]


def test_a_broker_that_is_down_fails_no_request_and_the_sweeper_resends(
    enqueue, sent, monkeypatch, django_capture_on_commit_callbacks
):
    with monkeypatch.context() as down, django_capture_on_commit_callbacks(execute=True):
        down.setattr(app, "send_task", lambda *_, **__: 1 / 0)
        job = enqueue("fine")
    sweeper.sweep("worker", "cpu")
    assert sent == []

    Job.objects.update(due_at=timezone.now())
    for queue in ("gpu", "cpu", "cpu"):
        sweeper.sweep(f"{queue}-worker", queue)
    assert sent == [job.pk]


@pytest.mark.parametrize(
    ("outcome", "status"),
    [("die", "failed"), ("start over and die", "failed"), ("advance and die", "queued")],
)
def test_a_job_that_keeps_killing_its_worker_is_given_up_unless_it_gets_further(
    enqueue, sent, outcome, status
):
    job = enqueue(outcome)
    for _ in range(5):
        with pytest.raises(SystemExit):
            run(job)
        Job.objects.update(due_at=timezone.now())
        sweeper.sweep("another", "cpu")
    assert (Job.objects.get().status, len(sent)) == (status, 4 if status == "failed" else 5)


def test_a_full_disk_is_waited_out_for_a_while(enqueue, sent):
    job = enqueue("fill the disk")
    for _ in range(4):
        assert run(job)[0] == "running"
        Job.objects.update(due_at=timezone.now())
        sweeper.sweep("another", "cpu")
    assert run(job) == ("failed", "OSError: [Errno 28] No space left on device")


def test_stopping_a_worker_on_purpose_costs_no_attempt(enqueue):
    job = enqueue("die")
    with pytest.raises(SystemExit):
        run(job)
    sweeper.retire("worker")
    job.refresh_from_db()
    assert (job.status, job.attempts) == ("queued", 0)


def test_the_page_says_when_no_worker_serves_a_queue_and_can_cancel(enqueue, researcher):
    job = enqueue("fine")
    assert "No worker serves the cpu queue" in researcher.get("/jobs/").text
    sweeper.sweep("worker", "cpu")
    assert "No worker" not in researcher.get("/jobs/").text
    researcher.post(f"/jobs/{job.pk}/cancel/")
    assert (run(job)[0], calls) == ("cancelled", [])


def test_a_failed_job_is_listed_and_retried_unless_it_was_asked_for_again(enqueue, researcher):
    job = enqueue("refuse")
    run(job)
    run(enqueue("fine"))
    page = researcher.get("/jobs/?status=failed").text
    assert (f"/jobs/{job.pk}/retry/" in page, "Fine." in page) == (True, False)

    again = enqueue("refuse")
    assert "already under way" in researcher.post(f"/jobs/{job.pk}/retry/", follow=True).text
    queueing.cancel(again)
    researcher.post(f"/jobs/{job.pk}/retry/")
    run(job)
    assert calls == ["refuse", "fine", "refuse"]


def test_a_cancelled_job_is_retried_and_both_buttons_return_to_their_page(enqueue, researcher):
    job, page = enqueue("fine"), "http://testserver/corpora/?page=2"
    assert researcher.post(f"/jobs/{job.pk}/cancel/", headers={"Referer": page}).url == page
    assert f"/jobs/{job.pk}/retry/" in researcher.get("/jobs/").text
    assert researcher.post(f"/jobs/{job.pk}/retry/", headers={"Referer": page}).url == page
    assert run(job) == ("done", "Fine.")
    elsewhere = {"Referer": "https://elsewhere.example/"}
    assert researcher.post(f"/jobs/{job.pk}/retry/", headers=elsewhere).url == "/jobs/"


def test_a_finished_job_links_to_its_result(enqueue, researcher, owner):
    job, headers = enqueue("link"), {"Authorization": f"Bearer {create_token(owner, 'Tests')[1]}"}
    assert researcher.get(f"/api/jobs/{job.pk}/", headers=headers).json()["result_url"] is None
    assert run(job) == ("done", "Made.")
    assert 'href="/corpora/">See the outputs</a>' in researcher.get("/jobs/").text
    answer = researcher.get(f"/api/jobs/{job.pk}/", headers=headers).json()
    assert answer["result_url"] == "http://testserver/corpora/"


def test_workers_and_depths_are_shown_but_not_another_workspaces_job(enqueue, sent, researcher, owner):
    other = Workspace.objects.create(name="other")
    theirs = queueing.enqueue(task, workspace=other, queue=Queue.GPU, title="Secret", outcome="die")
    with pytest.raises(SystemExit):
        run(theirs)
    sweeper.sweep("worker", "gpu", "cuda:1 (A card)")
    enqueue("fine")

    page = researcher.get("/jobs/").text
    assert ("cuda:1 (A card)" in page, "Another workspace" in page, "Secret" in page) == (True, True, False)
    answer = researcher.get(
        "/api/queues/", headers={"Authorization": f"Bearer {create_token(owner, 'Tests')[1]}"}
    )
    worker = {"name": "worker", "device": "cuda:1 (A card)", "is_busy": True, "job": None}
    assert answer.json()["results"] == [
        {"name": "gpu", "waiting": 0, "workers": [worker]},
        {"name": "cpu", "waiting": 1, "workers": []},
    ]


@pytest.mark.parametrize("name", list(registry.TASKS))
def test_every_listed_task_is_found_by_its_name(name):
    assert registry.task_name(registry.load_task(name)) == name


def test_a_job_stored_under_a_python_path_is_joined_after_the_upgrade(workspace):
    stored = Job.objects.create(
        workspace=workspace,
        task="analysis.scoring.corpora.describe",
        arguments={"corpus_id": 7},
        fingerprint="of the path",
        due_at=timezone.now(),
    )
    migration = import_module("d2s_eval.jobs.migrations.0003_task_names")
    migration.name_tasks(apps, SimpleNamespace(connection=connection))

    describe = registry.load_task("scoring.corpus")
    assert queueing.enqueue(describe, workspace=workspace, queue=Queue.CPU, title="", corpus_id=7) == stored
    assert set(migration.NAMES.values()) <= set(registry.TASKS)
