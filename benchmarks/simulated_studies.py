"""Seeded studies whose truth is known, for the tests and the benchmarks."""

from collections.abc import Sequence
from random import Random

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from d2s_eval.design.sampling import Candidate
from d2s_eval.design.subsets import Subsets
from d2s_eval.stats.frames import Codes, Floats
from d2s_eval.stats.power import Variances


def simulate(
    seed: int,
    *,
    raters: int = 12,
    papers: int = 8,
    items_per_paper: int = 5,
    papers_per_rater: int = 2,
    items_per_rater: int = 8,
    means: Sequence[float] = (0, 0, 0, 0),
    variances: Variances | None = None,
    erratic: float = 1,
    team: int | None = None,
    shown: int | None = None,
    balanced: bool = False,
    relative: float = 0,
    last_system_papers: int | None = None,
    position_effect: float = 0,
    dimensions: Sequence[str] = ("quality",),
    likert: bool = True,
) -> pd.DataFrame:
    """Simulate a study's ratings.

    Raters draw papers and items at random, or each `team` of raters gets the next ones in turn.
    `erratic` multiplies the SD of the first system's interactions. A round shows `shown` random systems,
    or `balanced` ones as a study plans them. Each score loses the share `relative` of its round's mean quality.
    The last system exists only for the first `last_system_papers` papers.
    """
    rng, k, noise = np.random.default_rng(seed), len(means), variances or Variances()
    per_paper = items_per_rater // papers_per_rater
    if team:
        turn = (np.arange(raters) // team)[:, None] * papers_per_rater + np.arange(papers_per_rater)
        paper = turn % papers
        slide = ((turn // papers)[..., None] * per_paper + np.arange(per_paper)) % items_per_paper
    else:
        paper = np.array([rng.choice(papers, papers_per_rater, replace=False) for _ in range(raters)])
        slide = rng.random((raters, papers_per_rater, items_per_paper)).argsort()[..., :per_paper]
    rounds = slide.size
    position = rng.random((rounds, k)).argsort().ravel() + 1
    if balanced:
        position = _planned_positions(paper[..., None] * items_per_paper + slide, k, shown or k, seed)
    rater, system = np.repeat(np.arange(raters), items_per_rater * k), np.tile(np.arange(k), rounds)
    paper, slide = np.repeat(paper, per_paper * k), np.repeat(slide, k)
    kept = (position <= (shown or k)) & ((system < k - 1) | (paper < (last_system_papers or papers)))

    def effects(codes: Codes, sd: float, interaction: float) -> Floats:
        size, spread = codes.max() + 1, np.sqrt(interaction) * np.array([erratic] + [1] * (k - 1))
        return (rng.normal(0, sd, (size, 1)) + rng.normal(0, spread, (size, k)))[codes, system]

    def names(prefix: str, codes: Codes) -> NDArray[np.object_]:
        return np.array([f"{prefix}{code:02}" for code in range(codes.max() + 1)], dtype=object)[codes]

    design = pd.DataFrame(
        {
            "rater": names("r", rater),
            "paper": names("p", paper),
            "item": names("i", paper * items_per_paper + slide),
            "system": names("s", system),
            "position": position,
        }
    )
    frames = []
    for dimension in dimensions:
        quality = (
            3.5
            + np.array(means)[system]
            + position_effect * (position - position.mean())
            + effects(rater, 0.5, noise.rater_system)
            + effects(paper, 0.4, noise.paper_system)
            + effects(paper * items_per_paper + slide, 0.35, noise.item_system)
        )
        standard = np.ma.array(quality - 3.5, mask=~kept).reshape(rounds, k).mean(axis=1).filled(0)
        score = quality - relative * standard.repeat(k) + rng.normal(0, np.sqrt(noise.residual), len(system))
        frames.append(
            design.assign(dimension=dimension, score=score.round().clip(1, 6) if likert else score)[kept]
        )
    return pd.concat(frames, ignore_index=True)


def _planned_positions(items: Codes, systems: int, shown: int, seed: int) -> Codes:
    """Plan each system's position in each rater's rounds. Those left out stand last."""
    names = [str(number) for number in range(systems)]
    subsets = Subsets(shown, names, Random(seed), "", is_thorough=True)
    writers: dict[str, tuple[str, ...]] = dict.fromkeys(names, ("",))
    hands = ([Candidate(item, "", "", "", writers) for item in hand.ravel().tolist()] for hand in items)
    orders = (order for hand in hands for order in subsets.draw(hand))
    return np.array(
        [order.index(name) + 1 if name in order else systems for order in orders for name in names]
    )


def rank_by_score(ratings: pd.DataFrame) -> pd.DataFrame:
    first: pd.DataFrame = ratings[ratings.dimension == ratings.dimension.iloc[0]]
    ranks = first.groupby(["rater", "paper", "item"]).score.rank(ascending=False)
    return first[["rater", "paper", "item", "system"]].assign(rank=ranks)
