"""The power planner's inputs, for its page, its command and the API."""

import inspect
from typing import Any

from django import forms

from d2s_eval.errors import Refusal
from d2s_eval.python_api.power import PowerAnalysis, plan_power

DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(plan_power).parameters.items()
    if name not in ("pilot", "dimension")
}


class PowerForm(forms.Form):
    difference = forms.FloatField(label="Difference to detect", help_text="In points of the scale.")
    power = forms.FloatField(help_text="The chance of detecting it.")
    systems = forms.IntegerField()
    systems_per_round = forms.IntegerField(
        label="Systems a round", required=False, help_text="Empty means all."
    )
    items_per_rater = forms.IntegerField(label="Rounds a rater")
    papers_per_rater = forms.IntegerField(
        label="Papers a rater", help_text="With no papers, give the number of rounds."
    )
    ratings_per_item = forms.IntegerField(label="Ratings an item", help_text="For each of its systems.")
    minutes_per_round = forms.FloatField(label="Minutes a round")
    max_papers = forms.IntegerField(
        label="Papers that you have", required=False, help_text="Empty means enough."
    )
    max_items = forms.IntegerField(
        label="Items that you have", required=False, help_text="Empty means enough."
    )


def shape_of(pilot: dict[str, Any]) -> dict[str, int | None]:
    """Return a pilot's systems, and its rounds and papers a rater, as the page's first values."""
    if not pilot.get("n_ratings"):
        return {}
    rounds = pilot["items_a_rater"][1]
    shares_papers = pilot["n_papers"] not in (None, pilot["n_items"])
    return {
        "systems": len(pilot["systems"]),
        "systems_per_round": (next(iter(pilot["dimensions"].values())).get("within_rounds") or {}).get(
            "most_shown"
        ),
        "items_per_rater": rounds,
        "papers_per_rater": min(DEFAULTS["papers_per_rater"], rounds) if shares_papers else rounds,
    }


def plan_study(
    options: dict[str, Any], pilot: dict[str, Any] | None = None, dimension: str = ""
) -> PowerAnalysis:
    """Call `plan_power` for a page, a command or the API, each of which shows a refusal's text."""
    try:
        return plan_power(**options, pilot=pilot, dimension=dimension)
    except (ValueError, OverflowError) as error:
        raise Refusal(str(error)) from error
