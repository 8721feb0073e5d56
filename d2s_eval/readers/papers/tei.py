"""Reading a paper from Grobid's TEI."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from d2s_eval.readers.documents import Figure
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.papers.captions import LABEL, figure_from
from d2s_eval.readers.papers.drafts import MAX_TEXT_BYTES, Draft, Part
from d2s_eval.readers.papers.numbering import split_number
from d2s_eval.readers.pdfs import read_bytes

# Grobid leaves a heading with no text of its own joined to the next: "Model 2.1 Overview".
JOINED = re.compile(r" (?=\d+(?:\.\d+)+\.? [A-Z])")


def read_tei(path: Path) -> Draft:
    root = _parse(path)
    for mark in root.findall(".//{*}ref[@type='foot']"):
        mark.clear(keep_tail=True)
    for sentence in root.iter("{*}s"):
        sentence.tail = " "
    parts = [part for div in root.iterfind("{*}text/{*}body//{*}div") for part in _parts(div)]
    annex = [part for div in root.iterfind(".//{*}div[@type='annex']//{*}div") for part in _parts(div)]
    return Draft(
        title=_text(root.find("{*}teiHeader//{*}titleStmt/{*}title")),
        abstract=" ".join(map(_text, root.iterfind("{*}teiHeader//{*}abstract//{*}p"))),
        parts=[*parts, Part("References"), *annex],  # What follows the references is an appendix.
        figures=[figure for element in root.iter("{*}figure") if (figure := _figure(element))],
    )


def _parse(path: Path) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False, remove_comments=True)
    try:
        root = etree.fromstring(read_bytes(path, MAX_TEXT_BYTES), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(path.name, f"is broken XML ({error.msg})") from error
    if next(root.iter(etree.Entity), None) is not None:
        raise InputError(path.name, "uses XML entities, which are not allowed")
    if etree.QName(root).localname != "TEI":
        raise InputError(path.name, "is XML, but not the TEI that Grobid writes")
    return root


def _parts(div: etree._Element) -> Iterator[Part]:
    head = div.find("{*}head")
    heading = _text(head)
    if head is not None and (number := head.get("n")) and not heading.startswith(f"{number} "):
        heading = f"{number} {heading}"
    *parents, heading = JOINED.split(heading) if split_number(heading)[0] else [heading]
    yield from map(Part, parents)
    # A formula cuts its sentence into two paragraphs.
    text = "\n".join(filter(None, map(_text, div.iterfind("{*}p"))))
    yield Part(heading, re.split(r"\n(?![a-z])", text))


def _figure(element: etree._Element) -> Figure | None:
    """Read a labelled figure. Grobid also takes stray text for figures, but gives those no label."""
    head = _text(element.find("{*}head"))
    description = _text(element.find("{*}figDesc")) or _text(element.find("{*}note"))
    return figure_from(description if LABEL.match(description) else f"{head} {description}")


def _text(element: etree._Element | None) -> str:
    return "" if element is None else " ".join("".join(element.itertext()).split())
