"""Both kinds of ROUGE on SciDuet's val slides: ours against the libraries whose figures they equal.

python -m benchmarks.scoring /path/to/document2slides
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from nltk.stem.porter import PorterStemmer
from rouge import Rouge
from rouge_score.rouge_scorer import RougeScorer
from spacy.lang.en import English

from d2s_eval.engine.metrics.rouge import google_rouge, paper_rouge
from d2s_eval.engine.words import paper_sentences
from d2s_eval.readers.sciduet import read_sciduet

Scorer = Callable[[str, str], Sequence[Sequence[float]]]

TOKENIZER, STEMMER = English().tokenizer, PorterStemmer()
GOOGLE = RougeScorer(("rouge1", "rouge2", "rougeL"), use_stemmer=True)
SENTENCES = 3  # About as long as a generated slide.


def with_rouge(text: str, reference: str) -> list[list[float]]:
    stemmed = (" ".join(STEMMER.stem(token.text) for token in TOKENIZER(each)) for each in (text, reference))
    (scores,) = Rouge().get_scores(*stemmed)
    return [[scores[f"rouge-{kind}"][part] for part in "prf"] for kind in "12l"]


def with_rouge_score(text: str, reference: str) -> list[list[float]]:
    return [list(score) for score in GOOGLE.score(reference, text).values()]


def compare(name: str, ours: Scorer, theirs: Scorer, pairs: list[tuple[str, str]]) -> None:
    start = time.process_time()
    found = [ours(*pair) for pair in pairs]
    middle = time.process_time()
    expected = [theirs(*pair) for pair in pairs]
    fast, slow = middle - start, time.process_time() - middle
    np.testing.assert_allclose(found, expected, atol=1e-7)
    print(f"{name}: {fast:.2f} s against {slow:.2f} s, {slow / fast:.1f} times faster")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone of github.com/IBM/document2slides")
    talks = [talk for talk in read_sciduet(parser.parse_args().clone) if talk.split == "val"]
    sys.setrecursionlimit(10_000)  # `rouge` recurses once for each word of a sentence.
    paper_rouge("Loading spaCy", "is not timed.")
    print("Processor time, tokenizing and stemming included. The first system finds every cache empty.")
    for offset, system in enumerate(("first system", "second system")):
        pairs = [
            (" ".join(sentences[start : start + SENTENCES]), "\n".join(slide.lines))
            for talk in talks
            for sentences in [paper_sentences(talk.paper)]
            for number, slide in enumerate(talk.deck)
            for start in [(2 * number + offset) * SENTENCES % len(sentences)]
            if slide.lines
        ]
        compare(f"{len(pairs)} slides, {system}, rouge 1.0.0", paper_rouge, with_rouge, pairs)
        compare(f"{len(pairs)} slides, {system}, rouge-score", google_rouge, with_rouge_score, pairs)


if __name__ == "__main__":
    main()
