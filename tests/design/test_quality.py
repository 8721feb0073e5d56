import pytest

from d2s_eval.design import quality


@pytest.mark.parametrize(
    ("ranking", "expected"), [([1, 2, 3], False), ([2, 1, 3], False), ([1, 3, 2], True), ([], False)]
)
def test_only_a_clear_reversal_contradicts_the_ratings(ranking, expected):
    assert quality.contradicts({1: [6, 4], 2: [4, 5], 3: [3, 3]}, ranking) is expected
