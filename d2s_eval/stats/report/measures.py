"""What each type of question measures, in the words that verdicts, tables and figures use."""

import math
from dataclasses import dataclass, replace
from typing import TypeGuard

from d2s_eval.stats.report.wording import UNDEFINED, capitalized, number
from d2s_eval.stats.schema import Dimension, RatingsResult, ScoreDimension, Standing


@dataclass(frozen=True)
class Measure:
    name: str  # What the standings give.
    finding: str  # One system is {better} than a {worse} one.
    short: str  # The same, after the better system's name.
    unit: str  # Of a difference.
    ahead: str = "ahead"
    is_share: bool = False
    lower_is_better: bool = False
    widest: float = math.inf  # No difference can be larger, whatever an interval's arithmetic gives.
    noun: str = "rating"  # For one score.

    def value(self, value: float | None) -> str:
        return f"{value:z.1%}" if self.is_share and value is not None else number(value)

    def bounds(self, low: float | None, high: float | None) -> str:
        return UNDEFINED if low is None else f"[{self.value(low)}, {self.value(high)}]"

    def gap(self, difference: float) -> str:
        widest = 1 if self.is_share else self.widest
        difference = max(-widest, min(widest, difference))
        return number(100 * difference, 1) if self.is_share else number(difference)

    def gap_bounds(self, low: float, high: float) -> str:
        return f"[{self.gap(min(low, high))}, {self.gap(max(low, high))}]"


RATING = Measure("adjusted mean rating", "{better} is rated higher than {worse}", "higher", "points")
ACCURACY = Measure(
    "adjusted percentage of right answers",
    "{better} leads to more right answers than {worse}",
    "more right answers",
    "percentage points",
    widest=100,
    noun="quiz score",
)
LOW_RATING = Measure(
    "adjusted mean rating (lower is better)",
    "{better} is rated lower (better) than {worse}",
    "lower",
    "points",
    ahead="lower",
    lower_is_better=True,
)
STRENGTH = Measure("Bradley–Terry strength", "{better} is preferred to {worse}", "preferred", "in log odds")
WINS = Measure("share of wins", STRENGTH.finding, STRENGTH.short, "percentage points of wins", is_share=True)
PENALTY = Measure(
    "adjusted mean penalty (lower is better)",
    "{better} has a lower (better) penalty than {worse}",
    "lower penalty",
    "penalty points",
    ahead="lower",
    lower_is_better=True,
)


def share_of(option: str, lower_is_better: bool = False) -> Measure:
    often = "less often" if lower_is_better else "more often"
    quoted = f"“{option}”"
    return Measure(
        f"share of {quoted} (lower is better)" if lower_is_better else f"share of {quoted}",
        f"{{better}} gets {quoted.replace('{', '{{').replace('}', '}}')} {often} than {{worse}}",
        f"{quoted} {often}",
        "percentage points",
        ahead="lower" if lower_is_better else "higher",
        is_share=True,
        lower_is_better=lower_is_better,
    )


def measure_of(data: Dimension) -> Measure:
    if data["type"] == "spans":
        return PENALTY
    if data["type"] == "options":
        return share_of(data["option"], data["lower_is_better"])
    if data["type"] == "scale" or data["type"] == "slider":
        if data.get("is_accuracy"):
            return ACCURACY
        ends = data["points"] or data["range"] or [0, math.inf]
        return replace(LOW_RATING if data["lower_is_better"] else RATING, widest=ends[-1] - ends[0])
    return STRENGTH if data["status"] == "ok" else WINS


def shown_value(row: Standing) -> float:
    """Return a standing's estimate or, where there is no finite strength, its share of wins."""
    return row["raw"] if row["estimate"] is None else row["estimate"]


def is_scored(data: Dimension) -> TypeGuard[ScoreDimension]:
    return data["type"] in ("scale", "slider")


def scored(result: RatingsResult) -> dict[str, ScoreDimension]:
    """Return the questions that were answered on a scale or a slider."""
    return {title: data for title, data in result["dimensions"].items() if is_scored(data)}


def has_only_scores(result: RatingsResult) -> bool:
    return all(map(is_scored, result["dimensions"].values()))


def has_only_ratings(result: RatingsResult) -> bool:
    return has_only_scores(result) and ACCURACY not in map(measure_of, result["dimensions"].values())


def is_plain_rating(result: RatingsResult) -> bool:
    """Say whether every question gives a mean rating, and higher is always better."""
    return has_only_ratings(result) and not any(
        data["lower_is_better"] for data in result["dimensions"].values()
    )


def with_standings(result: RatingsResult) -> dict[str, Dimension]:
    """Return the questions that were about systems, and not about the item."""
    return {title: data for title, data in result["dimensions"].items() if data["standings"]}


def is_ranked(data: Dimension) -> bool:
    """Say whether a question puts systems in an order. The share of one option among others does not."""
    if data["type"] != "options" or data["lower_is_better"]:
        return True
    return {row["option"].casefold() for row in data["options"]} <= {"yes", "no"}


def ranked(result: RatingsResult) -> dict[str, Dimension]:
    return {title: data for title, data in with_standings(result).items() if is_ranked(data)}


def verdicts_title(title: str, data: Dimension) -> str:
    """Name a question, with the option that its verdicts are about where it has others too."""
    if data["type"] == "options" and data["n_options_tested"] > 1:
        return f"{capitalized(title)}: “{data['option']}”"
    return capitalized(title)
