"""Draws the figures that a report names."""

from collections.abc import Mapping
from functools import partial
from typing import cast

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, PercentFormatter

from d2s_eval.stats import blocks
from d2s_eval.stats.drawing import (
    BLUE,
    GREY,
    ORANGE,
    SYSTEM_COLOURS,
    Format,
    draw_interval,
    render,
    row_panels,
    wrap,
)
from d2s_eval.stats.power import PowerPlan
from d2s_eval.stats.question_figures import draw_question
from d2s_eval.stats.report import build_report, trial_mark
from d2s_eval.stats.report.measures import (
    STRENGTH,
    has_only_scores,
    measure_of,
    ranked,
    scored,
    shown_value,
    verdicts_title,
)
from d2s_eval.stats.report.standings import best_first, lead, order_of, places
from d2s_eval.stats.report.wording import Data, Names, capitalized, source_noun, these
from d2s_eval.stats.schema import Dimension, PairVerdict, RatingsResult, ScoreDimension

_OUTCOME_STYLES = {
    "holds": (BLUE, "o", BLUE),
    "these_raters": (BLUE, "s", "white"),
    "equivalent": ("#222222", "s", "#222222"),
    "these_only": (ORANGE, "D", ORANGE),
    "not_shown": (GREY, "o", "white"),
}


def render_figure(result: Data, name: str, format: Format, *, labels: Mapping[str, str] = {}) -> bytes:
    """Draw one of the `Figure` blocks of this result's report; any other name is a ValueError."""
    sections = build_report(result).sections
    if not any(
        isinstance(block, blocks.Figure) and block.name == name for s in sections for block in s.blocks
    ):
        raise ValueError(f"This result has no figure named {name!r}.")
    return render(partial(draw_figure, cast(RatingsResult, result), name, labels), format, trial_mark(result))


def draw_figure(result: RatingsResult, name: str, labels: Mapping[str, str] = {}) -> Figure:
    """Lay out a report's figure in matplotlib's current style, with the systems in the standings' order."""
    if name.startswith("dimension-"):  # A question has one figure at most, whose name holds its number.
        return draw_question(*list(result["dimensions"].items())[int(name.split("-")[1]) - 1], Names(labels))
    draw = {"means": _means, "differences": _differences, "scores": _scores, "ranks": _ranks}[name]
    return draw(result, Names(labels))


def render_power_figure(plan: PowerPlan, format: Format) -> bytes:
    """Draw the `Figure` block of `power_report(plan)`."""
    return render(partial(_power, plan), format)


def _power(plan: PowerPlan) -> Figure:
    figure = Figure(figsize=(5.5, 3.3))
    axes = figure.add_subplot()
    unit, outcome = ("items", "for these raters") if plan.panel else ("raters", "holds")
    axes.plot([getattr(size, unit) for size in plan.curve], [size.power for size in plan.curve], color=BLUE)
    axes.axhline(plan.target, color=GREY, linewidth=0.8, linestyle="--")
    if needed := plan.needed:
        count = getattr(needed, unit)
        axes.plot(count, needed.power, "o", color=BLUE)
        axes.annotate(f"{count:,} {unit}", (count, needed.power), (8, -14), textcoords="offset points")
    axes.set(xlabel=unit.capitalize(), ylabel=f"Chance of the verdict “{outcome}”", ylim=(0, 1.02))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    return figure


def _system_panels(dimensions: Mapping[str, Dimension], name: Names) -> tuple[Figure, list[Axes]]:
    rows = [[wrap(name(system), 28) for system in order_of(data)] for data in dimensions.values()]
    return row_panels(list(map(capitalized, dimensions)), rows)


def _means(result: RatingsResult, name: Names) -> Figure:
    dimensions = ranked(result)
    figure, panels = _system_panels(dimensions, name)
    for axes, (title, data) in zip(panels, dimensions.items(), strict=True):
        means, measure = list(map(shown_value, data["standings"])), measure_of(data)
        for place, (row, mean) in enumerate(zip(data["standings"], means, strict=True)):
            colour = SYSTEM_COLOURS[result["systems"].index(row["system"]) % len(SYSTEM_COLOURS)]
            draw_interval(axes, place, row, "#222222", 1.2)
            axes.plot(mean, place, "o", color=colour, markeredgecolor="#222222", markeredgewidth=0.6)
            label = axes.annotate(
                measure.value(mean), (mean, place), (0, 5), textcoords="offset points", ha="center", size=7.5
            )
            label.set_bbox({"facecolor": "white", "edgecolor": "none", "pad": 0.3})  # Over any line.
        axes.set_ylim(len(means) - 0.5, -0.7)
        axes.set_xlabel(wrap(measure.name[0].upper() + measure.name[1:], 32))
        if measure.is_share:
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        elif measure is STRENGTH:
            axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
        elif (own := scored(result).get(title)) and (points := own["points"]):
            axes.set_xticks(points)
            # An adjusted mean can lie off the scale.
            axes.set_xlim(min(points[0], *means) - 0.25, max(points[-1], *means) + 0.25)
    return figure


def _pair_label(verdict: PairVerdict, data: Dimension, name: Names) -> str:
    better, worse = (name(order_of(data)[place]) for place in places(verdict, data))
    label = f"{better} − {worse}"
    return wrap(label, 34) if len(label) <= 34 else f"{wrap(better, 56)}\n− {wrap(worse, 56)}"


