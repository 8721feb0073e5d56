"""Preferences, best-and-worst picks and rankings, which all come down to head-to-head results."""

import math
from dataclasses import replace
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from d2s_eval.stats import frames
from d2s_eval.stats.agreement import nominal_agreement
from d2s_eval.stats.answers.table import Answers, Settings
from d2s_eval.stats.bias import earlier_advantage
from d2s_eval.stats.bradley_terry import BradleyTerry, Meetings
from d2s_eval.stats.frames import Codes, Floats, Mask, cross
from d2s_eval.stats.pairs import Pairs
from d2s_eval.stats.schema import HeadToHeadDimension, PairRecord, StrengthCount, SystemRecord


class HeadToHead(Answers):
    """An answer is one round, in which the output with the higher value beats that with the lower."""

    type: Literal["preference", "best_worst", "ranking"]
    has_ties = True  # Whether equal values in a round are a tie, or say nothing about the two.
    is_share = True
    position: Floats

    def summarise(self, name: str, rows: Mask) -> HeadToHeadDimension:
        meetings, sides = self.meetings(rows)
        model = BradleyTerry(meetings)
        judging = self.judging(name, rows)
        if not model.errors:  # Pairs are then judged by their lead in wins.
            judging = replace(judging, margin=self.settings.differences.get(name))
        standings, verdicts = model.standings(), model.verdicts(judging)
        wins, ties = (
            meetings.tally((meetings.rows.value == share).astype(float)).astype(int) for share in (1, 0.5)
        )
        pairs: list[PairRecord] = [
            {
                "a": model.names[a],
                "b": model.names[b],
                "wins": wins[a, b],
                "ties": ties[a, b],
                "losses": wins[b, a],
                "strength": model.strength_of(model.unit[a] - model.unit[b]),
            }
            for a, b in combinations(range(len(model.names)), 2)
        ]
        extremes, system = self._extremes(rows), self.scores.system.where(rows).codes
        by_system: list[SystemRecord] = [
            {
                "system": model.names[s],
                "n_rounds": (own := system == s).sum(),
                "wins": wins[s].sum(),
                "ties": ties[s].sum(),
                "losses": wins[:, s].sum(),
                "n_best": (extremes[own] > 0).sum(),
                "n_worst": (extremes[own] < 0).sum(),
                "best_worst": 100 * extremes[own].mean(),
                "mean_rank": -self.scores.value[rows][own].mean() if self.type == "ranking" else None,
                "strength": model.strength_of(model.unit[s]),
            }
            for s in range(len(model.names))
        ]
        # Each meeting is seen from its first system by name, so that the order shown does not part equal answers.
        is_seen = meetings.rows.system.codes < meetings.rival
        seen = meetings.rows.where(is_seen)
        unit = cross(seen.item.codes, seen.system.codes, meetings.rival[is_seen])
        return {
            "type": self.type,
            "lower_is_better": False,
            **self.size(rows),
            "status": model.status,
            "groups": model.groups(),
            "standings": standings,
            "verdicts": verdicts,
            **self.conclusions(name, judging, standings, verdicts),
            "by_system": by_system,
            "pairs": pairs,
            "variances": model.variances() if self.type == "preference" else None,
            "by_strength": self._by_strength(rows),
            **nominal_agreement(seen, unit, (2 * seen.value).astype(np.intp), self.settings.seed),
            "position": earlier_advantage(meetings, self.position[sides]),
        }

    def pairs(self, name: str, rows: Mask) -> Pairs:
        return BradleyTerry(self.meetings(rows)[0]).pairs()

    def margin(self, difference: float | None) -> float | None:
        """Turn a lead in the share of wins, where 0.2 is 60% against 40%, into log odds."""
        return difference and 2 * math.atanh(difference)

    def meetings(self, rows: Mask) -> tuple[Meetings, Codes]:
        """Return the head-to-head results, and the table's row behind each of their sides."""
        first, second = self._meet(rows)
        sides = np.concatenate([first, second])
        won = (np.sign(self.scores.value[first] - self.scores.value[second]) + 1) / 2
        return Meetings(replace(self.scores.where(sides), value=np.concatenate([won, 1 - won]))), sides

    def _meet(self, rows: Mask) -> tuple[Codes, Codes]:
        """Return the two rows of each meeting."""
        order = np.flatnonzero(rows)
        order = order[np.argsort(self.answer[order], kind="stable")]
        answer, steps = self.answer[order], range(1, np.bincount(self.answer[order]).max())
        starts = [np.flatnonzero(answer[:-step] == answer[step:]) for step in steps]
        first = order[np.concatenate(starts)]
        second = order[np.concatenate([start + step for start, step in zip(starts, steps, strict=True)])]
        kept = self.has_ties | (self.scores.value[first] != self.scores.value[second])
        return first[kept], second[kept]

    def _extremes(self, rows: Mask) -> Floats:
        """Give each row 1 if it was the best of its round, -1 if the worst, and otherwise 0."""
        values = pd.Series(self.scores.value[rows])
        best, worst = (values == values.groupby(self.answer[rows]).transform(end) for end in ("max", "min"))
        return np.asarray(best.astype(float) - worst.astype(float))

    def _by_strength(self, rows: Mask) -> list[StrengthCount]:
        return []

    def _number_rounds(self) -> None:
        """Take each round as one answer. A round that compares nothing holds no answer."""
        self.answer, self.position = self.rounds(), self.optional_numbers("position")
        repeated = pd.Index(cross(self.answer, self.scores.system.codes)).duplicated()
        self.refuse(
            repeated,
            "the rater has already judged this item and system; tell rounds apart by a column “round”",
        )
        values = pd.Series(self.scores.value).groupby(self.answer)
        compares = values.transform("count" if self.has_ties else "nunique").to_numpy() > 1
        self.scores = replace(self.scores, value=np.where(compares, self.scores.value, np.nan))


