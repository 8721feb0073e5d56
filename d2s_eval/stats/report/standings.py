"""The standings in words and tables. Every part of a report takes its order of systems from here."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest
from typing import TypeVar

from d2s_eval.stats.blocks import Block, Paragraph, Table
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.report.measures import (
    PENALTY,
    is_plain_rating,
    measure_of,
    ranked,
    shown_value,
)
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.report.wording import (
    UNDEFINED,
    Names,
    capitalized,
    interval,
    listing,
    number,
    source_noun,
)
from d2s_eval.stats.schema import (
    Comparison,
    Dimension,
    Findings,
    Mean,
    Pair,
    Rank,
    RatingsResult,
    ScoreDimension,
    Standing,
    Summary,
    SystemErrors,
    SystemRecord,
    SystemScores,
)
from d2s_eval.wording import counted

MOST_QUESTIONS_ACROSS = 4  # With more, the overview's tables give each question a row, or are split.
MOST_SYSTEMS_IN_A_CELL = 5
Row = TypeVar("Row", bound=Mean | SystemScores | SystemRecord | SystemErrors)


def order_of(data: Findings) -> list[str]:
    """List a dimension's systems, best first."""
    return [row["system"] for row in data["standings"]]


def best_first(rows: Iterable[Row], data: Findings) -> list[Row]:
    order = order_of(data)
    return sorted(rows, key=lambda row: order.index(row["system"]))


def places(pair: Pair, data: Findings) -> list[int]:
    """Return the places of a pair's two systems, the better one first."""
    order = order_of(data)
    return sorted([order.index(pair["a"]), order.index(pair["b"])])


def lead(pair: Pair, data: Findings) -> int:
    """Return 1 if the pair's first system stands above its second, and otherwise -1."""
    order = order_of(data)
    return 1 if order.index(pair["a"]) < order.index(pair["b"]) else -1


def expected_sign(pair: Pair, data: Summary) -> int:
    """Return the sign that the standings give the pair's first system minus its second."""
    return -lead(pair, data) if data["lower_is_better"] else lead(pair, data)


def rank_range(rank: Rank) -> str:
    best, worst = rank["best_rank"], rank["worst_rank"]
    return str(best) if best == worst else f"{best}–{worst}"


def _by_place(data: Dimension, name: Names) -> Iterator[str]:
    """Say who is in each place. Equal estimates share a place, and the places that they pass over are empty."""
    measure, ranks = measure_of(data), {rank["system"]: rank for rank in data["ranks"]}

    def figures(row: Standing) -> str:
        text = measure.value(shown_value(row))
        if measure is PENALTY:
            text += f" (plain mean {number(row['raw'])})"
        rank = ranks[row["system"]]
        return (
            f"{text} (rank\N{NBSP}{rank_range(rank)},\N{NBSP}{rank['groups']})" if data["verdicts"] else text
        )

    def entry(rows: Iterable[Standing]) -> str:
        return "; ".join(
            f"{listing(name(row['system']) for row in alike)}: {text}"
            for text, alike in groupby(rows, figures)
        )

    if len(data["standings"]) > MOST_SYSTEMS_IN_A_CELL:  # The ranges of ranks show any tie.
        yield from (entry([row]) for row in data["standings"])
        return
    for _, equals in groupby(data["standings"], lambda row: round(shown_value(row), 8)):
        first, *rest = equals
        yield f"{entry([first, *rest])}, tied" if rest else entry([first])
        yield from ("" for _ in rest)


