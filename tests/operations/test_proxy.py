"""HTTPS through a real nginx, with the sample configuration and a self-signed certificate."""

import re
import sqlite3
import ssl
import subprocess
from contextlib import closing
from http.client import HTTPConnection, HTTPSConnection
from http.cookies import SimpleCookie
from ipaddress import ip_network
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest

from d2s_eval.web.proxies import behind_proxy
from tests.building import PASSWORD
from tests.installation import ROOT, SUMMARIES
from tests.operations.visiting import first_token
from tests.services import free_ports, is_listening, make_certificate, require, running, wait_until

CLIENT = "127.0.0.7"  # Still loopback, but not the proxy's own address.


class Proxy:
    def __init__(self, folder):
        self.folder = folder
        self.plain, self.secure, self.upstream = free_ports(3)
        self.url, self.cookies = f"https://localhost:{self.secure}", SimpleCookie()

    def start(self):
        make_certificate(self.folder)
        site = (ROOT / "deploy" / "nginx.conf").read_text()
        for theirs, ours in {
            "listen 80": f"listen 127.0.0.1:{self.plain}",
            "listen 443": f"listen 127.0.0.1:{self.secure}",
            "127.0.0.1:8000": f"127.0.0.1:{self.upstream}",
            "rate.example.org": "localhost",
            "/etc/ssl/d2s-eval": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }.items():
            assert theirs in site
            site = site.replace(theirs, ours)
        scratch = "".join(
            f"{kind}_temp_path scratch;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        (self.folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {scratch}\n{site} }}"
        )
        nginx = require("nginx", *Path("/usr/sbin").glob("nginx"))
        self.process = subprocess.Popen([nginx, "-p", self.folder, "-c", "nginx.conf", "-e", "nginx.log"])
        wait_until(lambda: is_listening(self.secure), 10)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def visit(self, url, data=None, **headers):
        """Send a request as a browser does, but follow no redirect."""
        trust = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        headers |= {"Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items())}
        if data:
            headers = {"Origin": self.url, "Content-Type": "application/x-www-form-urlencoded"} | headers
        with closing(
            HTTPSConnection("localhost", self.secure, source_address=(CLIENT, 0), context=trust)
        ) as https:
            https.request("POST" if data else "GET", urlsplit(url).path, data and urlencode(data), headers)
            response = https.getresponse()
            response.text = response.read().decode()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        return response


@pytest.fixture
def proxy(tmp_path):
    with running(Proxy(tmp_path)) as started:
        yield started


def redirect_from(port, path, **headers):
    with closing(HTTPConnection("127.0.0.1", port, source_address=(CLIENT, 0))) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().headers["Location"]


def test_researchers_and_raters_through_nginx(installation, proxy):
    installation.environment |= {"D2S_PUBLIC_URL": proxy.url, "D2S_TRUSTED_PROXIES": "127.0.0.1"}
    check = installation.run("check", "--deploy", "--fail-level", "WARNING")
    assert "no issues (0 silenced)" in check.stdout
    first_token(installation)
    server = installation.serve("serve", "--no-worker", port=proxy.upstream)

    # Plain HTTP is sent to HTTPS, once. A proxy that names no scheme is not sent round in circles.
    assert redirect_from(proxy.plain, "/sign-in/") == "https://localhost/sign-in/"
    assert redirect_from(server.port, "/sign-in/", **{"X-Forwarded-Proto": "http"}) == f"{proxy.url}/sign-in/"
    assert redirect_from(server.port, "/sign-in/") is None
    page = proxy.visit("/sign-in/")
    assert page.headers["Strict-Transport-Security"].startswith("max-age=86400")

    form = {"username": "owner@example.org", "password": PASSWORD}
    form["csrfmiddlewaretoken"] = re.search(r'csrfmiddlewaretoken" value="(\w+)', page.text)[1]
    assert proxy.visit("/sign-in/", form, Origin="https://elsewhere.example.org").status == 403
    proxy.visit("/sign-in/", form | {"password": "a guess"}, **{"X-Forwarded-For": "203.0.113.9"})
    with closing(sqlite3.connect(installation.database)) as database:
        assert database.execute("SELECT ip_address FROM axes_accessattempt").fetchall() == [(CLIENT,)]
    assert proxy.visit("/sign-in/", form).status == 302
    assert proxy.visit("/jobs/").status == 200
    assert [proxy.cookies[name]["secure"] for name in ("sessionid", "csrftoken")] == [True, True]

    installation.run("study", "create", "s", "--outputs", SUMMARIES, "--raters", 4, "--rounds", 2)
    link = installation.run("study", "open", "s").stdout.split()[-1]
    assert link.startswith(f"{proxy.url}/join/")
    address = proxy.visit(link, {"nonce": 1}).headers["Location"]
    assert "Round 1 of 2" in proxy.visit(address, Referer=link).text

    server.stop()
    assert proxy.visit(address).status == 502
    proxy.stop()
    logs = "".join(path.read_text() for path in proxy.folder.glob("*.log"))
    assert "GET /rate 502" in logs
    assert not re.search(f"[0-9a-f]{{32}}|{CLIENT}", logs)


def test_only_a_trusted_proxy_may_name_the_client(rf, settings):
    def seen(peer, forwarded):
        request = rf.get("/", REMOTE_ADDR=peer, HTTP_X_FORWARDED_FOR=forwarded)
        return behind_proxy(lambda request: request.META["REMOTE_ADDR"])(request)

    settings.TRUSTED_PROXIES = [ip_network("192.0.2.0/24")]
    assert seen("192.0.2.1", "203.0.113.9, 198.51.100.4") == "198.51.100.4"
    assert seen("192.0.2.1", "unknown") == "192.0.2.1"
    assert seen("127.0.0.1", "203.0.113.9") == "127.0.0.1"
