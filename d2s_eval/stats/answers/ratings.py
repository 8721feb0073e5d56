"""Scores on a scale or a slider."""

import math
from collections.abc import Sequence
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from d2s_eval.design.scales import scale_values
from d2s_eval.stats import frames
from d2s_eval.stats.agreement import interval_alpha, ordinal_alpha
from d2s_eval.stats.answers.table import Answers, Settings
from d2s_eval.stats.bias import position_effect
from d2s_eval.stats.comparison import compare_systems, standings_of
from d2s_eval.stats.frames import Floats, Mask, Scores
from d2s_eval.stats.limits import MOST_SCALE_POINTS
from d2s_eval.stats.pairs import Pairs, pair_errors
from d2s_eval.stats.schema import PairVerdict, Repeats, Scale, ScoreDimension, Standing, SystemScores
from d2s_eval.stats.standings import lowest_first

BINS = 10
_USUAL_WIDTH = 4  # Of a scale from 1 to 5.
_BOUNDED = ("estimate", "mean", "ci_low", "ci_high", "morey_ci_low", "morey_ci_high")

Found = TypeVar("Found")


class Ratings(Answers):
    """A rater's repeated scores for one output are averaged, so that they count once in every test."""

    what = "ratings"

    def __init__(self, frame: pd.DataFrame, settings: Settings, scale: Sequence[str] | None) -> None:
        super().__init__(frame, settings, ["system", "score"])
        self.scores = frames.read_scores(frame, "score", self.what)
        self.answer, self.position = np.arange(len(frame)), self.optional_numbers("position")
        self.scale, self._shared = scale, describe_scale(np.empty(0), scale)
        for name in self.dimension.names:
            self._refuse_off_scale(name)

    def share_scale(self, counted: Mask) -> None:
        """Find the points of the questions that declare none, from all their scores together."""
        undeclared = [
            name for name in self.dimension.names if not self.settings.of(name).keys() & {"labels", "range"}
        ]
        self._shared = describe_scale(
            self.scores.value[counted & self.dimension.among(undeclared)], self.scale
        )

    def summarise(self, name: str, rows: Mask) -> ScoreDimension:
        scores, question = self.scores.where(rows), self.settings.of(name)
        averaged, scale = scores.averaged(), self._scale_of(name, scores.value)
        is_slider = self.unit(name, rows) == "slider"
        ends = self._ends(name, scores.value) if is_slider else None
        judging = self.judging(name, rows)
        comparison = compare_systems(averaged, self.settings.mixed, judging)
        if question.get("is_accuracy"):
            comparison = _as_percentages(comparison)
        standings = self._best_first(name, comparison["standings"])
        return {
            "type": "slider" if is_slider else "scale",
            "lower_is_better": question.get("lower_is_better", False),
            **comparison,
            "standings": standings,
            **self.conclusions(name, judging, standings, comparison["verdicts"]),
            "n_ratings": len(scores),
            **scale,
            "range": ends,
            "is_accuracy": question.get("is_accuracy", False),
            "by_system": _by_system(scores, scale["points"], ends),
            "repeats": _repeats(scores) if len(averaged) < len(scores) else None,
            "krippendorff": ordinal_alpha(averaged, self.settings.seed),
            "krippendorff_interval": interval_alpha(averaged, self.settings.seed) if is_slider else None,
            "position": position_effect(scores, self.position[rows]),
        }

    def standings(self, name: str, rows: Mask) -> list[Standing]:
        standings = self._best_first(name, standings_of(self.scores.where(rows), self.settings.mixed))
        return _as_percentages(standings) if self.settings.of(name).get("is_accuracy") else standings

    def verdicts(self, name: str, rows: Mask) -> list[PairVerdict]:
        judging = self.judging(name, rows)
        return compare_systems(self.scores.where(rows).averaged(), self.settings.mixed, judging)["verdicts"]

    def unit(self, name: str, rows: Mask) -> str:
        values = self.scores.value[rows]
        is_fine = not self._scale_of(name, values)["points"] and np.ptp(values) > 0
        return "slider" if is_fine or "range" in self.settings.of(name) else "scale"

    def widest(self, name: str, rows: Mask) -> float:
        values = self.scores.value[rows]
        if self._labels(name) or "range" in self.settings.of(name):
            return float(np.ptp(self._ends(name, values)))
        # An undeclared scale may reach further than its scores do.
        points = self._scale_of(name, values)["points"]
        return max(_USUAL_WIDTH, points[-1] - points[0]) if points else math.inf

    def pairs(self, name: str, rows: Mask) -> Pairs:
        return pair_errors(self.scores.where(rows))

    def _best_first(self, name: str, standings: list[Standing]) -> list[Standing]:
        return lowest_first(standings) if self.settings.of(name).get("lower_is_better") else standings

    def _labels(self, name: str) -> Sequence[str] | None:
        question = self.settings.of(name)
        return None if "range" in question else question.get("labels") or self.scale

    def _refuse_off_scale(self, name: str) -> None:
        values, question = self.scores.value, self.settings.of(name)
        if labels := self._labels(name):
            points = scale_values(labels)
            off_scale = ~np.isin(values, points) & ~np.isnan(values)
            cause = f"the score is not a point from {min(points)} to {max(points)}"
        elif "range" in question:
            low, high = question["range"]
            off_scale, cause = (values < low) | (values > high), f"the score is not from {low:g} to {high:g}"
        else:
            return
        self.refuse(off_scale & self.dimension.among([name]), cause)

    def _scale_of(self, name: str, values: Floats) -> Scale:
        if "range" in self.settings.of(name):
            return {"points": None, "labels": None}
        labels = self._labels(name)
        return self._shared if self._shared["points"] and not labels else describe_scale(values, labels)

    def _ends(self, name: str, values: Floats) -> list[float]:
        """Return a slider's ends. Undeclared ones are 0 and 100 if the scores suggest so, or else the scores' own."""
        if "range" in (question := self.settings.of(name)):
            return list(question["range"])
        if labels := self._labels(name):
            values = np.array(scale_values(labels))
        elif values.min() >= 0 and 50 < values.max() <= 100:
            return [0, 100]
        return [values.min(), values.max()]


