"""Three kinds of ROUGE, whose figures must not be compared with each other."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from d2s_eval.engine.metrics.words import google_stems, ngrams, paper_stems
from d2s_eval.engine.summaries.body import BUDGET

Words = Sequence[str]


class Overlap(NamedTuple):
    precision: float
    recall: float
    f: float


class Rouge(NamedTuple):
    rouge1: Overlap
    rouge2: Overlap
    rougeL: Overlap


def paper_rouge(text: str, reference: str) -> Rouge:
    """Compute ROUGE as the D2S paper does, with PyPI's `rouge` 1.0.0, except that an empty text scores 0.

    Punctuation counts as words, and its ROUGE-L is the share of distinct words that stand in the longest
    common subsequence of any two sentences.
    """
    sentences, wanted_sentences = _sentences(text), _sentences(reference)
    words, wanted = list(chain(*sentences)), list(chain(*wanted_sentences))
    in_order = {
        word
        for places in map(_places, set(sentences))
        for sentence in set(wanted_sentences)
        for word in _common_subsequence(sentence, places)
    }
    return Rouge(
        rouge_n(words, wanted, 1),
        rouge_n(words, wanted, 2),
        _overlap(len(in_order), len(set(words)), len(set(wanted))),
    )


def google_rouge(text: str, reference: str) -> Rouge:
    """Compute rouge1, rouge2 and rougeL as Google's `rouge-score` does, with stemming."""
    words, wanted = google_stems(text), google_stems(reference)
    numbers = {word: number for number, word in enumerate({*words, *wanted})}
    in_order = LCSseq.similarity([numbers[word] for word in words], [numbers[word] for word in wanted])
    return Rouge(
        rouge_n(words, wanted, 1), rouge_n(words, wanted, 2), _overlap(in_order, len(words), len(wanted))
    )


def summary_rouge(text: str, reference: str) -> list[Overlap]:
    """Compute ROUGE-1 to -4 as `ROUGE-1.5.5 -n 4 -m -l 125` does, but with `rouge-score`'s stemmer.

    That script cuts the reference too, and counts words between spaces before it splits them any further.
    """
    words, wanted = (google_stems(" ".join(each.split()[:BUDGET])) for each in (text, reference))
    return [rouge_n(words, wanted, n) for n in (1, 2, 3, 4)]


def rouge_n(words: Words, wanted: Words, n: int) -> Overlap:
    """Compute ROUGE-N. An n-gram counts as often as both sides have it."""
    ours, theirs = Counter(ngrams(words, n)), Counter(ngrams(wanted, n))
    shared = sum(min(ours[gram], theirs[gram]) for gram in ours.keys() & theirs.keys())
    return _overlap(shared, ours.total(), theirs.total())


def _overlap(shared: int, written: int, wanted: int) -> Overlap:
    if not shared:
        return Overlap(0.0, 0.0, 0.0)
    return Overlap(shared / written, shared / wanted, 2 * shared / (written + wanted))


def _sentences(text: str) -> list[tuple[str, ...]]:
    """Cut at every full stop, even within a number. A blank between two stops counts as a word there."""
    return [tuple(piece.split() or [""]) for piece in " ".join(paper_stems(text)).split(".") if piece]


def _places(sentence: Words) -> dict[str, int]:
    """Return each word's positions, as the bits of an integer."""
    places: dict[str, int] = {}
    for index, word in enumerate(sentence):
        places[word] = places.get(word, 0) | 1 << index
    return places


def _common_subsequence(sentence: Words, places: dict[str, int]) -> Iterator[str]:
    """Yield the longest common subsequence backwards. Ties break as in `rouge`, since they change the score.

    Each row of the usual table is one integer, with a bit clear wherever the length goes up (Hyyrö, 2004).
    """
    rows, row = [], -1
    for word in sentence:
        matches = row & places.get(word, 0)
        row = (row + matches) | (row - matches)
        rows.append(row)

    open_columns = -1
    for word, row in zip(reversed(sentence), reversed(rows), strict=True):
        matches = places.get(word, 0)
        column = ((matches | ~row) & open_columns).bit_length()
        if not column:
            return
        if matches >> (column - 1) & 1:
            yield word
            column -= 1
        open_columns = (1 << column) - 1
