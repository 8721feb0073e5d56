"""Splitting running text into sentences."""

import re

from sentencex import segment

# One of these, such as a no-break space, between a capital and a full stop makes sentencex panic.
WIDE_SPACE = re.compile(r"[^\S\0-\x7f]")


def split_sentences(text: str) -> list[str]:
    return [stripped for each in segment("en", WIDE_SPACE.sub(" ", text)) if (stripped := each.strip())]
