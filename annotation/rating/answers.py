"""Drawing a round's questions, and reading its answers. Fields are named by position, never by system.

`RoundForm` is no Django form: building dozens of fields and widgets would be most of the cost of a round.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from annotation.forms.survey import drafted
from annotation.rating.blinding import BlindRound, PageShape, Panel
from annotation.rating.rounds import SOURCE
from annotation.rating.viewing import PageTimes, seconds_on_pages
from d2s_eval.corpus.models import PageSize
from d2s_eval.languages import Language, current_language, gettext, gettext_noop
from d2s_eval.questions.base import Answered, Answers, Prompt, Unanswered

SHORT_VALUE = 3  # The characters of a choice. What raters type is kept out of the cache.
TOO_LONG = gettext_noop("That is too long, and has been cut short.")
NOT_SEEN = gettext_noop("Look at every page first.")

Addresses = Callable[[int, int, PageSize], str]  # Where to fetch a picture, by position, page and size.


class ShownPage(NamedTuple):
    width: int
    height: int
    image: str
    thumbnail: str
    large: str  # Empty where the page has no larger picture.


class Viewing(NamedTuple):
    """An output's pages, and what the rater has seen of them."""

    pages: list[ShownPage]
    entered: str
    error: str


class Outline(NamedTuple):
    """A round without its texts. The parts of the page that need no more than this are drawn once, and kept."""

    total: int
    is_practice: bool
    unit: str
    noun: str
    has_title: bool
    has_source: bool
    has_reference: bool
    has_deck: bool
    has_source_pages: bool
    hides_source: bool
    is_pictured: bool
    has_several_outputs: bool
    asks_about_outputs: bool


class RoundForm:
    def __init__(
        self,
        round_: BlindRound,
        data: Mapping[str, str] | None,
        draft: Mapping[str, str],
        addresses: Addresses,
    ) -> None:
        self.round, self.data, self._addresses = round_, data, addresses
        self.entered = drafted(round_.fields, draft if data is None else data)

    @cached_property
    def _reading(self) -> tuple[Answers, dict[str, str]]:
        answers: list[Answered] = []
        errors: dict[str, str] = {}
        if self.data is not None:
            for prompt in self.round.prompts:
                try:
                    answers.append(Answered(prompt, prompt.question.read(prompt, self.entered)))
                except Unanswered as error:
                    errors[prompt.name] = str(error)
                if len(self.data.get(prompt.name, "").replace("\x00", "")) > len(
                    self.entered.get(prompt.name, "")
                ):
                    errors[prompt.name] = gettext(TOO_LONG)
            times = self.page_times()
            errors |= {
                each.seen_field: gettext(NOT_SEEN)
                for each in self.round.pictured
                if 0 in times[each.position]
            }
        return answers, errors

    @property
    def errors(self) -> dict[str, str]:
        """Map each prompt that was sent without a valid answer to what the rater must do."""
        return self._reading[1]

    def is_valid(self) -> bool:
        return self.data is not None and not self.errors

    def draft(self) -> dict[str, str]:
        return self.entered

    def answers(self) -> Answers:
        return self._reading[0]

    def page_times(self) -> PageTimes:
        return {panel.position: seconds_on_pages(panel, self.entered) for panel in self.round.pictured}

    @cached_property
    def outline(self) -> Outline:
        round_ = self.round
        return Outline(
            total=round_.total,
            is_practice=round_.is_practice,
            unit=round_.unit,
            noun=round_.noun,
            has_title=bool(round_.title),
            has_source=bool(round_.source or round_.has_source_page),
            has_reference=bool(round_.reference),
            has_deck=bool(round_.deck),
            has_source_pages=bool(round_.source_pages),
            hides_source=round_.hides_source,
            is_pictured=bool(round_.pictured),
            has_several_outputs=len(round_.panels) > 1,
            asks_about_outputs=any(prompt.position for prompt in round_.prompts),
        )

    def panels(self) -> Iterator[tuple[Panel, Viewing, SafeString]]:
        """Yield each output's panel, with its pages if it has any, and its questions already drawn."""
        for panel in self.round.panels:
            pages, field = self._shown(panel.position, panel.pages), panel.seen_field
            viewing = Viewing(pages, self.entered.get(field, ""), self.errors.get(field, ""))
            yield panel, viewing, self._drawn("output", panel.position)

    @property
    def source_pages(self) -> list[ShownPage]:
        return self._shown(SOURCE, self.round.source_pages)

    @property
    def has_several_decks(self) -> bool:
        return sum(len(panel.pages) > 1 for panel in self.round.pictured) > 1

    def _shown(self, position: int, pages: Iterable[PageShape]) -> list[ShownPage]:
        return [
            ShownPage(
                page.width,
                page.height,
                self._addresses(position, page.number, "image"),
                self._addresses(position, page.number, "thumbnail"),
                self._addresses(position, page.number, "large") if page.has_large else "",
            )
            for page in pages
        ]

    @cached_property
    def item_questions(self) -> SafeString:
        return self._drawn("item")

    @cached_property
    def round_questions(self) -> SafeString:
        return self._drawn("round")

    def _drawn(self, about: str, position: int | None = None) -> SafeString:
        prompts = (
            each for each in self.round.prompts if each.question.about == about and each.position == position
        )
        return SafeString("".join(map(self._draw, prompts)))

    def _draw(self, prompt: Prompt) -> SafeString:
        question = prompt.question
        entered = tuple(
            (name, self.entered[name]) for name in question.fields(prompt) if name in self.entered
        )
        is_common = not question.quotes_outputs and all(len(value) <= SHORT_VALUE for _, value in entered)
        error = self.errors.get(prompt.name, "")
        return (
            _draw_once(prompt, entered, error, current_language())
            if is_common
            else _draw(prompt, entered, error)
        )


def _draw(prompt: Prompt, entered: tuple[tuple[str, str], ...], error: str) -> SafeString:
    question = prompt.question
    context = {"prompt": prompt, "question": question, "name": prompt.name, "error": error}
    return render_to_string(
        f"rating/questions/{question.type}.html", context | question.widget(prompt, dict(entered))
    )


@lru_cache(2048)  # Most prompts are the same in every round of one language, and have few answers.
def _draw_once(
    prompt: Prompt, entered: tuple[tuple[str, str], ...], error: str, language: Language
) -> SafeString:
    return _draw(prompt, entered, error)
