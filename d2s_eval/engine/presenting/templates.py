"""Opening a PowerPoint template: its layouts, size and theme are kept, and its slides are not."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, cast

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.package import XmlPart
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn

from d2s_eval.engine.presenting.libreoffice import mend_master
from d2s_eval.engine.presenting.placeholders import BODIES, TITLES, Placeholder, placeholders_of
from d2s_eval.readers.decks.powerpoint import EMU_A_POINT
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.presentations import open_archive

MAX_BYTES, MAX_UNPACKED_BYTES, MAX_XML_BYTES, MAX_PARTS = 50_000_000, 200_000_000, 30_000_000, 5_000
MIN_BODY = 0.15  # Of the slide's area.
# These tell of the old slides, or of their author. A notes master need not have a place for notes.
STALE = (
    "/viewProps",
    "/thumbnail",
    "/extended-properties",
    "/core-properties",
    "/custom-properties",
    "/commentAuthors",
    "/authors",
    "/changesInfo",
    "/notesMaster",
    "/printerSettings",
)


@dataclass(frozen=True)
class Layout:
    source: Any
    title: Placeholder
    body: Placeholder | None  # On a cover, the subtitle.


class Template:
    """An empty presentation, to be filled once."""

    def __init__(self, name: str, content: bytes) -> None:
        try:
            self.deck = cast(Any, Presentation(_as_presentation(name, content)))
            if self.deck.part.content_type != CONTENT_TYPE.PML_PRESENTATION_MAIN:
                raise InputError(name, "can hold macros; save it as .pptx or .potx")
            self._empty()
            for master in self.deck.slide_masters:
                mend_master(master)
            self.height = self.deck.slide_height / EMU_A_POINT
            layouts = [layout for master in self.deck.slide_masters for layout in master.slide_layouts]
            least = MIN_BODY * self.height * self.deck.slide_width / EMU_A_POINT
            self.content = _content_layout(name, layouts, least)
            self.cover = _cover_layout(layouts) or self.content
        except InputError:
            raise
        except Exception as error:  # A damaged file can fail anywhere in zipfile, zlib, XML or python-pptx.
            raise InputError(name, "is broken, or is not a PowerPoint file") from error

    def _empty(self) -> None:
        """Remove the template's slides. A part that nothing refers to is not saved."""
        root, package = self.deck.element, self.deck.part.package
        for listing in root.xpath(
            "p:custShowLst | p:notesMasterIdLst | p:extLst/*[*[local-name()='sectionLst']]"
        ):
            listing.getparent().remove(listing)
        for key in [key for key, relation in package._rels.items() if relation.reltype.endswith(STALE)]:
            package.drop_rel(key)
        for part in list(package.iter_parts()):
            for key, relation in list(part.rels.items()):
                if relation.reltype == RELATIONSHIP_TYPE.SLIDE or relation.reltype.endswith(STALE):
                    part.rels.pop(key)
                    for link in _links(part, key):
                        link.getparent().remove(link)
        # python-pptx makes a notes master, but does not list it as the format asks.
        key = self.deck.part.relate_to(self.deck.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER)
        xml = f'<p:notesMasterIdLst {nsdecls("p", "r")}><p:notesMasterId r:id="{key}"/></p:notesMasterIdLst>'
        root.sldMasterIdLst.addnext(parse_xml(xml))


def _links(part: Any, key: str) -> list[Any]:
    linking = part._element.xpath(".//*[@r:id]") if isinstance(part, XmlPart) else ()
    return [each for each in linking if each.get(qn("r:id")) == key]


def _as_presentation(name: str, content: bytes) -> io.BytesIO:
    """Convert a .potx file to a .pptx file. They differ in one declared type."""
    if PurePath(name).suffix.lower() not in (".pptx", ".potx"):
        raise InputError(name, "is not a template; give a .pptx or .potx file")
    if len(content) > MAX_BYTES:
        raise InputError(name, f"is too large: the limit is {MAX_BYTES // 10**6} MB")
    with open_archive(name, content) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        members = source.infolist()
        xml = sum(each.file_size for each in members if each.filename.endswith((".xml", ".rels")))
        unpacked = sum(each.file_size for each in members)
        if len(members) > MAX_PARTS or xml > MAX_XML_BYTES or unpacked > MAX_UNPACKED_BYTES:
            limits = (
                f"{MAX_PARTS:,} parts, {MAX_XML_BYTES // 10**6} MB of XML or {MAX_UNPACKED_BYTES // 10**6} MB"
            )
            raise InputError(name, f"unpacks to more than the limit of {limits}; delete its slides first")
        for member in members:
            data = source.read(member)
            if member.filename == "[Content_Types].xml":
                data = data.replace(b"presentationml.template.main", b"presentationml.presentation.main")
            target.writestr(member.filename, data)
    return copy


def _content_layout(name: str, layouts: list[Any], least_area: float) -> Layout:
    """Choose the "Title and Content" layout, or else the one with the most room for text."""
    found = {}
    for place, layout in enumerate(layouts):
        titles, bodies = placeholders_of(layout, TITLES), placeholders_of(layout, BODIES)
        kind = layout.element.get("type", "")
        if titles and bodies and bodies[0].area >= least_area and not kind.startswith("vert"):
            merit = (kind in ("obj", "tx"), len(bodies) == 1, int(bodies[0].area / least_area), -place)
            found[merit] = Layout(layout, titles[0], bodies[0])
    if not found:
        raise InputError(name, "has no layout with a title and room for text; add one in Slide Master view")
    return found[max(found)]


def _cover_layout(layouts: list[Any]) -> Layout | None:
    for layout in layouts:
        is_cover = layout.element.get("type") == "title" or placeholders_of(
            layout, (PP_PLACEHOLDER.CENTER_TITLE,)
        )
        if is_cover and (titles := placeholders_of(layout, TITLES)):
            subtitles = placeholders_of(layout, (PP_PLACEHOLDER.SUBTITLE, *BODIES))
            return Layout(layout, titles[0], next(iter(subtitles), None))
    return None
