"""Turning what a model wrote into a slide's lines. They are stored, and nothing cuts or cleans them again."""

import re
from itertools import pairwise

from d2s_eval.readers.sentences import split_sentences

_BREAK = re.compile(r"\r\n?|\n|<n>")  # PEGASUS writes <n> for a new line.
_MARK = re.compile(r"(?P<indent>\s*)(?P<symbol>[-–*+•‣◦▪●])\s+(?P<rest>\S.*)")
_NUMBERED = re.compile(r"\s*\(?\d{1,2}[.)]\s")
_COULD_BE_A_SIGN = "-–+"
_OPENS_WITH_A_WORD = re.compile(r"[\"'“‘(`]?[^\W\d_]+(?: [^\W\d_]|[^\W\d_](?![(\w]))")
# Slides use these, and the sentence splitter takes them for a sentence's end.
_ABBREVIATION = re.compile(r"\b(?:acc|approx|avg|corr|dev|eq|incl|max|min|num|prec|resp|std|vs)\.$", re.I)
_FEWEST_WORDS = 2  # In a sentence that gets a line of its own.


def as_lines(text: str) -> str:
    """Keep the lines that the model made, without their bullets. Only prose on one line is cut into sentences."""
    lines = [line.rstrip() for line in _BREAK.split(text) if line.strip()]
    if len(lines) == 1 and not is_list_item(lines[0]):
        return "\n".join(sentences_of(lines[0]))
    return "\n".join(without_bullets(lines))


def is_list_item(line: str) -> bool:
    return bool(_MARK.match(line) or _NUMBERED.match(line))


def sentences_of(prose: str) -> list[str]:
    """Split prose where a sentence surely ends, since a missed cut does less harm than a wrong one."""
    prose, sentences, start, end = prose.strip(), [], 0, 0
    for before, after in pairwise(split_sentences(prose)):
        end = _end_of(before, prose, end)
        is_whole = min(len(prose[start:end].split()), len(prose[end:].split())) >= _FEWEST_WORDS
        opens_a_sentence = not (after[0].islower() or after[0] in "([")
        if is_whole and opens_a_sentence and prose[end].isspace() and not _ABBREVIATION.search(before):
            sentences.append(prose[start:end].strip())
            start = end
    return [*sentences, prose[start:].strip()]


def _end_of(sentence: str, prose: str, start: int) -> int:
    """Find where a sentence ends in the prose, word by word, since the splitter changes some spaces."""
    for word in sentence.split():
        start = prose.index(word, start) + len(word)
    return start


def without_bullets(lines: list[str]) -> list[str]:
    """Remove bullet marks. A dash stays if it could be a minus throughout, or is set against a plus."""
    marks = [_MARK.match(line) for line in lines]
    symbols = {mark["symbol"] for mark in marks if mark}
    bullets = symbols - set(_COULD_BE_A_SIGN)
    if len(symbols - bullets) == 1:
        bullets |= {mark["symbol"] for mark in marks if mark and _OPENS_WITH_A_WORD.match(mark["rest"])}
    return [
        mark["indent"] + mark["rest"] if mark and mark["symbol"] in bullets else line
        for line, mark in zip(lines, marks, strict=True)
    ]


def unindented(text: str) -> str:
    """Drop the space that a tokenizer puts before a line's first word."""
    return "\n".join(line.strip() for line in _BREAK.split(text))
