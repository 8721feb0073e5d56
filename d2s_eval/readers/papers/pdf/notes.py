"""Leaving the small print under a table out of its picture."""

import re

from d2s_eval.readers.papers.pdf.geometry import Box, PaperPage, around
from d2s_eval.readers.papers.pdf.ink import Ink
from d2s_eval.readers.papers.pdf.walls import RULE

LINK = re.compile(r"(https?://|doi: ?)\S+", re.I)


def without_notes(table: Box, page: PaperPage, ink: Ink) -> Box:
    """Cut a table's box at its closing rule, if only notes follow, or a link under another rule."""

    def is_note(band: Box) -> bool:
        lines = page.lines_in(band)
        return bool(lines) and all(
            line.box.left < table.left + 2 * line.size and not line.gaps for line in lines
        )

    bands = ink.bands(table)
    if len(bands) > 2 and is_note(bands[-1]) and LINK.fullmatch(page.lines_in(bands[-1])[0].text):
        bands.pop()
        if bands[-1].height < RULE and is_note(bands[-2]):
            bands.pop()
    for last, band in reversed(list(enumerate(bands))):
        if ink.is_ruled(table._replace(top=band.bottom - RULE, bottom=band.bottom)):
            return around(bands[: last + 1]) if band.bottom - table.top > table.height / 3 else table
        if not is_note(band):
            break
    return table
