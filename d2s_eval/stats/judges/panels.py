"""The raters of one question, against whom each judge is held."""

from functools import cached_property
from typing import Any, cast

import numpy as np
import pandas as pd

from d2s_eval.stats.answers.comparisons import HeadToHead
from d2s_eval.stats.answers.table import Settings
from d2s_eval.stats.judges.agreement import agreement_of_people, correlate, correlate_systems, unit_means
from d2s_eval.stats.judges.alternative import Contest, on_another_scale
from d2s_eval.stats.judges.bias import length_bias, position_bias
from d2s_eval.stats.judges.resampling import Resamples
from d2s_eval.stats.judges.schema import EVERY_QUESTION, Judge, People
from d2s_eval.stats.judges.separation import separated_verdicts
from d2s_eval.stats.judges.units import (
    COMPARISONS,
    OUTPUT,
    UNIT,
    answers_of,
    merge_repeats,
    read_answers,
    with_others,
)
from d2s_eval.stats.judges.verdicts import compare_verdicts, could_replace, faults_of, strengths_of
from d2s_eval.stats.schema import Dimension

MOST_OFF_SCALE = (
    0.05  # A judge with more scores than this share beyond the raters' ends has a scale of its own.
)
MOST_CODES = 2  # More values than this beyond the ends are scores, and no codes for a failure.
_SIDES = {1: "a", 0: "tie", -1: "b"}


