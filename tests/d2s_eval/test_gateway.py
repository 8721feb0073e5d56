"""Slow and broken clients, over real sockets. The server's patience is 3 s here."""

import hashlib
import json
import socket
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPResponse, IncompleteRead

import pytest

from tests.installation import ROOT
from tests.services import free_port, is_listening, wait_until

BLOCK = bytes(range(256)) * 1024


@contextmanager
def site(**pipes):
    port = free_port()
    command = [sys.executable, "-m", "tests.d2s_eval.echo_site", str(port)]
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as server:
        try:
            wait_until(lambda: is_listening(port))
            yield server, port
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def port():
    with site() as (_, port):
        yield port


def ask(port, path, body=None):
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request("POST" if body else "GET", path, body)
        response = connection.getresponse()
        return response.status, response.read()


def begin(port, line, *headers, body=b""):
    client = socket.create_connection(("127.0.0.1", port), timeout=60)
    client.sendall("\r\n".join([f"{line} HTTP/1.1", "Host: localhost", *headers, "", ""]).encode() + body)
    return client


def answer(client):
    response = HTTPResponse(client)
    response.begin()
    return response


@pytest.mark.parametrize("size", [10, 100_000, 6_000_000])
def test_a_body_arrives_whole_whatever_its_size(port, size):
    body = (BLOCK * 24)[:size]
    assert json.loads(ask(port, "/rate/echo/a", body)[1])["sha256"] == hashlib.sha256(body).hexdigest()


def test_a_body_with_no_stated_length_is_taken_if_it_is_small(port):
    assert (
        json.loads(ask(port, "/rate/echo/a", iter([b"a", b"b"]))[1])["sha256"]
        == hashlib.sha256(b"ab").hexdigest()
    )
    size = 2_621_441
    chunk = f"{size:x}\r\n".encode() + bytes(size)
    with begin(port, "POST /rate/echo/a", "Transfer-Encoding: chunked", body=chunk) as client:
        assert answer(client).status == 411


def test_paths_and_headers_reach_django_as_they_were_sent(port):
    headers = ["Cookie: a=1", "Cookie: b=2", "X-Forwarded-For: 192.0.2.1", "X_Forwarded_For: 192.0.2.2"]
    with begin(port, "GET /rate/echo/caf%C3%A9", *headers) as client:
        seen = json.load(answer(client))
    assert (seen["path"], seen["Cookie"], seen["X-Forwarded-For"]) == (
        "/rate/echo/café",
        "a=1; b=2",
        "192.0.2.1",
    )


def test_others_are_served_while_slow_clients_wait_and_those_can_still_finish(port):
    with ExitStack() as stack:
        readers = [stack.enter_context(begin(port, "GET /rate/stream/40")) for _ in range(12)]
        downloads = [answer(client) for client in readers]
        senders = [
            stack.enter_context(begin(port, "POST /rate/echo/a", "Content-Length: 2", body=b"a"))
            for _ in range(200)
        ]
        assert ask(port, "/rate/echo/a", b"x")[0] == 200
        # Had that request waited for the server to give up on the others, these would fail.
        senders[0].sendall(b"b")
        assert json.load(answer(senders[0]))["sha256"] == hashlib.sha256(b"ab").hexdigest()
        assert downloads[0].read() == BLOCK * 40
        assert answer(senders[-1]).status == 408


@pytest.mark.parametrize("size", [100, 100_000, 6_000_000])
def test_half_a_body_never_passes_for_the_whole(port, size):
    with begin(port, "POST /rate/echo/a", f"Content-Length: {size}", body=b"a=1") as client:
        client.shutdown(socket.SHUT_WR)
        assert not client.recv(100).startswith(b"HTTP/1.1 200")


def test_a_static_file_is_sent_from_the_disk(port):
    assert ask(port, "/static/site.py") == (200, (ROOT / "tests/d2s_eval/echo_site.py").read_bytes())


def test_a_large_body_can_be_refused_unread(port):
    with begin(port, "POST /unread", "Content-Length: 100000000") as client:
        assert answer(client).status == 413


def test_a_download_that_breaks_does_not_look_whole(port):
    assert ask(port, "/rate/stream/1?fail")[0] == 500
    with pytest.raises((IncompleteRead, ConnectionError)):
        ask(port, "/rate/stream/8?fail")


def test_stopping_lets_a_request_finish_and_prints_nothing():
    with site(stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as (server, port):
        with begin(port, "GET /slow") as client:
            assert server.stdout.readline() == "begun\n"
            server.terminate()
            assert answer(client).read() == b"finished"
        assert (server.stdout.read(), server.wait()) == ("", 0)
