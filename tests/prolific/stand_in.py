"""A stand-in for Prolific's API and its participants' pages, on loopback. No money moves.

Run it with `python -m tests.prolific.stand_in`.
"""

import argparse
import json
import re
import threading
from contextlib import contextmanager, suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.prolific.rules import Prolific, Rejected

TOKEN = "stand-in-token"


def home_page(prolific):
    parts = ["<!doctype html><html lang=en><title>Stand-in</title><h1>A stand-in for Prolific</h1>"]
    for study in prolific.studies.values():
        parts.append(f"<h2>{escape(study['name'])} ({study['status']})</h2>")
        if prolific.has_place(study):
            parts.append(f'<p><a href="/start/{study["id"]}">Take part as someone new</a>')
    parts.append("<h2>Submissions</h2><ul>")
    for each in prolific.submissions.values():
        parts.append(
            f"<li>{each['participant']}: {each['status']}, paid {prolific.total_paid()[each['participant']]} cents."
        )
        if each["status"] == "ACTIVE":
            parts.append(
                f'<a href="{escape(each["link"])}">Open</a> <a href="/time-out/{each["id"]}">Time out</a>'
            )
        if each["status"] in ("ACTIVE", "AWAITING REVIEW"):
            parts.append(f'<a href="/return/{each["id"]}">Return</a>')
    return "\n".join(parts)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        prolific, url = self.server.prolific, urlsplit(self.path)
        query, path = dict(parse_qsl(url.query)), url.path.removeprefix("/api/v1/")
        if path == url.path:
            with prolific.lock:
                return self._visit(prolific, path, query)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if prolific.before_call(self.command, path):  # The request is lost.
            return None
        with prolific.lock:
            try:
                if self.headers.get("Authorization") != f"Token {TOKEN}":
                    raise Rejected(401, "Invalid token.")
                status, reply = prolific.answer(self.command, path, query, body)
            except Rejected as error:
                status, reply = error.status, {"error": {"status": error.status, "detail": error.detail}}
            content, is_lost = json.dumps(reply), prolific.random.random() < prolific.lost
        if prolific.after_call(self.command, path) or is_lost:
            prolific.faults["lost"] += 1
            return None
        return self._send(status, content, {"Content-Type": "application/json"})

    do_POST = do_PATCH = do_GET

    def _visit(self, prolific, path, query):
        """Serve a participant. A browser is whoever it last started as."""
        match path.strip("/").split("/"):
            case ["start", key] if key in prolific.studies and prolific.has_place(prolific.studies[key]):
                started = prolific.start(prolific.studies[key])
                return self._send(
                    302, "", {"Location": started["link"], "Set-Cookie": f"taking={started['id']}; Path=/"}
                )
            case ["return" | "time-out" as action, key] if key in prolific.submissions:
                prolific.set_status(
                    prolific.submissions[key], "RETURNED" if action == "return" else "TIMED-OUT"
                )
            case ["submissions", "complete"] if found := re.search(
                r"taking=(\w+)", self.headers.get("Cookie", "")
            ):
                if prolific.submissions.get(found[1], {}).get("status") == "ACTIVE":
                    prolific.complete(prolific.submissions[found[1]], query.get("cc"))
            case [""]:
                return self._send(200, home_page(prolific), {"Content-Type": "text/html; charset=utf-8"})
        return self._send(302, "", {"Location": "/"})

    def _send(self, status, text, headers):
        with suppress(ConnectionError):  # The caller may have been killed.
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(text.encode())}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def running(port=0):
    with ThreadingHTTPServer(("127.0.0.1", port), Handler) as server:
        server.prolific = Prolific()
        server.prolific.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.prolific
        finally:
            server.shutdown()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8100)
    with running(parser.parse_args().port) as started, suppress(KeyboardInterrupt):
        started.random.seed()
        print(f"Take part at {started.url}. Start d2s-eval with:")
        print(f"D2S_PROLIFIC_URL={started.url} D2S_PROLIFIC_TOKEN={TOKEN} d2s-eval serve", flush=True)
        threading.Event().wait()
