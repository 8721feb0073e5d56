"""Draws new studies from a real table, which stands for all the items and ratings that there could be."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from d2s_eval.stats.frames import Codes, Factor, Mask, Scores, cross


@dataclass(frozen=True)
class Draw:
    """Every rating of some sources, which are drawn with replacement and each count as new."""

    scores: Scores
    place: Codes  # The number of each row's source, in the order drawn.
    turn: Codes  # Which of its output's ratings each row is, from 0. An item's raters come in a random order.

    def rated(self, places: int, times: int, share: float = 1) -> Mask:
        """Mark the rows of the first `places` sources: `times` an output on `share` of the items, and else one."""
        item = self.scores.item.codes
        is_repeated = np.ceil((item + 1) * share) > np.ceil(item * share)
        return np.asarray((self.place < places) & (self.turn < np.where(is_repeated, times, 1)))


def draw(table: Scores, places: int, rng: np.random.Generator) -> Draw:
    rows_of = pd.Series(table.value).groupby(table.source.codes).indices
    chosen = [rows_of[source] for source in rng.integers(len(table.source), size=places).tolist()]
    rows, place = np.concatenate(chosen), np.repeat(np.arange(places), list(map(len, chosen)))
    drawn = table.where(rows)
    item = cross(place, drawn.item.codes)
    paper = _numbered(place) if table.has_papers else drawn.paper
    scores = Scores(drawn.rater, paper, _numbered(item), drawn.system, drawn.value)
    order = pd.Series(rng.random(len(scores))[scores.rounds])
    return Draw(scores, place, order.groupby(scores.outputs).rank().to_numpy().astype(np.intp) - 1)


def _numbered(codes: Codes) -> Factor:
    return Factor(codes, [f"{code:07}" for code in range(codes.max() + 1)])
