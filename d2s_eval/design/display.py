"""Evening out bullet marks and spacing, so that a system's house style does not give it away."""

import re
import unicodedata
from collections.abc import Sequence

from d2s_eval.design.protocol import Unit
from d2s_eval.readers.sentences import split_sentences

BULLETS = "•‣⁃◦▪▫●○■□◆◇►▶▸➢➤\uf0a7\uf0b7"  # The last two are what Word's bullets become when pasted.
BREAK = re.compile(rf"[\r\n\v\f\x85\u2028\u2029{BULLETS}]|<n>")  # PEGASUS writes <n> for a new line.
LEADING_MARKS = re.compile(
    r"^(?:(?:[-*+–—·]|#{2,6}|#(?= [A-Z])|\(?\d{1,2}[.)])(?: |$)(?=.|(?<![.)])$)|[-*·](?=[^\W\d_]+ ))+"
)
BOLD = re.compile(r"(?<!\w)\*\*(\S(?:[^*]*\S)?)\*\*(?!\w)")
INVISIBLE = re.compile(r"[\u00ad\u200b\u2060\ufeff]")
TOKENISER_SPACE = re.compile(r" (?=[,.;:!?]+(?: |$)|[)\]]|(?:'s|n't)\b)|(?<=[(\[]) ")
TWO_LETTERS = re.compile(r"[^\W\d_]{2}")
FULL_STOP = re.compile(r"(?<!\.)\.$")


def clean_lines(text: str) -> list[str]:
    """The text's lines, without marks, and with single spaces. Empty where there is nothing to read."""
    text = BOLD.sub(r"\1", INVISIBLE.sub("", unicodedata.normalize("NFC", text)))
    lines = (LEADING_MARKS.sub("", " ".join(line.split())) for line in BREAK.split(text))
    return [TOKENISER_SPACE.sub("", line) for line in lines if line]


def is_blank(text: str) -> bool:
    return not TWO_LETTERS.search(text) and not clean_lines(
        text
    )  # The first test is quick, and nearly always enough.


def even_out(texts: Sequence[str], unit: Unit) -> list[list[str]]:
    """The lines to show for each output of one round.

    Where some systems write prose and others write lists, all are shown one sentence to a line.
    A summary is always one paragraph.
    """
    outputs = [clean_lines(text) for text in texts]
    if unit == "summary":
        return [[" ".join(lines)] for lines in outputs]
    if unit == "text" and all(len(lines) == 1 for lines in outputs):
        return outputs
    return [
        [FULL_STOP.sub("", sentence) or sentence for line in lines for sentence in split_sentences(line)]
        for lines in outputs
    ]
