"""What every long table of answers has in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from d2s_eval.stats import frames
from d2s_eval.stats.comparison import count_sources
from d2s_eval.stats.frames import Codes, Factor, Floats, Mask, Scores, cross
from d2s_eval.stats.outcomes import Judging
from d2s_eval.stats.pairs import Pairs
from d2s_eval.stats.ranks import rank_ranges
from d2s_eval.stats.schema import Conclusions, Dimension, PairVerdict, Question, Size, Standing
from d2s_eval.stats.sequential.rule import MAX_STAGES
from d2s_eval.stats.stopping import StoppingRule


@dataclass(frozen=True)
class Settings:
    questions: Mapping[str, Question] = field(default_factory=dict)
    seed: int = 0
    mixed: bool = True
    differences: dict[str, float] = field(default_factory=dict)  # The smallest that matters, by question.
    stopping: StoppingRule | None = None

    def of(self, name: str) -> Question:
        return self.questions.get(name, {})


class Answers(ABC):
    """A checked table. Each row of `scores` belongs to a question, its `dimension`, and to one `answer` to it.

    A row whose value is NaN holds no answer. Methods take a question's name, and the rows of it that count.
    """

    what: str  # The table's name in messages.
    is_share = False  # Whether a difference is one between shares, and so below 1.
    scores: Scores
    answer: Codes

    def __init__(self, frame: pd.DataFrame, settings: Settings, columns: Sequence[str]) -> None:
        frames.require_columns(frame, ["rater", "item", *columns, "dimension"], self.what)
        self.frame, self.settings = frame, settings
        self.dimension = frames.read_names(frame, "dimension", self.what)

    @abstractmethod
    def summarise(self, name: str, rows: Mask) -> Dimension: ...

    @abstractmethod
    def pairs(self, name: str, rows: Mask) -> Pairs:
        """Estimate each pair with its clustered errors."""

    def unit(self, name: str, rows: Mask) -> str:
        """Name the kind of unit that a question's differences are in."""
        return self.what

    def widest(self, name: str, rows: Mask) -> float:
        """Return the most that two systems can differ by."""
        return math.inf

    def looks(self, name: str, rows: Mask) -> list[Pairs]:
        """Estimate the pairs from the first stage, from the first two, and so on. An excluded stage counts."""
        frames.require_columns(self.frame, ["stage"], self.what)
        stage = self.optional_numbers("stage")
        is_stage = np.isin(stage, range(1, MAX_STAGES + 1))
        self.refuse(rows & ~is_stage, f"the stage is not a whole number from 1 to {MAX_STAGES}")
        so_far = (rows & (stage <= last) for last in range(1, int(stage[is_stage].max()) + 1))
        return [self.pairs(name, own) if own.any() else {} for own in so_far]

    def margin(self, difference: float | None) -> float | None:
        """Turn the smallest difference that matters into the unit of the pairs' estimates."""
        return difference

    def judging(self, name: str, rows: Mask) -> Judging:
        rule, margin = self.settings.stopping, self.margin(self.settings.differences.get(name))
        return Judging(margin, rule.judge(name, self.looks(name, rows), margin) if rule else None)

    def conclusions(
        self, name: str, judging: Judging, standings: Sequence[Standing], verdicts: Sequence[PairVerdict]
    ) -> Conclusions:
        stopped = judging.stopped
        return {
            "ranks": rank_ranges(standings, verdicts),
            "difference": self.settings.differences.get(name),
            "stopping": {"claim": stopped.claim, **stopped.summary} if stopped else None,
            "judges": {},
        }

    def standings(self, name: str, rows: Mask) -> list[Standing]:
        return self.summarise(name, rows)["standings"]

    def verdicts(self, name: str, rows: Mask) -> list[PairVerdict]:
        return self.summarise(name, rows)["verdicts"]

    def count(self, rows: Mask) -> int:
        """Count the answers that these rows belong to."""
        return int(np.count_nonzero(np.bincount(self.answer[rows])))

    def flagged_raters(self) -> Sequence[str]:
        """Name the raters whose `excluded` is true."""
        if "excluded" not in self.frame:
            return []
        flags, rater = self.frame["excluded"], self.scores.rater
        flagged = flags.isin([True, "true", "True", "TRUE"]).to_numpy()
        clear = (flags.isna() | flags.isin([False, "false", "False", "FALSE", ""])).to_numpy()
        self.refuse(~flagged & ~clear, "excluded is neither true nor false")
        raters = rater.where(flagged).names
        self.refuse(clear & rater.among(raters), "the rater is excluded only in other rows")
        return raters

    def refuse(self, bad: Mask, cause: str) -> None:
        frames.refuse_rows(self.frame, bad, self.what, cause)

    def optional_numbers(self, column: str) -> Floats:
        if column not in self.frame:
            return np.full(len(self.frame), np.nan)
        values = self.frame[column]
        return frames.read_numbers(values.mask(values.isin([""])).to_frame(), column, self.what)

    def optional_names(self, column: str) -> Factor:
        return frames.read_optional_names(self.frame, column)

    def rounds(self) -> Codes:
        """Number each row's round of its question: one rater's look at one item, told apart by any `round`."""
        keys = self.dimension, self.scores.rater, self.scores.item, self.optional_names("round")
        return cross(*(key.codes for key in keys))

    def size(self, rows: Mask) -> Size:
        scores = self.scores.where(rows)
        return {
            "n_ratings": self.count(rows),
            **count_sources(scores),
            "systems": [system for system in scores.system.names if system],
            "n_raters_total": len(scores.rater),
        }
