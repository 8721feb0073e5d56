"""Bradley-Terry strengths from head-to-head results. A tie is half a win each, and strengths sum to zero."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy import optimize, special
from scipy.sparse import csgraph

from d2s_eval.stats.clustered import Clustered, clustered_means
from d2s_eval.stats.clustered_verdicts import clustered_tests, errors_of, no_tests
from d2s_eval.stats.frames import Codes, Floats, Scores, cross
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.moments import pairs_sharing, products_within
from d2s_eval.stats.outcomes import Family, Judging
from d2s_eval.stats.pairs import PairErrors, Pairs
from d2s_eval.stats.schema import Estimate, PairVerdict, Standing, Strength, StrengthsStatus
from d2s_eval.stats.stopping import StoppedPair
from d2s_eval.stats.tukey import critical_t
from d2s_eval.stats.verdicts import overlap_of

_PRIOR_WINS = 0.01  # Each system's imagined wins over each other, only to order systems without strengths.


@dataclass(frozen=True)
class Meetings:
    """Head-to-head results. Of n meetings, rows i and n + i are the two sides, each with its share of the win."""

    rows: Scores

    @property
    def rival(self) -> Codes:
        return np.roll(self.rows.system.codes, len(self.rows) // 2)

    def tally(self, values: Floats) -> Floats:
        """Sum `values`, which has one number a row, for each system (down) against each rival (across)."""
        k = len(self.rows.system)
        return np.bincount(self.rows.system.codes * k + self.rival, values, k * k).reshape(k, k).astype(float)


def fit_strengths(wins: Floats) -> tuple[Floats, Floats]:
    """Fit log strengths by Newton's method, and give the inverse of their information. They must be finite."""
    meetings, strength = wins + wins.T, np.zeros(len(wins))
    for _ in range(200):
        chance = special.expit(strength[:, None] - strength)
        weights = meetings * chance * chance.T
        inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, rtol=1e-12, hermitian=True)
        step = inverse @ (wins - meetings * chance).sum(axis=1)
        strength += step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-10:
            break
    return strength, inverse


