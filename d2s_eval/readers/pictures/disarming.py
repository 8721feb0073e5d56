"""Copying a PPTX file with only what draws its slides, so that LibreOffice finds no link or macro to act on."""

import re
import zipfile
import zlib
from collections import Counter
from pathlib import Path

from lxml import etree

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import MAX_BYTES
from d2s_eval.readers.pdfs import read_bytes
from d2s_eval.readers.presentations import check_archive, check_slide_count, open_archive
from d2s_eval.wording import counted

# PNG, JPEG, GIF, BMP, TIFF, WebP, WMF and EMF. SVG can link to files, and PowerPoint saves a PNG beside it.
PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|BM|II\*\0|MM\0\*|RIFF....WEBP|\xd7\xcd\xc6\x9a|[\x01\x02]\0\x09\0|\x01\0\0\0.{36} EMF",
    re.DOTALL,
)
OUTSIDE = re.compile(r"\s*([a-z][a-z0-9+.-]*:|[/\\]{2})", re.IGNORECASE)
HYPERLINK_TARGET = "about:blank"  # A hyperlink stays one, so that its text keeps its look.
PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, etree.XMLSyntaxError)


def disarm(path: Path, copy: Path) -> list[str]:
    """Write the copy, and return notes on what its slides will lack. Raise `InputError` for a broken file."""
    content, lacks = read_bytes(path, MAX_BYTES), Counter[str]()
    try:
        check_archive(path.name, content)
        with open_archive(path.name, content) as archive, zipfile.ZipFile(copy, "w") as kept:
            if "ppt/presentation.xml" not in archive.namelist():
                raise InputError(path.name, "is not a PPTX file, though it is named as one")
            for name in dict.fromkeys(archive.namelist()):
                if part := _harmless(path.name, name, archive.read(name), lacks):
                    kept.writestr(name, part)
    except DAMAGE as error:
        raise InputError(path.name, "is broken: it cannot be read as a PPTX file") from error
    return [f"is shown without its {counted(count, what)}" for what, count in lacks.items()]


def _harmless(file: str, name: str, part: bytes, lacks: Counter[str]) -> bytes | None:
    """Keep pictures and XML. Macros, embedded documents, fonts and films are neither."""
    if not name.lower().endswith((".xml", ".rels", ".vml")):
        return part if PICTURE.match(part) else None
    try:
        root = etree.fromstring(part, PARSER)
    except etree.XMLSyntaxError:
        if name.startswith("ppt/") and not name.endswith(".vml"):
            raise
        return None
    if root.getroottree().docinfo.doctype:
        raise InputError(file, "has XML with a document type, which no PPTX file has")
    etree.strip_elements(root, "{*}svg", "{*}svgBlip")
    if etree.QName(root).localname == "svg":
        return None
    if name == "ppt/presentation.xml":
        check_slide_count(file, len(root.findall("{*}sldIdLst/{*}sldId")))
    if name.startswith("ppt/slides/") and root.get("show") in ("0", "false"):
        lacks["hidden slide"] += 1
    _cut_links(root, lacks)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


def _cut_links(root: etree._Element, lacks: Counter[str]) -> None:
    for link in root.findall(".//{*}Relationship"):
        if link.get("TargetMode", "Internal") == "Internal" and not OUTSIDE.match(link.get("Target", "")):
            continue
        kind = link.get("Type", "").rpartition("/")[2]
        if kind == "hyperlink":
            link.set("Target", HYPERLINK_TARGET)
        else:
            link.getparent().remove(link)
        if kind == "image":
            lacks["linked picture"] += 1