def standings_at_a_glance(result: RatingsResult, name: Names) -> Iterator[Table]:
    """Lead with the standings, each system's range of ranks, and the groups that cannot be told apart."""
    dimensions = ranked(result)
    if len(dimensions) == 1 and len(result["systems"]) > 1:
        yield _one_question(*next(iter(dimensions.items())), name)
        return
    columns = [list(_by_place(data, name)) for data in dimensions.values()]
    if is_plain_rating(result):
        caption = "Standings, with mean ratings adjusted for raters and items"
        titles = list(map(capitalized, dimensions))
    else:
        caption = "Standings"
        titles = [f"{capitalized(title)}: {measure_of(data).name}" for title, data in dimensions.items()]
    if len(result["systems"]) > 1:
        caption += ". Systems that share a letter were not told apart"
    if len(dimensions) > MOST_QUESTIONS_ACROSS and len(result["systems"]) <= MOST_SYSTEMS_IN_A_CELL:
        rows = [[title, "; ".join(filter(None, cells))] for title, cells in zip(titles, columns, strict=True)]
        yield Table(caption, ["Question", "From first to last"], rows, 2)
        return
    for first in range(0, len(titles), MOST_QUESTIONS_ACROSS):
        part = slice(first, first + MOST_QUESTIONS_ACROSS)
        rows = [
            [str(place), *(cell or UNDEFINED for cell in row)]
            for place, row in enumerate(zip_longest(*columns[part]), 1)
            if any(row)
        ]
        yield Table(caption, ["Place", *titles[part]], rows, len(titles[part]) + 1)


def _one_question(title: str, data: Dimension, name: Names) -> Table:
    measure = measure_of(data)
    rows = [
        [
            name(row["system"]),
            rank_range(rank),
            rank["groups"],
            measure.value(shown_value(row)),
            measure.bounds(row["ci_low"], row["ci_high"]),
            *([number(row["raw"])] if measure is PENALTY else []),
        ]
        for row, rank in zip(data["standings"], data["ranks"], strict=True)
    ]
    header = [
        "System",
        "Ranks",
        "Groups",
        "Estimate",
        "95% CI",
        *(["Plain mean"] if measure is PENALTY else []),
    ]
    return Table(f"Standings on {title}, by the {measure.name}", header, rows, 3)


def standings_in_full(title: str, data: ScoreDimension, name: Names) -> Iterator[Block]:
    direction = " (lower is better)" if data["lower_is_better"] else ""
    yield Table(
        f"{title}: standings{direction}, from all {counted(data['n_ratings'], measure_of(data).noun)}",
        ["System", "Adjusted mean", "95% CI", "Plain mean"],
        [
            [
                name(row["system"]),
                number(row["estimate"]),
                interval(row["ci_low"], row["ci_high"]),
                number(row["raw"]),
            ]
            for row in data["standings"]
        ],
    )
    yield Paragraph(
        f"The plain mean is over a system's outputs. The adjusted mean {adjustment(data)}. "
        f"{interval_meaning(data)} Judge a pair by its verdict, not by whether the intervals overlap."
    )


def adjustment(data: Comparison) -> str:
    """Say how the adjusted mean was found, to follow "The adjusted mean"."""
    method = "the mixed model"
    if model_of(data)["status"] != "ok":
        method = "least squares" if data["within_rounds"] else "penalised least squares"
    met = "rounds that a system was in" if data["within_rounds"] else "raters and items that a system met"
    return f"allows for the {met}, by {method}"


def interval_meaning(data: Comparison) -> str:
    if all(row["ci_low"] is None for row in data["standings"]):
        return "There are too few ratings for intervals."
    if data["n_raters_total"] == 1:
        return clustered_intervals(data)
    over = "raters" if data["n_items"] == 1 else f"raters and {source_noun(data)}s"
    if not data["within_rounds"]:
        return f"Intervals are over {over}."
    if model_of(data)["status"] != "ok":
        over = "raters"
    return f"Intervals are over {over}, for the distance from the systems' average."


def clustered_intervals(data: Findings) -> str:
    """Say what the intervals from clustered errors are over."""
    source = source_noun(data)
    if (data["n_papers"] or data["n_items"]) < FEWEST_TO_GENERALISE:
        return f"There are too few {source}s for intervals."
    if data["n_raters_total"] < FEWEST_TO_GENERALISE:
        return (
            f"With fewer than 3 raters, intervals are over {source}s alone, and say nothing of other raters."
        )
    return f"Intervals are over raters and {source}s."
