"""The share of answers that chose one option, with errors clustered by rater and by source."""

import math
from itertools import combinations

import numpy as np
from scipy import special

from d2s_eval.stats.clustered import clustered_means
from d2s_eval.stats.clustered_verdicts import clustered_tests, errors_of
from d2s_eval.stats.frames import Scores
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.outcomes import Family, Judging
from d2s_eval.stats.pairs import PairErrors, pair_errors
from d2s_eval.stats.schema import Interval, LogOdds, PairVerdict, Standing
from d2s_eval.stats.tukey import critical_t
from d2s_eval.stats.verdicts import Overlaps


class Shares:
    """Each system's share of ones, among `scores` of 0 and 1."""

    def __init__(self, scores: Scores) -> None:
        self.scores, self.names = scores, scores.system.names
        self.shares, self.errors = clustered_means(scores, are_shares=True)
        self.unit = np.eye(len(self.names))

    def standings(self, lower_is_better: bool) -> list[Standing]:
        rows: list[Standing] = [
            {"system": name, "estimate": share, "raw": share, **self.interval(system)}
            for system, (name, share) in enumerate(zip(self.names, self.shares, strict=True))
        ]
        return sorted(rows, key=lambda row: row["raw"] if lower_is_better else -row["raw"])

    def interval(self, system: int) -> Interval:
        """Give Wilson's interval, for as many independent answers as the clustered error is worth.

        With too few raters in the whole study, it is over sources alone.
        """
        raters, sources = self.errors.counts(system)
        are_fixed = len(self.scores.rater) < FEWEST_TO_GENERALISE
        if (sources if are_fixed else min(raters, sources)) < FEWEST_TO_GENERALISE:
            return {"ci_low": None, "ci_high": None}
        spread = (self.errors.over_sources if are_fixed else self.errors.over_both)(self.unit[system])
        share, answers = self.shares[system], (self.scores.system.codes == system).sum()
        # Answers that are all alike say nothing of how they cluster, so each source counts once.
        n = min(answers, share * (1 - share) / spread.se**2) if 0 < share < 1 else sources
        pull = critical_t(2, spread.df) ** 2 / n
        centre, margin = share + pull / 2, math.sqrt(pull * share * (1 - share) + pull**2 / 4)
        return {
            "ci_low": max(0, (centre - margin) / (1 + pull)),
            "ci_high": min(1, (centre + margin) / (1 + pull)),
        }

    def log_odds(self) -> list[LogOdds]:
        """Give each pair's difference as a logistic regression on all the answers does, where it is finite."""
        finite = np.flatnonzero((self.shares > 0) & (self.shares < 1)).tolist()
        logits = dict(zip(finite, special.logit(self.shares[finite]), strict=True))
        slopes = {
            system: self.unit[system] / (self.shares[system] * (1 - self.shares[system])) for system in finite
        }
        return [
            {
                "a": self.names[a],
                "b": self.names[b],
                "estimate": logits[a] - logits[b],
                **self.errors.usual_errors(slopes[a] - slopes[b]),
            }
            for a, b in combinations(finite, 2)
        ]

    def verdicts(self, family: Family, judging: Judging) -> list[PairVerdict]:
        """Judge each pair. One with different items is tested on those that it shares, if they are most."""
        overlaps, adjusted = Overlaps(self.scores), pair_errors(self.scores, are_shares=True)
        angles = 2 * np.arcsin(np.sqrt(self.shares))
        verdicts: list[PairVerdict] = []
        for a, b in combinations(range(len(self.names)), 2):
            (overlap, shared), errors = overlaps.of(a, b), adjusted[self.names[a], self.names[b]]
            if overlap["same_items"] or overlap["independent_items"]:
                tested = self._plain_errors(a, b)
            elif overlaps.shares_most(a, b):
                rows = shared[self.scores.item.codes] & np.isin(self.scores.system.codes, [a, b])
                tested = Shares(self.scores.where(rows))._plain_errors(0, 1)
                overlap["on_shared_items"] = True
            else:
                tested = errors
            overall = float(self.shares[a] - self.shares[b])
            verdict = judging.conclude(
                {**overlap, **clustered_tests(tested, family)}, errors, overall, family
            )
            verdict["effect"] = {"d": angles[a] - angles[b], "superiority": (1 + overall) / 2}
            verdicts.append(verdict)
        return verdicts

    def _plain_errors(self, a: int, b: int) -> PairErrors:
        return errors_of(self.errors, (a, b), float(self.shares[a] - self.shares[b]))
