"""Draws the figures that belong to one question: wins, options, errors, and a slider's distribution."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from d2s_eval.stats.drawing import BLUE, ORANGE, SYSTEM_COLOURS, draw_interval, row_panels, wrap
from d2s_eval.stats.report.measures import measure_of
from d2s_eval.stats.report.spans import NO_KIND
from d2s_eval.stats.report.standings import best_first, order_of
from d2s_eval.stats.report.wording import Names, capitalized
from d2s_eval.stats.schema import (
    Dimension,
    HeadToHeadDimension,
    OptionsDimension,
    ScoreDimension,
    SpansDimension,
)

MOST_CATEGORIES = 8
MOST_OPTIONS_APART = 12


def draw_question(title: str, data: Dimension, name: Names) -> Figure:
    title = capitalized(title)
    if data["type"] == "options":
        return _options(title, data, name)
    figure, (axes,) = row_panels([title], [[wrap(name(system), 28) for system in order_of(data)]])
    if data["type"] == "spans":
        _errors(axes, data)
    elif data["type"] == "scale" or data["type"] == "slider":
        _distribution(axes, data)
    elif data["type"] == "preference" or data["type"] == "best_worst" or data["type"] == "ranking":
        _wins(axes, data)
    figure.legend(loc="outside lower center", ncols=2 if data["type"] == "spans" else 3, fontsize=8)
    return figure


def _stack(axes: Axes, parts: list[tuple[str, list[float], str]]) -> None:
    """Stack bars from the left. Each part has a label, a width for each row, and a colour."""
    left = np.zeros(len(parts[0][1]))
    for label, widths, colour in parts:
        # Matplotlib leaves a label that starts with an underscore out of the legend.
        axes.barh(
            range(len(left)),
            widths,
            0.7,
            left,
            color=colour,
            edgecolor="white",
            linewidth=0.4,
            label=f" {label}",
        )
        left = left + widths


def _wins(axes: Axes, data: HeadToHeadDimension) -> None:
    counts = np.array([[r["wins"], r["ties"], r["losses"]] for r in best_first(data["by_system"], data)])
    shares = (counts / counts.sum(axis=1, keepdims=True)).T.tolist()
    parts = zip(("Won", "Tied", "Lost"), shares, (BLUE, "#d1d1d1", ORANGE), strict=True)
    _stack(axes, [part for part in parts if any(part[1])])
    axes.set(xlim=(0, 1), xlabel="Share of its head-to-head results")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _errors(axes: Axes, data: SpansDimension) -> None:
    systems = best_first(data["by_system"], data)
    categories = sorted(data["by_category"], key=lambda row: -row["n_errors"])
    rates = np.array(
        [[100 * row["by_system"][s["system"]] / s["n_ratings"] for s in systems] for row in categories]
    )
    labels = [wrap(row["name"] or NO_KIND, 40) for row in categories]
    parts = list(zip(labels, rates.tolist(), SYSTEM_COLOURS[:MOST_CATEGORIES], strict=False))
    if len(rest := rates[MOST_CATEGORIES:]):
        parts.append(
            (labels[-1] if len(rest) == 1 else f"{len(rest)} others", rest.sum(axis=0).tolist(), "#bbbbbb")
        )
    _stack(axes, parts)
    axes.set_xlabel("Errors for each 100 judgements (fewer is better)")
    figure = axes.get_figure(root=True)
    assert figure
    figure.set_figheight(figure.get_figheight() + 0.1 * len(parts))


def _distribution(axes: Axes, data: ScoreDimension) -> None:
    assert data["range"]
    rows, noun = best_first(data["by_system"], data), measure_of(data).noun
    shares = np.array([np.array(row["histogram"]) / row["n_ratings"] for row in rows])
    edges = np.linspace(data["range"][0], data["range"][1], shares.shape[1] + 1)
    for place, heights in enumerate(-0.75 * shares / shares.max()):
        label = None if place else f"Share of {noun}s"
        axes.bar(
            edges[:-1],
            heights,
            np.diff(edges),
            place + 0.3,
            align="edge",
            color="#88ccee",
            ec="white",
            label=label,
        )
    low, median, high = np.array([row["quartiles"] for row in rows]).T
    below = np.arange(len(rows)) + 0.3
    axes.hlines(below, low, high, color="#222222", linewidth=1.5, label="Middle half")
    axes.plot(median, below, "o", color="#222222", markersize=4, label="Median", clip_on=False)
    axes.set(xlim=(edges[0], edges[-1]), xlabel=noun.capitalize())
    figure = axes.get_figure(root=True)
    assert figure
    figure.set_figheight(figure.get_figheight() + 0.15 * len(rows))


def _options(title: str, data: OptionsDimension, name: Names) -> Figure:
    options = data["options"]
    if len(data["systems"]) < 2 or len(options) > MOST_OPTIONS_APART:
        figure, panels = row_panels([title], [[wrap(option["option"], 28) for option in options]])
        for place, option in enumerate(options):
            panels[0].barh(place, option["share"], 0.6, color="#88ccee")
            draw_interval(panels[0], place, option, "#222222", 1.2)
    else:
        systems = list(dict.fromkeys([*order_of(data), *data["systems"]]))
        labels = [wrap(name(system), 28) for system in systems]
        figure, panels = row_panels([option["option"] for option in options], [labels] * len(options))
        for axes, option in zip(panels, options, strict=True):
            for row in option["standings"]:
                axes.barh(systems.index(row["system"]), row["raw"], 0.6, color="#88ccee")
                draw_interval(axes, systems.index(row["system"]), row, "#222222", 1.2)
    for axes in panels:
        axes.set(xlim=(0, 1), xlabel="Share of answers")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
