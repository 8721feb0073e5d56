"""Real PostgreSQL, Redis and S3 servers, on loopback, for as long as a test needs them."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import psycopg
import pytest


def missing(what):
    """Skip the test, or fail it in CI, which must run everything."""
    (pytest.fail if os.environ.get("D2S_REQUIRE_PROGRAMS") else pytest.skip)(f"needs {what}")


def require(program, *other_places):
    """Return the path of a program that the test cannot do without."""
    return next(map(str, other_places), None) or shutil.which(program) or missing(program)


def make_certificate(folder):
    """Write a self-signed certificate for localhost as fullchain.pem, and its key as privkey.pem."""
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout privkey.pem -out fullchain.pem"
    subprocess.run([require("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    return folder / "fullchain.pem"


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)
        ]


def free_port():
    return free_ports(1)[0]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def fetch(url, data=None, **headers):
    """Return the status, the text, and the address after any redirects."""
    body = urlencode(data).encode() if isinstance(data, dict) else data
    try:
        response = urlopen(Request(url, body, headers), timeout=60)
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode(), response.url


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

    def new_database(self, template="template1"):
        server, name = f"postgres://d2s@127.0.0.1:{self.port}", f"d2s_{uuid.uuid4().hex}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return f"{server}/{name}"


class Redis:
    def __init__(self, folder):
        self.program, self.folder, self.port = require("redis-server"), folder, free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", *self.listening(), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def listening(self):
        return ["--port", str(self.port)]


class TlsRedis(Redis):
    def __init__(self, folder):
        super().__init__(folder)
        self.certificate, self.url = make_certificate(folder), f"rediss://localhost:{self.port}/0"

    def listening(self):
        files = "--tls-cert-file fullchain.pem --tls-key-file privkey.pem --tls-auth-clients no"
        return f"--port 0 --tls-port {self.port} {files}".split()


class SeaweedFS:
    """An S3 server with one private bucket, which `environment` names."""

    def __init__(self, folder):
        self.program, self.folder = shutil.which("weed"), folder / "seaweedfs"
        if not self.program:  # Debian does not package it, so not even CI can insist.
            pytest.skip("needs weed, from conda-forge's seaweedfs")
        parts = [
            f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
        ]
        self.ports = dict(zip(parts, free_ports(len(parts)), strict=True))
        self.url = f"http://127.0.0.1:{self.ports['s3.port']}"
        self.environment = {
            "D2S_S3_BUCKET": "d2s",
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "tests",
            "AWS_SECRET_ACCESS_KEY": "a test secret",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self):
        import boto3

        self.folder.mkdir()
        key, secret = self.environment["AWS_ACCESS_KEY_ID"], self.environment["AWS_SECRET_ACCESS_KEY"]
        user = {"name": key, "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        options = [
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-master.telemetry=false",
            "-master.volumeSizeLimitMB=8",
        ]
        options += ["-dir=.", "-s3", "-s3.config=s3.json", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0"]
        options += [f"-{name}={port}" for name, port in self.ports.items()]
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen([self.program, "server", *options], cwd=self.folder, stderr=log)
        wait_until(lambda: is_listening(self.ports["s3.port"]))
        self.client = boto3.client(
            "s3", "us-east-1", endpoint_url=self.url, aws_access_key_id=key, aws_secret_access_key=secret
        )
        self.client.create_bucket(Bucket="d2s")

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
    """Return the environment that the processes of one new installation share."""
    return {
        "DATABASE_URL": postgres.new_database(),
        "REDIS_URL": redis.url,
        "SECRET_KEY": uuid.uuid4().hex * 2,
    }
