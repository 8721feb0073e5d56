"""Templates that LibreOffice saved. Its slides carry their own formatting, so a new one would inherit none."""

from copy import deepcopy
from typing import Any

from pptx.oxml.ns import qn

FIRST_FREE_INDEX = 1_000


def mend_master(master: Any) -> None:
    """Repair a master that LibreOffice saved. One from PowerPoint has text styles, and is left as it is."""
    if master.element.xpath("p:txStyles"):
        return
    for shape in master.element.xpath(
        ".//p:sp[.//p:ph[@type='title' or @type='body']][not(.//a:lstStyle/*)]"
    ):
        _make_sample_the_style(shape)
    for layout in master.slide_layouts:
        unnumbered = layout.element.xpath(".//p:ph[not(@idx or @type='title' or @type='ctrTitle')]")
        for index, placeholder in enumerate(unnumbered, FIRST_FREE_INDEX):
            placeholder.set("idx", str(index))  # Or each would be taken for the title.
        if layout.element.get("type") == "obj":  # Its boxes can be those of another master.
            for box in layout.element.xpath(".//p:sp[.//p:ph]/p:spPr/a:xfrm"):
                box.getparent().remove(box)


def _make_sample_the_style(shape: Any) -> None:
    for paragraph in shape.xpath(".//a:p[1][a:pPr][a:r/a:rPr]"):
        level, font = deepcopy(paragraph.pPr), deepcopy(paragraph.r_lst[0].rPr)
        level.tag, font.tag = qn("a:lvl1pPr"), qn("a:defRPr")
        level.append(font)
        body = shape.txBody
        body[1 : 1 + len(body.xpath("a:lstStyle"))] = [body.makeelement(qn("a:lstStyle"))]
        body[1].append(level)
