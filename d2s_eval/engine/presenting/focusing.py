"""Keeping a slide to its subject. A writer that must fill it takes sentences from anywhere in the paper."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from d2s_eval.engine.presenting.outline import Topic, propose_outline
from d2s_eval.engine.presenting.slides import Bullet
from d2s_eval.readers.documents import Paper, Section

FEWEST_BULLETS = 3

Bullets = tuple[Bullet, ...]


class Focus:
    """A filter for slides whose title names sections. The abstract, introduction and conclusion suit any."""

    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        opening, *_, closing = propose_outline(paper)
        self._particular = _sentences(paper.sections) - _sentences(opening.sections + closing.sections)
        sentences = (sentence for section in paper.sections for sentence in section.sentences)
        self._places = {sentence: place for place, sentence in enumerate(sentences)}

    def applied(self, drafted: Bullets, topic: Topic, write: Callable[[Paper], Bullets]) -> Bullets:
        """Drop bullets from other sections. If too few are left, call `write` on the topic's sections alone."""
        if not topic.has_statements(1):
            return drafted
        foreign = self._particular - _sentences(topic.sections)
        kept = [bullet for bullet in drafted if bullet.is_closest or bullet.evidence not in foreign]
        if (lacking := min(len(drafted), FEWEST_BULLETS) - len(kept)) > 0:
            used = {bullet.evidence for bullet in kept}
            spare = write(replace(self._paper, abstract="", sections=topic.sections, figures=()))
            kept += [bullet for bullet in spare if bullet.evidence not in used][:lacking]
            kept.sort(key=lambda bullet: self._places.get(bullet.evidence, -1))
        return tuple(kept)


def _sentences(sections: Sequence[Section]) -> set[str]:
    return {sentence for section in sections for sentence in section.sentences}
