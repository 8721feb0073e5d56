"""Drawing the figures that a filter's report names."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from d2s_eval.filter.report import measured_sets
from d2s_eval.stats.drawing import BLUE, GREY, ORANGE, Format, render
from d2s_eval.stats.report.wording import Data, number


def render_filter_figure(evaluation: Data, name: str, format: Format) -> bytes:
    """Draw one of the `Figure` blocks of `filter_report(evaluation)`; any other name is a ValueError."""
    figures = {"roc": _roc, "calibration": _calibration, "learning": _learning, "importance": _importance}
    if name not in figures:
        raise ValueError(f"A filter has no figure named {name!r}.")
    return render(partial(figures[name], evaluation), format)


def _unit_square(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.4, 4.2))
    axes = figure.add_subplot()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle="--")
    axes.set(xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid()
    return figure, axes


def _roc(evaluation: Data) -> Figure:
    figure, axes = _unit_square("Underivable lines kept", "Derivable lines kept")
    styles = [(BLUE, "-", 1.8), (ORANGE, "-", 1), (GREY, ":", 1)]
    for (name, results), (colour, dashes, width) in zip(
        measured_sets(evaluation).items(), styles, strict=False
    ):
        axes.plot(
            results["roc"]["false_positive_rate"],
            results["roc"]["true_positive_rate"],
            color=colour,
            linestyle=dashes,
            linewidth=width,
            label=f"{name}, AUC {number(results['cross_validated']['auc'])}",
        )
    figure.legend(loc="outside lower center", fontsize=8)
    return figure


def _calibration(evaluation: Data) -> Figure:
    figure, axes = _unit_square("Mean probability given", "Lines that are derivable")
    bins = evaluation["calibration"]
    axes.plot([row["predicted"] for row in bins], [row["observed"] for row in bins], "o-", color=BLUE)
    return figure


def _learning(evaluation: Data) -> Figure:
    figure = Figure(figsize=(5.5, 3.3))
    axes = figure.add_subplot()
    aucs = [point["auc"] for point in evaluation["learning_curve"]]
    axes.plot([point["lines"] for point in evaluation["learning_curve"]], aucs, "o-", color=BLUE)
    axes.axhline(0.5, color=GREY, linewidth=0.8, linestyle="--")
    axes.set(xlabel="Lines learned from", ylabel="AUC on unseen papers", ylim=(min(0.5, *aucs) - 0.05, 1.02))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.grid()
    return figure


def _importance(evaluation: Data) -> Figure:
    rows = evaluation["importance"]
    figure = Figure(figsize=(6, 0.19 * len(rows) + 0.7))
    axes = figure.add_subplot()
    axes.barh([row["description"] for row in rows], [row["importance"] for row in rows], 0.65, color=BLUE)
    axes.set(xlabel="Mean change in probability", ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return figure
