"""Installing as a user does. It downloads every dependency twice, so it runs only with D2S_TEST_INSTALLS=1."""

import os
import re
import subprocess
import sys
from http.cookiejar import CookieJar
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener

import pytest

from tests.installation import ROOT
from tests.services import wait_until


@pytest.mark.skipif(
    not os.environ.get("D2S_TEST_INSTALLS"), reason="needs D2S_TEST_INSTALLS=1, and a package index"
)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_without_the_models_runs_the_demo_through_to_results(installation, source, monkeypatch):
    folder, package = installation.folder, f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", folder, ROOT], check=True
        )
        (package,) = folder.glob("*.whl")
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "-q", "--no-compile", package], check=True)
    assert not list(folder.glob("venv/lib/*/site-packages/torch"))

    monkeypatch.setattr("tests.installation.COMMAND", [folder / "venv/bin/d2s-eval"])
    (folder / "analysis.py").write_text("raise SystemExit('shadowed')")
    server = installation.serve("demo")
    browser = build_opener(HTTPCookieProcessor(CookieJar()))

    def read(url):
        return browser.open(url).read().decode()

    def press(page, action):
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', read(page))[1]
        return browser.open(action, urlencode({"csrfmiddlewaretoken": token}).encode()).url

    consent = read(server.link("Rater"))
    assert "demonstration" in consent
    assert ".card" in read(server.url + re.search(r'href="(\S*style\.css\S*)"', consent)[1])
    press(server.link("Researcher"), server.link("Researcher"))
    results = press(f"{server.url}/studies/demo/results/", f"{server.url}/studies/demo/simulate/")
    wait_until(lambda: "23 raters gave" in read(results), 90)
    assert "Traceback" not in server.log.read_text()
