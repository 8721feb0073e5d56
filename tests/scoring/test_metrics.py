from itertools import permutations
from math import log

import numpy as np
import pytest
from scipy import stats

from d2s_eval.engine.metrics.intervals import differences, means
from d2s_eval.engine.metrics.measuring import measure
from d2s_eval.engine.metrics.names import metrics_of
from d2s_eval.engine.metrics.novelty import Source
from d2s_eval.engine.metrics.recall import figure_chance, figure_hit, idf_recall


def test_idf_recall_weighs_every_occurrence_by_its_count_in_the_reference():
    expected = (2 / log(3)) / (2 / log(3) + 2 / log(2))  # "model." is not "model".
    assert idf_recall("THE model.", "The model\nthe data") == pytest.approx(expected)
    assert idf_recall("anything", "") == idf_recall("", "anything") == 0


@pytest.mark.parametrize(("shown", "k"), [("a", 1), ("ab", 1), ("ab", 3), ("a", 3), ("a", 5), ("abcd", 1)])
def test_chance_is_the_share_of_all_rankings_that_hit(shown, k):
    hits = [figure_hit(ranking, shown, k) for ranking in permutations("abcd")]
    assert figure_chance(4, len(shown), k) == pytest.approx(np.mean(hits))


def test_novel_ngrams_ignore_case_and_punctuation_and_need_enough_words():
    source = Source("The cat sat, on the mat.")
    assert source.novel_ngrams("the cat SAT on dogs") == {1: 1 / 5, 2: 1 / 4, 3: 1 / 3}
    assert source.novel_ngrams("Mat cat!") == {1: 0, 2: 1}


def test_a_metric_is_missing_only_where_its_input_is():
    assert measure("one two three", "one", Source("two")).keys() == set(metrics_of("slide"))
    assert measure("one two three") == {"words": 3}


def clustered(rng, papers, slides=8):
    """Draw scores whose true mean is 0, with most of the variance between papers."""
    labels = np.repeat(np.arange(papers), slides)
    return (rng.normal(size=papers)[labels] + 0.5 * rng.normal(size=len(labels)))[:, None], labels.tolist()


def test_intervals_cover_the_truth_and_p_is_calibrated_though_slides_cluster():
    rng = np.random.default_rng(0)
    table = np.hstack([clustered(rng, 12)[0] for _ in range(400)])
    found = differences(table, np.zeros_like(table), clustered(rng, 12)[1])
    assert 0.92 < np.mean([each["low"] < 0 < each["high"] for each in found]) < 0.98
    assert 0.02 < np.mean([each["p"] < 0.05 for each in found]) < 0.08


@pytest.mark.parametrize("papers", [80, 3_000])
def test_with_many_papers_the_interval_is_the_t_interval_of_their_means(papers):
    values, labels = clustered(np.random.default_rng(1), papers)
    low, high = stats.ttest_1samp(values.reshape(papers, -1).mean(axis=1), 0).confidence_interval()
    (found,) = means(values, labels)
    assert [found["low"], found["high"]] == pytest.approx([low, high], abs=0.06 * (high - low))
    assert means(values, labels) == [found] != means(values, labels, seed=1)


def test_few_papers_get_an_exact_p_and_no_interval():
    ours, theirs = np.array([[0.5], [0.4], [0.1], [0.6]]), np.array([[0.2], [0.3], [0.3], [0.1]])
    exact = stats.permutation_test((ours[:, 0] - theirs[:, 0],), np.mean, permutation_type="samples")
    (found,) = differences(ours, theirs, "abcd")
    assert found == {
        "value": pytest.approx(0.175),
        "low": None,
        "high": None,
        "p": pytest.approx(exact.pvalue),
    }


def test_one_paper_gets_no_p_however_many_slides_it_has():
    found = differences([[1, 1], [2, 2], [np.nan, 3]], np.zeros((3, 2)), "aab")
    assert [(each["value"], each["p"]) for each in found] == [(1.5, None), (2, 0.5)]


def test_missing_values_are_left_out_and_not_taken_for_zero():
    found = means([[1, np.nan], [np.nan, np.nan], [3, np.nan]], "aab")
    assert [each["value"] for each in found] == [2, None]
