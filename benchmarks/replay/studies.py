"""Plans and replays both designs for one question and one set of systems."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import astuple, dataclass, replace
from functools import partial

import numpy as np

from benchmarks.replay.resampling import draw
from benchmarks.replay.staging import run_stages
from d2s_eval.stats.comparison import compare_systems
from d2s_eval.stats.frames import Mask, Scores
from d2s_eval.stats.mixed import fit_mixed_model
from d2s_eval.stats.outcomes import Judging
from d2s_eval.stats.pairs import Pairs, pair_errors
from d2s_eval.stats.power import PowerPlan, Variances, plan_power
from d2s_eval.stats.sequential.rule import Rule

FIXED_RATINGS = 3
FOR_NEW_ITEMS = ("holds", "these_raters")

Finding = tuple[tuple[str, str], str, float]  # A pair, its outcome and its estimate.


@dataclass(frozen=True)
class Tallies:
    """Each design's `studies`, `outputs_read`, and true differences: `due`, `found`, and `denied` as equivalent."""

    fixed: Counter[str]
    staged: Counter[str]


def at_margin(table: Scores, difference: float) -> Scores:
    """Shift each system's scores, so that the first stands exactly `difference` above all the others."""
    pairs, (first, *others) = pair_errors(table), table.system.names
    shifts = np.array([difference, *(pairs[first, other].estimate for other in others)])
    return replace(table, value=table.value + shifts[table.system.codes])


def _variances(table: Scores) -> Variances:
    """Take the mixed model's variances. A table without them, such as one rater's, gives them by its errors."""
    if "variances" in (model := fit_mixed_model(table)):
        return Variances.from_model(model)
    if not (
        spreads := [each.panel.se**2 * each.n_sources for each in pair_errors(table).values() if each.panel]
    ):
        raise ValueError("The scores are too few or too alike to plan a study from.")
    outputs, sizes = table.outputs, np.bincount(table.outputs)
    deviations = table.value - (np.bincount(outputs, table.value) / sizes)[outputs]
    residual = float(deviations @ deviations) / max(1, len(table) - len(sizes))
    items_a_source = len(table.item) / len(table.source)
    return Variances(0, max(0, np.mean(spreads) / 2 - residual / sizes.mean() / items_a_source), 0, residual)


def plan_for(table: Scores, difference: float, stages: int) -> PowerPlan:
    """Plan with the table as the pilot, and its raters as the panel. A place is one paper, or else one item."""
    ratings = int(np.median(np.bincount(table.outputs)))
    # A system that lacks items gets fewer ratings from each place, and the study must have power for it too.
    items = (table.counts(table.item) > 0).sum(axis=0)
    variances = np.array(astuple(_variances(table))) * items.max() / items.min()
    return plan_power(
        difference,
        variances=Variances(*variances.tolist()),
        systems=len(table.system),
        systems_per_round=None if np.bincount(table.rounds).mean() > len(table.system) / 2 else 1,
        papers_per_rater=1,
        items_per_rater=round(len(table.item) / len(table.source)),
        ratings_per_item=min(FIXED_RATINGS, ratings),
        panel=len(table.rater),
        stages=stages,
    )


def replay(table: Scores, plan: PowerPlan, studies: int, rng: np.random.Generator, into: Tallies) -> None:
    """Run both designs on the same draws. The truth is the whole table's estimate."""
    fixed, staged = plan.needed, plan.staged
    if fixed is None or staged is None:
        raise ValueError(f"No study is large enough to show a difference of {plan.difference:g}.")
    truth = {pair: errors.estimate for pair, errors in pair_errors(table).items()}
    due = {pair: gap for pair, gap in truth.items() if abs(gap) >= plan.difference - 1e-9}
    rule = Rule(plan.difference, tuple(end / staged.ends[-1] for end in staged.ends), "these_raters")
    ends = np.ceil(np.array(rule.looks) * staged.greatest.papers - 1e-9)
    for _ in range(studies):
        drawn = draw(table, max(fixed.papers, staged.greatest.papers), rng)
        scores = drawn.scores.where(drawn.rated(fixed.papers, int(plan.ratings_per_item)))
        verdicts = compare_systems(scores, True, Judging(plan.difference))["verdicts"]
        findings = (((each["a"], each["b"]), each["outcome"], each["estimate"]) for each in verdicts)
        into.fixed.update(_count(findings, due), studies=1, outputs_read=len(scores))

        rows = drawn.rated(staged.greatest.papers, staged.ratings_per_repeated_item, staged.repeated_share)
        scores, stage = drawn.scores.where(rows), np.searchsorted(ends, drawn.place[rows], "right") + 1
        run = run_stages(rule, plan.difference, scores.system, stage, partial(_pairs_of, scores))
        findings = ((pair, each.outcome, each.estimate) for pair, each in run.verdicts.pairs.items())
        into.staged.update(_count(findings, due), studies=1, outputs_read=int(run.read.sum()))


def _pairs_of(scores: Scores, rows: Mask) -> Pairs:
    return pair_errors(scores.where(rows))


def _count(findings: Iterable[Finding], due: dict[tuple[str, str], float]) -> dict[str, int]:
    own = [(outcome, estimate * due[pair] > 0) for pair, outcome, estimate in findings if pair in due]
    return {
        "due": len(due),
        "found": sum(outcome in FOR_NEW_ITEMS and is_right_way for outcome, is_right_way in own),
        "denied": sum(outcome == "equivalent" for outcome, _ in own),
    }
