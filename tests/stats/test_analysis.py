import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.simulated_studies import rank_by_score, simulate
from d2s_eval.stats.agreement import analyze_labels, ordinal_alpha
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.frames import read_scores
from d2s_eval.stats.latex import latex_tables
from d2s_eval.stats.report import build_report
from tests.stats.comparing import assert_same

pytestmark = pytest.mark.filterwarnings("error")
COLUMNS = ["rater", "paper", "item", "system", "dimension", "score", "position"]


def assert_reportable(result):
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    report = build_report(result)
    words = set(repr(report).replace("'", " ").replace(",", " ").split())
    assert not words & {"nan", "inf", "None."}
    latex_tables(report)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.tuples(*[st.integers(1, 4)] * 5), st.floats(0.1, 1), st.integers(0, 999), st.booleans())
def test_any_small_study_gives_a_report(shape, filled, seed, papers):
    *levels, points = shape
    rng = np.random.default_rng(seed)
    ratings = pd.MultiIndex.from_product(map(range, levels), names=COLUMNS[:4]).to_frame(index=False)
    ratings = ratings.assign(dimension="q", score=rng.integers(points, size=len(ratings)) + 1)
    ratings = ratings.assign(position=rng.integers(2, size=len(ratings)))[rng.random(len(ratings)) < filled]
    if not papers:
        ratings = ratings[ratings.paper == 0].drop(columns="paper")

    result = analyze(ratings, rankings=ratings.rename(columns={"score": "rank"}), excluded=["3"])

    assert_reportable(result)
    for verdict in result["dimensions"].get("q", {"verdicts": []})["verdicts"]:
        if test := verdict["general"]:
            assert (verdict["outcome"] == "holds") == (test["ci_low"] > 0 or test["ci_high"] < 0)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(st.tuples(st.integers(0, 3), st.integers(0, 7)), st.sampled_from("abc")))
def test_any_small_set_of_labels_gives_a_report(labels):
    rows = [(*key, label) for key, label in labels.items()]
    assert_reportable(analyze_labels(pd.DataFrame(rows, columns=["annotator", "item", "label"])))


def test_no_ratings():
    result = analyze(pd.DataFrame(columns=COLUMNS), rankings=pd.DataFrame(columns=[*COLUMNS[:4], "rank"]))
    assert (result["status"], result["dimensions"], result["rankings"]) == ("no_ratings", {}, None)
    assert "no ratings yet" in build_report(result).sections[0].blocks[0].text


def test_raters_who_agree_exactly_give_a_sentence():
    ratings = simulate(0)
    ratings["score"] = ratings.groupby(["item", "system"]).score.transform("first")
    result = analyze(ratings)
    assert result["dimensions"]["quality"]["krippendorff"]["alpha"] == 1
    assert result["dimensions"]["quality"]["lmm_interactions"]["status"] == "failed"
    assert_reportable(result)


def test_row_order_and_item_names_that_repeat_across_papers_do_not_matter():
    ratings = simulate(2, means=(1, 0, 0), last_system_papers=5)
    renamed = ratings.assign(item=ratings.item.str[1:].astype(int) % 5).sample(frac=1, random_state=0)
    expected = analyze(ratings)
    expected["dimensions"]["quality"]["krippendorff"].pop("ci_low")
    expected["dimensions"]["quality"]["krippendorff"].pop("ci_high")
    assert_same(analyze(renamed), expected)


@pytest.mark.parametrize("unit", [1e-4, 1e6])
def test_the_unit_of_the_scores_does_not_matter(unit):
    ratings = simulate(2, means=(0.5, 0, 0))
    p_values = [
        [verdict["general"]["p"] for verdict in analyze(frame)["dimensions"]["quality"]["verdicts"]]
        for frame in (ratings, ratings.assign(score=(ratings.score + 50) * unit))
    ]
    assert p_values[1] == pytest.approx(p_values[0], abs=1e-4)


def test_blank_papers_mean_none_and_dimensions_keep_their_order():
    ratings = simulate(0, dimensions=("z", "a"))
    result = analyze(ratings.assign(paper=None))
    assert result == analyze(ratings.drop(columns="paper"))
    assert list(result["dimensions"]) == ["z", "a"]


def test_rows_without_a_score_are_counted():
    ratings = simulate(0)
    result = analyze(ratings.assign(score=ratings.score.mask(ratings.index < 3)))
    assert result["n_without_score"] == 3
    assert result["dimensions"] == analyze(ratings[3:])["dimensions"]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda r: r.drop(columns="system"), "need a column named 'system'"),
        (lambda r: r.assign(score="good"), "row 0 of the ratings, the score is not a number"),
        (lambda r: r.assign(score=np.inf), "the score is not a number"),
        (lambda r: r.assign(score=7), "not a point from 1 to 6"),
        (lambda r: r.assign(rater=r.rater.mask(r.index == 4)), "row 4 of the ratings, the rater is blank"),
        (lambda r: r.assign(system=r.index), "384 systems; the limit is 50"),
        (lambda r: r.assign(excluded="maybe"), "neither true nor false"),
        (lambda r: r.assign(excluded=r.index == 0), "excluded only in other rows"),
    ],
)
def test_a_bad_frame_is_refused_in_plain_words(spoil, message):
    with pytest.raises(ValueError, match=message):
        analyze(spoil(simulate(0)), scale="abcdef")


