import pytest

from tests.api.client import Api


@pytest.fixture
def api(owner):
    return Api(owner)


@pytest.fixture
def no_figures(monkeypatch):
    """Skip drawing, which takes most of a small analysis's time."""
    monkeypatch.setattr("analysis.documents.draw_figures", lambda result, labels: {})