class Choices(HeadToHead):
    """Each row of the table becomes two, one for each side."""

    what, type = "choices", "preference"

    def __init__(self, frame: pd.DataFrame, settings: Settings) -> None:
        frames.require_columns(frame, ["system_a", "system_b", "choice"], self.what)
        sides = [frames.read_names(frame, column, self.what) for column in ("system_a", "system_b")]
        first, second = (np.array(side.names, dtype=object)[side.codes] for side in sides)
        frames.refuse_rows(frame, first == second, self.what, "system_a and system_b are the same")
        won = frames.read_words(frame, "choice", {"a": 1, "b": 0, "tie": 0.5, "": np.nan}, self.what)
        both = pd.concat([frame.assign(system=first, won=won), frame.assign(system=second, won=1 - won)])
        super().__init__(both, settings, [])
        self.scores = frames.read_scores(both, "won", self.what)
        self.answer, self.position = np.tile(np.arange(len(frame)), 2), np.repeat([1.0, 2.0], len(frame))

    def _by_strength(self, rows: Mask) -> list[StrengthCount]:
        """Count each system's wins at each strength of preference, where the table gives one."""
        strength = self.optional_names("strength")
        stated = rows & (self.scores.value == 1) & ~strength.among([""])
        winners, strength = self.scores.where(stated), strength.where(stated)
        return [
            {"strength": label, "wins": dict(zip(winners.system.names, wins, strict=True))}
            for label, wins in zip(strength.names, winners.counts(strength), strict=True)
        ]


class Picks(HeadToHead):
    """The best beats every other output of its round, and the worst loses to them. The rest are not compared."""

    what, type, has_ties = "picks", "best_worst", False

    def __init__(self, frame: pd.DataFrame, settings: Settings) -> None:
        super().__init__(frame, settings, ["system", "pick"])
        pick = frames.read_words(frame, "pick", {"best": 1, "worst": -1, "": 0}, self.what)
        self.scores = frames.read_scores(frame.assign(pick=pick), "pick", self.what)
        self._number_rounds()

    def _extremes(self, rows: Mask) -> Floats:
        return self.scores.value[rows]


class Ranks(HeadToHead):
    what, type = "rankings", "ranking"

    def __init__(self, frame: pd.DataFrame, settings: Settings) -> None:
        super().__init__(frame, settings, ["system", "rank"])
        ranks = frames.read_scores(frame, "rank", self.what)
        self.refuse(np.isnan(ranks.value), "the rank is blank")
        self.scores = replace(ranks, value=-ranks.value)
        self._number_rounds()
