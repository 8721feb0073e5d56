"""`d2s_eval.plan_power`, and its result.

A web process reads the defaults from here, so pandas, SciPy and matplotlib are imported only where they are used.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from d2s_eval.python_api.reports import FilePath, ImageFormat, Reportable
from d2s_eval.stats.sequential.rule import REPEATED_SHARE, STAGES

if TYPE_CHECKING:
    import pandas as pd

    from d2s_eval.python_api.ratings import TableAnalysis
    from d2s_eval.stats.power import PowerPlan

_NOUNS = {"options": "a choice of options", "spans": "a marking of errors"}


class PowerAnalysis(Reportable):
    """The study that a difference needs: `needed` at once, and `staged` in stages. None means that none is enough."""

    def __init__(self, plan: "PowerPlan", pilot: Mapping[str, Any]) -> None:
        from d2s_eval.stats.power import power_report

        self.plan = plan
        self.needed = plan.needed
        self.staged = plan.staged
        reading = {"reading": pilot["reading"]} if "reading" in pilot else {}
        super().__init__("Power", asdict(plan) | reading, power_report(plan))

    @property
    def curve(self) -> "pd.DataFrame":
        """The power of studies of several sizes."""
        import pandas as pd

        return pd.DataFrame(map(asdict, self.plan.curve))

    def __repr__(self) -> str:
        return f"PowerAnalysis(difference={self.plan.difference:g}, needed={self.needed})"

    def _draw(self, name: str, format: ImageFormat) -> bytes:
        from d2s_eval.stats.figures import render_power_figure

        return render_power_figure(self.plan, format)


def plan_power(
    difference: float = 0.5,
    *,
    question: str = "",
    power: float = 0.8,
    systems: int = 4,
    systems_per_round: int | None = None,
    items_per_rater: int = 8,
    papers_per_rater: int = 2,
    ratings_per_item: int = 3,
    minutes_per_round: float = 4,
    max_papers: int | None = None,
    max_items: int | None = None,
    panel: int | None = None,
    stages: int = STAGES,
    repeated_share: float = REPEATED_SHARE,
    pilot: "TableAnalysis | Mapping[str, Any] | pd.DataFrame | FilePath | None" = None,
    dimension: str = "",
) -> PowerAnalysis:
    """Find the smallest study in which a true difference is probably shown, at once and in stages.

    Args:
        difference: The difference to detect, in points of the scale or of a slider from 0 to 100. For a preference
            or a ranking it is the lead in the share of wins: 0.2 is 60% against 40%. For options, such as yes or
            no, it is the gap between two shares, and for error spans it is in points of penalty.
        question: "scale", "slider", "preference", "ranking", "options" or, with a pilot, "spans". The default is
            the pilot's, or else a scale.
        power: The chance of detecting it.
        systems: How many systems are compared.
        systems_per_round: How many of them a round shows. The default is all.
        items_per_rater: How many rounds each rater does.
        papers_per_rater: How many papers those rounds come from. 0 means unrelated items, as a pilot without
            papers has.
        ratings_per_item: How many raters judge each output.
        minutes_per_round: How long a round takes.
        max_papers: The papers that you have. The default is enough.
        max_items: The items that you have. The default is enough.
        panel: The size of a fixed panel of raters. The plan is then for the verdict `these_raters`, not `holds`.
        stages: The most stages that the staged plan may have.
        repeated_share: The share of the staged plan's items that are rated twice, for agreement.
        pilot: Ratings whose variances replace the assumed ones: a table, its analysis, or that analysis's JSON.
        dimension: The pilot's dimension to use. The default is its first.

    Raises:
        ValueError: A value is impossible, or the pilot gives no variances.
    """
    from d2s_eval.stats import power as planning
    from d2s_eval.stats.report.measures import measure_of

    result = _pilot_result(pilot)
    dimensions = result.get("dimensions", {})
    dimension = dimension or next(iter(dimensions), "")
    variances = planning.Variances.from_result(result, dimension) if result else None
    piloted = dimensions.get(dimension, {}).get("type", "scale")
    if result and question and question != piloted and {question, piloted} != {"scale", "slider"}:
        asked, had = (_NOUNS.get(kind, f"a {kind}") for kind in (question, piloted))
        raise ValueError(f"The pilot's {dimension!r} is {had}, so it says nothing about {asked}.")
    if result and difference >= (widest := measure_of(dimensions[dimension]).widest):
        raise ValueError(f"The pilot's scale spans {widest:g} points, so the difference must be below that.")
    if not papers_per_rater or (result and not result["n_papers"] and max_papers is None):
        papers_per_rater = items_per_rater
    plan = planning.plan_power(
        difference,
        question=question or piloted,
        variances=variances,
        power=power,
        systems=systems,
        systems_per_round=systems_per_round,
        items_per_rater=items_per_rater,
        papers_per_rater=papers_per_rater,
        ratings_per_item=ratings_per_item,
        minutes_per_round=minutes_per_round,
        max_papers=max_papers,
        max_items=max_items,
        panel=panel,
        stages=stages,
        repeated_share=repeated_share,
    )
    return PowerAnalysis(plan, result)


def _pilot_result(pilot: "TableAnalysis | Mapping[str, Any] | pd.DataFrame | FilePath | None") -> Any:
    if pilot is None or isinstance(pilot, Mapping):
        return pilot or {}
    from d2s_eval.python_api.ratings import TableAnalysis, analyze

    return (pilot if isinstance(pilot, TableAnalysis) else analyze(pilot)).json
