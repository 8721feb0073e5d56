"""Trains the shipped filter on the D2S authors' labels, less the lines of SciDuet's val and test papers.

python -m d2s_eval.filter.shipping /path/to/document2slides
"""

import argparse
import json
from pathlib import Path

import numpy as np

from d2s_eval.engine.embedder import MINILM
from d2s_eval.filter.examples import THRESHOLD, Example
from d2s_eval.filter.features import DEFAULT_FEATURES, default_features
from d2s_eval.filter.matching import examples_from, match_sentences
from d2s_eval.filter.model import Filter, load
from d2s_eval.filter.shipped import EVALUATION, MODEL
from d2s_eval.filter.training import train
from d2s_eval.readers.documents import Paper
from d2s_eval.readers.labels import LABEL_COLUMNS, read_labels
from d2s_eval.readers.sciduet import read_sciduet
from d2s_eval.readers.tables import read_table


def authors_examples(clone: Path) -> list[Example]:
    sheet = read_table(clone / "sciduet-build" / "deriv_rouge.xlsx", expected=LABEL_COLUMNS)
    return examples_from(read_labels(sheet))


def compare_with_whole_papers(model: Filter, examples: list[Example], papers: dict[str, Paper]) -> None:
    """Print how the features from the authors' matches differ from those of the papers that are released."""
    released = [example for example in examples if example.group in papers]
    lines = [example.line for example in released]
    trained = default_features(lines, [example.sentences for example in released], MINILM)
    applied = default_features(
        lines, [match_sentences(papers[e.group], [e.line])[0] for e in released], MINILM
    )
    columns = [*zip(DEFAULT_FEATURES, trained.T, applied.T, strict=True)]
    before, after = model.forest.predict(trained), model.forest.predict(applied)
    print(f"\n{len(lines)} lines{'sheet':>16}{'paper':>8}{'shift/SD':>10}{'r':>7}")
    for name, first, second in [*columns, ("probability", before, after)]:
        shift, r = (second.mean() - first.mean()) / first.std(), np.corrcoef(first, second)[0, 1]
        print(f"{name:16}{first.mean():8.3f}{second.mean():8.3f}{shift:10.2f}{r:7.2f}")
    print(f"The same verdict on {np.sum((before >= THRESHOLD) == (after >= THRESHOLD))} lines.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone of github.com/IBM/document2slides")
    clone = parser.parse_args().clone
    talks, examples = read_sciduet(clone), authors_examples(clone)
    held_out = {talk.paper.key for talk in talks if talk.split in ("val", "test")}
    trained = train([example for example in examples if example.group not in held_out])
    MODEL.write_bytes(trained.model)
    EVALUATION.write_text(json.dumps(trained.evaluation, allow_nan=False) + "\n")
    print(f"Wrote {MODEL} and {EVALUATION.name}, from {trained.evaluation['n_lines']} lines.")
    compare_with_whole_papers(load(trained.model), examples, {talk.paper.key: talk.paper for talk in talks})


if __name__ == "__main__":
    main()
