"""Reading a paper from Markdown. Code, tables' cells and HTML are left out, and no linked file is opened."""

import re
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.papers.captions import captioned
from d2s_eval.readers.papers.drafts import Draft, Part
from d2s_eval.readers.papers.numbering import ABSTRACT, MAIN, is_named, split_number
from d2s_eval.readers.papers.texts import read_text

MAX_LINES = 50_000
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w-]*:.*?\n)(?:---|\.\.\.)[ \t]*\n", re.S)
FOOTNOTES = re.compile(r"^\[\^[^\]\n]{1,50}\]:.*|\[\^[^\]\n]{1,50}\]", re.M)
ATTRIBUTES = re.compile(r"\{[#.-][^{}]*\}$")  # Pandoc's attributes, as in "Methods {#sec:methods}".
RUN_IN_ABSTRACT = re.compile(r"abstract\s*(?:[.:—–]\s*|$)", re.I)


def read_markdown(path: Path) -> Draft:
    text = read_text(path)
    if text.count("\n") > MAX_LINES:
        raise InputError(path.name, f"has more than the limit of {MAX_LINES:,} lines")
    front = FRONT_MATTER.match(text)
    title, abstract = (_field(front[1], name) if front else "" for name in ("title", "abstract"))
    tokens = MarkdownIt().enable("table").parse(FOOTNOTES.sub("", text[front.end() if front else 0 :]))
    parts, figures = [Part("")], []
    for opening, token in pairwise(tokens):
        if opening.type == "heading_open":
            parts.append(Part(ATTRIBUTES.sub("", _words(token)), rank=int(opening.tag[1])))
        elif opening.type == "paragraph_open":
            words = _words(token)
            if figure := captioned(words):
                figures.append(figure)
            elif len(parts) < 3 and (label := RUN_IN_ABSTRACT.match(words)):
                parts.append(Part("Abstract", [words[label.end() :]], rank=6))
            elif not words.startswith("$$"):
                parts[-1].paragraphs.append(words)
            images = (child for child in token.children or () if child.type == "image")
            figures += [figure for image in images if (figure := captioned(_words(image)))]
    if len(parts) > 1 and (parts[1].heading == title or (not title and _is_title(parts[1], parts[2:]))):
        title, parts = parts[1].heading, [Part("", parts[1].paragraphs), *parts[2:]]
    return Draft(title, abstract, parts, figures)


def _is_title(first: Part, later: list[Part]) -> bool:
    if is_named(MAIN, first.heading) or is_named(ABSTRACT, first.heading):
        return False
    return all(part.rank > first.rank for part in later) or not split_number(first.heading)[0][:1].isdigit()


def _field(front_matter: str, name: str) -> str:
    """Read one value from the YAML front matter, with its indented lines."""
    match = re.search(rf"^{name}: *(?:[|>][+-]?)?(.*(?:\n(?:[ \t].*|$))*)", front_matter, re.M)
    return " ".join(match[1].split()).strip("\"'") if match else ""


def _words(inline: Token) -> str:
    return "".join(
        " " if child.type.endswith("break") else child.content
        for child in inline.children or ()
        if child.type not in ("image", "html_inline")
    ).strip()
