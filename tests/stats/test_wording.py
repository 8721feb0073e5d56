"""What a report says where the plain wording would mislead."""

import pandas as pd
import pytest

from benchmarks.simulated_answers import TYPES
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.blocks import Figure, Notice, Paragraph, Quote, Table, Verdicts
from d2s_eval.stats.figures import draw_figure
from d2s_eval.stats.report import build_report
from tests.stats.test_questions import blocks, only

DESIGN = {"raters": 6, "papers": 4, "means": (0, 1.5, -1.5)}


def scores(rows):
    return pd.DataFrame(rows, columns=["rater", "item", "system", "score"]).assign(dimension="quality")


@pytest.mark.parametrize(
    ("raters", "added", "is_early", "blames_column"),
    [(4, {"trial": None}, True, False), (2, {}, True, True), (4, {}, False, True)],
)
def test_an_early_look_says_that_too_few_raters_have_finished(raters, added, is_early, blames_column):
    rows = [(r, f"{r}-{i}", "ab"[i % 2], (r + i * i) % 5) for r in range(raters) for i in range(4)]
    text = blocks(analyze(scores(rows), mixed=False) | added, Notice)[0].text
    assert text.startswith("Too few raters have finished") == is_early
    assert ("item column" in text) == blames_column


def test_equal_estimates_share_a_place():
    rows = [(r, i, s, r + i + (s != "c")) for r in range(3) for i in range(2) for s in "abc"]
    both = pd.concat([scores(rows), scores(rows).assign(dimension="other")])
    table = blocks(analyze(both, mixed=False), Table)[0]
    assert [row[:2] for row in table.rows] == [
        ["1", "a and b: 2.50 (rank\N{NBSP}1–3,\N{NBSP}a), tied"],
        ["3", "c: 1.50 (rank\N{NBSP}1–3,\N{NBSP}a)"],
    ]


@pytest.mark.parametrize(("growth", "is_remarked"), [(1, False), (1.2, True)])
def test_a_gap_that_is_far_from_the_standings_says_so(growth, is_remarked):
    rows = [(r, i, s, 1 + (s == "a") * (2 + r % 2 + i % 2)) for r in range(6) for i in range(4) for s in "ab"]
    result = analyze(scores(rows[:8] + rows[14:]), mixed=False)
    only(result)["standings"][0]["estimate"] *= growth
    first, second = (row["estimate"] for row in only(result)["standings"])
    (verdict,) = blocks(result, Verdicts)[0].items
    assert verdict.outcome == "these_raters"
    assert (f"put the gap at {first - second:.2f}." in verdict.detail) == is_remarked


@pytest.mark.parametrize("positions", [(1, 1), (1, 2)])
def test_methods_give_the_categories_and_weights_of_errors(positions):
    marks = [("Style", "Minor", 1), ("Sense", "Minor", 1), ("Commas", "Minor", 0.1), ("Sense", "Major", 5)]
    spans = pd.DataFrame(
        [
            ("r", i, *shown, *mark)
            for i, mark in enumerate(marks)
            for shown in zip("ab", positions, strict=True)
        ],
        columns=["rater", "item", "system", "position", "category", "severity", "weight"],
    ).assign(dimension="errors")
    text = blocks(analyze(spans=spans, mixed=False), Quote)[0].text
    assert "of the categories “Sense”, “Style” and “Commas”." in text
    assert "1 for “Minor” errors (but 0.1 in “Commas”) and 5 for “Major” errors." in text
    assert ("shown one at a time" in text) == (positions == (1, 1))


def test_outputs_without_any_error_have_no_weights():
    spans = scores([("r", 1, "a", 0), ("r", 1, "b", 0)]).rename(columns={"score": "weight"})
    assert "The weight was" not in blocks(analyze(spans=spans, mixed=False), Quote)[0].text


@pytest.mark.parametrize("kind", ["preference", "best-worst"])
def test_a_report_has_no_words_of_another_kind_of_study(kind):
    ((name, table),) = TYPES[kind](1, **DESIGN).items()
    result = analyze(**{name: table.drop(columns="paper")})
    text = repr([*blocks(result, Table), *blocks(result, Paragraph)]).lower()
    assert ("best–worst" in text) == (kind == "best-worst")
    assert "paper" not in text


def test_the_overview_ranks_systems_on_yes_or_no_and_on_no_other_options():
    several, yes_no = (TYPES[kind](1, **DESIGN)["options"] for kind in ("several", "yes-no"))
    result = analyze(options=pd.concat([several, yes_no], ignore_index=True))
    places, shares, *_ = blocks(result, Table)
    assert places.caption == "Standings on faithful, by the share of “yes”"
    assert "the standings were" not in blocks(result, Quote)[1].text
    assert shares.header == ["System", "dull", "long", "vague", "rude"]
    assert [row[0] for row in shares.rows] == ["s00", "s01", "s02"]
    assert len(draw_figure(result, "means").axes) == 1

    overview = build_report(analyze(options=several)).sections[0].blocks
    assert "means" not in [block.name for block in overview if isinstance(block, Figure)]
    assert "Place" not in [block.header[0] for block in overview if isinstance(block, Table)]


def test_verdicts_on_one_option_of_several_name_it():
    result = analyze(**TYPES["several"](1, **DESIGN))
    assert blocks(result, Table)[1].header == ["Pair", "Faults: “dull”"]
    assert draw_figure(result, "differences").axes[0].get_title() == "Faults: “dull”"
