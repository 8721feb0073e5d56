"""Every metric of one text at once."""

from collections.abc import Callable, Sequence

from d2s_eval.engine.metrics.names import ROUGE_PARTS, WORDS, rouges_of
from d2s_eval.engine.metrics.novelty import Source
from d2s_eval.engine.metrics.rouge import Overlap, google_rouge, paper_rouge, summary_rouge

_SCORERS: dict[str, Callable[[str, str], Sequence[Overlap]]] = {
    "paper": paper_rouge,
    "google": google_rouge,
    "summary": summary_rouge,
}


def measure(
    text: str, reference: str = "", source: Source | None = None, task: str = "slide"
) -> dict[str, float]:
    """Compute the metrics in `metrics_of(task)`, skipping those whose reference or source is not given."""
    if text.isspace():  # The paper's ROUGE would count the blank as a word.
        text = ""
    values: dict[str, float] = {WORDS: len(text.split())}
    for kind in rouges_of(task) if reference else ():
        for order, overlap in zip(kind.orders, _SCORERS[kind.name](text, reference), strict=True):
            values |= {kind.metric(order, part): getattr(overlap, part) for part in ROUGE_PARTS}
    if source:
        values |= {f"novel_{n}grams": share for n, share in source.novel_ngrams(text).items()}
    return values
