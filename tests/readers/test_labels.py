import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.labels import (
    LABEL_COLUMNS,
    ROUGE_COLUMNS,
    Label,
    LabelledLine,
    describe_labels,
    read_labels,
)
from d2s_eval.readers.tables import parse_table, read_table

NINE = ",".join(ROUGE_COLUMNS)


def read(text):
    return read_labels(parse_table("labels.csv", text.encode(), expected=LABEL_COLUMNS))


def test_one_row_a_label():
    lines = read(
        "paper,slide,line,annotator,label,sentences,random\n"
        'p,1,Moss grows,ann,derivable,"It grows.\nIt is moss.",no\n'
        "p,2,Moss grows,ann,Not derivable,,yes\n"
        "p,1,Moss grows,bo,unsure,,no\n"
        "p,1,Moss grows,bo,unsure,,no\n"
    )
    both = (Label("ann", True), Label("bo", None))
    assert lines == [
        LabelledLine(2, "p", "1", "Moss grows", both, ("It grows.", "It is moss."), random=False),
        LabelledLine(3, "p", "2", "Moss grows", (Label("ann", False),)),
    ]
    assert [line.majority for line in lines] == [True, False]


def test_one_row_a_line_as_a_spreadsheet_saves_it():
    cells = ["1", "0,0", "YES", " n ", "TRUE", "not_derivable", "?", ""]
    rows = "".join(f"p;Line {number};{cell}\n" for number, cell in enumerate(cells))
    lines = read(f"My labels;;\n\nPaper ID;Text;LABEL\n{rows}")
    assert [line.majority for line in lines] == [True, False, True, False, True, False, None, None]
    assert lines[-1].labels == ()


def test_an_exported_bullet_loses_its_guard_against_formulas():
    assert [line.line for line in read("paper,line,label\np,'- Moss,1\np,'Tis,0")] == ["- Moss", "'Tis"]


def test_ids_saved_as_floats_are_whole_numbers():
    lines = read("paper,slide,line,label\n952.0,1.0,a,1\n96.0,1.1,b,0")
    assert [(line.paper, line.slide) for line in lines] == [("952", "1.0"), ("96", "1.1")]


def test_features_with_decimal_commas():
    [line] = read(f"paper;line;label;{NINE.replace(',', ';')}\np;Moss;1;" + ";".join(["0,125"] * 9))
    assert line.rouge == (0.125,) * 9


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,line,label\n1,a,1", "has no column 'paper'; its columns are 'id', 'line', 'label'"),
        ("paper,line,label,r_1\np,a,1,0.5", "has no column 'r_2'"),
        ("paper,line,label\np,a,", "has no labels"),
        ("paper,line,label\np,a,1\np,b,2", "row 3: the label '2' is none of"),
        ("paper,line,label\np,a,1 - not derivable", "row 2: the label '1 - not derivable' is none of"),
        ("paper,line,label\n,a,1", "row 2: the paper is empty"),
        ("paper,line,label\np,,1", "row 2: the line is empty"),
        (f"paper,line,label\np,{'a' * 10_001},1", "row 2: the line is longer than the limit"),
        ("paper,line,label,random\np,a,1,", "row 2: 'random' must be yes or no, not ''"),
        ("paper,line,label,random\np,a,1,yes\np,a,1,no", "row 3: .*another value of 'random' on row 2"),
        ("paper,line,label,sentences\np,a,1,x\np,a,1,y", "row 3: this line has other sentences on row 2"),
        ("paper,line,label,annotator\np,a,1,bo\np,a,0,bo", "row 3: 'bo' has already given this line another"),
        (f"paper,line,label,{NINE}\np,a,1,50" + ",0" * 8, "row 2: 'r_1' must be a number from 0 to 1"),
        ("paper,line,label\n" + "p,a,1\n" * 1001, "row 1002: this line has more than the limit of 1,000"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_tables_are_refused(text, message):
    with pytest.raises(InputError, match=f"^labels.csv.*{message}"):
        read(text)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.dictionaries(
        st.tuples(st.sampled_from(["a, b", 'c "d"', "é;f", "NA"]), st.sampled_from("xyz")),
        st.sampled_from([True, False, None]),
        min_size=1,
    )
)
def test_every_label_is_read_back(labels):
    file = io.StringIO()
    rows = [("p", *key, "unsure" if label is None else label) for key, label in labels.items()]
    csv.writer(file).writerows([("paper", "line", "annotator", "label"), *rows])
    found = {
        (line.line, given.annotator): given.derivable
        for line in read(file.getvalue())
        for given in line.labels
    }
    assert found == labels


def test_the_authors_sheet(shared):
    lines = read_labels(read_table(shared / "sciduet/sciduet-build/deriv_rouge.xlsx", expected=LABEL_COLUMNS))
    assert (len(lines), sum(line.majority for line in lines)) == (203, 97)
    assert len({line.paper for line in lines}) == 46
    assert all(1 <= len(line.sentences) <= 6 for line in lines)
    assert all(line.rouge[8] == pytest.approx(sum(line.rouge[:6])) for line in lines)


def test_a_line_is_one_line_however_it_is_spaced():
    text = "paper,line,annotator,label,seconds\np,Gains 3 points,a,1,9\np,Gains\u00a03  points,b,0,8"
    table = parse_table("l.csv", text.encode(), expected=LABEL_COLUMNS)
    assert [len(line.labels) for line in read_labels(table)] == [2]
    assert describe_labels(table).left_out == ["seconds"]
