"""What each metric is called, in data and for people. Imports no numerical library."""

from collections.abc import Mapping
from dataclasses import dataclass

from d2s_eval.engine.summaries.body import BUDGET

ROUGE_PARTS = {"precision": "P", "recall": "R", "f": "F"}
NOVELTY = {
    "novel_1grams": "Novel unigrams",
    "novel_2grams": "Novel bigrams",
    "novel_3grams": "Novel trigrams",
}
WORDS = "words"


@dataclass(frozen=True)
class RougeKind:
    """One way to compute ROUGE, and how its paper reports it. The figures of two kinds must not be compared."""

    name: str
    caption: str
    source: str
    task: str = "slide"
    orders: str = "12L"
    headline: str = "f"  # Of the `ROUGE_PARTS`.
    ranking_order: str = "1"
    scale: int = 100
    digits: int = 2

    def metric(self, order: str, part: str) -> str:
        return f"{self.name}_rouge{order}_{part}"

    def labels(self, *parts: str) -> dict[str, str]:
        return {
            self.metric(order, part): f"ROUGE-{order} {ROUGE_PARTS[part]}"
            for order in self.orders
            for part in parts
        }

    @property
    def headlines(self) -> Mapping[str, str]:
        return self.labels(self.headline)

    @property
    def ranks_by(self) -> str:
        return self.metric(self.ranking_order, self.headline)


SUMMARY_ROUGE = RougeKind(
    "summary",
    f"ROUGE on the first {BUDGET} words, stemmed",
    f"{BUDGET} words",
    task="summary",
    orders="1234",
    headline="precision",
    ranking_order="2",
    scale=1,
    digits=3,
)
ROUGES = {
    "paper": RougeKind("paper", "ROUGE as the D2S paper computes it", "D2S"),
    "google": RougeKind("google", "ROUGE as rouge-score computes it", "rouge-score"),
    "summary": SUMMARY_ROUGE,
}


def rouges_of(task: str) -> list[RougeKind]:
    """List the kinds of ROUGE for a task, the usual one first."""
    return [kind for kind in ROUGES.values() if kind.task == task]


def metrics_of(task: str) -> list[str]:
    return [*(name for kind in rouges_of(task) for name in kind.labels(*ROUGE_PARTS)), *NOVELTY, WORDS]
