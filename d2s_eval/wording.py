"""Phrases that messages and reports share."""


def counted(number: int, noun: str) -> str:
    """Write a number with its noun, such as "1 round" or "1,200 rounds"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
