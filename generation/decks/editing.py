"""Finding, creating and editing decks. Modules that load NumPy are imported only where they are needed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from django.db import transaction
from django.db.models import QuerySet
from django.template.defaultfilters import pluralize

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Paper
from d2s_eval.engine.presenting.merging import merge_lines, merge_titles
from d2s_eval.engine.presenting.slides import (
    MAX_BULLET,
    MAX_BULLETS,
    MAX_BYLINE,
    MAX_SLIDES,
    MAX_TITLE,
    one_line,
)
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import cancel, enqueue
from d2s_eval.readers import documents
from generation.decks import tasks
from generation.decks.models import Deck, Slide
from generation.decks.systems import deck_version


@dataclass(frozen=True)
class Wording:
    """What a person can change on a slide."""

    title: str
    bullets: Sequence[str]
    figure: str

    @classmethod
    def of(cls, slide: Slide) -> Self:
        return cls(slide.title, [bullet.text for bullet in slide.bullets], slide.figure)

    def tidied(self) -> Self:
        lines = list(dict.fromkeys(filter(None, map(one_line, self.bullets))))
        return replace(self, title=one_line(self.title), bullets=lines)


def decks_of(workspace: Workspace) -> QuerySet[Deck]:
    return Deck.objects.filter(paper__corpus__workspace=workspace).select_related("paper")


def proposed_titles(paper: documents.Paper) -> list[str]:
    from d2s_eval.engine.presenting.outline import propose_outline

    return [topic.title for topic in propose_outline(paper)]


def checked_titles(lines: Iterable[str]) -> list[str]:
    titles = list(filter(None, map(one_line, lines)))
    if not 0 < len(titles) <= MAX_SLIDES:
        raise Refusal(f"Give from 1 to {MAX_SLIDES} titles, not {len(titles):,}.")
    return [_checked(title, MAX_TITLE, "title") for title in titles]


def checked_byline(text: str) -> str:
    return _checked(one_line(text), MAX_BYLINE, "byline")


@transaction.atomic
def create_deck(paper: Paper, titles: Iterable[str], system: str, byline: str = "") -> Deck:
    deck = Deck.objects.create(paper=paper, byline=checked_byline(byline))
    Slide.objects.bulk_create(
        Slide(deck=deck, position=position, title=title)
        for position, title in enumerate(checked_titles(titles), 1)
    )
    start_writing(deck, system)
    return deck


@transaction.atomic
def delete_deck(deck: Deck) -> None:
    for job in deck.jobs:
        cancel(job)
    deck.delete()


@transaction.atomic
def start_writing(deck: Deck, system: str, only: Collection[int] = ()) -> Job:
    """Draft the slides with these ids, or else all that have a title."""
    deck.lock()
    workspace = deck.paper.corpus.workspace
    version = deck_version(workspace, system)
    titles = dict(deck.slides.shown().exclude(title="").values_list("pk", "title"))
    if not titles or set(only) - titles.keys():
        raise Refusal("Only a slide of this deck that has a title can be written.")
    wanted = set(only or titles)
    job = enqueue(
        tasks.write_slides,
        workspace=workspace,
        queue=Queue.GPU,
        title=f"Write {len(wanted):,} slide{pluralize(len(wanted))} of {deck.paper.key} with {version}",
        deck_id=deck.pk,
        version_id=version.pk,
        ids=list(titles),
        titles=list(titles.values()),
        places=[place for place, pk in enumerate(titles) if pk in wanted],
    )
    deck.slides.filter(pk__in=wanted).update(job=job)
    Deck.objects.filter(pk=deck.pk).update(system=system)
    return job


@transaction.atomic
def edit_slide(slide: Slide, mine: Wording, seen: Wording | None = None) -> None:
    """Apply the changes from `seen` to `mine`, and keep whatever else has changed since it was seen."""
    from d2s_eval.engine.presenting.evidence import with_closest_sentences

    _hold(slide)
    stored, paper = Wording.of(slide), slide.deck.paper.document
    mine, seen = mine.tidied(), (seen or stored).tidied()
    if mine == seen:
        return
    _check_wording(mine, paper)
    lines = merge_lines(seen.bullets, mine.bullets, stored.bullets)
    known = {bullet.text: bullet for bullet in slide.bullets}
    slide.dropped += [line for line, bullet in known.items() if not (bullet.is_edited or line in lines)]
    for bullet in with_closest_sentences([line for line in lines if line not in known], paper):
        known[bullet.text] = replace(bullet, is_edited=True)
    slide.title = merge_titles(seen.title, mine.title, stored.title)
    slide.bullets = [known[line] for line in lines]
    if mine.figure != seen.figure:
        slide.figure, slide.is_figure_chosen = mine.figure, True
    slide.save()
    if slide.is_deleted:
        move_slide(slide, slide.position)


@transaction.atomic
def add_slide(deck: Deck, title: str = "", position: int = MAX_SLIDES) -> Slide:
    slide = deck.slides.create(position=1, title=_checked(one_line(title), MAX_TITLE, "title"))
    move_slide(slide, position)
    return slide


@transaction.atomic
def move_slide(slide: Slide, position: int) -> None:
    """Move a slide, restoring it if it was deleted. A position past either end means that end."""
    _hold(slide)
    slides = list(slide.deck.slides.shown().exclude(pk=slide.pk))
    if len(slides) >= MAX_SLIDES:
        raise Refusal(f"A deck can have up to {MAX_SLIDES} slides.")
    slides.insert(max(position - 1, 0), slide)
    slide.is_deleted = False
    _renumber(slides)


@transaction.atomic
def delete_slide(slide: Slide) -> None:
    _hold(slide)
    Slide.objects.filter(pk=slide.pk).update(is_deleted=True)
    _renumber(list(slide.deck.slides.shown()))


def _hold(slide: Slide) -> None:
    """Lock the slide's deck, and reload the slide, which may have changed while we waited."""
    slide.deck.lock()
    slide.refresh_from_db(from_queryset=Slide.objects.select_related("deck__paper"))


def _renumber(slides: Sequence[Slide]) -> None:
    for position, slide in enumerate(slides, 1):
        slide.position = position
    Slide.objects.bulk_update(slides, ["position", "is_deleted"])


def _check_wording(wording: Wording, paper: documents.Paper) -> None:
    _checked(wording.title, MAX_TITLE, "title")
    if len(wording.bullets) > MAX_BULLETS:
        raise Refusal(f"A slide can have up to {MAX_BULLETS} bullets.")
    for line in wording.bullets:
        _checked(line, MAX_BULLET, "bullet")
    if wording.figure not in ("", *(figure.name for figure in paper.figures)):
        raise Refusal(f"The paper has no figure named “{wording.figure}”.")


def _checked(text: str, limit: int, kind: str) -> str:
    if len(text) > limit:
        raise Refusal(f"A {kind} can have up to {limit:,} characters, and “{text[:40]}…” has {len(text):,}.")
    return text
