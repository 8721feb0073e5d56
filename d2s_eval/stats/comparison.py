"""Compares the systems on one dimension: the standings, the verdicts, and both analyses behind them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from d2s_eval.stats.anova import analyze_rater_means, has_no_error_variance
from d2s_eval.stats.effects import add_effect_sizes, add_ordinal_checks
from d2s_eval.stats.frames import Factor, Scores
from d2s_eval.stats.mixed import fit_mixed_model
from d2s_eval.stats.outcomes import Family, Judging
from d2s_eval.stats.pairs import pair_errors
from d2s_eval.stats.rounds import Rounds, compare_within_rounds
from d2s_eval.stats.schema import Comparison, Model, PairVerdict, Sources, Standing, WithinRounds
from d2s_eval.stats.standings import rank_systems
from d2s_eval.stats.verdicts import compare_pairs, compare_pairs_within_rounds

FEW_PAPERS = 10


def compare_systems(scores: Scores, mixed: bool, judging: Judging) -> Comparison:
    rounds, pairs = Rounds(scores), pair_errors(scores)
    model, within = _fit_models(rounds, mixed)
    standings = rank_systems(scores, model, within)
    paper_method = analyze_rater_means(scores, subsets=within is not None)
    if within:
        tested = compare_pairs_within_rounds(rounds, pairs, within)
    else:
        # Where the paper's test drops a rater, each pair is tested on all the raters who rated both.
        tukey = [] if paper_method["n_dropped"] else paper_method["anova"].get("tukey", [])
        tested = compare_pairs(scores, pairs, tukey, model)
    means, family = {row["system"]: row["estimate"] or 0 for row in standings}, Family(len(standings))
    verdicts = [
        judging.conclude(each, pairs[each["a"], each["b"]], means[each["a"]] - means[each["b"]], family)
        for each in tested
    ]
    if scores.has_papers and len(scores.paper) < min(FEW_PAPERS, len(scores.item)) and not judging.stopped:
        _test_in_these_papers(verdicts, scores, family)
    add_effect_sizes(verdicts, scores)
    add_ordinal_checks(verdicts, scores, pairs)
    return {
        "n_ratings": len(scores),
        **count_sources(scores),
        "systems": list(scores.system.names),
        "n_raters_total": len(scores.rater),
        "standings": standings,
        "verdicts": verdicts,
        "within_rounds": within,
        **paper_method,
        "lmm_interactions": model,
    }


def standings_of(scores: Scores, mixed: bool = True) -> list[Standing]:
    """Compute the standings that a report would give, without the work of its tests."""
    scores = scores.averaged()
    return rank_systems(scores, *_fit_models(Rounds(scores), mixed))


def count_sources(scores: Scores) -> Sources:
    return {
        "n_items": len(scores.item),
        "n_papers": len(scores.paper) if scores.has_papers else None,
        "some_without_paper": scores.has_papers and not all(scores.paper.names),
    }


def _test_in_these_papers(verdicts: Sequence[PairVerdict], scores: Scores, family: Family) -> None:
    """Add the test that a few long documents still allow, in which their items count as the sample."""
    by_item = pair_errors(replace(scores, paper=Factor(np.zeros(len(scores), np.intp), [""])))
    for verdict in verdicts:
        test = family.test_panel(by_item[verdict["a"], verdict["b"]])
        if test and test["estimate"] * verdict["estimate"] > 0 and verdict["untested"] != "contradicted":
            verdict["in_these_papers"] = test


def _fit_models(rounds: Rounds, mixed: bool) -> tuple[Model, WithinRounds | None]:
    """Fit the mixed model or, where rounds show subsets, the comparison within rounds that takes its place."""

    def fit(scores: Scores, within_rounds: bool = False) -> Model:
        return fit_mixed_model(scores, within_rounds=within_rounds) if mixed else {"status": "skipped"}

    if rounds.are_subsets:
        within = compare_within_rounds(rounds, partial(fit, within_rounds=True))
        return {"status": "rounds_show_subsets"}, within
    if has_no_error_variance(rounds.scores):
        return {"status": "skipped_zero_error_variance"}, None
    return fit(rounds.scores), None
