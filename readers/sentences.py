"""Splitting running text into sentences."""

from sentencex import segment


def split_sentences(text: str) -> list[str]:
    return [stripped for sentence in segment("en", text) if (stripped := sentence.strip())]
