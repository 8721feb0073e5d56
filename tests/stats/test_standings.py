"""The standings, and the agreement of every figure, table and sentence with the verdicts."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from benchmarks.simulated_studies import simulate
from d2s_eval.stats import mixed
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.figures import draw_figure
from d2s_eval.stats.latex import latex_tables
from d2s_eval.stats.report import build_report
from tests.stats.r_answers import study

pytestmark = pytest.mark.filterwarnings("error")
SYSTEM = r"s\d\d"
CLAIM = re.compile(rf"({SYSTEM}) (?:is rated higher than|above|over) ({SYSTEM})")


def quality(ratings, **options):
    return analyze(ratings, **options)["dimensions"]["quality"]


def column(rows, key):
    return [row[key] for row in rows]


def blocks_of(result):
    return [block for section in build_report(result).sections for block in section.blocks]


def unfair_study(seed):
    """Give each system its own share of the raters and papers. Weak systems get the kind and the easy ones."""
    rng = np.random.default_rng(seed)
    means = rng.permutation(np.linspace(-1, 1, 3 + seed % 2))
    ratings = simulate(seed, raters=20, papers=12, papers_per_rater=4, means=means, likert=False)
    rater, paper, system = (ratings[name].str[1:].astype(int) for name in ("rater", "paper", "system"))
    kindness, ease = rng.normal(0, 2 * (seed % 3 > 0), 20)[rater], rng.normal(0, 2, 12)[paper]
    kept = (means[system] * kindness < 1) & (means[system] * ease < rng.uniform(0.2, 1.5))
    if seed % 4 == 0:  # Rounds show subsets.
        kept &= ratings.position < len(means)
    if seed % 5 == 0:  # Rounds show one system.
        kept &= ratings.position == 1
    return ratings.assign(score=ratings.score + kindness + ease)[kept]


def in_order(systems):
    return set(combinations(systems, 2))


def orders_in_words(result):
    """Collect each (higher, lower) that a sentence states, or that a table or a list puts in that order."""
    found = set(CLAIM.findall(repr(build_report(result))))
    for block in blocks_of(result):
        if block.kind == "table" and block.header[0] in ("System", "Place"):
            found |= in_order(re.findall(SYSTEM, repr(block.rows)))
        elif block.kind == "figure":
            found |= in_order(re.findall(SYSTEM, block.alt))
        elif block.kind == "quote":
            for listed in re.findall(r"From highest to lowest(.*?)\)\.(?: |$)", block.text):
                found |= in_order(re.findall(SYSTEM, listed))
    for table in latex_tables(build_report(result)).split(r"\begin{table}"):
        found |= in_order(re.findall(rf"^({SYSTEM}) &", table, re.MULTILINE))
    return found


def orders_in_figures(result):
    """Collect each (higher, lower) that a figure shows, by its rows or by where its marks lie."""
    found = set()
    for name in (block.name for block in blocks_of(result) if block.kind == "figure"):
        [axes] = draw_figure(result, name).axes
        labels = [label.get_text() for label in axes.get_yticklabels()]
        marks = {
            labels[line.get_ydata()[0]]: line.get_xdata()[0]
            for line in axes.lines
            if len(line.get_xdata()) == 1
        }
        if name == "differences":
            for label, difference in marks.items():
                pair = tuple(re.findall(SYSTEM, label))
                found |= {pair, pair if difference > 0 else pair[::-1]}
        else:
            assert axes.yaxis_inverted()
            found |= in_order(labels) | in_order(sorted(marks, key=marks.get, reverse=True))
    return found


def test_nothing_orders_a_pair_against_its_verdict():
    traps = 0
    for seed in range(20):
        ratings = unfair_study(seed)
        if seed % 2:  # Points on a scale bring the figure of scores.
            ratings["score"] = (ratings.score / 1.5 + 3.5).round().clip(1, 11)
        result = analyze(ratings)
        found = result["dimensions"]["quality"]
        held = [verdict for verdict in found["verdicts"] if verdict["outcome"] == "holds"]
        right = {(v["a"], v["b"]) if v["estimate"] > 0 else (v["b"], v["a"]) for v in held}
        wrong = {pair[::-1] for pair in right}

        for shown in (
            in_order(column(found["standings"], "system")),
            orders_in_words(result),
            orders_in_figures(result),
        ):
            assert right <= shown, seed
            assert not wrong & shown, seed
        by_raw = sorted(found["standings"], key=lambda row: -row["raw"])
        traps += bool(wrong & in_order(column(by_raw, "system")))
    assert traps >= 5  # Plain means would have failed this test.


def test_shared_items_that_contradict_all_the_ratings_give_no_verdict():
    ratings, _ = study("shared_items_disagree")
    on_shared = quality(ratings[ratings.paper < "p04"])["verdicts"][0]
    assert (on_shared["outcome"], on_shared["estimate"] > 0) == ("holds", True)

    result = analyze(ratings)

    found = result["dimensions"]["quality"]
    assert column(found["standings"], "system") == ["s01", "s02", "s00"]
    assert (found["verdicts"][0]["outcome"], found["verdicts"][0]["untested"]) == (
        "not_shown",
        "contradicted",
    )
    assert "and all the ratings in the other" in blocks_of(result)[0].text


@pytest.mark.parametrize("fitted", [True, False])
def test_in_a_balanced_study_the_standings_are_the_plain_means(fitted):
    ratings = simulate(0, means=(0, 1, 0.5), papers=24, team=2)
    standings = quality(ratings, mixed=fitted)["standings"]
    plain = ratings.groupby("system").score.mean().sort_values(ascending=False)
    assert column(standings, "system") == list(plain.index)
    for key in ("estimate", "raw"):
        assert column(standings, key) == pytest.approx(list(plain))
    assert all(row["ci_low"] < row["estimate"] < row["ci_high"] for row in standings)


def test_the_raw_mean_counts_each_output_once():
    rows = [("ann", 1, 5), ("ben", 1, 5), ("cat", 1, 5), ("ann", 2, 1)]
    ratings = pd.DataFrame(rows, columns=["rater", "item", "score"]).assign(system="elm", dimension="quality")
    assert column(quality(ratings)["standings"], "raw") == [3]


def test_where_most_raters_lack_a_system_the_papers_method_gives_no_numbers():
    crowd, _ = study("crowd")
    contrary = simulate(2, raters=3, means=(0, -1, -0.5, 0.5))
    result = analyze(pd.concat([crowd, contrary.assign(rater=contrary.rater + "x")]))

    found, text = result["dimensions"]["quality"], repr(build_report(result))
    assert column(found["standings"], "system")[0] == "s01"
    assert (found["means"], found["rater_means"], found["friedman"]) == ([], {}, None)
    assert found["anova"] == {"status": "most_raters_dropped"}
    assert (
        "does not apply. It keeps only the raters who rated every system, and would drop 24 of the 27" in text
    )
    assert "Following Sun" not in text


def test_a_dropped_rater_still_counts_for_the_pairs_that_they_rated():
    result = analyze(study("one_rater_lacks_a_system")[0])
    found = result["dimensions"]["quality"]
    assert [verdict["these"]["df"] for verdict in found["verdicts"]] == [11, 10, 10]
    assert "complete-rater means, of the 11 raters who rated every system" in repr(build_report(result))


def test_each_dimension_is_drawn_in_its_own_order():
    ratings = pd.concat(
        [simulate(0, means=(0, 2), dimensions=["a"]), simulate(0, means=(2, 0), dimensions=["b"])]
    )
    for name in ("means", "scores"):
        panels = draw_figure(analyze(ratings, mixed=False), name).axes
        labels = [[label.get_text() for label in axes.get_yticklabels()] for axes in panels]
        assert labels == [["s01", "s00"], ["s00", "s01"]]


@pytest.mark.parametrize(
    ("name", "opening", "advice"),
    [
        (
            "items_name_outputs",
            "No item is shared by two systems.",
            "give all the outputs for one input the same",
        ),
        ("two_raters", "The verdicts are for these raters only. No verdict about new raters", "Add raters."),
        (
            "one_paper",
            "No verdict about new raters and new papers could be reached",
            "Have more papers rated.",
        ),
    ],
)
def test_the_overview_opens_with_what_stood_in_the_way(name, opening, advice):
    first = blocks_of(analyze(study(name)[0]))[0]
    assert (first.kind, first.text.startswith(opening), advice in first.text) == ("notice", True, True)


def test_a_study_too_large_for_the_model_is_still_adjusted(monkeypatch):
    ratings = simulate(0, raters=40, means=(1, 0), last_system_papers=4, likert=False)
    ratings.loc[ratings.paper < "p04", "score"] += 3
    monkeypatch.setattr(mixed, "MAX_EFFECTS", 10)

    result = analyze(ratings)

    assert blocks_of(result)[0].kind == "table"
    better, worse = result["dimensions"]["quality"]["standings"]
    assert (better["system"], better["raw"] < worse["raw"]) == ("s00", True)


@pytest.mark.parametrize("labels", ["0 1 2 3 4 5", "-3 -2 -1 1 2 3", "0 0.2 0.4 0.6 0.8 1", "5 4 3 2 1 0"])
def test_a_scale_of_numbers_reports_those_numbers(labels):
    scale, ratings = labels.split(), simulate(0, means=(1, 0))
    values = np.array(scale, float)
    ratings["score"] = values[ratings.score.astype(int) - 1]

    result = analyze(ratings, scale=scale, mixed=False)

    first = result["dimensions"]["quality"]["by_system"][0]
    scores = ratings.score[ratings.system == "s00"]
    assert result["scale"] == {"points": sorted(values), "labels": sorted(scale, key=float)}
    assert (first["mean"], first["counts"]) == (
        pytest.approx(scores.mean()),
        [sum(scores == v) for v in sorted(values)],
    )
    assert list(draw_figure(result, "means").axes[0].get_xticks()) == sorted(values)
    with pytest.raises(ValueError, match=f"not a point from {values.min():g} to {values.max():g}"):
        analyze(ratings.assign(score=6), scale=scale)
