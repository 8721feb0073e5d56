"""The standings in words and tables. Every part of a report takes its order of systems from here."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import TypeVar

from d2s_eval.stats.blocks import Block, Paragraph, Table
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.report.wording import UNDEFINED, Names, capitalized, count, interval, number, source_noun
from d2s_eval.stats.schema import Dimension, Mean, Pair, RatingsResult, Standing, SystemScores

Row = TypeVar("Row", bound=Mean | SystemScores)


def order_of(data: Dimension) -> list[str]:
    """List a dimension's systems, best first."""
    return [row["system"] for row in data["standings"]]


def best_first(rows: Iterable[Row], data: Dimension) -> list[Row]:
    order = order_of(data)
    return sorted(rows, key=lambda row: order.index(row["system"]))


def places(pair: Pair, data: Dimension) -> list[int]:
    """Return the places of a pair's two systems, the better one first."""
    order = order_of(data)
    return sorted([order.index(pair["a"]), order.index(pair["b"])])


def lead(pair: Pair, data: Dimension) -> int:
    """Return 1 if the pair's first system stands above its second, and otherwise -1."""
    order = order_of(data)
    return 1 if order.index(pair["a"]) < order.index(pair["b"]) else -1


def standings_at_a_glance(result: RatingsResult, name: Names) -> Table:
    def cell(row: Standing | None) -> str:
        return f"{name(row['system'])}: {number(row['estimate'])}" if row else UNDEFINED

    columns = [data["standings"] for data in result["dimensions"].values()]
    rows = [[str(place), *map(cell, row)] for place, row in enumerate(zip_longest(*columns), 1)]
    header = ["Place", *map(capitalized, result["dimensions"])]
    return Table("Standings, with mean ratings adjusted for raters and items", header, rows, len(header))


def standings_in_full(title: str, data: Dimension, name: Names) -> Iterator[Block]:
    yield Table(
        f"{title}: standings, from all {count(data['n_ratings'], 'rating')}",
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


def adjustment(data: Dimension) -> str:
    """Say how the adjusted mean was found, to follow "The adjusted mean"."""
    method = "the mixed model"
    if model_of(data)["status"] != "ok":
        method = "least squares" if data["within_rounds"] else "penalised least squares"
    met = "rounds that a system was in" if data["within_rounds"] else "raters and items that a system met"
    return f"allows for the {met}, by {method}"


def interval_meaning(data: Dimension) -> str:
    if all(row["ci_low"] is None for row in data["standings"]):
        return "There are too few ratings for intervals."
    over = f"raters and {source_noun(data)}s"
    if not data["within_rounds"]:
        return f"Intervals are over {over}."
    if model_of(data)["status"] != "ok":
        over = "raters"
    return f"Intervals are over {over}, for the distance from the systems' average."
