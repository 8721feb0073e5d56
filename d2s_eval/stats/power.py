"""How many raters, items and hours it takes for a true difference to be shown, at once or in stages."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import astuple, dataclass

import numpy as np
from scipy import special

from d2s_eval.stats.blocks import Block, Figure, Paragraph, Report, Section, Table
from d2s_eval.stats.frames import MAX_SYSTEMS
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.report.verdicts import NO_MODEL
from d2s_eval.stats.report.wording import Data, number, percent
from d2s_eval.stats.schema import Model
from d2s_eval.stats.sequential.costs import StagedPlan, mostly_once, plan_stages
from d2s_eval.stats.sequential.layout import LEADS, MAX_RATERS, Layout, StudySize
from d2s_eval.stats.sequential.report import stages_section
from d2s_eval.stats.sequential.rule import MAX_STAGES, REPEATED_SHARE, SPENDING, STAGES
from d2s_eval.stats.tukey import critical_t, pair_level
from d2s_eval.stats.verdicts import own_family
from d2s_eval.wording import counted

PILOTED = ("scale", "slider", "preference", "spans")  # The types whose analysis gives variances.
_CURVE_POINTS = 30
ASSUMED_WIDTHS = {"scale": 5, "slider": 100}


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
        if (kind := data.get("type", "scale")) not in PILOTED:
            raise ValueError(
                f"Only scales, sliders, preferences and error spans give variances, and {dimension!r} is {kind}."
            )
        model: Model = {"status": "ok", "dropped_terms": []}
        if kind != "preference":
            model = model_of(data)
        elif data["variances"]:
            model["variances"] = data["variances"]
        else:
            raise ValueError("The pilot gives no variances: it has no finite Bradley–Terry strengths.")
        variances = cls.from_model(model)
        if min(data["n_raters_total"], data["n_papers"] or data["n_items"]) < FEWEST_TO_GENERALISE:
            raise ValueError("A pilot needs at least 3 raters and 3 papers (or items) to give variances.")
        return variances

    @classmethod
    def from_model(cls, model: Model) -> "Variances":
        if "variances" not in model:
            raise ValueError(f"The pilot gives no variances: {NO_MODEL[model['status']]}.")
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
# preference's are for a result of 1, 0 or -1, with about one tie in ten, and a ranking's are the same without
# ties. An option's are for a share near a half. Penalties for errors have no usual size, so spans need a pilot.
PLANNED = {
    "scale": Variances(),
    "slider": Variances(24, 24, 64, 228),
    "preference": Variances(0.02, 0.02, 0.06, 0.35),
    "ranking": Variances(0.03, 0.03, 0.08, 0.36),
    "options": Variances(0.006, 0.006, 0.02, 0.16),
    "spans": None,
}


@dataclass(frozen=True, kw_only=True)
class PowerPlan(Layout):
    """A question and its answers: `needed` for a fixed design, and `staged`. None means that no size is enough."""

    difference: float
    target: float
    needed: StudySize | None
    curve: tuple[StudySize, ...]
    staged: StagedPlan | None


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
    panel: int | None = None,
    stages: int = STAGES,
    repeated_share: float = REPEATED_SHARE,
) -> PowerPlan:
    """Find the smallest study in which a pair that differs by `difference` points probably "holds".

    The `question` is a type in `PLANNED`. For a preference or a ranking, the `difference` is the lead in the share
    of wins: 0.2 is 60% against 40%. For options it is the gap between two shares. With a `panel` of so many raters,
    the plan is for the verdict `these_raters`.

    A round shows one item, with every system or a balanced subset of `systems_per_round`. Each rater does
    `items_per_rater` rounds in all, from `papers_per_rater` papers. Once each output has `ratings_per_item`
    ratings, raters get new papers and items, until `max_papers` or `max_items` is reached; after that those
    are reused evenly. The plan in at most `stages` stages rates `repeated_share` of its items twice, and the rest
    once. Impossible values raise ValueError.
    """
    if question not in PLANNED:
        raise ValueError(f"The planner covers {', '.join(PLANNED)}, and not {question!r}.")
    if (noise := variances or PLANNED[question]) is None:
        raise ValueError("Penalties for errors have no usual size, so planning them needs a pilot.")
    is_choice = question == "preference"
    shown = min(systems, (2 if is_choice else systems) if systems_per_round is None else systems_per_round)
    paper_limit, item_limit = (math.inf if limit is None else limit for limit in (max_papers, max_items))
    for valid, rule in (
        (0 < difference < math.inf, "The difference must be above zero."),
        (
            variances is not None or difference < ASSUMED_WIDTHS.get(question, math.inf),
            "The difference must be below 5 points on a scale, which is taken to have six, and below 100 on a slider.",
        ),
        (0.05 < power < 1, "The power must be above 0.05 and below 1."),
        (2 <= systems <= MAX_SYSTEMS, f"There must be from 2 to {MAX_SYSTEMS} systems."),
        (shown >= 1, "A round must show a system."),
        (not is_choice or shown == 2, "A round of preferences shows two systems."),
        (question != "ranking" or shown >= 2, "A ranking needs two systems a round."),
        (
            question not in LEADS or difference < 1,
            "A lead in the share of wins must be below 1: 0.2 is 60% against 40%.",
        ),
        (
            question != "options" or difference < 1,
            "A gap between two shares must be below 1: 0.1 is ten points.",
        ),
        (1 <= papers_per_rater <= items_per_rater, "A rater needs a paper, and an item from each paper."),
        (items_per_rater <= 10_000, "A rater can do at most 10,000 items."),
        (1 <= ratings_per_item <= MAX_RATERS, f"An item needs from 1 to {MAX_RATERS:,} ratings."),
        (0 < minutes_per_round <= 24 * 60, "A round must take some time, and at most a day."),
        (paper_limit >= papers_per_rater, "There are fewer papers than one rater needs."),
        (item_limit >= items_per_rater, "There are fewer items than one rater needs."),
        (
            panel is None or ratings_per_item <= panel <= MAX_RATERS,
            "A panel needs a rater for each rating of an item, so lower the ratings an item.",
        ),
        (1 <= stages <= MAX_STAGES, f"There must be from 1 to {MAX_STAGES} stages."),
        (0 <= repeated_share <= 1, "The share of items that are rated twice must be from 0 to 1."),
    ):
        if not valid:
            raise ValueError(rule)

    layout = Layout(
        question=question,
        variances=noise,
        systems=systems,
        systems_per_round=shown,
        papers_per_rater=papers_per_rater,
        items_per_rater=items_per_rater,
        ratings_per_item=ratings_per_item,
        minutes_per_round=minutes_per_round,
        max_papers=max_papers,
        max_items=max_items,
        panel=panel,
    )

    def size(places: int) -> StudySize:
        return layout.size(places, _chance_of_showing(layout, difference, places))

    choices, team = range(FEWEST_TO_GENERALISE, MAX_RATERS + 1), int(layout.team)
    found = bisect_left(choices, power, key=lambda places: size(places).power)
    enough = choices[found] if found < len(choices) else None
    # Whole teams only, so that the curve has no steps.
    last = min(2 * enough + 4, MAX_RATERS) if enough else 200
    step = team * math.ceil(last / _CURVE_POINTS / team)
    drawn = {choices[0], last, *range(step, last, step), enough or last}
    return PowerPlan(
        **vars(layout),
        difference=difference,
        target=power,
        needed=size(enough) if enough else None,
        curve=tuple(size(places) for places in sorted(drawn) if places in choices),
        staged=plan_stages(mostly_once(layout, repeated_share), difference, power, stages, SPENDING),
    )


def _chance_of_showing(layout: Layout, difference: float, places: int) -> float:
    """Return the noncentral t's tail: for a panel's test, or the stricter of the pooled test and the pair's own."""
    spread, systems = layout.spread(places), layout.systems
    if spread.df < FEWEST_TO_GENERALISE - 1:
        return 0.0
    if layout.panel:
        tests = [(spread.df, critical_t(2, spread.df, pair_level(systems)))]
    else:
        is_clustered = layout.question in (*LEADS, "options")
        own = own_family(systems, subsets=is_clustered or 1 < layout.systems_per_round < systems)
        tests = [
            (df, critical_t(family, df))
            for df, family in ((spread.df * (systems - 1), systems), (spread.df, own))
        ]
    quantiles = (np.arange(200) + 0.5) / 200
    return min(
        float(
            special.ndtr(
                difference / spread.se - critical * np.sqrt(special.chdtri(df, quantiles) / df)
            ).mean()
        )
        for df, critical in tests
    )


