"""The alternative-annotator test of Calderon, Reichart and Dror (2025), with a guard against constant answers.

Each rater in turn is set aside, and the judge and that rater are each compared with the other raters. Where nearly
all outputs get one answer, always giving that answer passes too. Then the judge must also beat it.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from d2s_eval.stats.judges.resampling import DIGITS, Resamples
from d2s_eval.stats.judges.schema import (
    CROWD_EPSILON,
    EPSILON,
    FEWEST_OUTPUTS,
    AltRater,
    AltRates,
    AltStatus,
    AltTest,
    Constant,
)
from d2s_eval.stats.judges.units import UNIT, are_comparisons
from d2s_eval.stats.tukey import ALPHA

PASSING_RATE = 0.5
MOST_CONSTANTS = 11


class Contest:
    """The raters' answers that another rater, and the judge, also gave an answer for."""

    def __init__(self, paired: pd.DataFrame, by_label: bool) -> None:
        self._by_label, self._raters = by_label, paired["rater"].nunique()
        self._rows = paired[paired["n_others"] > 0].reset_index(drop=True)
        self._unit = self._rows.groupby(UNIT).ngroup()
        self._votes = self._rows.groupby([self._unit, "label"]).size()
        self._own = self._closeness(self._rows["label" if by_label else "value"])
        self._judge = self._closeness(self._rows["judge_label" if by_label else "judge"])

    @property
    def leads(self) -> pd.DataFrame:
        """Give each answer 1 if the rater was nearer to the others, -1 if the judge was, and 0 if neither."""
        return self._leads(self._judge)

    def test(self, seed: int) -> AltTest:
        found = rates(self.leads)
        constant = self._best_constant(seed) if found["raters"] else None
        status: AltStatus = "passed"
        if constant is None:
            status = "too_few"
        elif (found["winning_rate"] or 0) < PASSING_RATE:
            status = "failed"
        elif constant["winning_rate"] >= PASSING_RATE and (constant["judge_lead"]["ci_low"] or 0) <= 0:
            status = "constant_passes"
        return {
            **found,
            "status": status,
            "epsilon": EPSILON,
            "winning_rate_crowd": rates(self.leads, CROWD_EPSILON)["winning_rate"],
            "n_raters_left_out": self._raters - len(found["raters"]),
            "constant": constant,
        }

    def _closeness(self, answers: pd.Series) -> "pd.Series[float]":
        """Count the other raters who chose alike, or else negate the distance from their mean.

        That distance orders answers as the root mean squared difference from the others does.
        """
        if not self._by_label:
            return -(answers - self._rows["others"]).abs()
        alike = self._votes.reindex(pd.MultiIndex.from_arrays([self._unit, answers]), fill_value=0)
        return -answers.eq(self._rows["label"]).astype(float) + alike.to_numpy(float)

    def _leads(self, closeness: "pd.Series[float]") -> pd.DataFrame:
        return self._rows[["rater"]].assign(lead=np.sign((self._own - closeness).round(DIGITS)))

    def _constants(self) -> Iterator[tuple[str, pd.Series]]:
        rows = self._rows
        if are_comparisons(rows):
            yield "a tie", pd.Series("0", rows.index)
        elif self._by_label:
            for label in rows["label"].value_counts().index[:MOST_CONSTANTS]:
                yield f"“{label}”", pd.Series(label, rows.index)
        else:
            values = np.unique(rows["value"])
            if len(values) > MOST_CONSTANTS:
                values = np.quantile(rows["value"], np.linspace(0, 1, MOST_CONSTANTS), method="nearest")
            for value in values:
                yield f"{value:g}", pd.Series(value, rows.index)

    def _best_constant(self, seed: int) -> Constant:
        tried = []
        for name, answers in self._constants():
            found = rates(self._leads(closeness := self._closeness(answers)))
            tried.append((found["winning_rate"] or 0, found["advantage_probability"] or 0, name, closeness))
        winning_rate, advantage, name, closeness = max(tried, key=lambda each: each[:2])
        resamples = Resamples(self._rows, seed)
        return {
            "answer": name,
            "winning_rate": winning_rate,
            "advantage_probability": advantage,
            "judge_lead": resamples.bounded(resamples.mean(np.sign((self._judge - closeness).round(DIGITS)))),
        }


def rates(leads: pd.DataFrame, epsilon: float = EPSILON) -> AltRates:
    """Test, for each rater with enough answers, whether their mean lead over the judge is below `epsilon`."""
    own = leads.assign(level=leads["lead"] <= 0).groupby("rater")
    table = own.agg(
        n=("lead", "size"), mean=("lead", "mean"), sd=("lead", "std"), advantage=("level", "mean")
    )
    table = table[table["n"] >= FEWEST_OUTPUTS]
    if table.empty:
        return {"winning_rate": None, "advantage_probability": None, "raters": []}
    t = (table["mean"] - epsilon) * np.sqrt(table["n"]) / table["sd"]  # Infinite where the lead never varies.
    p = stats.t.cdf(t, table["n"] - 1)
    raters: list[AltRater] = [
        {"rater": rater, "n": n, "advantage": advantage, "p": each}
        for rater, n, advantage, each in zip(table.index, table["n"], table["advantage"], p, strict=True)
    ]
    return {
        "winning_rate": float((stats.false_discovery_control(p, method="by") <= ALPHA).mean()),
        "advantage_probability": float(table["advantage"].mean()),
        "raters": raters,
    }


def on_another_scale() -> AltTest:
    return {
        "winning_rate": None,
        "advantage_probability": None,
        "raters": [],
        "status": "other_scale",
        "epsilon": EPSILON,
        "winning_rate_crowd": None,
        "n_raters_left_out": 0,
        "constant": None,
    }
