import pytest


@pytest.fixture(autouse=True)
def tiny_filter(small_filter, monkeypatch):
    """Shrink training further, since these tests train many versions and never read their figures closely."""
    monkeypatch.setattr("d2s_eval.filter.forest.TREES", 5)
    monkeypatch.setattr("d2s_eval.filter.evaluation.RESAMPLES", 50)
    monkeypatch.setattr("d2s_eval.filter.evaluation.SHUFFLED_LINES", 100)
