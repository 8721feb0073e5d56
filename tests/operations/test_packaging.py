"""The wheel, installed outside the checkout with the newest dependencies that it allows, as a user would get.

These tests need a package index, so they run only with D2S_TEST_INSTALLS=1, as in CI. D2S_TEST_PYTHON may name
another interpreter to install on.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from http.cookiejar import CookieJar
from importlib.metadata import version
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, build_opener
from zipfile import ZipFile

import pytest

from tests.installation import ROOT, Installation
from tests.services import wait_until

PACKAGES = {"analysis", "annotation", "d2s_eval", "generation"}
MOVED_INSIDE = {"fixtures", "templates"}
# The shipped forest needs no model to load, or to predict from features.
PREDICT = """
import numpy
from d2s_eval.filter import model, shipped
forest = model.load(shipped.shipped_model()).forest
print(forest.predict(numpy.full((1, len(forest.weights)), 0.5))[0])
"""

pytestmark = pytest.mark.skipif(
    not os.environ.get("D2S_TEST_INSTALLS"), reason="needs D2S_TEST_INSTALLS=1, and a package index"
)


def uv(*arguments, folder):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *arguments], cwd=folder, check=True)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    uv("build", "--wheel", "--out-dir", folder, ROOT, folder=folder)
    return next(folder.glob("*.whl"))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Give a function that installs requirements in a new environment, whose command the installation runs."""
    uv("venv", "--python", os.environ.get("D2S_TEST_PYTHON", sys.executable), "venv", folder=tmp_path)
    monkeypatch.setattr("tests.installation.COMMAND", [tmp_path / "venv/bin/d2s-eval"])
    monkeypatch.delenv("PYTHONPATH", raising=False)
    for name in ("analysis", "stats"):  # A user's own scripts, in the folder where they run commands.
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    return lambda *requirements: uv("pip", "install", "--python", "venv", *requirements, folder=tmp_path)


def test_the_wheel_has_four_top_level_names_and_every_committed_file_of_theirs(wheel):
    listing = subprocess.check_output(["git", "ls-files", *PACKAGES, *MOVED_INSIDE], cwd=ROOT, text=True)
    committed = {
        f"d2s_eval/{name}" if name.partition("/")[0] in MOVED_INSIDE else name
        for name in listing.splitlines()
    }
    with ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert {name.partition("/")[0] for name in packed} == PACKAGES
    assert committed - packed == set()
    assert {name.rpartition(".")[2] for name in packed} >= {"safetensors", "R", "css", "js", "html"}


def test_an_install_runs_the_demo_and_with_the_models_applies_the_shipped_filter(wheel, install, tmp_path):
    """One environment serves both, since compiling its libraries is most of the cost."""
    install(wheel)
    assert not list(tmp_path.glob("venv/lib/*/site-packages/torch"))
    check_demo(tmp_path)
    # Only torch is pinned, so that its gigabytes come from the cache.
    install(f"{wheel}[models]", f"torch=={version('torch').partition('+')[0]}")
    check_filter(tmp_path)


def check_demo(tmp_path):
    browser = build_opener(HTTPCookieProcessor(CookieJar()))

    def read(url):
        return browser.open(url).read().decode()

    def press(page, action):
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', read(page))[1]
        return browser.open(action, urlencode({"csrfmiddlewaretoken": token}).encode()).url

    with Installation(tmp_path, empty=True) as installation:
        server = installation.serve("demo", seconds=180)
        consent = read(server.link("Rater"))
        assert "demonstration" in consent
        assert ".card" in read(server.url + re.search(r'href="(\S*style\.css\S*)"', consent)[1])
        press(server.link("Researcher"), server.link("Researcher"))
        results = press(f"{server.url}/studies/demo/results/", f"{server.url}/studies/demo/simulate/")
        wait_until(lambda: "23 raters gave" in read(results), 300)
        assert "Traceback" not in server.log.read_text()
        assert 0 < float(installation.run("shell", "--no-imports", "--command", PREDICT).stdout) < 1


def check_filter(tmp_path):
    installation = Installation(tmp_path, empty=True, D2S_DATA_DIR=str(tmp_path / "other-data"))
    corpus = shutil.copytree(ROOT / "fixtures" / "demo" / "SciDuet-ACL", tmp_path / "SciDuet-ACL")
    (corpus / "train-test-split" / "train.txt").write_text("demo-1")
    (corpus / "train-test-split" / "test.txt").write_text("demo-2\ndemo-3")
    installation.run("corpus", "import", corpus)
    (applied,) = json.loads(installation.run("filter", "apply", "--json").stdout)
    assert 0 < applied["kept"] < applied["lines"]
