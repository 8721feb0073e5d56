"""The look after a stage: which pairs are settled, which systems go on, and whether the study stops."""

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import pandas as pd

from d2s_eval.stats.analysis import looks_of
from d2s_eval.stats.pairs import Pairs
from d2s_eval.stats.schema import Question
from d2s_eval.stats.sequential.rule import PairState, Review, Rule
from d2s_eval.stats.sequential.verdicts import Bounds, Course

Evidence = tuple[Sequence[Pairs], float | None]  # A question's pairs at each look, and its margin.


def review(
    rule: Rule,
    *,
    systems: Collection[str],
    stage: int,
    questions: Mapping[str, Question] = {},
    excluded: Collection[str] = (),
    **tables: pd.DataFrame | None,
) -> Review:
    """Apply the rule to the answers of the stages up to `stage`.

    The tables are those of `stats.analysis.analyze`, each with a column `stage`. Every look is made anew, so a late
    exclusion can reopen a pair.
    """
    evidence = looks_of(**tables, questions=questions, excluded=excluded, difference=rule.difference)
    return review_looks(rule, systems, stage, evidence)


def review_looks(
    rule: Rule, systems: Collection[str], stage: int, evidence: Mapping[str, Evidence]
) -> Review:
    """Apply the rule to each question's estimates. A question or a system without answers stays open."""
    if not 1 <= stage <= len(rule.looks):
        raise ValueError(f"The rule has stages 1 to {len(rule.looks)}, and no stage {stage}.")
    if isinstance(rule.difference, Mapping):
        deciding = list(rule.difference)
    else:
        deciding = [name for name, (_, margin) in evidence.items() if margin]
    bounds = Bounds(rule.looks, rule.spending, max(2, len(systems)))
    pairs = []
    for question in deciding:
        looks, margin = evidence.get(question, ((), None))
        for pair in combinations(sorted(systems), 2):
            settled = Course(pair, looks[:stage], bounds, margin).settled(rule.claim)
            pairs.append(PairState(question, *pair, *settled))
    in_open_pairs = {system for each in pairs if each.state == "open" for system in (each.a, each.b)}
    active = tuple(system for system in systems if system in in_open_pairs or not deciding)
    return Review(stage, tuple(pairs), active, stop=not active or stage == len(rule.looks))
