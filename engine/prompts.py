"""What a general model is asked, and how its answer becomes a slide's lines. Imports no torch."""

import re
from typing import TYPE_CHECKING

from readers.sentences import split_sentences

if TYPE_CHECKING:
    from engine.retrieval import Context

FIELD = re.compile(r"\{(title|keywords|context)\}")
_BULLET = re.compile(r"^(?:[-*•–]|\d{1,2}[.)])\s+")


def prompt_for(template: str, context: "Context") -> str:
    """In one pass, so that braces in a title or a paper stay text."""
    parts = context.parts()
    return FIELD.sub(lambda field: parts[field[1]], template)


def as_lines(text: str) -> str:
    """A line for each that the model wrote and each sentence within one, without its bullet."""
    lines = (_BULLET.sub("", " ".join(line.split())) for line in text.splitlines())
    return "\n".join(sentence for line in lines for sentence in split_sentences(line))