def test_the_effect_of_position_is_found_even_when_a_good_system_tends_to_come_first():
    ratings = simulate(0, raters=80, position_effect=-0.2, means=(2, 0, 0, 0), likert=False)
    ratings = ratings[(ratings.system != "s00") | (ratings.position < 3)]
    effect = analyze(ratings, mixed=False)["dimensions"]["quality"]["position"]
    assert -0.3 < effect["ci_low"] < -0.2 < effect["ci_high"] < -0.1


def test_a_fixed_order_has_no_effect_of_position():
    ratings = simulate(0)
    fixed = ratings.assign(position=ratings.system.str[1:].astype(int))
    assert analyze(fixed, mixed=False)["dimensions"]["quality"]["position"]["status"] == "confounded"


def test_alpha_intervals_cover_chance_agreement_and_follow_the_seed():
    ratings = simulate(0, raters=20)

    def alpha(seed):
        shuffled = ratings.assign(score=np.random.default_rng(seed).permutation(ratings.score))
        return ordinal_alpha(read_scores(shuffled, "score", "ratings"), seed)

    intervals = [alpha(seed) for seed in range(60)]
    assert 51 <= sum(found["ci_low"] < 0 < found["ci_high"] for found in intervals) < 60
    assert alpha(0) == intervals[0]
    reported = analyze(ratings, mixed=False, seed=7)["dimensions"]["quality"]["krippendorff"]
    assert reported == ordinal_alpha(read_scores(ratings, "score", "ratings"), 7)


def rankings_of(rounds):
    rows = [
        (n % 5, n, system, rank) for n, order in enumerate(rounds) for rank, system in enumerate(order, 1)
    ]
    rankings = pd.DataFrame(rows, columns=["rater", "item", "system", "rank"])
    return analyze(pd.DataFrame(columns=COLUMNS), rankings=rankings)["rankings"]


def test_a_system_seen_only_in_larger_rounds_is_not_marked_down():
    small = ["abc", "bca", "cab", "acb", "bac", "cba"]
    large = [order[:place] + "d" + order[place:] for order in small for place in range(4)]
    systems = rankings_of(small * 10 + large)["systems"]
    assert [row["mean_rank"] for row in systems] == pytest.approx([2.5] * 4)
    assert [row["strength"] for row in systems] == pytest.approx([0] * 4)
    assert [row["first_share"] for row in systems] == pytest.approx(
        [row["first_share_by_chance"] for row in systems]
    )


def test_a_system_that_never_lost_has_no_finite_strength():
    rankings = rankings_of(["abc", "acb", "abc"])
    assert rankings["status"] == "no_finite_strengths"
    assert rankings["wins"]["b"] == {"a": 0, "b": 0, "c": 2}
    assert [row["mean_rank"] for row in rankings["systems"]] == pytest.approx([1, 7 / 3, 8 / 3])


def test_strength_intervals_allow_for_papers_that_recur():
    empty = pd.DataFrame(columns=COLUMNS)
    studies = (simulate(seed, raters=30, papers=5) for seed in range(40))
    systems = [
        row for s in studies for row in analyze(empty, rankings=rank_by_score(s))["rankings"]["systems"]
    ]
    assert np.mean([row["ci_low"] < 0 < row["ci_high"] for row in systems]) > 0.92


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [
        ("d2s_eval.stats.report, d2s_eval.stats.latex", {"numpy", "pandas", "matplotlib"}),
        ("d2s_eval.stats.analysis", {"django", "matplotlib", "pingouin", "statsmodels"}),
        ("d2s_eval.stats.power", {"matplotlib", "pingouin", "statsmodels"}),
    ],
)
def test_imports_stay_light(module, unwanted):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"import sys, {module}; print(*sys.modules)"], text=True
    )
    assert not unwanted & set(loaded.split())


def test_pairwise_agreement_counts_every_pair_of_labels():
    given = {"ann": "yyny", "ben": "ynn ", "cat": " yny"}
    rows = [
        (name, item, label) for name, row in given.items() for item, label in enumerate(row) if label != " "
    ]
    pairwise = analyze_labels(pd.DataFrame(rows, columns=["annotator", "item", "label"]))["pairwise"]
    assert (pairwise["n_pairs"], pairwise["agreement"]) == (8, 6 / 8)
    assert [tuple(row.values()) for row in pairwise["annotators"]] == [
        ("ann", "ben", 3, 2 / 3),
        ("ann", "cat", 3, 1),
        ("ben", "cat", 2, 1 / 2),
    ]
