"""The slides of a deck that is being made. The web process imports this module."""

import re
from dataclasses import dataclass

from d2s_eval.readers.documents import Figure

MAX_SLIDES = 100
MAX_BULLETS = 50  # On one slide.
MAX_TITLE, MAX_BYLINE, MAX_BULLET = 200, 200, 2_000  # Characters.
# Neither XML nor PostgreSQL can hold all of these.
CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


@dataclass(frozen=True)
class Bullet:
    text: str
    evidence: str = ""  # A sentence of the paper. Empty where none shares a word with the text.
    heading: str = ""  # What the evidence stands under.
    is_closest: bool = False  # The evidence was sought afterwards, and the bullet may not follow from it.
    is_edited: bool = False  # A person wrote or changed it.

    @property
    def source(self) -> str:
        """Return the words that introduce the bullet's evidence."""
        if not self.evidence:
            return "No sentence of the paper is close to this"
        if self.is_closest:
            return f"Closest sentence, in {self.heading}" if self.heading else "Closest sentence"
        return f"From {self.heading or 'the paper'}"


@dataclass(frozen=True)
class Written:
    """The bullets and ranked figures that the models gave for one title."""

    title: str
    bullets: tuple[Bullet, ...]
    figures: tuple[Figure, ...]  # All of the paper's, best first.


@dataclass(frozen=True)
class SlideContent:
    title: str
    bullets: tuple[Bullet, ...] = ()
    figure: Figure | None = None
    system: str = ""  # The one that drafted it.


def one_line(text: str) -> str:
    return " ".join(CONTROLS.sub("", " ".join(text.split())).split())
