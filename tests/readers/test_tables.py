import csv
import datetime
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.readers import limits
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.tables import MAX_BYTES, parse_table, read_table
from d2s_eval.readers.tables.reading import describe_reading

EXPECTED = ("item", "system", "text")
CLEAN = [["item", "system", "text"], ["007", "NA", "café, 1,5"], ["2", "null", ""]]

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def cells(table):
    return [list(table.rows.columns), *table.rows.to_numpy().tolist()]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def saved(book):
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


def rewritten(book, old, new):
    """The saved workbook, with XML in its first sheet that openpyxl would not write."""
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(saved(book))) as source, zipfile.ZipFile(content, "w") as target:
        for name in source.namelist():
            member = source.read(name)
            if name.endswith("sheet1.xml"):
                member = member.replace(b" />", b"/>").replace(b"<v></v>", b"<v/>")
                assert old in member
                member = member.replace(old, new)
            target.writestr(name, member)
    return content.getvalue()


def bodies(alphabet):
    cell = st.text(alphabet, max_size=12) | st.sampled_from(["NA", "null", "007", "1,5", "1e3", "=1+1"])
    row = st.lists(cell, min_size=3, max_size=3).filter(lambda row: "".join(row).strip())
    return st.lists(row, min_size=1, max_size=6)


AWKWARD = st.sampled_from(",;\t|\"' \n\\") | st.characters(exclude_categories=["Cc", "Cs", "Cn"])
WINDOWS = st.sampled_from(',;\t"\n abc123éüñß£€–“”’')


@quick
@given(
    body=bodies(AWKWARD),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from([[], [[]], [["Outputs, round 2"], ["", "", ""]]]),
)
def test_delimited_text_reads_back(body, separator, quoting, line_end, encoding, above):
    text = delimited([*above, EXPECTED, *body], delimiter=separator, quoting=quoting, lineterminator=line_end)
    table = parse_table("t.csv", text.encode(encoding), expected=EXPECTED)
    assert cells(table) == [list(EXPECTED), *body]
    assert list(table.rows.index) == [len(above) + 2 + place for place in range(len(body))]


@quick
@given(body=bodies(WINDOWS))
def test_short_cp1252_reads_back_or_asks_for_its_encoding(body):
    rows = [["item", "system", "résumé"], *body]
    content = delimited(rows).encode("cp1252")
    try:
        outcome = cells(parse_table("t.csv", content, expected=EXPECTED))
    except InputError as error:
        outcome = str(error)
    assert outcome == rows or "name its encoding" in outcome


@pytest.mark.parametrize(
    "text",
    [
        "José Muñoz paid £5 for a naïve café – it’s “fine”.",
        "Die Fähre legt früh ab, außer im März.",
        "Le bac part à sept heures, même en été, s’il fait très beau.",
    ],
)
def test_western_prose_in_cp1252_is_read_unasked(text):
    table = parse_table("t.csv", f'item,text\n1,"{text}"'.encode("cp1252"))
    assert (table.encoding, table.rows["text"].iloc[0]) == ("cp1252", text)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Паром уходит в семь часов утра."),
        ("gbk", "渡轮早上七点从港口出发。"),
        ("cp1250", "Prom odpływa o siódmej, a wyniki są lepsze niż wcześniej."),
        ("iso8859_2", "Prom odpływa o siódmej, a wyniki są lepsze niż wcześniej."),
        ("cp932", "フェリーは朝七時に港を出ます。"),
    ],
)
def test_another_legacy_encoding_is_refused_until_it_is_named(encoding, text):
    content = f'item,text\n1,"{text}"'.encode(encoding)
    with pytest.raises(InputError, match="or name its encoding with the parameter “encoding”"):
        parse_table("t.csv", content)
    assert parse_table("t.csv", content, encoding=encoding).rows["text"].iloc[0] == text


