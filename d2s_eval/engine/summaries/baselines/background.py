"""How often each term occurs in papers at large. It is counted in SciDuet's train split, and shipped."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from d2s_eval.engine.summaries.body import body_of
from d2s_eval.engine.summaries.text import terms_of
from d2s_eval.readers.documents import Paper

FILE = Path(__file__).with_suffix(".json")
FEWEST_PAPERS = 3  # A rarer term says more about its own paper than about the rest, and counts as unseen.


class Background(NamedTuple):
    counts: dict[str, int]
    size: int  # Of all terms, the rare ones too.


@cache
def background() -> Background:
    return Background(**json.loads(FILE.read_text(encoding="utf-8")))


def count_background(papers: Iterable[Paper]) -> Background:
    counts, spread = Counter[str](), Counter[str]()
    for paper in papers:
        terms = [term for sentence in body_of(paper) for term in terms_of(sentence.text)]
        counts.update(terms)
        spread.update(set(terms))
    common = {term: counts[term] for term in sorted(counts) if spread[term] >= FEWEST_PAPERS}
    return Background(common, counts.total())


def ship_background(papers: Iterable[Paper]) -> None:
    FILE.write_text(json.dumps(count_background(papers)._asdict()) + "\n", encoding="utf-8")
