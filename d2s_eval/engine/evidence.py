"""The sentences of a paper that an annotator should read before judging a line."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

import numpy as np

from d2s_eval.engine.embedder import Embedder
from d2s_eval.engine.words import content_words, paper_sentences
from d2s_eval.readers.documents import Paper


@dataclass(frozen=True)
class Evidence:
    index: int  # Into `paper_sentences(paper)`.
    text: str
    lexical: bool  # Among the best by shared words.
    embedding: bool  # Among the best by cosine.


def find_evidence(
    paper: Paper, lines: Sequence[str], embedder: Embedder | None, count: int = 5
) -> list[list[Evidence]]:
    """Find up to `count` sentences for each line, alternating the best by shared words and by meaning."""
    sentences = paper_sentences(paper)
    first_places = {text: index for index, text in reversed(list(enumerate(sentences))) if text.strip()}
    in_order = sorted(first_places, key=first_places.__getitem__)
    # Scraps such as "(2016) ." are close to many a line, and support none.
    texts = [text for text in in_order if len(content_words(text)) > 1] or in_order
    if not (texts and lines):
        return [[] for _ in lines]
    by_words = _rank_by_words(lines, texts, count)
    by_meaning = _rank_by_meaning(lines, texts, count, embedder) if embedder else [[] for _ in lines]
    found = []
    for lexical, embedding in zip(by_words, by_meaning, strict=True):
        in_turn = dict.fromkeys(filter(None, chain.from_iterable(zip_longest(lexical, embedding))))
        found.append(
            [Evidence(first_places[text], text, text in lexical, text in embedding) for text in in_turn][
                :count
            ]
        )
    return found


def _rank_by_words(lines: Sequence[str], texts: Sequence[str], count: int) -> list[list[str]]:
    """Rank sentences by shared words, with rare words counting more. Ties go to the shorter sentence."""
    words = {text: content_words(text) for text in texts}
    frequency = Counter(chain.from_iterable(words.values()))
    weight = {word: math.log(1 + len(texts) / times) for word, times in frequency.items()}
    rankings = []
    for wanted in map(content_words, lines):
        ranked = sorted(
            (-math.fsum(weight[word] for word in shared), len(text), text)
            for text in texts
            if (shared := wanted & words[text])
        )
        rankings.append([text for *_, text in ranked[:count]])
    return rankings


def _rank_by_meaning(
    lines: Sequence[str], texts: Sequence[str], count: int, embedder: Embedder
) -> list[list[str]]:
    cosines = embedder.embed(lines) @ embedder.embed(texts).T
    return [[texts[place] for place in np.argsort(-row, kind="stable")[:count]] for row in cosines]
