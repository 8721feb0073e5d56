"""The paper's nine features for every line of a deck: ours against a loop over `rouge-score`.

python -m benchmarks.rouge_features /path/to/document2slides
"""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

from d2s_eval.engine.metrics.pairwise import Floats, nine_features, rouge_scores
from d2s_eval.engine.metrics.words import stem
from d2s_eval.engine.words import paper_sentences
from d2s_eval.readers.sciduet import read_sciduet

KINDS = ("rouge1", "rouge2", "rougeL")


def with_rouge_score(lines: Sequence[str], sentences: Sequence[str]) -> Floats:
    scorer = RougeScorer(KINDS, use_stemmer=True)
    rows = []
    for line in lines:
        scores = [scorer.score(line, sentence) for sentence in sentences]
        recalls = [max((score[kind].recall for score in scores), default=0) for kind in KINDS]
        fs = [max((score[kind].fmeasure for score in scores), default=0) for kind in KINDS]
        rows.append([*recalls, *fs, sum(recalls), sum(fs), sum(recalls + fs)])
    return np.array(rows, dtype=np.float64)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone of github.com/IBM/document2slides")
    decks = [
        ([line for slide in talk.deck for line in slide.lines], paper_sentences(talk.paper))
        for talk in read_sciduet(parser.parse_args().clone)
        if talk.split == "val"
    ]
    decks.sort(key=lambda deck: len(deck[0]) * len(deck[1]))
    print("Processor time. Ours starts each paper with no stems in memory.")
    for percentile in (10, 50, 90):
        lines, sentences = decks[len(decks) * percentile // 100]
        stem.cache_clear()
        start = time.process_time()
        ours = nine_features(rouge_scores(lines, sentences))
        middle = time.process_time()
        theirs = with_rouge_score(lines, sentences)
        fast, slow = middle - start, time.process_time() - middle
        np.testing.assert_allclose(ours, theirs)
        print(
            f"{percentile}th percentile, {len(lines)} lines by {len(sentences)} sentences: "
            f"{fast * 1000:.0f} ms against {slow:.1f} s, {slow / fast:.0f} times faster"
        )


if __name__ == "__main__":
    main()
