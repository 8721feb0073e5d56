"""The faults. Each lets the bots loose with `trial.rush()`, and strikes while they are at it."""

import time

import psutil

from tests.faults.volume import keep_full

FULL_SECONDS = 2
REDIS_DOWN_SECONDS = 1  # It stays down longer if the rounds take longer.
SEND_EVERY_JOB_AGAIN = """
from d2s_eval.jobs.models import Job
from d2s_eval.jobs.queueing import send
for job in 3 * list(Job.objects.all()):
    send(job.pk, job.queue)
"""


def kill_a_web_process(trial):
    def is_serving(process):
        try:
            connections = process.net_connections("tcp4")
        except psutil.Error:  # It has just ended.
            return False
        return any(
            each.laddr.port == trial.deployment.port and each.status == psutil.CONN_ESTABLISHED
            for each in connections
        )

    trial.rush()
    serving = trial.wait_for(
        "a connection", lambda: list(filter(is_serving, trial.deployment.web.processes()))
    )
    trial.random.choice(serving).kill()


def kill_the_web_server(trial):
    trial.rush()
    restart(trial.deployment.web)


def kill_a_workers_child(trial):
    writer = trial.random.choice(trial.deployment.writers())
    trial.rush()
    writer.kill()


def kill_a_worker(trial):
    trial.rush()
    restart(trial.random.choice(trial.deployment.workers))


def duplicate_messages(trial):
    trial.rush()
    trial.deployment.installation.run("shell", "--command", SEND_EVERY_JOB_AGAIN)


def fill_the_volume(trial):
    trial.rush()
    keep_full(trial.volume, FULL_SECONDS)
    if trial.mode == "shared":
        trial.wait_for("PostgreSQL", trial.deployment.database.is_back)


def restart_redis_empty(trial):
    """Keep Redis down for a whole share of the rounds."""
    trial.deployment.redis.stop()
    down_at = time.monotonic()
    try:
        trial.rush()
        time.sleep(REDIS_DOWN_SECONDS)
        trial.wait_for_rounds()
    finally:
        trial.redis_outages.append((down_at, time.monotonic()))
        trial.deployment.redis.start()


def restart_postgres(trial):
    trial.rush()
    restart(trial.deployment.database.server)


def restart(server):
    server.stop()
    server.start()
