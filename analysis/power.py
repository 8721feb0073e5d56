"""The power planner's inputs, for its page, its command and the API."""

import inspect
from typing import Any

from django import forms

from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from d2s_eval.python_api.power import PowerAnalysis, plan_power

DEFAULTS = {
    name: parameter.default
    for name, parameter in inspect.signature(plan_power).parameters.items()
    if name not in ("pilot", "dimension")
}
QUESTIONS = {
    "scale": "A scale",
    "slider": "A slider from 0 to 100",
    "preference": "A preference between two",
    "ranking": "A ranking",
    "options": "Yes or no, or an option",
}
SLIDER_SHARE = 0.1  # Of its range: the default difference on a slider.
LEAD = 0.2  # The default difference of a preference or a ranking.
SHARE_GAP = 0.15  # The default difference of an option.
NOT_PLANNABLE = (
    "Scales, sliders, preferences and error spans give variances, and this pilot has answers to none."
)
DIFFERENCE_HELP = (
    "In the question's points, or as a share: a lead of 0.2 is 60% of the wins against 40%. "
    f"Empty means {DEFAULTS['difference']:g} points, a tenth of a slider, a lead of {LEAD:g}, "
    f"or {SHARE_GAP:g} for an option."
)
PANEL_HELP = (
    "How many raters do all the work, if it is a small panel. The result then holds for those raters."
)
PAPERS_HELP = "How many papers a rater's rounds come from. Give 0 if the items are unrelated."
STAGES_HELP = "The most stages. A small study gets fewer."
REPEATED_HELP = "In stages, this share of the items is rated twice, for agreement, and the rest once."


class PowerForm(forms.Form):
    question = forms.ChoiceField(choices=QUESTIONS, required=False)
    difference = forms.FloatField(label="Difference to detect", required=False, help_text=DIFFERENCE_HELP)
    power = forms.FloatField(help_text="The chance of detecting it.")
    systems = forms.IntegerField()
    systems_per_round = forms.IntegerField(
        label="Systems a round", required=False, help_text="Empty means all."
    )
    items_per_rater = forms.IntegerField(label="Rounds a rater")
    papers_per_rater = forms.IntegerField(label="Papers a rater", help_text=PAPERS_HELP)
    ratings_per_item = forms.IntegerField(
        label="Ratings an item", help_text="For each of its systems, in the fixed design."
    )
    minutes_per_round = forms.FloatField(label="Minutes a round")
    max_papers = forms.IntegerField(
        label="Papers that you have", required=False, help_text="Empty means enough."
    )
    max_items = forms.IntegerField(
        label="Items that you have", required=False, help_text="Empty means enough."
    )
    panel = forms.IntegerField(required=False, help_text=PANEL_HELP)
    stages = forms.IntegerField(required=False, help_text=STAGES_HELP)
    repeated_share = forms.FloatField(label="Share rated twice", required=False, help_text=REPEATED_HELP)


def plannable(pilot: dict[str, Any]) -> dict[str, Any]:
    """Return a pilot's dimensions that give variances. An older result has only scales."""
    from d2s_eval.stats.power import PILOTED  # Imported here, since it loads pandas.

    dimensions = pilot.get("dimensions", {})
    return {name: each for name, each in dimensions.items() if each.get("type", "scale") in PILOTED}


def shape_of(pilot: dict[str, Any], design: Design | None) -> dict[str, int | None]:
    """Return a pilot's systems, and its rounds and papers a rater, as the page's first values."""
    if not (dimensions := plannable(pilot)):
        return {}
    first, rounds = next(iter(dimensions.values())), pilot["items_a_rater"][1]
    shown = (first.get("within_rounds") or {}).get("most_shown")
    shares_papers = pilot["n_papers"] not in (None, pilot["n_items"])
    return {
        "systems": max(2, len(pilot["systems"])),
        "systems_per_round": design.round_size if design and design.shows_subsets else shown,
        "items_per_rater": rounds,
        "papers_per_rater": min(DEFAULTS["papers_per_rater"], rounds) if shares_papers else 0,
    }


def plan_study(
    options: dict[str, Any], pilot: dict[str, Any] | None = None, dimension: str = ""
) -> PowerAnalysis:
    """Call `plan_power` for a page, a command or the API, each of which shows a refusal's text."""
    dimensions = plannable(pilot or {})
    if pilot and not (dimension or dimensions):
        raise Refusal(NOT_PLANNABLE)
    dimension = dimension or next(iter(dimensions), "")
    options = {name: value for name, value in options.items() if value is not None}
    if "difference" not in options:
        piloted = dimensions.get(dimension) or {"type": options.get("question")}
        options = options | {"difference": _usual_difference(piloted)}
    try:
        return plan_power(**options, pilot=pilot, dimension=dimension)
    except (ValueError, OverflowError) as error:
        raise Refusal(str(error)) from error


def _usual_difference(dimension: dict[str, Any]) -> float:
    if dimension.get("type") == "slider":
        low, high = dimension.get("range") or (0, 100)
        return float(round(SLIDER_SHARE * (high - low), 6))
    shares = {"preference": LEAD, "ranking": LEAD, "options": SHARE_GAP}
    return shares.get(dimension.get("type") or "", float(DEFAULTS["difference"]))