def describe_scale(values: Floats, labels: Sequence[str] | None) -> Scale:
    """Give a scale's points from the lowest, with their labels. One that is finer than Likert's has no points."""
    points: Sequence[float] = ()
    if labels:
        points, labels = zip(*sorted(zip(scale_values(labels), labels, strict=True)), strict=True)
    elif len(values) and not (values % 1).any():
        points = range(min(1, int(values.min())), int(values.max()) + 1)
    return {
        "points": list(points) if 1 < len(points) <= MOST_SCALE_POINTS else None,
        "labels": list(labels) if labels else None,
    }


def _as_percentages(found: Found) -> Found:
    """Cut every mean and its interval to 0 to 100, and every difference to -100 to 100."""

    def cut(part: Any, lowest: float) -> Any:
        if isinstance(part, list):
            return [cut(each, lowest) for each in part]
        if not isinstance(part, dict):
            return part
        lowest = 0 if "system" in part else lowest
        return {
            key: np.clip(value, lowest, 100) if key in _BOUNDED and value is not None else cut(value, lowest)
            for key, value in part.items()
        }

    return cast(Found, cut(found, -100))


def _by_system(scores: Scores, points: list[float] | None, ends: list[float] | None) -> list[SystemScores]:
    rows: list[SystemScores] = []
    for code, system in enumerate(scores.system.names):
        own = scores.system.codes == code
        values = scores.value[own]
        row: SystemScores = {
            "system": system,
            "n_ratings": len(values),
            "n_raters": len(pd.unique(scores.rater.codes[own])),
            "n_items": len(pd.unique(scores.item.codes[own])),
            "mean": values.mean(),
            "counts": [(values == point).sum() for point in points] if points else None,
        }
        if ends:
            row["histogram"] = np.histogram(values, BINS, (ends[0], ends[1]))[0].tolist()
            row["quartiles"] = np.quantile(values, [0.25, 0.5, 0.75]).tolist()
        rows.append(row)
    return rows


def _repeats(scores: Scores) -> Repeats:
    """Say how far a rater's scores for one output lie apart."""
    own = pd.Series(scores.value).groupby(scores.judgements).agg(["size", "min", "max"])
    own = own[own["size"] > 1]
    gaps = own["max"] - own["min"]
    return {
        "n_outputs": len(own),
        "n_ratings": int(own["size"].sum()),
        "same": float((gaps == 0).mean()),
        "mean_gap": float(gaps.mean()),
    }