def test_the_reading_of_a_legacy_file_quotes_words_to_check():
    table = parse_table("t.csv", "item,text\n1,Ask José again".encode("cp1252"))
    assert describe_reading(table, [("item", "item")]).sentences == [
        "Read t.csv as cp1252: 1 row.",
        "If “José” should be spelled otherwise, the file has another encoding.",
        "Columns used: “item” as item.",
        "Columns left out: “text”.",
    ]


@quick
@given(body=bodies(AWKWARD), ascii_only=st.booleans())
def test_json_lines_read_back(body, ascii_only):
    lines = [json.dumps(dict(zip(EXPECTED, row, strict=True)), ensure_ascii=ascii_only) for row in body]
    assert cells(parse_table("t.jsonl", "\n".join(lines).encode())) == [list(EXPECTED), *body]


@settings(quick, max_examples=25)
@given(body=bodies(AWKWARD))
def test_a_workbook_reads_back(body):
    book = workbook(outputs=[EXPECTED, *body])
    for row in book.active:
        for cell in row:
            cell.data_type = "s"
    assert cells(parse_table("t.xlsx", saved(book), expected=EXPECTED)) == [list(EXPECTED), *body]


@settings(quick, max_examples=300)
@given(
    suffix=st.sampled_from(["csv", "jsonl", "xlsx"]),
    content=st.binary(max_size=30) | st.text('a1,;\t"\n\r {}[]:\0\ufeff', max_size=30).map(str.encode),
)
def test_any_bytes_give_strings_or_an_input_error(suffix, content):
    try:
        table = parse_table(f"t.{suffix}", content, expected=["a"])
    except InputError:
        return
    assert all(isinstance(cell, str) and "\0" not in cell for row in cells(table) for cell in row)


@pytest.mark.parametrize("expected", [EXPECTED, ()])
@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("item;system;text\n007;NA;café, 1,5\n2;null;", [2, 3]),
        ("sep=;\r\nitem;system;text\r\n007;NA;café, 1,5\r\n2;null;\r\n", [2, 3]),
        ("item\tsystem\ttext\r007\tNA\tcafé, 1,5\r2\tnull\t\r", [2, 3]),
        ('item, system, text\n007, NA, "café, 1,5"\n2, null, \n', [2, 3]),
        ("Results, final\n\nitem;system;text\n007;NA;café, 1,5\n;;\n2;null;\n\n", [4, 6]),
        ("Exported;today;\n;;\nitem;system;text\n007;NA;café, 1,5\n2;null;\n", [4, 5]),
        (";item;;system; text ;\n;007;;NA;café, 1,5;\n;2;;null;;\n", [2, 3]),
        ("item;system;text\n007;NA;café, 1,5;\n2;null;;\n", [2, 3]),
        ("item;system;text;;\n007;NA;café, 1,5\n2;null;\n", [2, 3]),
        ("item;system;text\n007;NA;café, 1,5\nitem;system;text\n2;null;\n", [2, 4]),
    ],
)
def test_a_file_as_people_save_it_equals_a_clean_one(text, numbers, expected):
    table = parse_table("T.CSV", text.encode(), expected=expected)
    assert (cells(table), list(table.rows.index)) == (CLEAN, numbers)


def test_a_value_that_is_a_known_name_does_not_become_the_header():
    table = parse_table("t.csv", b"Nr,Who,What\n1,a,b\n2,system,c\n", expected=EXPECTED)
    assert cells(table) == [["Nr", "Who", "What"], ["1", "a", "b"], ["2", "system", "c"]]


@pytest.mark.parametrize(
    ("text", "header"), [(",a,b\n1,2,3\n", ["Column A", "a", "b"]), ("a,b,\n1,2,3\n", ["a", "b", "Column C"])]
)
def test_a_column_without_a_header_is_named_for_its_letter(text, header):
    assert cells(parse_table("t.csv", text.encode())) == [header, ["1", "2", "3"]]


def test_tab_separated_text_may_leave_quotes_bare():
    table = parse_table("t.tsv", b'item\ttext\n1\t"Stop," she said.\n2\tfine\n')
    assert list(table.rows["text"]) == ['"Stop," she said.', "fine"]


