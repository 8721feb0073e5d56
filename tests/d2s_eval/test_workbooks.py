"""Our XLSX files, as openpyxl reads them."""

import io

from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from d2s_eval.web import workbooks
from d2s_eval.web.downloads import Export, Format, encode

TEXTS = [
    "=1+1",
    "{=SUM(1)}",
    "+44",
    "007",
    "http://example.org",
    " a  b ",
    "<c>&amp;",
    "a\nb",
    "模型 🙂",
    "TRUE",
]


def workbook(header, rows):
    return b"".join(encode(Export("t", header, rows), Format.XLSX))


def sheets(content):
    return [list(sheet.values) for sheet in load_workbook(io.BytesIO(content))]


def test_each_value_keeps_its_type_and_its_column():
    rows = [(1, None, True), (True, "", 1), (0.0, -2.5e-7, False), (None, "1", "a\nb")]
    ((_, *found),) = sheets(workbook("abc", rows))
    assert found == [(1, None, True), (True, None, 1), *rows[2:]]
    assert [[isinstance(cell, bool) for cell in row] for row in found[:2]] == [[0, 0, 1], [1, 0, 0]]


def test_characters_that_xml_cannot_hold_are_written_as_excel_writes_them():
    texts = ["_x0041_", "bell\x07", "a\r\nb"]
    ((_, row),) = sheets(workbook("abc", [texts]))
    assert list(map(unescape, row)) == texts


def test_no_text_becomes_a_formula():
    sheet = load_workbook(io.BytesIO(workbook(["text"], [(text,) for text in TEXTS]))).active
    assert [(cell.value, cell.data_type) for (cell,) in sheet[2 : len(TEXTS) + 1]] == [
        (t, "s") for t in TEXTS
    ]


def test_a_text_past_excels_limit_says_that_it_was_cut():
    ((_, (fits, long)),) = sheets(workbook("ab", [("x" * 32_767, "🙂" * 20_000)]))
    assert fits == "x" * 32_767
    assert long.endswith(workbooks.CUT)
    assert len(long.encode("utf-16-le")) <= 2 * 32_767


def test_rows_past_a_sheets_end_go_on_to_the_next(monkeypatch):
    monkeypatch.setattr(workbooks, "ROWS_A_SHEET", 2)
    assert sheets(workbook("n", [])) == [[("n",)]]
    assert sheets(workbook("n", [(1,), (2,)])) == [[("n",), (1,), (2,)]]
    assert sheets(workbook("n", [(1,), (2,), (3,)])) == [[("n",), (1,), (2,)], [("n",), (3,)]]
