"""A training's loss curve. Import it late: matplotlib is slow to load."""

from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from d2s_eval.stats.drawing import BLUE, GREY, ORANGE, render


def draw_curve(curve: list[dict[str, Any]], best: dict[str, Any]) -> bytes:
    """Draw the train and val losses as SVG."""

    def draw() -> Figure:
        figure = Figure(figsize=(5.6, 2.8))
        axes = figure.add_subplot(xlabel="Step", ylabel="Loss")
        steps = [check["step"] for check in curve]
        for split, colour, style in (("train", ORANGE, "s--"), ("val", BLUE, "o-")):
            losses = [check[f"{split}_loss"] for check in curve]
            axes.plot(steps, losses, style, color=colour, markersize=4, label=split.capitalize())
        axes.axvline(best["step"], color=GREY, linestyle=":", label="Lowest val loss")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(axis="y")
        figure.legend(loc="outside upper center", ncols=3)
        return figure

    return render(draw, "svg")
