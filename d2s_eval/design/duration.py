"""A rough estimate of how long a round takes, from its text and its questions."""

from collections.abc import Sequence

from d2s_eval.questions import RoundQuestion

CHARACTERS_A_SECOND = 20  # About 200 words of English a minute.
CARE = 4  # An answer is taken to need this many times the time below which a rater is flagged for speeding.


def round_seconds(characters: int, outputs: int, questions: Sequence[RoundQuestion]) -> float:
    """Add the time to read so many characters once to the time to answer the questions that fit the round."""
    answering = sum(
        each.least_seconds * (outputs if each.about == "output" else 1)
        for each in questions
        if each.fits(outputs)
    )
    return characters / CHARACTERS_A_SECOND + CARE * answering
