"""Every metric of one text at once."""

from engine.metrics.names import WORDS
from engine.metrics.novelty import Source
from engine.metrics.rouge import google_rouge, paper_rouge


def measure(text: str, reference: str = "", source: Source | None = None) -> dict[str, float]:
    """By the names in `METRICS`, without those that need a reference or a source that is not given."""
    values: dict[str, float] = {WORDS: len(text.split())}
    if reference:
        for name, rouge in (("paper", paper_rouge), ("google", google_rouge)):
            for type_, overlap in rouge(text, reference)._asdict().items():
                values |= {f"{name}_{type_}_{part}": value for part, value in overlap._asdict().items()}
    if source:
        values |= {f"novel_{n}grams": share for n, share in source.novel_ngrams(text).items()}
    return values
