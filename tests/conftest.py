from pathlib import Path

import pytest
from django.test import Client

from annotation.models import Plan
from annotation.rating.rounds import load_round
from d2s_eval.accounts.models import Role, Workspace
from tests import services, word_vectors
from tests.building import make_researcher
from tests.installation import Installation
from tests.prolific import stand_in
from tests.tiny_systems import use_tiny_systems

SHARED = Path(__file__).resolve().parents[2] / "shared"
SLOW_FOLDERS = ("browser", "faults", "generation", "operations")


def pytest_collection_modifyitems(items):
    """Start the tests that run real servers first, so that no worker is left with one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in SLOW_FOLDERS)


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED


@pytest.fixture
def workspace(db):
    return Workspace.objects.create(name="default")


@pytest.fixture
def owner(workspace):
    return make_researcher(workspace, "owner@example.org", Role.OWNER)


@pytest.fixture
def researcher(owner):
    """A client that is signed in as the workspace's owner."""
    client = Client()
    client.force_login(owner, "django.contrib.auth.backends.ModelBackend")
    return client


@pytest.fixture
def installation(tmp_path):
    """The real command, in real processes, on a data folder of its own."""
    with Installation(tmp_path) as installed:
        yield installed


@pytest.fixture(scope="session")
def postgres():
    with services.postgres() as server:
        yield server


@pytest.fixture
def redis(tmp_path):
    with services.redis(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    from tests.tiny_models import build_tiny_models

    return build_tiny_models(tmp_path_factory.mktemp("models"))


@pytest.fixture
def tiny_systems(tiny_folder, monkeypatch, settings, tmp_path):
    """Tiny random models in place of the large ones."""
    settings.MODEL_CACHE_DIR = tmp_path / "models"
    use_tiny_systems(tiny_folder, monkeypatch)


@pytest.fixture
def small_filter(monkeypatch):
    """Filters that train in a moment, with no model to download."""
    monkeypatch.setattr("d2s_eval.engine.embedder.Embedder.embed", word_vectors.embed)
    monkeypatch.setattr("d2s_eval.filter.forest.TREES", 20)
    monkeypatch.setattr("d2s_eval.filter.forest.REPEATS", 2)


@pytest.fixture
def prolific(settings, monkeypatch):
    """The stand-in for Prolific, with a token for it and no waiting between attempts."""
    monkeypatch.setattr("annotation.prolific.service.sleep", lambda seconds: None)
    with stand_in.running() as started:
        settings.PROLIFIC_URL = settings.PROLIFIC_APP_URL = started.url
        settings.PROLIFIC_TOKEN = stand_in.TOKEN
        yield started


@pytest.fixture(autouse=True)
def forget_rows():
    """Outside tests, an id is never used again. Here each test's are rolled back."""
    Plan.design.fget.cache_clear()
    load_round.cache_clear()