def test_a_cell_may_hold_a_whole_document():
    assert parse_table("t.csv", b"a,b\n1," + b"x" * 500_000).rows["b"].iloc[0] == "x" * 500_000


def test_column_ignores_case_and_punctuation_and_prefers_the_first_name():
    table = parse_table("t.csv", b"ID,Doc-ID\n1,2\n")
    assert (table.column("item", "doc_id", "id"), table.column("item")) == ("Doc-ID", None)


@pytest.mark.parametrize("text", ["„groß“", "“CAFÉ”", "é", "£1"])
def test_cp1252_that_is_partly_valid_utf8_is_still_cp1252(text):
    assert parse_table("t.csv", f"a,b\n1,{text}".encode("cp1252")).rows["b"].iloc[0] == text


def test_a_given_encoding_overrides_the_guess():
    content = "a,b\n1,active–passive".encode("mac_roman")
    assert parse_table("t.csv", content, encoding="mac_roman").rows["b"].iloc[0] == "active–passive"
    for encoding, cause in [("utf-8", "line 2 is not valid utf-8"), ("klingon", "unknown encoding")]:
        with pytest.raises(InputError, match=cause):
            parse_table("t.csv", content, encoding=encoding)


def test_json_values_become_text():
    table = parse_table("t.jsonl", b'{"a": 3.0, "b": null}\n\n{"c": ["x", "y"], "a": true, "b": NaN}\n')
    assert cells(table) == [["a", "b", "c"], ["3", "", ""], ["true", "", "x\ny"]]
    assert list(table.rows.index) == [1, 3]


def test_workbook_cells_read_as_they_are_shown():
    row = [None, 3.0, 0.1 + 0.2, datetime.date(2024, 1, 2), True, "a_x000D_\nb"]
    table = parse_table("t.xlsx", saved(workbook(data=[["Title"], [], [None, *"abcde"], [], row])))
    assert cells(table) == [list("abcde"), ["3", "0.3", "2024-01-02", "TRUE", "a\nb"]]
    assert list(table.rows.index) == [5]


@pytest.mark.parametrize(
    ("cell", "text"),
    [(b'<c r="B2"><f>1+1</f><v>2</v>', "2"), (b'<c r="B2" t="str"><f>""</f><v/>', "")],
)
def test_a_formula_gives_its_stored_value(cell, text):
    content = rewritten(workbook(data=[["a", "b"], [1, "=1+1"]]), b'<c r="B2"><f>1+1</f><v/>', cell)
    assert cells(parse_table("t.xlsx", content)) == [["a", "b"], ["1", text]]


def test_a_sheet_that_misstates_its_size_is_read_whole():
    content = rewritten(workbook(data=CLEAN), b'ref="A1:C3"', b'ref="A1:A1"')
    assert cells(parse_table("t.xlsx", content)) == CLEAN


def test_the_sheet_with_the_expected_columns_is_chosen():
    book = workbook(notes=[["who", "when"], ["me", "now"]], blank=[], old=CLEAN[:2], data=CLEAN)
    book["old"].sheet_state = "hidden"
    assert cells(parse_table("t.xlsx", saved(book), expected=EXPECTED)) == CLEAN