class Panel:
    def __init__(self, name: str, kind: str, frame: pd.DataFrame, found: Dimension, seed: int) -> None:
        self.name, self.kind, self.found, self.seed = name, kind, found, seed
        self.leading = found["option"] if found["type"] == "options" else "yes"
        table = read_answers(kind, frame, Settings())
        self.people = with_others(merge_repeats(answers_of(table, self.leading)))
        self.means = unit_means(self.people)
        self.leads: dict[str, pd.DataFrame] = {}  # Of each judge that took the alternative-annotator test.

    def takes(self, kind: str) -> bool:
        """Tell whether a judge's answers of this kind can be set against these raters'. Scores always can."""
        if kind in COMPARISONS:
            return self.kind in COMPARISONS
        return kind in ("ratings", self.kind) or (kind, self.kind) == ("options", "ratings")

    def assess(self, judge: str, kind: str, frame: pd.DataFrame, lengths: pd.DataFrame) -> Judge | None:
        """Hold a judge's answers against the raters'. Return None if they have no output in common."""
        is_metric = kind == "ratings" and bool(frame["dimension"].eq(EVERY_QUESTION).all())
        is_reversed = self.found["lower_is_better"] and (
            is_metric or (kind, self.kind) == ("ratings", "spans")
        )
        frame, codes = frame.assign(dimension=self.name), {}
        if kind == self.kind == "ratings":
            is_code = self._are_codes(frame["score"], is_metric).to_numpy()
            frame, codes = frame[~is_code], _tally(frame["score"][is_code])
        if is_reversed:
            frame = frame.assign(score=-frame["score"])
        everything = merge_repeats(answers_of(read_answers(kind, frame, Settings()), self.leading))
        frame = self._on_rated_outputs(frame)
        if kind == "ratings" and self.kind in COMPARISONS:
            kind, frame = "choices", self._as_choices(judge, everything)
            everything = everything.iloc[:0]
        if frame.empty:
            return None
        table = read_answers(kind, frame, Settings(mixed=False))
        answers = answers_of(table, self.leading)
        own = merge_repeats(answers).rename(columns={"value": "judge", "label": "judge_label"})
        own = own[[*UNIT, "judge", "judge_label"]]
        shared, paired = self.means.merge(own), self.people.merge(own)
        if shared.empty:
            return None

        summary = table.summarise(self.name, ~np.isnan(table.scores.value))
        by_label = bool(paired["label"].ne("").any() and paired["judge_label"].ne("").any())
        n_off_scale = 0 if by_label else self._count_off_scale(shared["judge"])
        off_scale = self._few_off_scale(frame["score"]) if kind == "ratings" and not is_metric else {}
        if by_label or (self._is_on_scale(shared["judge"], is_metric) and not is_reversed):
            contest = Contest(paired, by_label)
            alt_test, self.leads[judge] = contest.test(self.seed), contest.leads
        else:
            alt_test, n_off_scale = on_another_scale(), 0
        output_level = correlate(shared, "mean", "judge", self.seed)
        is_constant = shared["judge"].nunique() == 1 < shared["mean"].nunique()
        theirs = summary["verdicts"]
        if isinstance(table, HeadToHead) and summary.get("status") == "no_finite_estimate":
            theirs = separated_verdicts(table, self.name, theirs)
        verdicts = compare_verdicts(self.found["verdicts"], theirs)
        faults = faults_of(verdicts, alt_test, output_level, is_constant, len(shared) / len(self.means))
        standings = _standings(self.found), _standings(summary)
        sign = -1 if self.found["lower_is_better"] else 1
        assessed: Judge = {
            "by": "metric" if is_metric else "model",
            "could_replace": could_replace(faults, alt_test),
            "faults": faults,
            "unit": "comparison" if kind in COMPARISONS else "output" if self.found["systems"] else "item",
            "n_units": len(shared),
            "n_unanswered": len(self.means) - len(shared),
            "n_unrated": max(0, len(everything) - len(shared)),
            "n_off_scale": n_off_scale,
            "off_scale": {} if is_reversed else off_scale,
            "no_answer_codes": codes,
            "is_reversed": bool(is_reversed),
            "output_level": output_level,
            "against_others": correlate(paired, "others", "judge", self.seed),
            "system_level": correlate_systems(shared, standings, self.seed),
            "people": self._agreement,
            "verdicts": verdicts,
            "alt_test": alt_test,
            "position_bias": None if is_metric else position_bias(table, summary, answers, self.seed),
            "length_bias": length_bias(paired, lengths, sign, self.seed),
        }
        more: dict[str, Any] = self._votes_matched(paired) if by_label else {}
        if summary["type"] == "preference":
            more["choices"] = frame["choice"].value_counts().drop("", errors="ignore").sort_index().to_dict()
        if summary["type"] == "preference" or summary["type"] == "best_worst" or summary["type"] == "ranking":
            more |= strengths_of(summary)
        return cast(Judge, assessed | more)

    @cached_property
    def _agreement(self) -> People:
        return agreement_of_people(self.people, self.seed)

    def _on_rated_outputs(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Keep the answers about outputs that the raters saw too, so that both sides' verdicts are on the same ones."""
        rated = pd.MultiIndex.from_frame(self.means[OUTPUT])
        rated = rated.append(pd.MultiIndex.from_frame(self.means[["paper", "item", "rival"]]))
        for side in [column for column in ("system", "system_a", "system_b") if column in frame]:
            frame = frame[pd.MultiIndex.from_frame(frame[["paper", "item", side]]).isin(rated)]
        return frame.dropna(subset="score") if "score" in frame else frame

    def _as_choices(self, judge: str, scores: pd.DataFrame) -> pd.DataFrame:
        """Let scores decide the comparisons that the raters made."""
        scores = scores[[*OUTPUT, "value"]]
        met = self.means.merge(scores).merge(scores.rename(columns={"system": "rival", "value": "theirs"}))
        choice = pd.Series(np.sign(met["value"] - met["theirs"])).map(_SIDES)
        met = met[UNIT].rename(columns={"system": "system_a", "rival": "system_b"})
        return met.assign(rater=judge, dimension=self.name, choice=choice)

    @cached_property
    def _ends(self) -> tuple[float, float]:
        found: dict[str, Any] = dict(self.found)
        points = found.get("range") or found.get("points") or self.people["value"]
        return (0, np.inf) if self.kind == "spans" else (min(points), max(points))

    def _count_off_scale(self, scores: "pd.Series[float]") -> int:
        return int((~scores.between(*self._ends)).sum())

    def _few_off_scale(self, scores: "pd.Series[float]") -> dict[str, int]:
        beyond = scores[~scores.between(*self._ends)]
        return _tally(beyond) if beyond.nunique() <= MOST_CODES and len(beyond) < len(scores) else {}

    def _are_codes(self, scores: "pd.Series[float]", is_metric: bool) -> "pd.Series[bool]":
        """Mark values such as -1 and 99, which stand for a failure where the other scores are on the raters' scale."""
        low, high = self._ends
        is_far = (scores < (0 if low >= 0 else 2 * low - high)) | (scores >= 2 * high - low)
        rest = scores[~is_far].dropna()
        are_codes = (
            scores[is_far].nunique() <= MOST_CODES and rest.nunique() > 1 and len(rest) >= is_far.sum()
        )
        return is_far & (are_codes and self._is_on_scale(rest, is_metric))

    def _is_on_scale(self, scores: "pd.Series[float]", is_metric: bool) -> bool:
        return self._are_points(scores) if is_metric else self._fits_scale(scores)

    def _fits_scale(self, scores: "pd.Series[float]") -> bool:
        """Tell whether scores lie between the raters' ends, and not all in a tenth that the raters hardly use."""
        low, high = self._ends
        tenth = low + (high - low) / 10
        is_squeezed = scores.nunique() > 1 and scores.max() <= tenth < self.people["value"].median()
        return self._count_off_scale(scores) <= MOST_OFF_SCALE * len(scores) and not is_squeezed

    def _are_points(self, scores: "pd.Series[float]") -> bool:
        """Tell whether scores that name no question are points of this one's scale, as a metric's hardly are."""
        return self.found["type"] == "scale" and bool(scores.isin(self.found["points"] or ()).all())

    def _votes_matched(self, paired: pd.DataFrame) -> dict[str, Any]:
        resamples = Resamples(paired, self.seed)
        share = resamples.bounded(resamples.mean(paired["label"].eq(paired["judge_label"])))
        return {"agreement": share["value"], "agreement_interval": share}


def _tally(scores: "pd.Series[float]") -> dict[str, int]:
    return {f"{score:g}": int(count) for score, count in scores.value_counts().sort_index().items()}


def _standings(dimension: Dimension) -> dict[str, float | None]:
    return {row["system"]: row["estimate"] for row in dimension["standings"]}
