import math

import pytest
from scipy.stats import studentized_range

from d2s_eval.stats.tukey import critical_t, p_value


@pytest.mark.parametrize("systems", [2, 3, 10, 50])
@pytest.mark.parametrize("df", [1, 2.5, 9, 66, 5000])
def test_equals_scipy(systems, df):
    for t in (0.3, 2, 4.5):
        expected = studentized_range.sf(t * math.sqrt(2), systems, df)
        assert p_value(t, systems, df) == pytest.approx(expected, abs=1e-8)
    assert studentized_range.sf(critical_t(systems, df) * math.sqrt(2), systems, df) == pytest.approx(0.05)


@pytest.mark.parametrize(("t", "df"), [(12, 66), (9, 1e6), (1e6, 3)])
def test_the_far_tail_lies_between_the_unadjusted_and_bonferroni_values(t, df):
    assert p_value(t, 2, df) < p_value(t, 4, df) < 6.001 * p_value(t, 2, df)
