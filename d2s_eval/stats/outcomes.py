"""Names each pair's outcome from its tests, for every type of question.

The strongest claim wins: `holds`, then `these_raters`, `equivalent`, `these_only` and `not_shown`. No verdict goes
against the standings: a test counts only if all the ratings put the pair in the same order.
"""

from dataclasses import dataclass

from scipy import special

from d2s_eval.stats.clustered import Spread
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.needs import what_would_settle
from d2s_eval.stats.pairs import PairErrors
from d2s_eval.stats.schema import Equivalence, Estimate, Outcome, PairVerdict, Tested, TStatistic, TTest
from d2s_eval.stats.stopping import Stopped, StoppedPair
from d2s_eval.stats.tukey import ALPHA, equivalence_level, own_error_contrast, pair_level


@dataclass(frozen=True)
class Family:
    """What a test is adjusted for: all pairs of `systems`, on each of `options` options."""

    systems: int
    options: int = 1

    def test(self, estimate: float, spread: Spread | None) -> TStatistic | None:
        if spread is None or not spread.se > 0:
            return None
        return without_se(own_error_contrast(estimate, spread.se, spread.df, self.systems, self.options))

    def test_panel(self, errors: PairErrors) -> TTest | None:
        if (spread := errors.panel) is None:
            return None
        return own_error_contrast(errors.estimate, spread.se, spread.df, self.systems, self.options)

    def test_equivalence(self, errors: PairErrors, margin: float) -> Equivalence | None:
        """Run two one-sided tests: for new raters too, wherever there are enough to test that."""
        is_general = errors.n_raters >= FEWEST_TO_GENERALISE
        if (spread := errors.general if is_general else errors.panel) is None:
            return None
        spread, level = errors.for_equivalence(spread), equivalence_level(self.systems) / self.options
        reach = -float(special.stdtrit(spread.df, level)) * spread.se
        p = float(special.stdtr(spread.df, (abs(errors.estimate) - margin) / spread.se))
        return {
            "raters": "new" if is_general else "these",
            "estimate": errors.estimate,
            "p": min(1.0, p * ALPHA / level),
            "ci_low": errors.estimate - reach,
            "ci_high": errors.estimate + reach,
        }


@dataclass(frozen=True)
class Judging:
    """What a question's verdicts depend on besides its answers. `margin` is in the unit of the estimates."""

    margin: float | None = None
    stopped: Stopped | None = None

    def conclude(
        self, tested: Tested, errors: PairErrors | None, overall: float, family: Family
    ) -> PairVerdict:
        """Give a pair its verdict. `overall` is its gap in the standings."""
        verdict: PairVerdict = {
            **tested,
            "outcome": "not_shown",
            "estimate": overall,
            "panel": None,
            "in_these_papers": None,
            "equivalence": None,
            "stage": None,
            "needs": None,
            "effect": None,
            "ordinal": None,
        }
        if self.stopped and (settled := self.stopped.pairs.get((tested["a"], tested["b"]))):
            return _as_stopped(verdict, settled)
        if _contradicts(verdict["general"], overall):
            verdict["general"], verdict["these"], verdict["untested"] = None, None, "contradicted"
        if verdict["untested"] == "contradicted":
            return verdict
        if _contradicts(verdict["these"], overall):
            verdict["these"] = None
        if errors:
            panel = family.test_panel(errors)
            verdict["panel"] = None if _contradicts(panel, overall) else panel
            verdict["equivalence"] = family.test_equivalence(errors, self.margin) if self.margin else None
        verdict["outcome"], verdict["estimate"] = _strongest_claim(verdict)
        if errors and verdict["outcome"] not in ("holds", "equivalent"):
            level = pair_level(family.systems, ALPHA / family.options)
            verdict["needs"] = what_would_settle(errors, verdict["outcome"], level, self.margin)
        return verdict


def without_se(test: TTest) -> TStatistic:
    return {
        "estimate": test["estimate"],
        "df": test["df"],
        "t": test["t"],
        "p": test["p"],
        "ci_low": test["ci_low"],
        "ci_high": test["ci_high"],
    }


def _strongest_claim(verdict: PairVerdict) -> tuple[Outcome, float]:
    claims: dict[Outcome, Estimate | None] = {
        "holds": verdict["general"],
        "these_raters": verdict["panel"],
        "equivalent": verdict["equivalence"],
        "these_only": verdict["these"],
    }
    for outcome, test in claims.items():
        if test and test["p"] < ALPHA:
            return outcome, test["estimate"]
    return "not_shown", (verdict["general"] or verdict["panel"] or verdict["these"] or verdict)["estimate"]


def _as_stopped(verdict: PairVerdict, settled: StoppedPair) -> PairVerdict:
    """Take the rule's word. The test on these items does not allow for the stopping, so it is left out."""
    return {
        **verdict,
        "outcome": settled.outcome,
        "estimate": settled.estimate,
        "general": settled.general,
        "panel": settled.panel,
        "these": None,
        "method": "stopping_rule",
        "on_shared_items": False,
        "untested": None if settled.general else verdict["untested"],
        "stage": settled.stage,
    }


def _contradicts(test: Estimate | None, overall: float) -> bool:
    return test is not None and test["p"] < ALPHA and test["estimate"] * overall <= 0
