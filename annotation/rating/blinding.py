"""All that a rater's page is given. No type here has a system, an id or a way to reach one."""

from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from d2s_eval.corpus.models import Document, Item, Page
from d2s_eval.design.protocol import PRACTICE, Design, Display, Unit
from d2s_eval.design.slides import SlideLine, lay_out, split_lines
from d2s_eval.languages import gettext, worded_in
from d2s_eval.questions.base import Check, ItemQuestion, Prompt, Shown
from d2s_eval.questions.prompts import check_of, prompts_of

INLINE_SOURCE_LIMIT = 20_000  # Characters. A longer source opens on a page of its own.


@dataclass(frozen=True)
class PageShape:
    """A page of an output or of the source, whose picture is fetched by its number."""

    number: int
    width: int
    height: int
    has_large: bool


@dataclass(frozen=True)
class Panel:
    position: int
    lines: list[str]
    turns: list[dict[str, str]] = field(default_factory=list)  # Each has only a "role" and a "text".
    written: str = ""  # A slide with its own line breaks, where offsets into it are stored.
    pages: tuple[PageShape, ...] = ()  # Of a deck or a poster, which then has no text here.

    @property
    def seen_field(self) -> str:
        return f"seen-{self.position}"

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def slide(self) -> list[SlideLine]:
        return _laid_out(self.text)

    @property
    def is_empty(self) -> bool:
        return not (self.pages or self.text.strip())

    @property
    def opening(self) -> str:
        """Return how the output starts. Every conversation starts with the same prompt, so that is passed over."""
        return _opening(next((turn["text"] for turn in self.turns if turn["role"] == "assistant"), self.text))

    @property
    def slide_opening(self) -> str:
        return _opening("\n".join(line.indent + line.text for line in self.slide))


@dataclass(frozen=True)
class AuthorSlide:
    title: str
    lines: list[SlideLine]
    pages: list[int]
    is_current: bool


@dataclass(frozen=True)
class DeckPage:
    """A page of the author's deck that has an image."""

    number: int
    title: str
    state: str  # "current" for the one shown first, "part" for the rest of the round's slide, and else empty.


@dataclass(frozen=True)
class BlindRound:
    number: int
    total: int
    is_practice: bool
    unit: Unit
    noun: str  # The unit, in the raters' language.
    display: Display
    title: str
    source: str  # Empty where there is none, or where it has a page of its own.
    has_source_page: bool
    has_pdf: bool
    source_pages: tuple[PageShape, ...]  # Of a source that came as a PDF.
    hides_source: bool  # The round asks the item's own questions, which the source would answer.
    reference: str
    deck: list[AuthorSlide]  # Empty where the reference is not a slide.
    pages: list[DeckPage]  # Empty where the deck has only its text.
    panels: list[Panel]
    prompts: tuple[Prompt, ...]
    check: Check | None  # The attention check, if the round has one. It is the last of `prompts`.

    @cached_property
    def fields(self) -> list[str]:
        asked = [name for prompt in self.prompts for name in prompt.question.fields(prompt)]
        return asked + [panel.seen_field for panel in self.pictured]

    @cached_property
    def pictured(self) -> list[Panel]:
        return [panel for panel in self.panels if panel.pages]

    @property
    def current_slide(self) -> AuthorSlide | None:
        return next((slide for slide in self.deck if slide.is_current), None)


def blind(
    item: Item, number: int, panels: list[Panel], attention_score: int | None, design: Design
) -> BlindRound:
    """Make a round in its design's language, whoever asks for it first, since it is kept for raters."""
    with worded_in(design.language):
        return _blind(item, number, panels, attention_score, design)


def _blind(
    item: Item, number: int, panels: list[Panel], attention_score: int | None, design: Design
) -> BlindRound:
    is_hidden = hides_source(design)
    source, reference = ("", "") if is_hidden else (item.source, item.reference)
    source_pages = () if is_hidden else page_shapes(item.source_rendering_id)
    is_long = len(source) > INLINE_SOURCE_LIMIT or bool(source and source_pages)
    is_pictured = any(panel.pages for panel in panels)
    deck = _deck(item) if design.unit == "slide" and reference and not is_pictured else []
    has_paper = (item.in_deck or design.task == "summary") and not is_hidden
    files = list(Document.objects.filter(paper=item.paper_id).defer("slides")) if has_paper else []
    pdfs = [file for file in files if file.is_pdf]
    outputs = [
        Shown(
            each.position,
            each.written or each.text,
            "" if each.pages else each.slide_opening if design.unit == "slide" else each.opening,
        )
        for each in panels
    ]
    quiz = (
        tuple(ItemQuestion(each.text, tuple(each.options)) for each in item.quiz.all()) if is_hidden else ()
    )
    prompts = prompts_of(design.asked_for(has_reference=bool(item.reference)), outputs, quiz)
    check = check_of(design.checked_question, outputs, number, attention_score)
    return BlindRound(
        number=number,
        total=design.rounds,
        is_practice=number == PRACTICE,
        unit=design.unit,
        noun=gettext(design.unit),
        display=design.display,
        title=item.title,
        source="" if is_long else source,
        has_source_page=is_long or has_paper,
        has_pdf=any(not file.is_deck for file in pdfs),
        source_pages=source_pages,
        hides_source=is_hidden,
        reference=reference,
        deck=deck,
        pages=[page for file in pdfs if file.is_deck and deck for page in _pages(file.pages or 0, deck)],
        panels=panels,
        prompts=(*prompts, check.prompt) if check else prompts,
        check=check,
    )


def hides_source(design: Design) -> bool:
    return any(question.asks_item_questions for question in design.questions)


def page_shapes(rendering: int | None) -> tuple[PageShape, ...]:
    pages = Page.objects.filter(rendering=rendering).defer("text") if rendering else ()
    return tuple(PageShape(page.number, page.width, page.height, bool(page.large)) for page in pages)


def _deck(item: Item) -> list[AuthorSlide]:
    # An upload can add items to a paper at any time, so only a whole imported deck is safe to page through.
    slides = Item.objects.filter(paper=item.paper_id, in_deck=True) if item.in_deck else [item]
    return [
        AuthorSlide(slide.title, _laid_out(slide.reference), slide.pages, is_current=slide.pk == item.pk)
        for slide in slides
    ]


@lru_cache(4096)  # Every round on a paper shows its whole deck, and several raters see each output.
def _laid_out(slide: str) -> list[SlideLine]:
    return lay_out(split_lines(slide))


def _pages(count: int, deck: list[AuthorSlide]) -> list[DeckPage]:
    """List the deck's pages. The slide's last page is shown first, since overlays build up to it."""
    titles = {page: slide.title for slide in deck for page in slide.pages}
    *earlier, last = next(slide.pages for slide in deck if slide.is_current)
    states = dict.fromkeys(earlier, "part") | {last: "current"}
    return [DeckPage(page, titles.get(page, ""), states.get(page, "")) for page in range(1, count + 1)]


def _opening(text: str) -> str:
    """Return a reminder for the ranking list, where the style sheet cuts it to fit."""
    text = text.strip() or gettext("(empty)")
    return text if len(text) <= 400 else f"{text[:400].rsplit(' ', 1)[0]} …"
