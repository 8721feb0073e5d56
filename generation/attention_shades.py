"""An extract's words, each with a shade for the attention that it drew. For researchers' pages only."""

from typing import NamedTuple

from generation.models import Output

DARKEST = 4


class Word(NamedTuple):
    text: str
    attention: float
    shade: int  # From 0, for the least attention in its sentence, to DARKEST for the most.


class ShadedSentence(NamedTuple):
    heading: str
    score: float
    words: list[Word]


def shaded(output: Output) -> list[ShadedSentence]:
    """Shade each sentence of an extract. A system that records no attention gives an empty list."""
    return [
        ShadedSentence(each["heading"], each["score"], _words(each["text"], each["attention"]))
        for each in output.provenance.get("sentences", ())
        if "attention" in each
    ]


def _words(text: str, attention: list[float]) -> list[Word]:
    least, most = min(attention), max(attention)
    return [
        Word(word, share, round(DARKEST * (share - least) / (most - least or 1)))
        for word, share in zip(text.split(), attention, strict=True)
    ]
