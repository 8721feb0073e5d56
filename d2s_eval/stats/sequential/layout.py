"""How a planned study's raters, papers and items grow with its places, and the error that a difference then has."""

import math
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

import numpy as np

from d2s_eval.stats.clustered import Spread

if TYPE_CHECKING:
    from d2s_eval.stats.power import Variances

MAX_RATERS = 10_000
LEADS = ("preference", "ranking")  # The types whose difference is a lead in the share of wins.
_CAUTION = 1.2  # In simulations, the cautious errors of a preference's verdict cost this factor of variance.


@dataclass(frozen=True)
class StudySize:
    raters: int
    papers: int
    items: int
    rater_hours: float
    power: float
    outputs_read: int


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A study of any size. It grows by places, each of `items_per_rater` rounds.

    Every place goes to a new rater, unless a `panel` of that many raters shares them all.
    """

    question: str
    variances: "Variances"
    systems: int
    systems_per_round: int
    papers_per_rater: int
    items_per_rater: int
    ratings_per_item: float  # On average, while new items last.
    minutes_per_round: float
    max_papers: int | None
    max_items: int | None
    panel: int | None

    @property
    def team(self) -> float:
        """Count the places that share their items. Teams are whole where every item is rated equally often."""
        team = self.ratings_per_item * self.systems / self.systems_per_round
        return team if self.ratings_per_item % 1 else math.ceil(team)

    def size(self, places: int, power: float = math.nan) -> StudySize:
        teams = max(1, places / self.team if self.ratings_per_item % 1 else places // self.team)
        items = int(min(teams * self.items_per_rater, self.max_items or math.inf))
        papers = int(min(teams * self.papers_per_rater, self.max_papers or math.inf, items))
        rounds = places * self.items_per_rater
        hours = rounds * self.minutes_per_round / 60
        return StudySize(self.panel or places, papers, items, hours, power, rounds * self.systems_per_round)

    def spread(self, places: int) -> Spread:
        """Give the standard error of one pair's difference, and the df that its raters and papers provide."""
        size, rounds, shown = self.size(places), places * self.items_per_rater, self.systems_per_round
        # In a balanced incomplete block design, a round is worth this share of one that shows every system.
        worth = rounds * (shown - 1) / (self.systems - 1) if shown > 1 else rounds / self.systems
        raters: float = places
        if self.panel:
            # A panel's tastes are noise between items, as far as its members do not all rate each output.
            unseen = 1 - self.ratings_per_item / self.panel
            raters = worth / unseen if unseen > 0 else math.inf
        counts = [
            raters if self.panel else min(raters, worth),
            *np.minimum([size.papers, size.items, rounds], worth),
        ]
        variance = 2 * float(np.dot(astuple(self.variances), 1 / np.array(counts)))
        if self.question == "preference":
            variance *= _CAUTION
        elif self.question == "ranking":
            # Each rival in a ranking says something about the pair, which is why more of them help.
            variance *= 2 * (shown + 1) / (3 * shown)
        return Spread(math.sqrt(variance), (size.papers if self.panel else min(places, size.papers)) - 1)
