"""The look of a deck that is given no template: python-pptx's own, made 16:9 and set afresh."""

import io
import re
from functools import cache
from typing import Any

from pptx import Presentation
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

FONT = "Arial"
COLOURS = {"dk1": "222A38", "lt1": "FFFFFF", "dk2": "17365D", "lt2": "DCE7F5", "accent1": "2B6CB0"}
# Left, top, width and height, in points.
TITLE, BODY = (52, 14, 856, 74), (52, 116, 856, 386)
FOOT = {
    PP_PLACEHOLDER.DATE: (52, 506, 160, 22),
    PP_PLACEHOLDER.FOOTER: (230, 506, 500, 22),
    PP_PLACEHOLDER.SLIDE_NUMBER: (828, 506, 80, 22),
}
LAYOUTS = {
    "Title Slide": [(80, 96, 800, 196), (80, 322, 800, 120)],
    "Title and Content": [],
    "Two Content": [TITLE, (52, 116, 417, 386), (491, 116, 417, 386)],
    "Title Only": [],
    "Blank": [],
}
LEVEL = """<a:lvl{level}pPr {namespace} algn="l" {indent}>
<a:lnSpc><a:spcPct val="100000"/></a:lnSpc><a:spcBef><a:spcPts val="{gap}00"/></a:spcBef>{bullet}
<a:defRPr sz="{size}00" b="{bold:d}"><a:solidFill><a:schemeClr val="{colour}"/></a:solidFill>
<a:latin typeface="+{font}-lt"/><a:ea typeface="+{font}-ea"/><a:cs typeface="+{font}-cs"/></a:defRPr>
</a:lvl{level}pPr>"""
BULLET = '<a:buClr><a:schemeClr val="accent1"/></a:buClr><a:buFont typeface="Arial"/><a:buChar char="•"/>'
RULE = """<p:sp {namespaces}><p:nvSpPr><p:cNvPr id="99" name="Rule"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr>
<p:spPr><a:xfrm><a:off x="{left}" y="{top}"/><a:ext cx="711200" cy="38100"/></a:xfrm>
<a:prstGeom prst="rect"><a:avLst/></a:prstGeom><a:solidFill><a:schemeClr val="{colour}"/></a:solidFill>
<a:ln><a:noFill/></a:ln></p:spPr></p:sp>"""


@cache
def default_template() -> bytes:
    deck: Any = Presentation()
    deck.slide_width, deck.slide_height = Pt(960), Pt(540)
    deck.element.sldSz.attrib.pop("type")
    _set_theme(deck.slide_master)
    _set_master(deck.slide_master)
    for layout in list(deck.slide_layouts):
        if layout.name not in LAYOUTS:
            deck.slide_layouts.remove(layout)
        for placeholder, box in zip(layout.placeholders, LAYOUTS.get(layout.name, ()), strict=False):
            _place(placeholder, box)
    _set_cover(deck.slide_layouts[0])
    deck.save(file := io.BytesIO())
    return file.getvalue()


def _set_theme(master: Any) -> None:
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = theme.blob.decode().replace('"Calibri"', f'"{FONT}"')
    for name, colour in COLOURS.items():
        xml = re.sub(
            f"(?s)<a:{name}>.*?</a:{name}>", f'<a:{name}><a:srgbClr val="{colour}"/></a:{name}>', xml
        )
    theme.blob = xml.encode()


def _set_master(master: Any) -> None:
    boxes = {PP_PLACEHOLDER.TITLE: TITLE, PP_PLACEHOLDER.BODY: BODY} | FOOT
    for placeholder in master.placeholders:
        _place(placeholder, boxes[placeholder.placeholder_format.type])
    master.element.xpath(".//a:bodyPr")[0].set("anchor", "b")
    [title] = master.element.xpath(".//p:titleStyle")
    title[:] = [_level(30, "tx2", is_title=True)]
    [body] = master.element.xpath(".//p:bodyStyle")
    body[:3] = [_level(size, "tx1", bullet_level=level) for level, size in enumerate((24, 20, 18), 1)]
    _add_rule(master, TITLE, "accent1")


def _set_cover(layout: Any) -> None:
    layout.element.set("showMasterSp", "0")
    layout.background.fill.solid()
    layout.background.fill.fore_color.theme_color = MSO_THEME_COLOR.TEXT_2
    title, subtitle, *_ = layout.element.xpath(".//a:lstStyle")
    title[:], subtitle[:] = [_level(40, "bg1", is_title=True)], [_level(24, "bg2")]
    _add_rule(layout, (80, 96, 800, 208), "bg2")


def _level(size: int, colour: str, *, is_title: bool = False, bullet_level: int = 0) -> Any:
    indent = Pt(22) if bullet_level else 0
    return parse_xml(
        LEVEL.format(
            namespace=nsdecls("a"),
            level=bullet_level or 1,
            indent=f'marL="{indent * bullet_level}" indent="{-indent}"',
            gap=0 if is_title else 14 // max(bullet_level, 1),
            bullet=BULLET if bullet_level else "<a:buNone/>",
            size=size,
            bold=is_title,
            colour=colour,
            font="mj" if is_title else "mn",
        )
    )


def _add_rule(page: Any, under: tuple[int, ...], colour: str) -> None:
    left, top, _, height = under
    xml = RULE.format(
        namespaces=nsdecls("a", "p"), left=Pt(left + 7), top=Pt(top + height + 2), colour=colour
    )
    page.element.cSld.spTree.insert(2, parse_xml(xml))


def _place(shape: Any, box: tuple[int, ...]) -> None:
    shape.left, shape.top, shape.width, shape.height = map(Pt, box)
