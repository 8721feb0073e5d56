import pytest


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("analysis.documents.draw_figures", lambda result, labels: {})
