"""What a tunnel lets through, and how it is kept open. cloudflared is a stand-in."""

import json
import os
import signal
from types import ModuleType

import psutil
import pytest
from django.contrib.auth.decorators import login_not_required
from django.http import HttpResponse
from django.test import Client
from django.urls import path

from d2s_eval.errors import Refusal
from d2s_eval.server import shared_wsgi
from d2s_eval.server.routes import choose_route
from d2s_eval.server.tunnel import Tunnel
from d2s_eval.web.addresses import PublicAddress, absolute_url, public_address, remember_shared
from tests.building import link_of, make_study
from tests.operations.tunnels import install_cloudflared
from tests.services import wait_until

CODE = "0123456789abcdef" * 2
URL = "https://rate.example.org"


@pytest.fixture(autouse=True)
def _unshared_afterwards():
    yield
    remember_shared(None)


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", install_cloudflared(tmp_path))
    return lambda: [json.loads(line) for line in (tmp_path / "runs").read_text().splitlines()]


def test_a_route_added_later_is_closed_unless_it_is_open_to_whoever_has_a_raters_code(settings):
    urls = ModuleType("urls")
    anyones = login_not_required(lambda request, **_: HttpResponse())
    urls.urlpatterns = [
        path("rate/<code:code>/picture/", anyones),
        path("rate/<code:code>/audit/", lambda request, **_: HttpResponse()),
        path("rate/everyone/", anyones),
        path("status/<code:code>/", anyones),
        path(f"{settings.STATIC_URL[1:]}view/", anyones),
    ]
    settings.ROOT_URLCONF = urls
    shared = [f"/rate/{CODE}/picture/", f"/rate/{CODE}/picture", f"{settings.STATIC_URL}style.css"]
    closed = [
        f"/rate/{CODE}/audit/",
        "/rate/everyone/",
        f"/status/{CODE}/",
        f"{settings.STATIC_URL}view/",
        "",
    ]
    assert list(filter(shared_wsgi.is_shared, shared + closed)) == shared


def test_no_header_or_session_opens_a_researchers_page(researcher, workspace, rf, monkeypatch):
    monkeypatch.setattr(shared_wsgi.wsgi, "application", lambda environ, _: Client().handler(environ))

    def status(address, **headers):
        request = rf.get(address, headers={"Cookie": researcher.cookies.output(header="", sep=";")} | headers)
        return shared_wsgi.application(request.environ, None).status_code

    assert status(link_of(make_study(workspace)), Host="any.trycloudflare.com") == 200
    local = {"Host": "127.0.0.1", "X-Forwarded-For": "127.0.0.1", "X-Forwarded-Host": "localhost"}
    for address in ("/", "/jobs", "/sign-in/", "/health/", "/api/docs/", f"/rate/{CODE}/../../jobs/"):
        assert (status(address), status(address, **local)) == (404, 404)


def test_only_raters_links_use_the_tunnel_and_the_page_warns_of_an_address_that_changes(
    researcher, workspace
):
    study = make_study(workspace)

    def page():
        return researcher.get(f"/studies/{study}/recruit/").text

    assert "Only this machine" in page()
    remember_shared(PublicAddress(URL, is_fixed=False))
    assert (URL + link_of(study) in page(), "address then changes" in page()) == (True, True)
    assert absolute_url(f"/enter/{CODE}/").startswith("http://127.0.0.1")
    remember_shared(PublicAddress(URL, is_fixed=True))
    assert ("Only this machine" in page(), "address then changes" in page()) == (False, False)


@pytest.mark.parametrize(
    ("url", "address"),
    [("", None), ("http://127.0.0.1:8000", None), (URL, PublicAddress(URL, is_fixed=True))],
)
def test_a_public_url_is_a_fixed_address_unless_it_is_this_machines(settings, url, address):
    settings.PUBLIC_URL = url
    assert public_address() == address


@pytest.mark.parametrize("is_killed", [True, False], ids=["killed", "forgotten by the service"])
def test_a_quick_tunnel_is_replaced_and_its_new_address_announced(runs, tmp_path, caplog, is_killed):
    def address_of(run):
        return PublicAddress(f"https://run-{run['pid']}.trycloudflare.com", is_fixed=False)

    with Tunnel(choose_route(), 8123) as tunnel:
        (first,) = runs()
        assert first["arguments"][-2:] == ["--url", "http://127.0.0.1:8123"]
        assert public_address() == address_of(first)
        if is_killed:
            os.kill(first["pid"], signal.SIGKILL)
        else:
            (tmp_path / "forgotten").touch()
        wait_until(lambda: tunnel.revive() or public_address() is None)
        wait_until(lambda: tunnel.revive() or public_address())
        _, second = runs()
        assert public_address() == address_of(second)
        assert f"has changed to {address_of(second).url}" in caplog.text
        program = psutil.Process(second["pid"])
    assert public_address() is None
    wait_until(lambda: not program.is_running() or program.status() == psutil.STATUS_ZOMBIE, 10)


def test_a_named_tunnel_has_the_address_that_it_was_given(runs):
    with Tunnel(choose_route(f"{URL}/", tunnel="study"), 8123):
        assert runs()[0]["arguments"][-4:] == ["run", "--url", "http://127.0.0.1:8123", "study"]
        assert public_address() == PublicAddress(URL, is_fixed=True)


def test_a_tunnel_that_cannot_open_says_why(runs, tmp_path):
    (tmp_path / "offline").touch()
    with pytest.raises(Refusal, match=r"(?s)did not open.*no such host"), Tunnel(choose_route(), 8123):
        pass
    assert public_address() is None


@pytest.mark.parametrize(
    ("options", "setting", "words"),
    [
        ({"url": URL}, {}, "add --tunnel"),
        ({"ssh": "host"}, {}, "--share-url"),
        ({"ssh": "host", "url": "http://rate.example.org"}, {}, "HTTPS"),
        ({"ssh": "host", "tunnel": "name", "url": URL}, {}, "not both"),
        ({"ssh": "-V", "url": URL}, {}, "hyphen"),
        ({}, {"DEBUG": True}, "D2S_DEBUG"),
        ({}, {"PUBLIC_URL": URL}, "--share-url"),
        ({}, {"SCALED_OUT": True}, "one machine"),
        ({}, {}, "needs the program cloudflared"),
    ],
)
def test_sharing_is_refused_with_a_reason(settings, monkeypatch, tmp_path, options, setting, words):
    monkeypatch.setenv("PATH", str(tmp_path))
    for name, value in setting.items():
        setattr(settings, name, value)
    with pytest.raises(Refusal, match=words):
        choose_route(**options)
