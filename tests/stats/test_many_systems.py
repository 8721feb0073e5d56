"""Ranges of ranks, groups, and the short report of many systems, through each interface."""

import json
from itertools import combinations

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

import d2s_eval
from benchmarks.question_rates import separate_items
from benchmarks.simulated_studies import simulate
from d2s_eval.stats.ranks import rank_ranges

PAIRS = list(combinations("abcdef", 2))


def ranks_where(differing, systems="abcdef"):
    verdicts = [
        {"a": a, "b": b, "outcome": "these_raters" if (a, b) in differing else "these_only"}
        for a, b in combinations(systems, 2)
    ]
    return rank_ranges([{"system": system} for system in systems], verdicts)


def test_ranks_and_groups_of_a_chain():
    found = ranks_where({("a", "c"), ("a", "d"), ("b", "d"), ("c", "d")}, "abcd")
    assert [(row["best_rank"], row["worst_rank"], row["groups"]) for row in found] == [
        (1, 2, "a"),
        (1, 3, "ab"),
        (2, 3, "b"),
        (4, 4, "c"),
    ]


@given(st.sets(st.sampled_from(PAIRS)))
@settings(max_examples=50, derandomize=True, deadline=None)
def test_systems_share_a_group_just_when_they_do_not_differ_and_a_range_holds_its_place(differing):
    found = ranks_where(differing)
    groups = {row["system"]: set(row["groups"]) for row in found}
    assert all(groups.values())
    assert {(a, b) for a, b in PAIRS if not groups[a] & groups[b]} == differing
    assert all(row["best_rank"] <= place <= row["worst_rank"] for place, row in enumerate(found, 1))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("many") / "ratings.csv"
    simulate(0, **separate_items(1, 60, 60), means=[each / 4 for each in range(-6, 6)]).to_csv(
        path, index=False
    )
    return path


def test_the_terminal_leads_with_the_result_and_lists_pairs_only_when_asked(table, capsys):
    call_command("analyze", str(table))
    short = capsys.readouterr().out
    call_command("analyze", str(table), "--details")
    assert "s11 − s00" in capsys.readouterr().out
    assert "s11 − s00" not in short
    assert all(
        words in "\n".join(short.splitlines()[:26]) for words in ("Ranks", "Groups", "s00", "of 66 pairs")
    )


def test_latex_leaves_the_pairs_out_and_html_folds_them(table):
    result = d2s_eval.analyze(table)
    assert "s11 $-$ s00" not in result.to_latex()
    assert "s11 $-$ s00" in result.to_latex(details=True)
    assert result.ranks.system.tolist() == result.standings.system.tolist()
    page = result._repr_html_()
    assert page.index("Ranks") < page.index("<details>") < page.index("s11 − s00")


def test_the_difference_reaches_the_command(table, capsys):
    call_command("analyze", str(table), "--json", "--difference", "quality=1.2")
    verdicts = json.loads(capsys.readouterr().out)["dimensions"]["quality"]["verdicts"]
    assert "equivalent" in {verdict["outcome"] for verdict in verdicts}
