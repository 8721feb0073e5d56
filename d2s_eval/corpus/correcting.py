"""Correcting or removing what was read.

Rows never change. A correction replaces a paper's rows while no work depends on them, and after that it
goes into another corpus, as a copy.
"""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import groupby

from django.core.files.base import ContentFile
from django.db import transaction

from d2s_eval.corpus.dependents import discard_derived, users_of
from d2s_eval.corpus.models import Corpus, Document, Paper, Status
from d2s_eval.corpus.storing import add_deck, add_paper, lock_corpus, open_corpus
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import AuthorSlide, Talk


def editable(paper: Paper) -> Talk:
    """Return a paper with every slide that was read, including those with no title."""
    deck = paper.documents.decks().first()
    slides = (AuthorSlide.from_dict(slide) for slide in (deck.slides if deck else ()))
    return Talk(paper.document, paper.split, tuple(slides))


@transaction.atomic
def correct(paper: Paper, talk: Talk, *, into: str = "") -> Paper:
    """Store a corrected paper in place of this one or, with `into`, in another corpus, and return it."""
    corpus = paper.corpus
    lock_corpus(corpus.pk)
    documents = list(paper.documents.all())
    if not documents:
        raise Refusal("Only the present version of a paper that was read from a file can be corrected.")
    stored = editable(paper)
    talk = _checked(talk, stored)
    if into and into != corpus.name:
        corpus = open_corpus(corpus.workspace, into)
        documents = _copies(documents, corpus, paper.key)
    elif talk == stored:
        return paper
    else:
        _refuse_if_used(paper, "Save the corrections into another corpus instead.")
        discard_derived(corpus, paper.items.all())
        paper.documents.update(paper=None)
        paper.delete()
    corrected = add_paper(corpus, talk.paper, talk.split)
    add_deck(corrected, talk.deck)
    for document in documents:
        document.paper = corrected
        document.slides = list(map(asdict, talk.deck)) if document.is_deck else []
        document.save()
    return corrected


@transaction.atomic
def remove(document: Document) -> None:
    """Remove a deck with its slides, or a paper with its deck."""
    lock_corpus(document.corpus_id)
    for current in Document.objects.filter(pk=document.pk):
        if paper := current.paper:
            _refuse_if_used(paper, "Nothing was removed.")
            discard_derived(paper.corpus, paper.items.all())
            for gone in [current] if current.is_deck else paper.documents.all():
                _tell_spares(gone)
            (paper.items.slides() if current.is_deck else paper).delete()
        current.delete()


def _tell_spares(gone: Document) -> None:
    spares = gone.corpus.documents.filter(key=gone.key, kind=gone.kind, status=Status.SPARE)
    spares.update(note=f"{gone} was removed. Upload this file again to use it instead.")


def _refuse_if_used(paper: Paper, advice: str) -> None:
    if users := users_of(paper):
        raise Refusal(f"{paper.key} cannot change, since it is in use: {', '.join(users)}. {advice}")


def _checked(talk: Talk, stored: Talk) -> Talk:
    """Validate a correction, which can rewrite and leave out, but cannot make up a figure or a page."""
    figures = [figure.name for figure in talk.paper.figures]
    pages = {slide.key: slide.pages for slide in stored.deck}
    if len(set(figures)) < len(figures) or set(figures) - {each.name for each in stored.paper.figures}:
        raise Refusal("Each figure must be one of those that the paper has, and be given once.")
    if [slide.key for slide in talk.deck] != list(pages):
        raise Refusal("Give every slide of the deck, in its order. To leave one out, give it no title.")
    if not any(section.sentences for section in talk.paper.sections):
        raise Refusal("The paper needs some text.")
    sections = tuple(section for section in talk.paper.sections if section.heading or section.sentences)
    slides = [
        replace(
            slide, pages=pages[slide.key], figures=tuple(name for name in figures if name in slide.figures)
        )
        for slide in talk.deck
    ]
    return Talk(replace(talk.paper, key=stored.paper.key, sections=sections), talk.split, _merged(slides))


def _merged(slides: Sequence[AuthorSlide]) -> tuple[AuthorSlide, ...]:
    """Merge each slide into the one before it, if the two have the same title."""
    merged = []
    for _, group in groupby(slides, lambda slide: slide.title or slide.pages):
        same = list(group)
        parts = {
            name: tuple(dict.fromkeys(part for slide in same for part in getattr(slide, name)))
            for name in ("lines", "pages", "figures")
        }
        merged.append(replace(same[0], **parts))  # type: ignore[arg-type]
    return tuple(merged)


def _copies(documents: Sequence[Document], corpus: Corpus, key: str) -> list[Document]:
    is_taken = corpus.papers.filter(key=key).exists() or corpus.documents.filter(key=key).exists()
    if is_taken or corpus.items.filter(paper=None).exists():
        raise Refusal(f"{corpus} already has {key}, or has items without papers. Choose another name.")
    for document in documents:
        pictures = list(document.pictures.all())
        document.file = ContentFile(document.read(), document.checksum)
        document.pk, document.corpus, document.paper, document.job = None, corpus, None, None
        document.save()
        for picture in pictures:
            document.add_picture(picture.name, picture.read())
    return list(documents)
