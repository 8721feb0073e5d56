"""How a slide's text is laid out. Its lines and characters stay as written, apart from a list's bullet marks."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

BULLETS = "•‣⁃◦▪▫●○■□◆◇►▶▸➢➤\uf0a7\uf0b7"  # The last two are what Word's bullets become when pasted.
DASHES = "-–—"
LINE_BREAK = re.compile(r"\r\n|\r|\n")
MARK = re.compile(rf"(?:([{BULLETS}])[ \t]*(?![{BULLETS}])|([{DASHES}*·+−])[ \t]+)(?=\S)")
NUMBERING = re.compile(r"\(?\d{1,2}[.)]\s")
# After a dash, these make it a minus: ".5", "(3", "x + 1", "f(x)" or a lone "x".
QUANTITY = re.compile(r"[.,(]\d|[^\W\d_](?:\s*[+*/^=<>²³]|\(|\s-\s|\s*$)")
FENCE = "```"


@dataclass(frozen=True)
class SlideLine:
    indent: str
    text: str
    has_bullet: bool  # False for an empty line, for code, and for a line that shows its own mark or number.


def split_lines(text: str) -> list[str]:
    return LINE_BREAK.split(text) if text else []


def lay_out(lines: Sequence[str]) -> list[SlideLine]:
    """Give each line our bullet, in place of its list's mark where it has one."""
    parts = [_split_indent(line) for line in lines]
    in_code = _in_code([text for _, text in parts])
    marks = [None if is_code else MARK.match(text) for (_, text), is_code in zip(parts, in_code, strict=True)]
    lists = defaultdict(list)
    for (indent, _), mark in zip(parts, marks, strict=True):
        if mark:
            lists[indent].append(mark)
    is_list = sum(map(len, lists.values())) > 1
    bulleted = {indent for indent, found in lists.items() if _are_bullets(found, is_list=is_list)}

    laid_out = []
    for (indent, text), mark, is_code in zip(parts, marks, in_code, strict=True):
        if mark and indent in bulleted:
            laid_out.append(SlideLine(indent, text[mark.end() :], has_bullet=True))
        else:
            is_plain = is_code or mark or not text.strip() or NUMBERING.match(text)
            laid_out.append(SlideLine(indent, text, has_bullet=not is_plain))
    return laid_out


def statements(text: str) -> list[str]:
    """List the lines of a slide that hold something, without their indents and their list's marks."""
    return [line.text for line in lay_out(split_lines(text)) if line.text.strip()]


def _split_indent(line: str) -> tuple[str, str]:
    text = line.lstrip(" \t")
    return line[: len(line) - len(text)], text


def _in_code(lines: Sequence[str]) -> list[bool]:
    inside, found = False, []
    for line in lines:
        is_fence = line.startswith(FENCE)
        found.append(inside or is_fence)
        inside ^= is_fence and line.count(FENCE) == 1
    return found


def _are_bullets(marks: Sequence[re.Match[str]], *, is_list: bool) -> bool:
    """Decide for one level of a list. It is all or none, since a dash left among bullets would read as a sign."""
    symbols = {mark[1] or mark[2] for mark in marks}
    if len(symbols) > 1:  # The marks mean something, as "+" and "-" do before pros and cons.
        return False
    (symbol,) = symbols
    if symbol in DASHES:
        return is_list and not any(_could_be_signed(mark.string[mark.end() :]) for mark in marks)
    return symbol in BULLETS or (is_list and symbol in "*·")


def _could_be_signed(text: str) -> bool:
    is_number_or_symbol = unicodedata.category(text[0]) in ("Nd", "Nl", "No", "Sc", "Sm")
    return is_number_or_symbol or bool(QUANTITY.match(text))
