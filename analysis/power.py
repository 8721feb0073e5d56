"""The power planner's inputs, for its page, its command and the API."""

from typing import TYPE_CHECKING, Any

from django import forms

from d2s_eval.errors import Refusal
from d2s_eval.stats.report.subsets import within_rounds

if TYPE_CHECKING:
    from d2s_eval.stats.power import PowerPlan


class PowerForm(forms.Form):
    difference = forms.FloatField(
        label="Difference to detect", initial=0.5, help_text="In points of the scale."
    )
    power = forms.FloatField(initial=0.8, help_text="The chance of detecting it.")
    systems = forms.IntegerField(initial=4)
    systems_per_round = forms.IntegerField(
        label="Systems a round", required=False, help_text="Empty means all."
    )
    items_per_rater = forms.IntegerField(label="Rounds a rater", initial=8)
    papers_per_rater = forms.IntegerField(
        label="Papers a rater", initial=2, help_text="With no papers, give the number of rounds."
    )
    ratings_per_item = forms.IntegerField(
        label="Ratings an item", initial=3, help_text="For each of its systems."
    )
    minutes_per_round = forms.FloatField(label="Minutes a round", initial=4)
    max_papers = forms.IntegerField(
        label="Papers that you have", required=False, help_text="Empty means enough."
    )
    max_items = forms.IntegerField(
        label="Items that you have", required=False, help_text="Empty means enough."
    )


DEFAULTS = {name: field.initial for name, field in PowerForm.base_fields.items()}


def shape_of(pilot: dict[str, Any]) -> dict[str, int | None]:
    """A pilot's systems, rounds and papers a rater, to start the page from."""
    if not pilot.get("n_ratings"):
        return {}
    rounds = pilot["items_a_rater"][1]
    shares_papers = pilot["n_papers"] not in (None, pilot["n_items"])
    return {
        "systems": len(pilot["systems"]),
        "systems_per_round": within_rounds(next(iter(pilot["dimensions"].values()))).get("most_shown"),
        "items_per_rater": rounds,
        "papers_per_rater": min(DEFAULTS["papers_per_rater"], rounds) if shares_papers else rounds,
    }


def plan_study(
    options: dict[str, Any], pilot: dict[str, Any] | None = None, dimension: str = ""
) -> "PowerPlan":
    """With the variances of a pilot's analysis, on its first dimension unless told, or else with the defaults."""
    from d2s_eval.stats.power import Variances, plan_power  # Imported here, since SciPy is slow to load.

    try:
        first = next(iter((pilot or {}).get("dimensions", ())), "")
        variances = Variances.from_result(pilot, dimension or first) if pilot else None
        return plan_power(**DEFAULTS | options, variances=variances)
    except (ValueError, OverflowError) as error:
        raise Refusal(str(error)) from error