def _doubts(variances: Variances) -> Iterator[str]:
    """Say how an estimate of zero, which is seldom the truth, flatters the plan."""
    if not variances.rater_system:
        yield (
            "Rater × system was estimated as zero, which happens by chance where raters are few or do little. If "
            "raters do differ in taste, more of them are needed."
        )
    if not variances.item_system:
        yield (
            "Item × system was estimated as zero, which happens by chance where few items were rated twice. If part "
            "of the residual is the items’ own, the fixed design needs more items. A plan with single ratings does not."
        )


def power_report(plan: PowerPlan) -> Report:
    gap = f"difference of {plan.difference:g} points"
    if plan.question in LEADS:
        gap = f"preference of {50 + 50 * plan.difference:.3g}% against {50 - 50 * plan.difference:.3g}%"
    elif plan.question == "options":
        gap = f"difference of {100 * plan.difference:g} percentage points"
    verdict = "is shown for this panel on new items" if plan.panel else "gets the verdict “holds”"
    among = "the two" if plan.systems == 2 else f"two of {plan.systems}"
    goal = f"a true {gap} between {among} systems {verdict}"
    if needed := plan.needed:
        papers = f" from {needed.papers:,} papers" if needed.papers < needed.items else ""
        answer = (
            f"You need {needed.raters:,} raters and {needed.items:,} items{papers}, "
            f"which is {number(needed.rater_hours, 1)} rater-hours. Then {goal} in {percent(needed.power)} "
            "of studies."
        )
    else:
        most = f"{MAX_RATERS * plan.items_per_rater:,} rounds" if plan.panel else f"{MAX_RATERS:,} raters"
        answer = (
            f"Even with {most}, {goal} in fewer than {percent(plan.target)} of studies. "
            "Add papers or items, or look for a larger difference."
        )
    doing = "The panel works in sittings of" if plan.panel else "Each rater does"
    has_papers = plan.papers_per_rater < plan.items_per_rater
    drawn = f"from {counted(plan.papers_per_rater, 'paper')}" if has_papers else "on unrelated items"
    assumptions = (
        f"{doing} {counted(plan.items_per_rater, 'round')} {drawn}, "
        f"at {plan.minutes_per_round:g} minutes for a round of "
        f"{counted(plan.systems_per_round, 'system')}, and each output goes to "
        f"{counted(int(plan.ratings_per_item), 'rater')} "
        "while new items last. The plan is only as good "
        "as its variances, and those of a small pilot are rough."
    )
    sizes = [
        [f"{s.raters:,}", f"{s.papers:,}", f"{s.items:,}", number(s.rater_hours, 1), percent(s.power)]
        for s in plan.curve
    ]
    sources = ("Rater × system", "Paper × system", "Item × system", "Residual")
    variances = [[source, number(v, 3)] for source, v in zip(sources, astuple(plan.variances), strict=True)]
    caption = f"Power by number of {'items' if plan.panel else 'raters'}; the dashed line is the target."
    curve = Figure("power", caption, f"A power curve. {answer}")
    summary: tuple[Block, ...] = (
        Paragraph(answer),
        curve,
        Paragraph(assumptions),
        Table("Variances", ["Source", "Variance"], variances),
        *map(Paragraph, _doubts(plan.variances)),
    )
    table = Table("Power by size of study", ["Raters", "Papers", "Items", "Rater-hours", "Power"], sizes, 0)
    sections = [
        Section("plan", "Fixed design", summary),
        Section("curve", "Other sizes", [table], detail=True),
    ]
    if plan.staged:
        sections.insert(1, stages_section(plan.staged, plan.needed))
    return Report(sections)
