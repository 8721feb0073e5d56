"""Reducing a paper to a line's matches: the few sentences from which all of its features are computed.

The D2S authors' labels come with the best sentence by each of six ROUGE measures, and mostly with no paper.
Looking at a whole paper through the same six makes a feature mean the same in training and in use.
"""

from collections.abc import Mapping, Sequence

from d2s_eval.engine.metrics.pairwise import rouge_scores
from d2s_eval.filter.examples import Example
from d2s_eval.readers.documents import Paper
from d2s_eval.readers.labels import LabelledLine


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
    if not sentences:
        return [() for _ in lines]
    matches = []
    for scores in rouge_scores(lines, sentences):
        places = scores.argmax(axis=0)[scores.any(axis=0)]
        matches.append(tuple(sentences[place] for place in sorted(set(places))))
    return matches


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
