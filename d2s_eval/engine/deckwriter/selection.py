"""Choosing bullets, one by one, for as long as they raise the expected overlap with an author's slide."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from d2s_eval.engine.deckwriter.ranker import Forecast
from d2s_eval.engine.deckwriter.reading import Reading
from d2s_eval.engine.deckwriter.terms import is_content

FEWEST_LINES, MOST_LINES = 3, 5
AUTHORS_LENGTH = 40  # Words on an author's slide, punctuation among them.
WEIGHT_OF_PAIRS = 10  # A pair of words is much less often right than a word, and tells much more.
MOST_SAID_BEFORE = 0.5  # The share of a bullet's content words that one earlier bullet may have.


class Menu:
    """A paper's bullets, as arrays."""

    def __init__(self, reading: Reading) -> None:
        vocabulary, words = reading.vocabulary, len(reading.vocabulary.words)
        self.texts = [text for _, text in reading.bullets]
        self.sources = np.array([source for source, _ in reading.bullets])
        # An entry for each use of a term: in which bullet, and how often that bullet has used it before.
        uses = [
            (bullet, term, before)
            for bullet, text in enumerate(self.texts)
            for term, count in Counter(vocabulary.numbers(text)).items()
            for before in range(count)
        ]
        self.bullet, self.term, self.before = np.array(uses, dtype=int).reshape(-1, 3).T
        self.worth = np.where(self.term < words, 1, WEIGHT_OF_PAIRS)
        self.lengths = self.total(self.term < words)
        content = [number for number, word in enumerate(vocabulary.words) if is_content(word)]
        self._is_content = np.isin(self.term, content) & (self.before == 0)
        self._content_lengths = self.total(self._is_content)

    def total(self, values: np.ndarray) -> np.ndarray:
        """Sum, for each bullet, a value over its uses of terms."""
        return np.bincount(self.bullet, values, len(self.texts))

    def repeats(self, bullet: int) -> np.ndarray:
        """Mark the bullets that would repeat this one, as a conclusion repeats the abstract."""
        shared = self.total(self._is_content & np.isin(self.term, self.term[self.bullet == bullet]))
        shorter = np.minimum(self._content_lengths, self._content_lengths[bullet])
        return np.asarray((shared > MOST_SAID_BEFORE * shorter) | (self.sources == self.sources[bullet]))


class PartialSlide:
    """A slide that is being filled."""

    def __init__(self, menu: Menu, forecast: Forecast) -> None:
        self._menu = menu
        self._present = forecast.present.sigmoid().numpy()[menu.term] * menu.worth
        self._again = forecast.again.sigmoid().numpy()[menu.term]
        self._used = np.zeros(len(forecast.present), dtype=int)
        self._overlap, self._length = 0.0, float(AUTHORS_LENGTH)
        self._is_open = np.ones(len(menu.texts), dtype=bool)
        self.bullets: list[int] = []

    def wish(self, is_free: np.ndarray) -> tuple[float, int] | None:
        """Return the greatest gain in expected F score, and the bullet that gives it."""
        menu, is_open = self._menu, self._is_open & is_free
        if len(self.bullets) == MOST_LINES or not is_open.any():
            return None
        scores = (self._overlap + self._gains()) / (self._length + menu.lengths)
        best = int(np.where(is_open, scores, -1).argmax())
        rise = scores[best] - self._overlap / self._length
        return (rise, best) if rise > 0 or len(self.bullets) < FEWEST_LINES else None

    def take(self, bullet: int) -> None:
        menu = self._menu
        self._overlap += self._gains()[bullet]
        self._length += menu.lengths[bullet]
        np.add.at(self._used, menu.term[menu.bullet == bullet], 1)
        self._is_open &= ~menu.repeats(bullet)
        self.bullets = sorted([*self.bullets, bullet])

    def _gains(self) -> np.ndarray:
        menu = self._menu
        return menu.total(self._present * self._again ** (self._used[menu.term] + menu.before))


def fill(menu: Menu, forecasts: Sequence[Forecast]) -> list[list[int]]:
    """Choose each slide's bullets, in the paper's order. A sentence goes to the slide that gains most."""
    slides = [PartialSlide(menu, forecast) for forecast in forecasts]
    is_free = np.ones(len(menu.texts), dtype=bool)
    wishes = {slide: wish for slide in slides if (wish := slide.wish(is_free))}
    while wishes:
        slide = max(wishes, key=lambda each: (not each.bullets, wishes[each][0]))
        bullet = wishes[slide][1]
        slide.take(bullet)
        is_free &= menu.sources != menu.sources[bullet]
        wishes = {
            each: wish
            for each, old in wishes.items()
            if (wish := old if is_free[old[1]] else each.wish(is_free))
        }
    # Where a deck has more slides than the paper has sentences, a repeat is better than an empty slide.
    return [each.bullets or fill(menu, [one])[0] for each, one in zip(slides, forecasts, strict=True)]
