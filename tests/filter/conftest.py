import random

import pytest

from d2s_eval.engine.embedder import Embedder
from d2s_eval.filter.examples import Example
from d2s_eval.filter.matching import match_sentences
from d2s_eval.readers.documents import Paper, Section


@pytest.fixture(scope="session")
def embedder(tiny_folder):
    return Embedder(str(tiny_folder / "embedder"))


@pytest.fixture(scope="module", autouse=True)
def small_forests():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("d2s_eval.filter.forest.TREES", 8)
        patch.setattr("d2s_eval.filter.forest.REPEATS", 2)
        patch.setattr("d2s_eval.filter.evaluation.RESAMPLES", 200)
        patch.setattr("d2s_eval.filter.evaluation.SHUFFLED_LINES", 500)
        yield


@pytest.fixture(scope="session")
def invent():
    """Make a paper of made-up words, and examples: half are cut from it, and half only share a word."""

    def invent(key, count=10):
        draw = random.Random(key)

        def words(size):
            return ["".join(draw.choices("bcdfgaeiou", k=6)) for _ in range(size)]

        sentences = [words(12) for _ in range(count)]
        paper = Paper(key, "Title", "", (Section("1", "Text", tuple(map(" ".join, sentences))),))
        lines = [
            " ".join(sentence[2:8] if place % 2 else [sentence[0], *words(5)])
            for place, sentence in enumerate(sentences)
        ]
        matched = enumerate(zip(lines, match_sentences(paper, lines), strict=True))
        return paper, [Example(line, place % 2 == 1, key, matches) for place, (line, matches) in matched]

    return invent


@pytest.fixture(scope="session")
def examples(invent):
    return [example for key in "abcdef" for example in invent(key)[1]]
