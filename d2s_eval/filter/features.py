"""A line's features, computed from the line and its matches alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from d2s_eval.engine.embedder import Embedder
from d2s_eval.engine.metrics.pairwise import Floats, nine_features
from d2s_eval.engine.words import STOP_WORDS, WORD, content_words
from d2s_eval.filter.matching import own_scores, pick_matches
from d2s_eval.readers.sentences import split_sentences

_LINES_AT_ONCE = 1000


@dataclass(frozen=True)
class Feature:
    description: str
    direction: Literal[-1, 1] = 1  # More of it can only raise the probability (1), or only lower it (-1).


PAPER_FEATURES = {
    "r_1": Feature("ROUGE-1 recall"),
    "r_2": Feature("ROUGE-2 recall"),
    "r_L": Feature("ROUGE-L recall"),
    "f_1": Feature("ROUGE-1 F"),
    "f_2": Feature("ROUGE-2 F"),
    "f_L": Feature("ROUGE-L F"),
    "3_r": Feature("Sum of the ROUGE recalls"),
    "3_f": Feature("Sum of the ROUGE Fs"),
    "allsum": Feature("Sum of all six ROUGE scores"),
}
DEFAULT_FEATURES = {
    "allsum": PAPER_FEATURES["allsum"],
    "cosine_sentence": Feature("Best cosine with a sentence"),
    "cosine_best": Feature("Best cosine with a whole match"),
    "cosine_mean": Feature("Mean cosine with the matches"),
    "cosine_centre": Feature("Cosine with the matches' centre"),
    "recall_best": Feature("Share of content words in one match"),
    "recall_any": Feature("Share of content words in any match"),
    "shared_words": Feature("Content words in one match"),
    "missing_words": Feature("Content words in no match", -1),
    "letters_best": Feature("Letters of the words in one match"),
    "letters_any": Feature("Letters of the words in any match"),
    "pieces_best": Feature("Share of character 4-grams in one match"),
    "pieces_any": Feature("Share of character 4-grams in any match"),
    "word_length": Feature("Mean word length"),
    "content_share": Feature("Share of content words"),
    "distinct_share": Feature("Share of distinct words"),
    "symbol_share": Feature("Share of digits and symbols", -1),
    "starts_lower": Feature("Starts in lower case", -1),
    "ends_open": Feature("Ends with a stop word", -1),
}
FEATURES = {"default": DEFAULT_FEATURES, "paper": PAPER_FEATURES}
COSINES = ("cosine_sentence", "cosine_best", "cosine_mean", "cosine_centre")
IS_COSINE = np.isin(list(DEFAULT_FEATURES), COSINES)


def paper_features(lines: Sequence[str], sentences: Sequence[Sequence[str]]) -> Floats:
    """Compute the D2S paper's nine features for each line, given the sentences that stand for its paper."""
    return np.concatenate([nine_features(scores[None]) for scores in own_scores(lines, sentences)])


def default_features(lines: Sequence[str], sentences: Sequence[Sequence[str]], embedder: Embedder) -> Floats:
    """Compute the default features for each line. Its sentences are matched again, so extra ones change nothing."""
    rows = []
    for start in range(0, len(lines), _LINES_AT_ONCE):
        part = slice(start, start + _LINES_AT_ONCE)
        scored = zip(lines[part], sentences[part], own_scores(lines[part], sentences[part]), strict=True)
        matched = [(line, pick_matches(own, scores), scores) for line, own, scores in scored]
        texts = {text for line, matches, _ in matched for text in (line, *matches, *_split(matches))}
        vectors = dict(zip(sorted(texts), embedder.embed(sorted(texts)), strict=True))
        for line, matches, scores in matched:
            values = _overlap(line, matches) | _meaning(line, matches, vectors) | _form(line)
            values["allsum"] = nine_features(scores[None])[0, -1]
            rows.append([values[name] for name in DEFAULT_FEATURES])
    return np.array(rows, dtype=np.float64)


def _split(matches: Sequence[str]) -> list[str]:
    """Cut matches into sentences, since an abstract or a caption is one match of several sentences."""
    return [sentence for match in matches for sentence in split_sentences(match)]


def _overlap(line: str, matches: Sequence[str]) -> dict[str, float]:
    words, pieces = content_words(line), _pieces(line)
    shared = [words & content_words(match) for match in matches] or [set()]
    shared_pieces = [pieces & _pieces(match) for match in matches] or [set()]
    anywhere = set().union(*shared)
    return {
        "recall_best": max(map(len, shared)) / max(len(words), 1),
        "recall_any": len(anywhere) / max(len(words), 1),
        "shared_words": max(map(len, shared)),
        "missing_words": len(words - anywhere),
        "letters_best": max(map(_letters, shared)),
        "letters_any": _letters(anywhere),
        "pieces_best": max(map(len, shared_pieces)) / max(len(pieces), 1),
        "pieces_any": len(set().union(*shared_pieces)) / max(len(pieces), 1),
    }


@lru_cache(256)  # A deck's lines share many of their matches.
def _pieces(text: str) -> set[str]:
    """Return a text's character 4-grams, which survive the spaces and hyphens that a PDF puts inside words."""
    joined = "".join(WORD.findall(text.lower()))
    return {joined[start : start + 4] for start in range(len(joined) - 3)}


def _letters(words: set[str]) -> int:
    """Count letters, since sharing a long word says more. A word of one or two letters is a symbol, and is skipped."""
    return sum(len(word) for word in words if len(word) > 2)


def _meaning(
    line: str, matches: Sequence[str], vectors: Mapping[str, NDArray[np.float32]]
) -> dict[str, float]:
    if not matches:
        return dict.fromkeys(COSINES, 0)
    whole = np.array([vectors[match] for match in matches])
    cosines = whole @ vectors[line]
    return {
        "cosine_sentence": max(float(vectors[sentence] @ vectors[line]) for sentence in _split(matches)),
        "cosine_best": cosines.max(),
        "cosine_mean": cosines.mean(),
        "cosine_centre": cosines.sum() / np.linalg.norm(whole.sum(axis=0)),
    }


def _form(line: str) -> dict[str, float]:
    """Describe a line's form, to tell claims from the footers, formulas and fragments that match by accident."""
    words = WORD.findall(line)
    size = max(len(words), 1)
    return {
        "word_length": sum(map(len, words)) / size,
        "content_share": sum(len(word) > 2 for word in content_words(line)) / size,
        "distinct_share": len(set(words)) / size,
        "symbol_share": sum(not (c.isalpha() or c.isspace()) for c in line) / max(len(line), 1),
        "starts_lower": line[:1].islower(),
        "ends_open": any(word.lower() in STOP_WORDS for word in words[-1:]),
    }
