"""Reducing a paper to a line's matches: the few sentences from which all of its features are computed.

The D2S authors' labels come with the best sentence by each of six ROUGE measures, and mostly with no paper.
Looking at a whole paper through the same six makes a feature mean the same in training and in use.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

from d2s_eval.engine.metrics.pairwise import Floats, rouge_scores
from d2s_eval.filter.examples import Example
from d2s_eval.readers.documents import Paper
from d2s_eval.readers.labels import LabelledLine

_LINES_AT_ONCE = 32  # Enough to share the cost of a call, and few enough that the unwanted pairs cost little.


def match_sentences(paper: Paper, lines: Sequence[str]) -> list[tuple[str, ...]]:
    """Find each line's matches in a paper. As in the D2S paper, the abstract counts as one sentence."""
    candidates = [
        *(sentence for section in paper.sections for sentence in section.sentences),
        *(figure.caption for figure in paper.figures),
        paper.abstract,
    ]
    # Line breaks go, so that a table can hold the matches one a line.
    candidates = [" ".join(words) for text in candidates if (words := text.split())]
    # A line that shares no word with its paper keeps one sentence, or it would pass for a line with no paper.
    return [matches or (*candidates, paper.key)[:1] for matches in best_matches(lines, candidates)]


def best_matches(lines: Sequence[str], sentences: Sequence[str]) -> list[tuple[str, ...]]:
    """Pick each line's first best sentence by each measure that is not zero, keeping the sentences' order."""
    return [pick_matches(sentences, scores) for scores in rouge_scores(lines, sentences)]


def pick_matches(sentences: Sequence[str], scores: Floats) -> tuple[str, ...]:
    """Pick one line's matches, given its scores by sentence and measure."""
    places = scores.argmax(axis=0)[scores.any(axis=0)] if sentences else []
    return tuple(sentences[place] for place in sorted(set(places)))


def own_scores(lines: Sequence[str], sentences: Sequence[Sequence[str]]) -> Iterator[Floats]:
    """Yield each line's ROUGE against its own sentences, by sentence and measure."""
    for start in range(0, len(lines), _LINES_AT_ONCE):
        part = slice(start, start + _LINES_AT_ONCE)
        places = {text: place for place, text in enumerate(dict.fromkeys(chain(*sentences[part])))}
        for scores, own in zip(rouge_scores(lines[part], list(places)), sentences[part], strict=True):
            yield scores[[places[text] for text in own]]


def examples_from(lines: Sequence[LabelledLine], papers: Mapping[str, Paper] = {}) -> list[Example]:
    """Make an example of each line that has a majority. A line with no sentences is matched in its paper."""
    decided = [(line, label) for line in lines if (label := line.majority) is not None]
    unmatched: dict[str, list[str]] = {}
    for line, _ in decided:
        if not line.sentences and line.paper in papers:
            unmatched.setdefault(line.paper, []).append(line.line)
    matches = {
        (key, text): sentences
        for key, texts in unmatched.items()
        for text, sentences in zip(texts, match_sentences(papers[key], texts), strict=True)
    }
    return [
        Example(
            line=line.line,
            label=label,
            group=line.paper,
            sentences=line.sentences or matches.get((line.paper, line.line), ()),
            random=line.random,
            rouge=line.rouge,
        )
        for line, label in decided
    ]
