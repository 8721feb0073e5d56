import json
import math

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from d2s_eval.stats.sequential.bounds import critical_values
from d2s_eval.stats.sequential.rule import Rule, equal_looks
from d2s_eval.stats.sequential.verdicts import Bounds
from d2s_eval.stats.tukey import pair_level
from tests.stats.r_bounds import STORED


@pytest.mark.parametrize(
    "design",
    json.loads(STORED.read_text()),
    ids=lambda design: f"{design['spending']}-{len(design['looks'])}-{design['alpha']}",
)
def test_the_bounds_are_rpacts(design):
    ours = np.array(critical_values(tuple(design["looks"]), design["alpha"], design["spending"]))
    theirs = np.array([math.inf if bound is None else bound for bound in design["bounds"]])
    is_precise = theirs < 4.5  # rpact solves for the error spent, to within 1e-8.
    assert ours[is_precise] == pytest.approx(theirs[is_precise], abs=2e-5)
    assert norm.sf(ours[~is_precise]) == pytest.approx(norm.sf(theirs[~is_precise]), abs=1e-8)


def test_looks_that_lie_close_together_spend_the_whole_error_and_no_more():
    looks = np.array([0.01, 0.98, 0.99, 1])
    bounds = np.array(critical_values(tuple(looks), 0.05, "pocock"))
    correlation = np.sqrt(np.minimum.outer(looks, looks) / np.maximum.outer(looks, looks))
    never = multivariate_normal(cov=correlation, seed=0).cdf(bounds, lower_limit=-bounds)
    assert never == pytest.approx(0.95, abs=1e-4)


@pytest.mark.parametrize("spending", ["linear", "obrien_fleming"])
@pytest.mark.parametrize("level", [0.0004, 0.02, 0.05, 0.3])
def test_a_p_value_is_the_level_at_which_the_bound_is_just_crossed(spending, level):
    looks = equal_looks(5)
    for stage, bound in enumerate(critical_values(looks, pair_level(4, level), spending), 1):
        assert Bounds(looks, spending, 4).p_value(bound, stage) == pytest.approx(level, rel=0.03)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"difference": 0}, "above zero"),
        ({"difference": {"quality": math.nan}}, "above zero"),
        ({"difference": {}}, "above zero"),
        ({"looks": ()}, "from 1 to 20 stages"),
        ({"looks": equal_looks(21)}, "from 1 to 20 stages"),
        ({"looks": (0.5, 0.9)}, "rise to 1"),
        ({"looks": (0.6, 0.5, 1)}, "rise to 1"),
        ({"claim": "true"}, "'holds' or 'these_raters'"),
        ({"spending": "all"}, "'linear' or"),
    ],
)
def test_an_impossible_rule_is_refused(settings, said):
    with pytest.raises(ValueError, match=said):
        Rule(**{"difference": 0.5} | settings)
