"""Real PostgreSQL and Redis servers, on loopback, for as long as a test needs them."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest


def require(program, *other_places):
    """The program's path. Without it a test skips, except in CI, which must run everything."""
    found = next(map(str, other_places), None) or shutil.which(program)
    if not found:
        (pytest.fail if os.environ.get("D2S_REQUIRE_PROGRAMS") else pytest.skip)(f"needs {program}")
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Postgres:
    def __init__(self, folder):
        self.pg_ctl = require(
            "pg_ctl", *sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), reverse=True)
        )
        self.folder, self.port = folder, free_port()
        self.user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self.user:
            shutil.chown(folder, self.user)
        self.control("init", "-o", "--auth=trust --username=d2s --encoding=UTF8 --no-locale --no-sync")

    def control(self, *arguments):
        command = [self.pg_ctl, "--silent", "--pgdata", f"{self.folder}/data", *arguments]
        subprocess.run(command, check=True, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL)

    def start(self):
        self.control(
            "start", "--log", f"{self.folder}/log", "-o", f"-h 127.0.0.1 -p {self.port} -k {self.folder}"
        )

    def stop(self):
        self.control("stop", "--mode", "immediate")

    def new_database(self):
        server, name = f"postgres://d2s@127.0.0.1:{self.port}", f"d2s_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"


class Redis:
    def __init__(self, folder):
        self.program, self.folder, self.port = require("redis-server"), folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def running(server):
    server.start()
    try:
        yield server
    finally:
        server.stop()


@contextmanager
def postgres():
    with tempfile.TemporaryDirectory() as folder, running(Postgres(folder)) as server:
        yield server


def redis(folder):
    return running(Redis(folder))


def scaled_out(postgres, redis):
    """The environment that the processes of one new installation share."""
    return {
        "DATABASE_URL": postgres.new_database(),
        "REDIS_URL": redis.url,
        "SECRET_KEY": uuid.uuid4().hex * 2,
    }
