"""Trains the shipped filter on the D2S authors' labels, less the lines of SciDuet's val and test papers.

python -m filter.shipping /path/to/document2slides
"""

import argparse
import json
from pathlib import Path

from filter.examples import Example
from filter.matching import examples_from
from filter.shipped import EVALUATION, MODEL
from filter.training import train
from readers.labels import LABEL_COLUMNS, read_labels
from readers.sciduet import read_sciduet
from readers.tables import read_table


def authors_examples(clone: Path) -> list[Example]:
    sheet = read_table(clone / "sciduet-build" / "deriv_rouge.xlsx", expected=LABEL_COLUMNS)
    return examples_from(read_labels(sheet))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="a clone of github.com/IBM/document2slides")
    clone = parser.parse_args().clone
    held_out = {talk.paper.key for talk in read_sciduet(clone) if talk.split in ("val", "test")}
    trained = train([example for example in authors_examples(clone) if example.group not in held_out])
    MODEL.write_bytes(trained.model)
    EVALUATION.write_text(json.dumps(trained.evaluation, allow_nan=False) + "\n")
    print(f"Wrote {MODEL} and {EVALUATION.name}, from {trained.evaluation['n_lines']} lines.")


if __name__ == "__main__":
    main()
