"""How many raters, items and hours it takes for a true difference to get the verdict "holds"."""

import math
from bisect import bisect_left
from dataclasses import astuple, dataclass

import numpy as np
from scipy import special

from d2s_eval.stats.blocks import Figure, Paragraph, Report, Section, Table
from d2s_eval.stats.frames import MAX_SYSTEMS
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.report.verdicts import NO_MODEL
from d2s_eval.stats.report.wording import Data, number, percent
from d2s_eval.stats.schema import Model
from d2s_eval.stats.tukey import critical_t
from d2s_eval.stats.verdicts import own_family
from d2s_eval.wording import counted

MAX_RATERS = 10_000
_CURVE_POINTS = 30
_CAUTION = 1.2  # In simulations, the cautious errors of a preference's verdict cost this factor of variance.


@dataclass(frozen=True)
class Variances:
    """The variances that blur a difference between systems, in squared scale points.

    A harsh rater or a hard paper moves every system alike, so only interactions with system count. The
    defaults are assumptions for a six-point scale, of the size seen in published rating studies.
    """

    rater_system: float = 0.06
    paper_system: float = 0.06
    item_system: float = 0.16
    residual: float = 0.57

    def __post_init__(self) -> None:
        if not all(0 <= variance < math.inf for variance in astuple(self)) or not any(astuple(self)):
            raise ValueError("Variances must be zero or more, and not all zero.")

    @classmethod
    def from_result(cls, result: Data, dimension: str) -> "Variances":
        """Take a pilot's estimates. Without a paper column, the plan is about new items, not new papers."""
        if dimension not in result.get("dimensions", {}):
            raise ValueError(f"The pilot has no ratings on {dimension!r}.")
        data = result["dimensions"][dimension]
        if (kind := data.get("type", "scale")) not in PLANNED:
            raise ValueError(
                f"Only scales, sliders and preferences can be planned, and {dimension!r} is {kind}."
            )
        model: Model = {"status": "ok", "dropped_terms": []}
        if kind != "preference":
            model = model_of(data)
        elif data["variances"]:
            model["variances"] = data["variances"]
        else:
            raise ValueError("The pilot gives no variances: it has no finite Bradley–Terry strengths.")
        if model["status"] != "ok":
            raise ValueError(f"The pilot gives no variances: {NO_MODEL[model['status']]}.")
        if min(data["n_raters_total"], data["n_papers"] or data["n_items"]) < FEWEST_TO_GENERALISE:
            raise ValueError("A pilot needs at least 3 raters and 3 papers (or items) to give variances.")
        found = dict(model["variances"])
        # What the pilot could not tell from noise may belong to the item, where more raters do not help.
        for row in model["dropped_terms"]:
            if row["same_as"] == "Residual":
                found[row["term"]], found["Residual"] = found["Residual"], 0.0
            elif row["term"] == f"{row['same_as']}:system":  # Each rater, paper or item met one system.
                found[row["term"]] = found[row["same_as"]]
        return cls(
            *(found.get(term, 0.0) for term in ("rater:system", "paper:system", "item:system", "Residual"))
        )


# The assumed variances for each type of question. A slider's are the scale's, stretched to run from 0 to 100. A
# preference's are for a result of 1, 0 or -1, with about one tie in ten.
PLANNED = {
    "scale": Variances(),
    "slider": Variances(24, 24, 64, 228),
    "preference": Variances(0.02, 0.02, 0.06, 0.35),
}


@dataclass(frozen=True)
class StudySize:
    raters: int
    papers: int
    items: int
    rater_hours: float
    power: float


@dataclass(frozen=True)
class PowerPlan:
    """A question and its answer. `needed` is None where even `MAX_RATERS` raters fall short of the target."""

    difference: float
    target: float
    variances: Variances
    systems: int
    systems_per_round: int
    papers_per_rater: int
    items_per_rater: int
    ratings_per_item: int
    minutes_per_round: float
    needed: StudySize | None
    curve: tuple[StudySize, ...]
    question: str = "scale"


