"""Error spans. An output's penalty is the sum of its errors' weights, and penalties are compared as scores are."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from d2s_eval.stats import frames
from d2s_eval.stats.agreement import ordinal_alpha
from d2s_eval.stats.anova import paired_contrast
from d2s_eval.stats.answers.table import Answers, Settings
from d2s_eval.stats.bias import position_effect
from d2s_eval.stats.comparison import compare_systems, standings_of
from d2s_eval.stats.frames import Codes, Factor, Floats, Mask, Scores, cross
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.pairs import Pairs, pair_errors
from d2s_eval.stats.schema import (
    Contrast,
    ErrorCount,
    ErrorWeight,
    SpanOverlap,
    SpansDimension,
    Standing,
    SystemErrors,
)
from d2s_eval.stats.standings import lowest_first, over_sources_alone

MAX_CATEGORIES = 500


class Spans(Answers):
    """An answer is one rater's marking of one output."""

    what = "spans"

    def __init__(self, frame: pd.DataFrame, settings: Settings) -> None:
        super().__init__(frame, settings, ["system", "weight"])
        self.scores = frames.read_scores(frame, "weight", self.what)
        self.refuse(~(self.scores.value >= 0), "the weight is blank or below 0")
        self.start, self.end, self.position = map(self.optional_numbers, ("start", "end", "position"))
        self.category, self.severity = map(self.optional_names, ("category", "severity"))
        if max(len(self.category), len(self.severity)) > MAX_CATEGORIES:
            raise ValueError(
                f"The spans have more than {MAX_CATEGORIES} categories or severities, which is the limit."
            )
        self.is_placed = ~np.isnan(self.start)
        self.refuse(self.is_placed == np.isnan(self.end), "the span has only one of start and end")
        self.refuse(
            (self.start < 0) | (self.end < self.start), "the span starts before 0, or ends before it starts"
        )
        self.is_error = self.is_placed | (self.scores.value > 0) | ~self.category.among([""])
        self.answer = cross(self.rounds(), self.scores.system.codes)

    def summarise(self, name: str, rows: Mask) -> SpansDimension:
        penalties, first = self._penalties(rows)
        averaged = penalties.averaged()
        judging = self.judging(name, rows)
        comparison = compare_systems(averaged, self.settings.mixed, judging)
        comparison["standings"] = _rank_penalties(comparison["standings"], averaged)
        return {
            "type": "spans",
            "lower_is_better": True,
            **comparison,
            **self.conclusions(name, judging, comparison["standings"], comparison["verdicts"]),
            "n_ratings": len(penalties),
            "by_system": self._by_system(rows),
            "by_category": self._count_errors(rows, self.category),
            "by_severity": self._count_errors(rows, self.severity),
            "weights": self._weights(rows & self.is_error),
            "paired_by_item": _paired_by_item(averaged),
            "overlap": self._overlap(rows),
            "krippendorff": ordinal_alpha(averaged, self.settings.seed),
            "position": position_effect(penalties, self.position[first]),
        }

    def standings(self, name: str, rows: Mask) -> list[Standing]:
        averaged = self._penalties(rows)[0].averaged()
        return _rank_penalties(standings_of(averaged, self.settings.mixed), averaged)

    def pairs(self, name: str, rows: Mask) -> Pairs:
        return pair_errors(self._penalties(rows)[0])

    def _penalties(self, rows: Mask) -> tuple[Scores, Codes]:
        """Return each answer's penalty, and the number of its first row."""
        _, first, answer = np.unique(self.answer[rows], return_index=True, return_inverse=True)
        first = np.flatnonzero(rows)[first]
        return replace(
            self.scores.where(first), value=np.bincount(answer, self.scores.value[rows]).astype(float)
        ), first

    def _by_system(self, rows: Mask) -> list[SystemErrors]:
        return [
            {
                "system": system,
                "n_ratings": self.count(own := rows & self.scores.system.among([system])),
                "n_with_error": self.count(own & self.is_error),
                "n_errors": int((own & self.is_error).sum()),
            }
            for system in self.scores.system.where(rows).names
        ]

    def _count_errors(self, rows: Mask, kind: Factor) -> list[ErrorCount]:
        """Count the errors of each kind, the heaviest kind first. Empty means that no error has a kind."""
        errors, kind = self.scores.where(rows & self.is_error), kind.where(rows & self.is_error)
        if not any(kind.names):
            return []
        none = dict.fromkeys(self.scores.system.where(rows).names, 0)
        counts: list[ErrorCount] = [
            {
                "name": name,
                "n_errors": int(own.sum()),
                "weight": float(weights.sum()),
                "by_system": none | dict(zip(errors.system.names, own.tolist(), strict=True)),
            }
            for name, own, weights in zip(
                kind.names, errors.counts(kind), errors.sums(kind, errors.value), strict=True
            )
        ]
        return sorted(counts, key=lambda row: (-row["weight"], -row["n_errors"]))

    def _weights(self, errors: Mask) -> list[ErrorWeight]:
        kinds = [self.severity.codes[errors], self.category.codes[errors]]
        ends = pd.Series(self.scores.value[errors]).groupby(kinds).agg(["min", "max"]).reset_index()
        return [
            {
                "severity": self.severity.names[severity],
                "category": self.category.names[category],
                "low": low,
                "high": high,
            }
            for severity, category, low, high in ends.itertuples(index=False)
        ]

    def _overlap(self, rows: Mask) -> SpanOverlap | None:
        """Measure how much of what one rater marked another marked too, over outputs with two raters or more."""
        scores, placed = self.scores.where(rows), self.is_placed[rows]
        output, judgement = scores.outputs, scores.judgements
        first = np.unique(judgement, return_index=True)[1]
        raters = np.bincount(output[first])
        if raters.max() < 2:
            return None
        has_error = np.bincount(judgement, self.is_error[rows]) > 0
        flagging = np.bincount(output[first], has_error)
        alike = flagging * (flagging - 1) + (raters - flagging) * (raters - flagging - 1)
        ends = self.start[rows][placed], self.end[rows][placed]
        others, rater, category = (
            raters[output][placed] - 1,
            scores.rater.codes[placed],
            self.category.codes[rows],
        )
        return {
            "n_outputs": int((raters > 1).sum()),
            "any_error": alike.sum() / (raters * (raters - 1)).sum(),
            "characters": _dice(output[placed], rater, *ends, others),
            "characters_and_category": _dice(cross(output, category)[placed], rater, *ends, others),
        }


