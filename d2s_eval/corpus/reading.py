"""The job that reads uploaded files, and adds each to its corpus whole or not at all."""

from bisect import bisect_left
from dataclasses import asdict, replace
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from django.db import transaction

from d2s_eval.corpus.models import Document, Status
from d2s_eval.corpus.storing import add_deck, add_paper, lock_corpus
from d2s_eval.jobs.queueing import Progress
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.filenames import SUFFIXES, Kind
from d2s_eval.readers.isolation import Reading, Request, read_isolated


def read_documents(progress: Progress, corpus: int, ids: list[int]) -> str:
    documents = Document.objects.filter(corpus=corpus)
    keys = sorted(documents.filter(pk__in=ids).values_list("key", flat=True))
    for key in dict.fromkeys(keys):
        # Asked each time, since a paper that comes in sends a deck that was waiting for it to be read again.
        while waiting := documents.filter(key=key, status=Status.WAITING):
            progress(bisect_left(keys, key), len(keys))
            _read(min(waiting, key=_turn))
    progress(len(keys), len(keys))
    refused = documents.filter(pk__in=ids, status=Status.FAILED).count()
    return (
        f"{refused:,} of {len(ids):,} could not be added. The corpus's papers page says why."
        if refused
        else ""
    )


def _turn(document: Document) -> tuple[bool, int, int]:
    """Sort papers first, since decks are searched for their figures."""
    return document.kind == Kind.DECK, SUFFIXES.index(PurePath(document.name).suffix.lower()), document.pk


def _read(document: Document) -> None:
    partner = document.sibling(Kind.PAPER)
    reading: Reading | InputError
    try:
        reading = _parse(document, partner)
    except InputError as error:
        reading = error
    with transaction.atomic():
        lock_corpus(document.corpus_id)
        is_waiting = Document.objects.filter(pk=document.pk, status=Status.WAITING).exists()
        if not is_waiting or document.sibling(Kind.PAPER) != partner:
            return  # Another job, or a researcher, came between.
        try:
            if isinstance(reading, InputError):
                raise reading
            _add(document, reading)
        except InputError as error:
            document.refuse(error)
        document.save()


def _parse(document: Document, partner: Document | None) -> Reading:
    figures = partner.paper.figure_images() if partner and partner.paper else {}
    with TemporaryDirectory(prefix="d2s-document-") as folder:
        path = Path(folder) / document.name
        path.write_bytes(document.read())
        return read_isolated(Request(path, figures=figures, with_page_images=partner is not None))


def _add(document: Document, reading: Reading) -> None:
    document.kind, document.pages = reading.kind, reading.summary["pages"]
    partner = document.sibling(Kind.PAPER)
    if holder := document.sibling(reading.kind):
        if holder.name == document.name:
            cause = (
                "differs from the file of this name that is in the corpus; remove that one, or rename this"
            )
            raise InputError(document.name, cause)
        document.status, document.note = Status.SPARE, f"{holder} is the {reading.kind} of {document.key}."
        return
    if reading.paper:
        _add_paper(document, reading)
    elif partner and partner.paper:
        _add_deck(document, reading, partner)
    else:
        document.status, document.note = Status.UNPAIRED, f"No paper is named {document.key}."
        return
    document.status = Status.ADDED
    for name, image in reading.images.items():
        document.add_picture(name, image)


def _add_paper(document: Document, reading: Reading) -> None:
    assert reading.paper
    corpus = document.corpus
    if corpus.papers.filter(key=document.key).exists():
        cause = (
            f"{corpus} has a paper {document.key} from elsewhere; rename the file, or choose another corpus"
        )
        raise InputError(document.name, cause)
    document.paper = add_paper(corpus, replace(reading.paper, key=document.key), document.split)
    decks = corpus.documents.filter(key=document.key, status=Status.UNPAIRED)
    decks.update(status=Status.WAITING, note="", job=document.job)


def _add_deck(document: Document, reading: Reading, partner: Document) -> None:
    assert partner.paper
    if partner.paper.items.slides().exists():
        cause = "its paper has items from an upload of outputs; import the pair into another corpus"
        raise InputError(document.name, cause)
    names = {figure.name for figure in partner.paper.document.figures}  # A correction may have come between.
    slides = [
        replace(each, figures=tuple(filter(names.__contains__, each.figures))) for each in reading.slides
    ]
    add_deck(partner.paper, slides)
    document.paper, document.slides = partner.paper, list(map(asdict, slides))
    if scanned := reading.summary["scanned_pages"]:
        how = (
            "were read by OCR"
            if reading.summary["ocr"]
            else "were not read, since Tesseract is not installed"
        )
        document.note = f"Pages with no text of their own ({len(scanned):,}) {how}."