def _differences(result: RatingsResult, name: Names) -> Figure:
    dimensions = {
        t: data for t, data in result["dimensions"].items() if any(v["general"] for v in data["verdicts"])
    }
    tested = [
        (data, sorted((v for v in data["verdicts"] if v["general"]), key=partial(places, data=data)))
        for data in dimensions.values()
    ]
    rows = [[_pair_label(verdict, data, name) for verdict in verdicts] for data, verdicts in tested]
    figure, panels = row_panels([verdicts_title(*each) for each in dimensions.items()], rows)
    for axes, (data, verdicts) in zip(panels, tested, strict=True):
        if result["scale"]["points"] and has_only_scores(result) and axes is not panels[0]:
            axes.sharex(panels[0])
        measure = measure_of(data)
        axes.axvline(0, color="#222222", linewidth=0.8)
        for place, verdict in enumerate(verdicts):
            test, sign = verdict["general"], lead(verdict, data) * (100 if measure.is_share else 1)
            assert test
            colour, marker, face = _OUTCOME_STYLES[verdict["outcome"]]
            axes.hlines(place, sign * test["ci_low"], sign * test["ci_high"], color=colour, linewidth=1.5)
            axes.plot(
                sign * test["estimate"], place, marker, color=colour, markerfacecolor=face, markersize=5
            )
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        label = f"Difference in {measure.unit.removeprefix('in ')}"
        axes.set_xlabel(wrap(f"{label} (below 0 is better)" if measure.lower_is_better else label, 34))
    meanings = {
        "holds": f"Holds for new raters and {source_noun(result)}s",
        "these_raters": "Only for these raters",
        "equivalent": "Equivalent",
        "these_only": f"Only on {these(result)}",
        "not_shown": "Not shown",
    }
    drawn = {verdict["outcome"] for _, verdicts in tested for verdict in verdicts}
    handles = [
        Line2D(
            [], [], color=colour, marker=marker, markerfacecolor=face, markersize=5, label=meanings[outcome]
        )
        for outcome, (colour, marker, face) in _OUTCOME_STYLES.items()
        if outcome in drawn
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, fontsize=8)
    return figure


def _scores(result: RatingsResult, name: Names) -> Figure:
    dimensions = {title: data for title, data in scored(result).items() if data["points"]}
    figure, panels = _system_panels(dimensions, name)
    scales = [(data["points"], data["labels"]) for data in dimensions.values()]
    for axes, data in zip(panels, dimensions.values(), strict=True):
        handles = _diverging_bars(axes, data)
        words = list(data["labels"] or map(str, data["points"] or []))
        if any(scale != scales[0] for scale in scales):
            # Each scale needs a key of its own, which has room for numbers only.
            words, below = (
                list(map(str, data["points"] or [])),
                (0.5, -0.42 / len(data["systems"]) ** 0.5 - 0.15),
            )
            axes.legend(
                handles,
                words,
                loc="upper center",
                bbox_to_anchor=below,
                ncols=min(len(words), 7),
                fontsize=7,
                handlelength=0.8,
                handletextpad=0.3,
                columnspacing=0.6,
            )
        elif axes is panels[0]:
            words = [wrap(word, 10 if len(words) > 4 else 16) for word in words]
            figure.legend(
                handles,
                words,
                loc="outside lower center",
                ncols=len(words),
                fontsize=8,
                handlelength=1,
                columnspacing=1,
            )
    if not figure.legends:
        figure.set_figheight(1.25 * figure.get_figheight())
    return figure


def _diverging_bars(axes: Axes, data: ScoreDimension) -> list[Patch]:
    """Draw each system's shares either side of the scale's middle, and return a patch for each point."""
    points = data["points"] or []
    colours = mpl.colormaps["RdBu"](np.linspace(0.08, 0.92, len(points)))
    if data["lower_is_better"]:
        colours = colours[::-1]
    if len(points) % 2:
        colours[len(points) // 2] = (0.82, 0.82, 0.82, 1)
    for place, row in enumerate(best_first(data["by_system"], data)):
        shares = np.array(row["counts"]) / row["n_ratings"]
        edges = np.concatenate([[0], shares.cumsum()])
        middle = np.interp(len(points) / 2, np.arange(len(edges)), edges)
        axes.barh(place, shares, 0.7, edges[:-1] - middle, color=colours, edgecolor="white", linewidth=0.4)
    axes.axvline(0, color="#222222", linewidth=0.8)
    axes.set_xticks([-1, -0.5, 0, 0.5, 1], ["100%", "50%", "0", "50%", "100%"])
    axes.set_xlim(-1.05, 1.05)
    axes.set_xlabel("Share of ratings")
    return [Patch(color=colour) for colour in colours]


def _ranks(result: RatingsResult, name: Names) -> Figure:
    assert result["rankings"]
    systems = sorted(
        result["rankings"]["systems"], key=lambda row: (-(row["strength"] or 0), -row["first_share"])
    )
    titles = ["Ranked first"] if systems[0]["strength"] is None else ["Ranked first", "Strength"]
    figure, (first, *strength) = row_panels(
        titles, [[wrap(name(row["system"]), 28) for row in systems]] * len(titles)
    )
    rows = range(len(systems))
    first.barh(rows, [row["first_share"] for row in systems], 0.6, color="#88ccee")
    chance = [row["first_share_by_chance"] for row in systems]
    first.plot(chance, rows, "|", color="#222222", markersize=16, label="Expected by chance")
    first.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    first.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    first.set_xlabel("Share of its rounds")
    figure.legend(loc="outside lower center", fontsize=8, markerscale=0.6)
    for axes in strength:
        axes.axvline(0, color=GREY, linewidth=0.8)
        for place, row in enumerate(systems):
            draw_interval(axes, place, row, BLUE, 1.5)
            axes.plot(row["strength"] or 0, place, "o", color=BLUE, markersize=5)
        axes.set_xlabel("Bradley–Terry log odds")
    return figure