def plan_power(
    difference: float,
    *,
    question: str = "scale",
    variances: Variances | None = None,
    systems: int = 4,
    systems_per_round: int | None = None,
    papers_per_rater: int = 2,
    items_per_rater: int = 8,
    ratings_per_item: int = 2,
    minutes_per_round: float = 4,
    power: float = 0.8,
    max_papers: int | None = None,
    max_items: int | None = None,
) -> PowerPlan:
    """Find the smallest study in which a pair that differs by `difference` points probably "holds".

    The `question` is "scale", "slider" (from 0 to 100) or "preference". A preference's rounds show two systems,
    and its `difference` is the lead in the share of wins: 0.2 is 60% against 40%.

    A round shows one item, with every system or a balanced subset of `systems_per_round`. Each rater does
    `items_per_rater` rounds in all, from `papers_per_rater` papers. Once each output has `ratings_per_item`
    ratings, raters get new papers and items, until `max_papers` or `max_items` is reached; after that those
    are reused evenly. Impossible values raise ValueError.
    """
    if question not in PLANNED:
        raise ValueError(f"Only scales, sliders and preferences can be planned, not {question!r}.")
    is_choice = question == "preference"
    shown = min(systems, (2 if is_choice else systems) if systems_per_round is None else systems_per_round)
    noise = variances or PLANNED[question]
    paper_limit, item_limit = (math.inf if limit is None else limit for limit in (max_papers, max_items))
    for valid, rule in (
        (0 < difference < math.inf, "The difference must be above zero."),
        (0.05 < power < 1, "The power must be above 0.05 and below 1."),
        (2 <= systems <= MAX_SYSTEMS, f"There must be from 2 to {MAX_SYSTEMS} systems."),
        (shown >= 1, "A round must show a system."),
        (not is_choice or shown == 2, "A round of preferences shows two systems."),
        (
            not is_choice or difference < 1,
            "A lead in the share of wins must be below 1: 0.2 is 60% against 40%.",
        ),
        (1 <= papers_per_rater <= items_per_rater, "A rater needs a paper, and an item from each paper."),
        (items_per_rater <= 10_000, "A rater can do at most 10,000 items."),
        (1 <= ratings_per_item <= MAX_RATERS, f"An item needs from 1 to {MAX_RATERS:,} ratings."),
        (0 < minutes_per_round <= 24 * 60, "A round must take some time, and at most a day."),
        (paper_limit >= papers_per_rater, "There are fewer papers than one rater needs."),
        (item_limit >= items_per_rater, "There are fewer items than one rater needs."),
    ):
        if not valid:
            raise ValueError(rule)

    team = math.ceil(ratings_per_item * systems / shown)  # The raters who share their items.
    family = own_family(systems, subsets=is_choice or 1 < shown < systems)

    def size(raters: int) -> StudySize:
        teams, rounds = max(1, raters // team), raters * items_per_rater
        items = int(min(teams * items_per_rater, item_limit))
        papers = int(min(teams * papers_per_rater, paper_limit, items))
        # In a balanced incomplete block design, a round is worth this share of one that shows every system.
        worth = rounds * (shown - 1) / (systems - 1) if shown > 1 else rounds / systems
        variance = 2 * float(np.dot(astuple(noise), 1 / np.minimum([raters, papers, items, rounds], worth)))
        variance *= _CAUTION if is_choice else 1
        chance = _chance_of_holding(difference / math.sqrt(variance), min(raters, papers), systems, family)
        return StudySize(raters, papers, items, rounds * minutes_per_round / 60, chance)

    choices = range(FEWEST_TO_GENERALISE, MAX_RATERS + 1)
    place = bisect_left(choices, power, key=lambda raters: size(raters).power)
    needed = size(choices[place]) if place < len(choices) else None
    # Whole teams only, so that the curve has no steps.
    last = min(2 * needed.raters + 4, MAX_RATERS) if needed else 200
    step = team * math.ceil(last / _CURVE_POINTS / team)
    drawn = {choices[0], last, *range(step, last, step), needed.raters if needed else last}
    return PowerPlan(
        difference=difference,
        target=power,
        variances=noise,
        systems=systems,
        systems_per_round=shown,
        papers_per_rater=papers_per_rater,
        items_per_rater=items_per_rater,
        ratings_per_item=ratings_per_item,
        minutes_per_round=minutes_per_round,
        needed=needed,
        curve=tuple(size(raters) for raters in sorted(drawn) if raters in choices),
        question=question,
    )


def _chance_of_holding(expected_t: float, fewest: int, systems: int, own: int) -> float:
    """Return the noncentral t's tail, for the stricter of the pooled test and the pair's own."""
    if fewest < FEWEST_TO_GENERALISE:
        return 0.0
    quantiles = (np.arange(200) + 0.5) / 200
    chances = []
    for df, family in (((fewest - 1) * (systems - 1), systems), (fewest - 1, own)):
        estimated_sd = np.sqrt(special.chdtri(df, quantiles) / df)
        chances.append(special.ndtr(expected_t - critical_t(family, df) * estimated_sd).mean())
    return float(min(chances))


def power_report(plan: PowerPlan) -> Report:
    gap = f"difference of {plan.difference:g} points"
    if plan.question == "preference":
        gap = f"preference of {50 + 50 * plan.difference:.3g}% against {50 - 50 * plan.difference:.3g}%"
    goal = f"a true {gap} between two of {plan.systems} systems gets the verdict “holds”"
    if needed := plan.needed:
        papers = f" from {needed.papers:,} papers" if needed.papers < needed.items else ""
        answer = (
            f"You need {needed.raters:,} raters and {needed.items:,} items{papers}, "
            f"which is {number(needed.rater_hours, 1)} rater-hours. Then {goal} in {percent(needed.power)} "
            "of studies."
        )
    else:
        answer = (
            f"Even with {MAX_RATERS:,} raters, {goal} in fewer than {percent(plan.target)} of studies. "
            "Add papers or items, or look for a larger difference."
        )
    assumptions = (
        f"Each rater does {counted(plan.items_per_rater, 'round')} from "
        f"{counted(plan.papers_per_rater, 'paper')}, at {plan.minutes_per_round:g} minutes for a round of "
        f"{counted(plan.systems_per_round, 'system')}, and each output goes to "
        f"{counted(plan.ratings_per_item, 'rater')} "
        "while new items last. The plan is only as good "
        "as its variances, and those of a small pilot are rough."
    )
    sizes = [
        [f"{s.raters:,}", f"{s.papers:,}", f"{s.items:,}", number(s.rater_hours, 1), percent(s.power)]
        for s in plan.curve
    ]
    sources = ("Rater × system", "Paper × system", "Item × system", "Residual")
    variances = [[source, number(v, 3)] for source, v in zip(sources, astuple(plan.variances), strict=True)]
    curve = Figure(
        "power", "Power by number of raters; the dashed line is the target.", f"A power curve. {answer}"
    )
    summary = (
        Paragraph(answer),
        curve,
        Paragraph(assumptions),
        Table("Variances", ["Source", "Variance"], variances),
    )
    table = Table("Power by size of study", ["Raters", "Papers", "Items", "Rater-hours", "Power"], sizes, 0)
    return Report([Section("plan", "Plan", summary), Section("curve", "Other sizes", [table], detail=True)])