def _dice(text: Codes, rater: Codes, start: Floats, end: Floats, others: Codes) -> float | None:
    """Return Dice's coefficient (F1) of the marked characters, pooled over every two raters of a text."""
    text, rater, others = (np.tile(column, 2) for column in (text, rater, others))
    place, step = np.concatenate([start, end]), np.repeat([1, -1], len(start))
    # One rater's own overlapping marks count once.
    own = np.lexsort((place, rater, text))
    step[own] = np.diff((step[own].cumsum() > 0).astype(int), prepend=0)
    order = np.lexsort((place, text))
    marking, length = step[order].cumsum()[:-1], np.diff(place[order])
    possible = (marking * others[order][:-1] * length).sum()
    return float((marking * (marking - 1) * length).sum() / possible) if possible else None


def _rank_penalties(standings: list[Standing], penalties: Scores) -> list[Standing]:
    """Put the lowest penalty first. With too few raters for the usual intervals, give them over sources alone."""
    if len(penalties.rater) < FEWEST_TO_GENERALISE:
        standings = over_sources_alone(standings, penalties)
    return lowest_first(standings)


def _paired_by_item(penalties: Scores) -> list[Contrast]:
    """Run the test that MQM studies publish: a paired t test over items, here Tukey-adjusted. It ignores raters."""
    means, names = penalties.means(penalties.item), penalties.system.names
    tests: list[Contrast] = []
    for a, b in combinations(range(len(names)), 2):
        both = ~np.isnan(means[:, a] + means[:, b])
        if test := paired_contrast(means[both, a], means[both, b], len(names)):
            tests.append({"a": names[a], "b": names[b], **test})
    return tests
