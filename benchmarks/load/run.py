"""One run of the benchmarks: its options, and the studies that its measures share."""

import math
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.load.tools import ours
from benchmarks.load.work import RATERS, SCORES_A_ROUND


@dataclass
class Run:
    databases: list[str]
    peers: list[str]
    passes: int
    seconds: float | None
    ratings: int
    sciduet: Path | None
    stack: ExitStack = field(default_factory=ExitStack)
    _large: dict[str, ours.Ours] = field(default_factory=dict)

    @property
    def places(self) -> int:
        """Count the places that one contender needs, for its passes and to warm up."""
        return (self.passes + 1) * RATERS

    def large_study(self, database: str) -> ours.Ours:
        """Start a server with a large study. Filling it takes a minute or two, so it is kept for the next measure."""
        if database not in self._large:
            filled = ours.start(database, self.places, finished=places_for(self.ratings))
            self._large[database] = self.stack.enter_context(filled)
        return self._large[database]


def places_for(ratings: int) -> int:
    return math.ceil(ratings / (ours.ROUNDS * SCORES_A_ROUND))
