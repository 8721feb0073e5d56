"""Writing a table as an XLSX workbook. No cell is ever a formula.

The XML is written here, since a table's few distinct values can then be encoded once each. XlsxWriter encodes every
cell, which took seventeen times as long as CSV.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import IO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

ROWS_A_SHEET = 1_048_575  # Excel's limit, less the header.
ROWS_A_WRITE = 500
LONGEST_TEXT = 32_767  # Excel's limit, in UTF-16 units.
CUT = " [cut short: the CSV has all of it]"

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
TYPES = "application/vnd.openxmlformats-officedocument.spreadsheetml"
# XML cannot hold these characters, so XLSX writes them as _xHHHH_. Text that looks like that has its "_" written so.
UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write the rows under their header, on as many sheets as they take."""
    encode, remaining = lru_cache(4096, typed=True)(_cell), iter(rows)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as workbook:
        sheets = 0
        while (first := list(islice(remaining, 1))) or not sheets:
            sheets += 1
            own = chain([header], first, islice(remaining, ROWS_A_SHEET - 1))
            with workbook.open(f"xl/worksheets/sheet{sheets}.xml", "w") as sheet:
                sheet.write(f'{DECLARATION}<worksheet xmlns="{MAIN}"><sheetData>'.encode())
                while lines := [
                    f"<row>{''.join(map(encode, row))}</row>" for row in islice(own, ROWS_A_WRITE)
                ]:
                    sheet.write("".join(lines).encode())
                sheet.write(b"</sheetData></worksheet>")
        for name, xml in _other_parts(range(1, sheets + 1)).items():
            workbook.writestr(name, DECLARATION + xml)


def _cell(value: object) -> str:
    if value is None or value == "":
        return "<c/>"
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if isinstance(value, int | float) and math.isfinite(value):
        return f"<c><v>{value}</v></c>"
    text = str(value)
    if len(units := text.encode("utf-16-le", "surrogatepass")) > 2 * LONGEST_TEXT:
        text = units[: 2 * (LONGEST_TEXT - len(CUT))].decode("utf-16-le", "ignore") + CUT
    text = escape(UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text), {"\r": "&#13;"})
    space = "" if text == text.strip() else ' xml:space="preserve"'
    return f'<c t="inlineStr"><is><t{space}>{text}</t></is></c>'


def _other_parts(sheets: range) -> dict[str, str]:
    def each(template: str) -> str:
        return "".join(map(template.format, sheets))

    def relationships(content: str) -> str:
        return f'<Relationships xmlns="{PACKAGE}/relationships">{content}</Relationships>'

    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{PACKAGE}/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            '<Default Extension="xml" ContentType="application/xml"/>'
            f'<Override PartName="/xl/workbook.xml" ContentType="{TYPES}.sheet.main+xml"/>'
            + each(
                f'<Override PartName="/xl/worksheets/sheet{{0}}.xml" ContentType="{TYPES}.worksheet+xml"/>'
            )
            + "</Types>"
        ),
        "_rels/.rels": relationships(
            f'<Relationship Id="rId1" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
        ),
        "xl/workbook.xml": (
            f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}"><sheets>'
            + each('<sheet name="Sheet{0}" sheetId="{0}" r:id="rId{0}"/>')
            + "</sheets></workbook>"
        ),
        "xl/_rels/workbook.xml.rels": relationships(
            each(
                f'<Relationship Id="rId{{0}}" Type="{RELATIONS}/worksheet" Target="worksheets/sheet{{0}}.xml"/>'
            )
        ),
    }