class BradleyTerry:
    """The strengths with their standings and verdicts.

    Without finite strengths, each pair is judged on its own meetings, by its lead in the share of wins.
    """

    def __init__(self, meetings: Meetings) -> None:
        self.meetings, self.rows, self.names = meetings, meetings.rows, meetings.rows.system.names
        self.wins = meetings.tally(self.rows.value)
        self.unit, self.tie_share = np.eye(len(self.names)), float((self.rows.value == 0.5).mean())
        linked, chained = (csgraph.connected_components(self.wins, connection=c) for c in ("weak", "strong"))
        self.status: StrengthsStatus = "ok"
        self.errors: Clustered | None = None
        self.group = linked[1] if linked[0] > 1 else chained[1]
        if chained[0] > 1:
            self.status = "disconnected" if linked[0] > 1 else "no_finite_estimate"
            self.strength = fit_strengths(self.wins + _PRIOR_WINS * (1 - self.unit))[0]
            return
        self.strength, inverse = fit_strengths(self.wins)
        chance = special.expit(self.strength[self.rows.system.codes] - self.strength[meetings.rival])
        # Ties vary less than the wins and losses that the model expects.
        floor = inverse * (1 - self.tie_share)
        self.errors = Clustered(self.rows, self.rows.value - chance, chance * (1 - chance), inverse, floor)

    def order(self) -> list[int]:
        """List the systems' numbers, best first. Rounding keeps tied systems in the order of their names."""
        return sorted(range(len(self.names)), key=lambda system: -round(float(self.strength[system]), 8))

    def groups(self) -> list[list[str]]:
        """Group the systems that have finite strengths against each other or, if disconnected, that are linked."""
        groups: dict[int, list[str]] = {}
        for system in self.order():
            groups.setdefault(self.group[system], []).append(self.names[system])
        return list(groups.values())

    def standings(self) -> list[Standing]:
        shares = self.wins.sum(axis=1) / (self.wins + self.wins.T).sum(axis=1)
        return [
            {
                "system": self.names[system],
                "estimate": (estimate := self.strength[system] if self.errors else math.nan),
                "raw": shares[system],
                "ci_low": estimate - (margin := self._margin(system)),
                "ci_high": estimate + margin,
            }
            for system in self.order()
        ]

    def strength_of(self, contrast: Floats) -> Strength | None:
        """Give a weighted sum of the strengths, with each of the usual standard errors."""
        if not self.errors:
            return None
        return {
            "estimate": float(contrast @ self.strength),
            "se_model": math.sqrt(contrast @ self.errors.inverse @ contrast),
            **self.errors.usual_errors(contrast),
        }

    def pairs(self) -> Pairs:
        """Estimate each pair's difference in strength, for a stopping rule, whose looks must share one unit.

        Without finite strengths it is twice the lead in wins. That equals the log odds near zero, and elsewhere
        understates them.
        """
        return {
            (self.names[a], self.names[b]): errors if self.errors else _doubled(errors)
            for a, b in combinations(range(len(self.names)), 2)
            if (errors := self._pair_errors(a, b))
        }

    def verdicts(self, judging: Judging) -> list[PairVerdict]:
        rated, family = self.rows.counts(self.rows.item) > 0, Family(len(self.names))
        if judging.stopped and not self.errors:
            leads = {pair: _as_lead(each) for pair, each in judging.stopped.pairs.items()}
            judging = replace(judging, stopped=replace(judging.stopped, pairs=leads))
        verdicts = []
        for a, b in combinations(range(len(self.names)), 2):
            errors = self._pair_errors(a, b)
            tests = clustered_tests(errors, family) if errors else no_tests("never_met")
            overall = float(self.strength[a] - self.strength[b]) if errors else 0
            verdict = judging.conclude(
                {**overlap_of(self.names, rated, a, b), **tests}, errors, overall, family
            )
            if errors:
                won = special.expit(errors.estimate) if self.errors else (1 + errors.estimate) / 2
                verdict["effect"] = {"d": None, "superiority": won}
                if not self.errors:
                    verdict["estimate"] = errors.estimate
            verdicts.append(verdict)
        return verdicts

    def variances(self) -> dict[str, float] | None:
        """Split the variance of a result (1, 0 or -1) into a system's parts, by the method of moments.

        Two results of one system covary by each interaction that they share, twice if the rival is the same too.
        """
        if not self.errors:
            return None
        rows, residual, rival = self.rows, 2 * self.errors.residual, self.meetings.rival
        factors = {"rater:system": rows.rater, "paper:system": rows.paper, "item:system": rows.item}
        if not rows.has_papers or len(rows.paper) == len(rows.item):
            del factors["paper:system"]
        cells = [cross(factor.codes, rows.system.codes) for factor in factors.values()]
        shared = [[pairs_sharing(a, b) + pairs_sharing(a, b, rival) for b in cells] for a in cells]
        products = [products_within(cell, residual) for cell in cells]
        found = dict(zip(factors, optimize.nnls(np.array(shared, float), np.array(products))[0], strict=True))
        rest = max(0.0, float((residual**2).mean() / 2 - sum(found.values())))
        # What a pilot without repeats cannot tell from noise may belong to the item, where more raters do not help.
        return found | ({"Residual": rest} if pairs_sharing(cells[-1]) else {"item:system": rest})

    def _margin(self, system: int) -> float:
        """Return half the interval: over raters and sources or, with too few raters, over sources alone."""
        if not self.errors or self.errors.counts(system)[1] < FEWEST_TO_GENERALISE:
            return math.nan
        if len(self.rows.rater) < FEWEST_TO_GENERALISE:
            spread = self.errors.over_sources(self.unit[system])
        elif self.errors.counts(system)[0] < FEWEST_TO_GENERALISE:
            return math.nan
        else:
            spread = self.errors.over_both(self.unit[system])
        return critical_t(2, spread.df) * spread.se if spread.se else math.nan

    def _pair_errors(self, a: int, b: int) -> PairErrors | None:
        # Where most meetings are ties, wins are the rare events. One more for each side is allowed for.
        ties = math.sqrt(2) * self.tie_share
        if self.errors:
            contrast = self.unit[a] - self.unit[b]
            found = errors_of(self.errors, (a, b), float(contrast @ self.strength))
            return replace(found, unseen=ties * float(contrast @ self.errors.inverse @ contrast) / 2)
        if not (met := self.wins[a, b] + self.wins[b, a]):
            return None
        own = np.isin(self.rows.system.codes, [a, b]) & np.isin(self.meetings.rival, [a, b])
        shares, errors = clustered_means(self.rows.where(own), are_shares=True)
        return replace(errors_of(errors, (0, 1), float(shares[0] - shares[1])), unseen=ties / met)


def _doubled(lead: PairErrors) -> PairErrors:
    return replace(
        lead, estimate=2 * lead.estimate, variances=lead.variances.doubled(), unseen=2 * lead.unseen
    )


def _as_lead(doubled: StoppedPair) -> StoppedPair:
    def halved(test: Estimate | None) -> Estimate | None:
        if test is None:
            return None
        estimate, low, high = np.clip([test["estimate"], test["ci_low"], test["ci_high"]], -2, 2) / 2
        return {"estimate": estimate, "p": test["p"], "ci_low": low, "ci_high": high}

    return replace(
        doubled, estimate=doubled.estimate / 2, general=halved(doubled.general), panel=halved(doubled.panel)
    )
