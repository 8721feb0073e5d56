import csv
import io
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs import (
    EXPECTED_COLUMNS,
    ColumnMapping,
    File,
    ItemOutputs,
    Release,
    files_from,
    guess_mapping,
    read_outputs,
)
from d2s_eval.readers.tables import parse_table, read_table

FIXTURES = Path(__file__).parents[2] / "fixtures"


def table(text):
    return parse_table("o.csv", text.encode(), expected=EXPECTED_COLUMNS)


def read(text):
    return read_outputs(table(text), guess_mapping(table(text)))


def written(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return table(text.getvalue())


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(
    texts=st.lists(st.lists(st.text(' \n,"=<a•שׁ😀'), min_size=2, max_size=2), min_size=1, max_size=5),
)
def test_long_and_wide_form_give_the_texts_as_written(texts):
    items = [
        ItemOutputs(f"0{number}", "", "", "", "", {"A": first, "B": second})
        for number, (first, second) in enumerate(texts)
    ]
    long = written([("item", "system", "text"), *((i.key, s, i.outputs[s]) for s in "AB" for i in items)])
    wide = written([("item", "A", "B"), *((item.key, *item.outputs.values()) for item in items)])
    assert read_outputs(long, guess_mapping(long)) == items
    assert read_outputs(wide, ColumnMapping(item="item", system_columns=("A", "B"))) == items


@pytest.mark.parametrize(
    ("text", "mapping"),
    [
        (
            "Doc_ID,Model,Summary,Article,Gold,notes\n1,a,b,c,d,e",
            ColumnMapping("Doc_ID", "Model", "Summary", source="Article", reference="Gold"),
        ),
        ("id,text,model,summary\n1,a,b,c", ColumnMapping("id", "model", "summary", source="text")),
        ("paper,slide,system,text\n1,a,b,c", ColumnMapping("slide", "system", "text", "paper")),
        (
            "id,text,BART,T5\n1,a b,c d,e f",
            ColumnMapping("id", source="text", system_columns=("BART", "T5")),
        ),
        ("id,A,B\n1,今日は晴れです,明日は雨が降る", ColumnMapping("id", system_columns=("A", "B"))),
        (
            ",target,Ours,Base,Reviewer notes,rouge,page,when\n0,a b,c d,e f,g h,0.4,https://a.example/b,2024-01-02",
            ColumnMapping(reference="target", system_columns=("Ours", "Base")),
        ),
        (
            "id,A,B,desk\n" + "".join(f"{n},a b{n},c d{n},world news\n" for n in range(8)),
            ColumnMapping("id", system_columns=("A", "B")),
        ),
        ("id,Baseline,Model,ref_2\n1,a b,c d,e f", ColumnMapping("id", system_columns=("Baseline", "Model"))),
        ("id,model,bullets\n1,a,b c", ColumnMapping("id", "model", "bullets")),
        (
            "id,with_topic,no_instruction,in_domain,topic\n1,a b,c d,e f,g h",
            ColumnMapping("id", system_columns=("with_topic", "no_instruction", "in_domain")),
        ),
        (
            "id,question,model,answer\n1,When?,x,At noon.\n1,When?,y,At one.",
            ColumnMapping("id", "model", "answer", title="question"),
        ),
        (
            "instruction,output,engine\nSay hi.,Hi there.,x\nSay hi.,Hello you.,y\nGo.,I go.,x\nGo.,I went.,y",
            ColumnMapping(None, "engine", "output", title="instruction"),
        ),
        ("x,y\n1,2", ColumnMapping()),
        ("x,y", ColumnMapping()),
    ],
)
def test_the_mapping_is_guessed(text, mapping):
    assert guess_mapping(table(text)) == mapping


def test_the_users_choice_wins_over_a_guess():
    rows = table("seg,system,source,target\n1,x,Late.,Spät.")
    assert guess_mapping(rows, {"item": "seg", "text": "target"}) == ColumnMapping(
        "seg", "system", "target", source="source"
    )
    assert guess_mapping(rows, {"text": "source", "reference": ""}) == ColumnMapping(
        "seg", "system", "source"
    )


def test_a_list_of_objects_is_taken_for_a_text_only_when_the_user_says_so():
    content = b'{"id": 1, "model": "x", "choices": [{"text": "It is late."}, {"text": "It is not."}]}'
    release = Release(files_from([File("o.jsonl", content)]))
    with pytest.raises(InputError, match=r"has no text column.*'choices' are nested"):
        release.read().checked()
    assert "shown, as JSON" in release.read({"text": "choices"}).reading.sentences[-1]


def test_the_reading_names_what_was_used_left_out_empty_and_never_written():
    content = b"item,system,text,bleu,notes\n1,A,a,0,Ask her about this one.\n1,B,,0,\n2,A,b,0,It was cut short here."
    reading = Release(files_from([File("o.csv", content)])).read().reading
    assert (reading.used, reading.left_out) == (
        {"item": "item", "system": "system", "text": "text", "bleu": "metadata"},
        ["notes"],
    )
    assert reading.sentences[-2].startswith("1 empty output (B: 1).")
    assert reading.sentences[-1].startswith("The file has no row for 1 output (B: 1).")


def test_without_an_item_column_the_row_number_is_the_item():
    assert [item.key for item in read("A,B\na b,c d\n\ne f,g h")] == ["2", "4"]


def test_system_names_keep_their_first_spelling():
    items = read("item,system,text\n1,GPT 4,a\n2, gpt4 ,b\n2,\uff27PT  4.,b")
    assert [item.outputs for item in items] == [{"GPT 4": "a"}, {"GPT 4": "b"}]


def test_details_may_be_given_once_and_a_source_once_a_paper():
    items = read(
        "paper,item,title,source,reference,system,text\np,1,,,R,A,a\np,1,T,,,B,b\np,2,,S,,A,c\nq,1,,,,A,d\n"
    )
    assert items == [
        ItemOutputs("1", "p", "T", "S", "R", {"A": "a", "B": "b"}),
        ItemOutputs("2", "p", "", "S", "", {"A": "c"}),
        ItemOutputs("1", "q", "", "", "", {"A": "d"}),
    ]


def test_an_empty_paper_column_means_no_papers():
    assert read("paper,item,system,text\n,1,A,a") == [ItemOutputs("1", "", "", "", "", {"A": "a"})]


REFUSALS = [
    ("item,system\n1,A", "o.csv: has no text column"),
    ("item,system,text", "has a header but no rows"),
    ("item,system,text\n1,A,a\n ,B,b", "o.csv, row 3: the item is blank"),
    ("item,system,text\n1,,a", "row 2: the system is blank"),
    ("item,system,text\n1,A,a\n1,a,b", "row 3: item '1' has another text from 'A' on row 2"),
    ("item,A,B\n1,a b,c d\n1,a b,e f", "row 3: item '1' has another text from 'B' on row 2"),
    ("item,system,text,title\n1,A,a,T\n1,B,b,U", "row 3: item '1' has another title on row 2"),
    ("item,system,text,source\n1,A,a,T\n1,B,b,U", "another source on row 2"),
    ("item,system,text,reference\n1,A,a,T\n1,B,b,U", "another reference on row 2"),
    ("paper,item,system,text\n,1,A,a\np,2,A,b", "row 2: the paper is blank; give it on every row or on none"),
    ("paper,item,system,text,source\np,1,A,a,S\np,2,A,b,T\np,3,A,c,", "row 4: item '3' has no source"),
    (f"item,system,text\n{'1' * 201},A,a", "row 2: the item has 201 characters; the limit is 200"),
    (f"item,system,text\n1,{'A' * 101},a", "the system has 101 characters"),
    (f"item,system,text\n1,A,{'a' * 50_001}", "the text has 50,001 characters"),
]


@pytest.mark.parametrize(("text", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_bad_outputs_are_refused_with_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        (ColumnMapping("a", "b", "gone"), "has no column 'gone'; its columns are 'a', 'b', 'c'"),
        (ColumnMapping("a", "b", "b"), "'b' is chosen for two roles"),
        (ColumnMapping("a", reference="c", system_columns=("b", "c")), "'c' is chosen for two roles"),
        (ColumnMapping("a", "b", system_columns=("c",)), "or one column a system"),
    ],
)
def test_a_mapping_that_cannot_be_followed_is_refused(mapping, message):
    with pytest.raises(InputError, match=message):
        read_outputs(table("a,b,c\n1,2,3"), mapping)


@pytest.mark.parametrize(
    ("name", "count", "systems"),
    [("summaries.csv", 8, ["alder", "birch", "cedar"]), ("demo/model-written.jsonl", 16, ["model-written"])],
)
def test_the_samples_read_with_the_guessed_mapping(name, count, systems):
    sample = read_table(FIXTURES / name, expected=EXPECTED_COLUMNS)
    assert [list(item.outputs) for item in read_outputs(sample, guess_mapping(sample))] == [systems] * count
