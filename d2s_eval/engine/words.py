"""A paper's sentences and their words, as an annotator sees them. Imports no numerical library."""

import re
import unicodedata
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

from d2s_eval.readers.documents import Paper
from d2s_eval.readers.sentences import split_sentences

Span = tuple[int, int]

WORD = re.compile(r"[^\W_]+")
STOP_WORDS = frozenset(
    WORD.findall(
        """a about above after again al all also although am an and any are as at be because been before being
        below between both but by can could did do does doing during e each et etc for from further g had has
        have having he her here him his how however i if in into is it its just may me might more most much
        must my no nor not of off on once only or other our out over own s same shall she should since so some
        such t than that the their them then there these they this those through thus to too under until up us
        very via vs was we were what when where whether which while who whom whose why will with within would
        you your"""
    )
)


def paper_sentences(paper: Paper) -> list[str]:
    """List the abstract's sentences, each section's, and then each caption whole."""
    return [
        *split_sentences(paper.abstract),
        *(sentence for section in paper.sections for sentence in section.sentences),
        *(figure.caption for figure in paper.figures),
    ]


def content_words(text: str) -> set[str]:
    """Return the stems of all words but the stop words."""
    return {stem for word in WORD.findall(text) if (stem := _stem(word))}


def shared_spans(line: str, sentence: str) -> tuple[list[Span], list[Span]]:
    """Return the spans of the shared content words, in the line and in the sentence."""
    shared = content_words(line) & content_words(sentence)
    in_line, in_sentence = (
        [word.span() for word in WORD.finditer(text) if _stem(word[0]) in shared] for text in (line, sentence)
    )
    return in_line, in_sentence


@lru_cache(100_000)
def _stem(word: str) -> str:
    """Return a word's stem, or "" for a stop word."""
    word = unicodedata.normalize("NFKC", word).casefold()  # PDFs have ligatures.
    # A stemmer has state, so threads cannot share one.
    return "" if word in STOP_WORDS else str(EnglishStemmer().stemWord(word))
