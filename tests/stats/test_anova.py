"""The guards around pingouin. `test_against_r.py` compares its numbers with R's."""

import numpy as np
import pandas as pd
import pingouin
import pytest

from benchmarks.simulated_studies import simulate
from d2s_eval.stats.analysis import analyze

pytestmark = pytest.mark.filterwarnings("error")


def paper_method(means):
    ratings = (
        pd.DataFrame(means)
        .rename_axis("rater")
        .melt(var_name="system", value_name="score", ignore_index=False)
    )
    return analyze(ratings.reset_index().assign(item=0, dimension="q"), mixed=False)["dimensions"]["q"]


def test_a_notebooks_rounding_option_changes_nothing_and_is_kept(monkeypatch):
    ratings = simulate(0)
    expected = analyze(ratings, mixed=False)
    monkeypatch.setitem(pingouin.options, "round", 1)
    assert analyze(ratings, mixed=False) == expected
    assert pingouin.options["round"] == 1


def test_perfect_sphericity_on_as_many_raters_as_systems_has_epsilons_of_one():
    anova = paper_method(np.eye(3) + np.arange(3))["anova"]
    assert anova["epsilon"] == {"gg": pytest.approx(1), "hf": 1, "hf_uncapped": None}
    assert anova["mauchly"] == pytest.approx({"W": 1, "p": 1})


def test_two_systems_rated_alike_leave_sphericity_untested():
    anova = paper_method([[1, 1, 3], [2, 2, 3], [4, 4, 2], [5, 5, 5]])["anova"]
    assert (anova["status"], anova["mauchly"]["p"], anova["hf"]["p"]) == ("singular_covariance", None, None)
    assert anova["epsilon"]["gg"] == pytest.approx(0.5)


def test_raters_who_never_tell_systems_apart_give_no_test():
    found = paper_method([[1, 1, 1], [2, 2, 2], [4, 4, 4]])
    assert (found["anova"], found["friedman"]["chi2"]) == ({"status": "zero_error_variance"}, None)
