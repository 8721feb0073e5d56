"""How much of a text is not copied from its source."""

from d2s_eval.engine.metrics.words import ngrams
from d2s_eval.engine.words import WORD
from d2s_eval.readers.documents import Paper

ORDERS = (1, 2, 3)


class Source:
    """A source's n-grams, gathered once for all the texts that were written from it."""

    def __init__(self, text: str) -> None:
        words = _words(text)
        self._ngrams = {n: set(ngrams(words, n)) for n in ORDERS}

    def novel_ngrams(self, text: str) -> dict[int, float]:
        """Return, for each n that the text is long enough for, the share of its n-grams not in the source."""
        words = _words(text)
        return {
            n: sum(gram not in known for gram in ngrams(words, n)) / (len(words) - n + 1)
            for n, known in self._ngrams.items()
            if len(words) >= n
        }


def paper_text(paper: Paper) -> str:
    body = (text for section in paper.sections for text in (section.heading, *section.sentences))
    return "\n".join([paper.title, paper.abstract, *body, *(figure.caption for figure in paper.figures)])


def _words(text: str) -> list[str]:
    return WORD.findall(text.lower())
