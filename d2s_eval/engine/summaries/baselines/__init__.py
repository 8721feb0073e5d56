"""The seven summarisers that the paper compares its model with. None is trained, and none reads the title."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from d2s_eval.engine.settings import SummarySettings
from d2s_eval.engine.summaries.baselines import covering, ranking
from d2s_eval.engine.summaries.body import Sentence
from d2s_eval.engine.summaries.text import Text
from d2s_eval.engine.summaries.writer import Summariser

if TYPE_CHECKING:
    from d2s_eval.engine.runtime import Runtime

METHODS: dict[str, Callable[[Text, int], list[int]]] = {
    "topicsum": ranking.by_score(ranking.topicsum),
    "lsa": ranking.by_score(ranking.lsa),
    "lexrank": ranking.by_score(ranking.lexrank),
    "textrank": ranking.by_score(ranking.textrank),
    "freqsum": ranking.by_score(ranking.freqsum),
    "submodular": covering.submodular,
    "ilp": covering.ilp,
}


class Baseline(Summariser):
    def __init__(self, settings: SummarySettings, runtime: "Runtime", cache_dir: Path) -> None:
        super().__init__(settings)
        self._method = METHODS[settings["system"]]

    def pick(self, body: Sequence[Sentence], title: str) -> dict[int, dict[str, Any]]:
        return {place: {} for place in self._method(Text([sentence.text for sentence in body]), self.budget)}