REFUSALS = [
    ("t.csv", b"", "t.csv: is empty"),
    ("t.csv", b" , \n\n", "t.csv: is empty"),
    ("t.csv", b'a,b\n"x\ny",1\n2,3,4\n5,6\n', "t.csv, row 3: has 3 cells but the header has 2"),
    ("t.csv", b"a,b\n1,2\n3\n4,5\n", "row 3: has 1 cell but"),
    ("t.csv", b"a,b,c\n1,2,\n3,x, y,\n4,5,\n", "row 3: has 4 cells"),
    ("t.csv", b"a,b\n1,x, y\n2,x, y\n", "row 2: has 3 cells"),
    ("t.csv", b'a,b\n1,2\n3,"open\n4,5\n', "row 3: a quote opens a cell"),
    ("t.csv", b"Title\nitem,text,Text \n1,2,3\n", "row 2: two columns are named 'Text'"),
    ("t.csv", b"a,b\n1,x\0y\n", "row 2: holds a NUL byte"),
    ("t.csv", "a,b\né,è\n".encode() + b"\xe9,x\n", "is not plainly UTF-8"),
    ("t.csv", saved(workbook(data=CLEAN)), "is a workbook"),
    ("t.xls", b"", "is not a supported kind of table"),
    ("t.jsonl", b'{"a": 1}\n{"a": \n', "row 2: is not valid JSON"),
    ("t.jsonl", b'[{"a": 1}]', "row 1: is not a JSON object"),
    ("t.jsonl", b'{"a": 1, "a": 2}', "row 1: has the key 'a' twice"),
    ("t.jsonl", b'{"a": "\\u0000"}', "row 1: holds a NUL"),
    ("t.jsonl", b'{"a": "\\ud83d"}', "half of a surrogate pair"),
    ("t.jsonl", b"[" * 100_000, "nested too deeply"),
    ("t.xlsx", b"a,b\n1,2\n", "not a readable XLSX"),
    ("t.xlsx", saved(workbook(data=CLEAN))[:-200], "not a readable XLSX"),
    ("t.xlsx", saved(workbook(data=[])), "is empty"),
    ("t.xlsx", saved(workbook(one=CLEAN, two=CLEAN)), "several sheets ('one', 'two')"),
    ("t.xlsx", saved(workbook(data=[*CLEAN, [3, "=1+1"]])), "row 4: cell B4 is a formula with no stored"),
    ("t.xlsx", saved(workbook(data=[*CLEAN, [3, "#NAME?"]])), "row 4: cell B4 holds the error #NAME?"),
    ("t.csv", b"a," * 1_000 + b"a", "limit of 1,000 columns"),
]


@pytest.mark.parametrize(("name", "content", "message"), REFUSALS, ids=[case[2] for case in REFUSALS])
def test_a_bad_file_is_refused_with_its_cause(name, content, message):
    with pytest.raises(InputError) as refusal:
        parse_table(name, content, expected=EXPECTED)
    assert str(refusal.value).startswith(name)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", delimited(CLEAN).encode()),
        ("t.jsonl", b'{"a": 1, "b": 2, "c": 3}\n' * 3),
        ("t.xlsx", saved(workbook(data=CLEAN))),
    ],
    ids=["csv", "jsonl", "xlsx"],
)
@pytest.mark.parametrize(("limit", "size"), [("MAX_ROWS", 3), ("MAX_COLUMNS", 3), ("MAX_CELLS", 9)])
def test_a_table_may_reach_each_limit_but_not_pass_it(monkeypatch, name, content, limit, size):
    monkeypatch.setattr(limits, limit, size)
    assert parse_table(name, content).rows.index[-1] == 3
    monkeypatch.setattr(limits, limit, size - 1)
    with pytest.raises(InputError, match="more than the limit"):
        parse_table(name, content)


def test_a_workbook_that_unpacks_too_large_is_refused(monkeypatch):
    monkeypatch.setattr("d2s_eval.readers.tables.workbooks.MAX_UNPACKED_BYTES", 1_000)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        parse_table("t.xlsx", saved(workbook(data=CLEAN)))


def test_formatted_cells_count_towards_the_limit(monkeypatch):
    book = workbook(data=CLEAN)
    book.active["XFD2"].number_format = "0.0"
    assert cells(parse_table("t.xlsx", saved(book))) == CLEAN
    monkeypatch.setattr("d2s_eval.readers.tables.workbooks.MAX_CELLS", 10_000)
    with pytest.raises(InputError, match="counting formatted ones"):
        parse_table("t.xlsx", saved(book))


def test_a_missing_or_oversized_file_is_refused(tmp_path):
    path = tmp_path / "t.csv"
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(path)
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 200 MB"):
        read_table(path)
