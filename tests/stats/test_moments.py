from dataclasses import astuple

import pytest

from benchmarks.simulated_studies import simulate
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.power import Variances
from d2s_eval.stats.report.subsets import model_of


@pytest.mark.parametrize("shown", [4, 2, 1])
def test_a_pilot_too_large_for_the_mixed_model_gives_its_variances(shown):
    true = Variances(0.3, 0.1, 0.2, 0.5)
    design = {"raters": 1500, "papers": 1000, "items_per_paper": 4, "team": 3, "shown": shown}
    result = analyze(simulate(0, likert=False, variances=true, **design))
    assert model_of(result["dimensions"]["quality"])["status"] == "clustered_instead"
    assert astuple(Variances.from_result(result, "quality")) == pytest.approx(astuple(true), abs=0.06)
