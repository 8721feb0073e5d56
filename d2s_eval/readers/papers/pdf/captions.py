"""Finding captions among a page's lines."""

import re
from dataclasses import dataclass
from itertools import takewhile

from d2s_eval.readers.documents import Figure
from d2s_eval.readers.papers.captions import LABEL, figure_from, is_table
from d2s_eval.readers.papers.pdf.geometry import Box, Line, PaperPage, around
from d2s_eval.readers.papers.pdf.layout import Layout

LISTING = re.compile(r"(?i:algorithm|listing|procedure) \d+\b[:.]?(?: [^a-z]|$)")
CONTENTS_ENTRY = re.compile(r"(\. ?){4}")


@dataclass(frozen=True, eq=False)
class Caption:
    lines: list[Line]
    figure: Figure | None  # None for an algorithm or a listing, which is only to be kept out of the text.

    @property
    def box(self) -> Box:
        return around(line.box for line in self.lines)

    @property
    def may_lead(self) -> bool:
        """Tell whether the caption may stand above what it describes, as a table's or a listing's does."""
        return self.figure is None or is_table(self.figure)


def find_captions(page: PaperPage, layout: Layout) -> list[Caption]:
    captions = []
    lines, cells = sorted(page.lines, key=lambda line: line.baseline), layout.cells(page)
    for line in lines:
        if (LISTING.match(line.text) or _is_label(line)) and not _is_mid_paragraph(line, lines, layout):
            whole = _whole(line, lines, layout)
            if line not in cells:  # Two captions side by side look like cells, and are kept whole.
                whole = list(takewhile(lambda each: each not in cells or each.words > 2, whole))
            whole += _second_column(whole, lines, layout)
            text = "\n".join(each.text for each in whole)
            if not CONTENTS_ENTRY.search(text):
                captions.append(Caption(whole, figure_from(text)))
    return captions


def _is_label(line: Line) -> bool:
    """Tell whether a line opens a caption, unlike "Table 2 shows", "Figure 3(a)" or "Fig. 1, which"."""
    label = LABEL.match(line.text)
    if label is None or not line.text[0].isupper():
        return False
    rest = line.text[label.end() :]
    set_off = line.glyphs[0].style.bold and line.text[label.end() - 1] == " "
    return (
        bool(label["stop"]) or not rest or rest[0].isupper() or (set_off and not re.match(r"[a-z]{2}", rest))
    )


def _is_mid_paragraph(line: Line, lines: list[Line], layout: Layout) -> bool:
    """Tell whether a line continues a full line of the same type, as in "... as in / Figure 2. Next, we"."""
    return any(
        line.follows(above, layout.leading)
        and above.words >= 3
        and not above.gaps
        and line.glyphs[0].style.font in {style.font for style in above.styles}
        and abs(above.box.left - line.box.left) < 3 * line.size
        and above.box.right > line.box.right - 0.2 * line.box.width
        and not _is_label(above)
        for above in lines
    )


def _whole(first: Line, lines: list[Line], layout: Layout) -> list[Line]:
    """Gather a caption's lines, up to one that is short or is followed by a space or a table's row."""
    whole = [first]
    for line in lines[lines.index(first) + 1 :]:
        last = whole[-1]
        if line.box.shared_width(last.box) <= 0 or line.baseline - last.baseline < 0.6 * last.size:
            continue
        if (
            line.gaps > 1
            or (_is_label(line) and last.text.endswith("."))
            or not _runs_on(whole, line, layout)
        ):
            break
        whole.append(line)
    return whole


def _runs_on(caption: list[Line], line: Line, layout: Layout) -> bool:
    first, last, box = caption[0], caption[-1], around(each.box for each in caption)
    step = (line.baseline - last.baseline) / last.size
    if LABEL.fullmatch(last.text):
        return step < layout.leading + 0.9 and line.words > 0
    # The next word would have fitted on a line that ends a caption.
    word = line.box.width * (len(line.text.split(" ")[0]) + 3) / len(line.text)
    full = last.box.right + word > max(box.right, line.box.right)
    hanging = 7 * line.size if last is first else 0
    aligned = (
        -2.5 * line.size < line.box.left - last.box.left < hanging + 2 or abs(line.box.left - box.left) < 2
    )
    centred = abs(line.box.middle - last.box.middle) < 2
    sized = 0.78 * last.size < line.size < 1.05 * last.size or line.has_size(first.size)
    return step < max(layout.leading, 1.45) and sized and (centred or (full and aligned))


def _second_column(first: list[Line], lines: list[Line], layout: Layout) -> list[Line]:
    """Find the rest of a wide figure's caption, which some journals set in two columns of small type."""
    top = first[0]
    for line in lines if len(first) > 1 and not top.has_size(layout.body.size) else ():
        level = abs(line.baseline - top.baseline) < 1 and 0 < line.box.left - top.box.right < 8 * top.size
        if (
            level
            and line.has_size(top.size)
            and line.words > 4
            and line.is_evenly_spaced
            and not _is_label(line)
        ):
            return _whole(line, lines, layout)
    return []
