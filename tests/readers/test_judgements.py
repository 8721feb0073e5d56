"""Layouts beyond a plain table of scores: survey tools' exports, choices, spans, and several files at once."""

import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.ratings import EXPECTED_COLUMNS, read_ratings
from d2s_eval.readers.tables import parse_table

KEYS = ("rater", "item", "system")
FOUR = [("r1", "i1", "elm", 1), ("r1", "i1", "oak", 2), ("r1", "i2", "elm", 3), ("r1", "i2", "oak", 4)]


def read(*texts, suffix="csv", **options):
    files = [(f"{name}.{suffix}", text.encode()) for name, text in zip("abc", texts, strict=False)]
    return read_ratings(*(parse_table(*file, expected=EXPECTED_COLUMNS) for file in files), **options)


def cells(found, kind, *columns):
    return list(found.frames[kind][list(columns)].fillna(-1).itertuples(index=False, name=None))


def said(found):
    return " ".join(found.reading.sentences)


def table(header, rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header.split(","), *rows])
    return text.getvalue()


def buttons(score):
    return {str(point): point == score for point in range(1, 5)}


LAYOUTS = {
    "short rows": (
        table(
            "WorkerId,Input.item,Input.system,WorkTimeInSeconds,Answer.q,Approve,Reject",
            [(*keys, 7, score) for *keys, score in FOUR],
        ),
        {},
    ),
    "radio buttons": (
        table(
            "rater,item,system,q.1,q.2,q.3,q.4", [(*keys, *buttons(score).values()) for *keys, score in FOUR]
        ),
        {},
    ),
    "radio buttons in JSON": (
        table(
            "rater,item,system,Answer.taskAnswers",
            [(*keys, json.dumps([{"q": buttons(score), "why": ""}])) for *keys, score in FOUR],
        ),
        {},
    ),
    "cells of JSON": (
        table(
            "annotator,id,model,annotation_id,lead_time,stars",
            [(*keys, 70 + score, 2.5, json.dumps([{"rating": score}])) for *keys, score in FOUR],
        ),
        {},
    ),
    "three headers": (
        table(
            "ResponseId,Finished,Progress,item,elm,oak",
            [
                ["Who", "Done?", "How far", "Which", "Text 1?", "Text 2?"],
                ['{"ImportId": "x"}'] * 6,
                ("r1", 1, 100, "i1", 1, 2),
                ("r1", 0, 80, "i2", 3, 4),
            ],
        ),
        {},
    ),
    "grid": ("respondent,Your age group,i1 [elm],i1 [oak],i2 [elm],i2 [oak]\nr1,3,1,2,3,4", {}),
    "pattern": (
        "rater,Q_elm_i1,Q_oak_i1,Q_elm_i2,Q_oak_i2\nr1,1,2,3,4",
        {"columns": {"score": "{}_{system}_{item}"}},
    ),
    "numbered places": ("rater,item,system1,system2,q1,q2\nr1,i1,elm,oak,1,2\nr1,i2,oak,elm,4,3", {}),
    "part of a cell": (
        "rater,code,score\nr1,i1#elm,1\nr1,i1#oak,2\nr1,i2#elm,3\nr1,i2#oak,4",
        {"columns": {"item": "code[1]", "system": "code[2]"}},
    ),
    "write.csv": (
        '"","rater","item","elm","oak"\n"1","r1","i1",1,2\n"2","r1","i2",3,4\n"3","r1","i3",NA,NA',
        {},
    ),
    "write.table": ('"rater" "item" "elm" "oak"\n"1" "r1" "i1" 1 2\n"2" "r1" "i2" 3 4', {}),
    "write.table, tabs": ("rater\titem\telm\toak\n4\tr1\ti1\t1\t2\n9\tr1\ti2\t3\t4", {}),
    "write.table, commas": ('"rater","item","elm","oak"\n"1","r1","i1",1,2\n"2","r1","i2",3,4', {}),
}


@pytest.mark.parametrize(("text", "options"), LAYOUTS.values(), ids=LAYOUTS)
def test_each_tools_layout_gives_the_same_scores(text, options):
    assert sorted(cells(read(text, **options), "ratings", *KEYS, "score")) == FOUR


@pytest.mark.parametrize(
    ("written", "scores"),
    [
        (["85%", "7,5 %", "100%"], [85, 7.5, 100]),
        (["1,250.5", "1,300", "990"], [1250.5, 1300, 990]),
        (["1.250,5", "1.300", "1 400"], [1250.5, 1300, 1400]),
        (["4 - Good", "3 stars", "2 — Poor"], [4, 3, 2]),
    ],
)
def test_formatted_numbers(written, scores):
    text = table("rater,item,system,score", [("r", n, "elm", cell) for n, cell in enumerate(written)])
    assert read(text).frames["ratings"].score.tolist() == scores


STATUS = "rater,item,system,score,AssignmentStatus\nr1,i1,elm,1,Approved\nr1,i2,elm,2,Rejected\nr2,i1,elm,3,Rejected"


def test_rejected_work_is_counted_and_named_until_it_is_excluded():
    assert "Included: 2 rows with “Rejected” in “AssignmentStatus”" in said(read(STATUS))
    found = read(STATUS, columns={"excluded": "AssignmentStatus"})
    assert cells(found, "ratings", "rater", "score", "excluded") == [("r1", 1, False), ("r2", 3, True)]
    assert "Left out as excluded: 1 row." in said(found)


def test_a_system_with_no_score_is_named():
    found = read("rater,item,system,score\nr1,i1,elm,1\nr1,i1,oak,99", missing=["99"])
    assert "no answer at all: 1 system (“oak”)" in said(found)


def test_a_table_of_raters_means_has_one_item_and_says_so():
    found = read("rater,elm,oak\nr1,2.5,3\nr2,2.25,4")
    assert found.frames["ratings"].item.nunique() == 1
    assert "Nothing can be said about new items" in said(found)


def test_a_column_for_each_annotator():
    labels = read("item,text,ann,bo\n1,Some words,yes,no\n2,Others,no,")
    assert cells(labels, "labels", "annotator", "item", "label") == [
        ("ann", "1", "yes"),
        ("ann", "2", "no"),
        ("bo", "1", "no"),
    ]
    scores = read("item,system,Rater 1,Rater 2\n1,elm,3,4")
    assert cells(scores, "ratings", "rater", "score") == [("Rater 1", 3), ("Rater 2", 4)]


def test_yes_and_no_become_options_beside_scores():
    found = read("rater,item,system,dimension,score\nr,i,elm,true,Yes\nr,i,oak,true,FALSE\nr,i,elm,fluency,4")
    chosen = [("elm", "yes", 1), ("elm", "no", 0), ("oak", "yes", 0), ("oak", "no", 1)]
    assert cells(found, "options", "system", "option", "chosen") == chosen
    assert cells(found, "ratings", "dimension", "score") == [("fluency", 4)]


def test_a_scale_of_no_partly_and_yes_stays_a_scale():
    found = read("rater,item,elm,oak\nr,i,no,yes", scale=["no", "partly", "yes"])
    assert cells(found, "ratings", "score") == [(1,), (3,)]


def test_one_of_several_answers_is_offered_every_option():
    found = read("rater,item,tone\nr,1,warm\nr,2,cold", columns={"option": "tone"})
    assert cells(found, "options", "item", "system", "option", "chosen") == [
        ("1", "", "warm", 1),
        ("1", "", "cold", 0),
        ("2", "", "warm", 0),
        ("2", "", "cold", 1),
    ]


def test_picks_and_ranks():
    picks = read("rater,item,round,system,pick\nr,i,1,elm,Best\nr,i,1,oak,\nr,i,2,elm,worst")
    assert cells(picks, "picks", "round", "pick") == [("1", "best"), ("1", ""), ("2", "worst")]
    ranks = read("rater,item,system,rank,position\nr,i,elm,2,1\nr,i,oak,1,2")
    assert cells(ranks, "rankings", "system", "rank") == [("elm", 2), ("oak", 1)]


@pytest.mark.parametrize("picked", ["oak,elm", "C,a", "3,system1"])
def test_a_row_for_each_round_of_best_and_worst(picked):
    found = read(f"rater,item,system1,system2,system3,best,worst\nr,i,elm,fir,oak,{picked}")
    assert cells(found, "picks", "system", "position", "pick") == [
        ("elm", 1, "worst"),
        ("fir", 2, ""),
        ("oak", 3, "best"),
    ]


def test_what_a_worker_was_given_is_never_the_answer():
    found = read("WorkerId,Input.item,Input.model,Input.score,Answer.q\nw,1,elm,0.3,4")
    assert cells(found, "ratings", "dimension", "score") == [("q", 4)]


def test_beside_scores_a_yes_or_no_is_an_answer_unless_it_describes_the_rater():
    rows = [
        (r, i, s, 3 + i, (r + i + n) % 2 == 0, r == 1)
        for r in (1, 2)
        for i in (1, 2)
        for n, s in enumerate("ab")
    ]
    found = read(table("rater,item,system,fluency,true,student", rows))
    assert (set(found.frames["options"].dimension), found.reading.left_out) == ({"true"}, ["student"])


def votes(*choices, header="rater,item,system_a,system_b,choice", pair=("elm", "oak")):
    return table(header, [("r", item, *pair, choice) for item, choice in enumerate(choices)])


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (votes("A", "b", "Tie"), {}),
        (votes("model_a", "model_b", "tie (bothbad)", header="judge,question_id,model_a,model_b,winner"), {}),
        (votes("Left", "right", "About the same"), {}),
        (votes("Response A is better", "B much better", "Both are bad"), {}),
        (votes("A>B", "B>>A", "A=B"), {}),
        (votes("ELM", "oak", "draw"), {}),
        (votes(1, "2.0", 1.5), {}),
        (votes(1, 0, 0.5), {"scale": ["1", "0.5", "0"]}),
        (votes(-2, 1, 0), {"scale": ["-2", "-1", "0", "1", "2"]}),
        (votes("a", "b", "tie", pair=("b", "a")), {}),
        (votes("A", "B", "tie", 7, ""), {"missing": ["7"]}),
        (
            "rater,item,model_a,model_b,winner_model_a,winner_model_b,winner_tie\n"
            "r,1,x,y,1,0,0\nr,2,x,y,0,1,0\nr,3,x,y,0,0,1",
            {},
        ),
        ("rater,item,system1,system2,best,worst\nr,1,x,y,A,B\nr,2,x,y,b,a\nr,3,x,y,tie,tie", {}),
    ],
)
def test_ways_to_write_a_choice(text, options):
    assert read(text, **options).frames["choices"].choice.tolist() == ["a", "b", "tie"]


def test_scores_under_the_names_system_a_and_b_stay_scores():
    found = read("rater,item,System A,System B,preference\nr,1,3,3,tie\nr,2,2,4,B")
    assert cells(found, "ratings", "system", "score")[2:] == [("System A", 2), ("System B", 4)]


def test_a_system_against_itself_is_left_out_and_counted():
    found = read(votes("a") + "r,9,elm,Elm,b")
    assert len(found.frames["choices"]) == 1
    assert "comparing a system with itself: 1 choice" in said(found)


def mqm(*errors):
    rows = [
        f"elm\ttalk\t{n}\tr\t{text}\t{category}\t{severity}"
        for n, (text, category, severity) in enumerate(errors)
    ]
    return "\n".join(["system\tdoc\tseg_id\trater\ttarget\tcategory\tseverity", *rows])


def test_mqm_is_weighed_and_its_marks_are_placed():
    text = mqm(
        ('"Der 😀 <v>Hund</v>', "Accuracy/Mistranslation", "Major"),
        ('bellt<v>,</v> ""laut"', "Fluency/Punctuation", "minor"),
        ("Ja<v>!", "Fluency/Punctuation", "Major"),
        ("Nein", "Accuracy/Omission", "Minor"),
        ("<v>Hm</v>", "Non-translation!", "Major"),
        ("Gut", "No-error", "No-error"),
    )
    found = read(text, suffix="tsv")
    assert cells(found, "spans", "start", "end", "weight") == [
        (7, 11, 5),
        (5, 6, 0.1),
        (2, 3, 5),
        (-1, -1, 1),
        (0, 2, 25),
        (-1, -1, 0),
    ]
    assert found.frames["spans"].category.iloc[-1] == ""
    assert found.reading.used["doc"] == "paper"
    assert "never closed was read to the end of its text: a.tsv, row 4" in said(found)


def test_a_severity_without_a_weight_is_refused_until_it_has_one():
    text = mqm(("x", "Style", "Critical"), ("y", "Style", "Major"))
    with pytest.raises(InputError, match="row 2: the severity 'critical' has no known weight"):
        read(text)
    assert cells(read(text, scale=["Critical=10"]), "spans", "weight") == [(10,), (5,)]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.lists(st.text('"a ', max_size=4), min_size=2, max_size=5))
def test_quotes_in_unquoted_text_never_swallow_a_row(texts):
    found = read(mqm(*[(text, "Style", "Minor") for text in texts]), suffix="tsv")
    assert len(found.frames["spans"]) == len(texts)


@pytest.mark.parametrize("most", [0, 1, 2])
def test_spans_in_json_lists_are_counted_however_few_a_file_has(most):
    span = {"type": "wrong", "text": "cat", "start": 4}
    lines = [
        json.dumps({"rater": "r", "item": count, "model": "elm", "annotations": [span] * count})
        for count in range(most + 1)
    ]
    found = read("\n".join(lines), suffix="jsonl")
    errors = [(str(count), 4, 7, "wrong", 1) for count in range(most + 1) for _ in range(count)]
    assert cells(found, "spans", "item", "start", "end", "category", "weight") == [
        ("0", -1, -1, "", 0),
        *errors,
    ]


SCORES = "rater,item,system,score\nr1,i1,elm,1\nr1,i1,oak,2\n"


def test_files_of_any_layout_are_read_together_with_one_spelling():
    found = read(SCORES, "Score;System;Item;Rater\n3;ELM;i2;r1\n4;oak;i2;r1", votes("a", pair=("Elm", "Oak")))
    scores = cells(found, "ratings", *KEYS, "score")
    assert [(rater, item, system.lower(), score) for rater, item, system, score in scores] == FOUR
    assert set(*cells(found, "choices", "system_a", "system_b")) == {system for _, _, system, _ in scores}
    assert all(f"Read {name}.csv" in said(found) for name in "abc")


def test_a_files_name_can_be_a_role_or_a_group():
    text = "item,elm,oak\ni1,1,2"
    found = read(text, text, columns={"rater": "file"}, by="file")
    assert cells(found, "ratings", "rater", found.by) == [("a", "a")] * 2 + [("b", "b")] * 2


def test_a_later_download_that_holds_an_earlier_one_counts_once():
    found = read(votes("a", "b"), votes("a", "b", "tie"))
    assert found.frames["choices"].choice.tolist() == ["a", "b", "tie"]
    assert "copies from an earlier file: 2 rows" in said(found)


def test_repeats_are_kept_and_counted():
    found = read("rater,item,system,score,submit_time\nr,i,elm,1,9:00\nr,i,elm,2,9:30")
    assert cells(found, "ratings", "score") == [(1,), (2,)]
    assert "Repeated by the same rater: 1 answer, first at a.csv, row 3" in said(found)


TURNS = "rater,item,turn,system_a,system_b,choice\nr,q,1,elm,oak,a\nr,q,2,elm,oak,b"


def test_a_column_that_tells_repeats_apart_is_asked_about():
    with pytest.raises(InputError, match=r"row 3: repeats row 2 .* item=item,turn.* round=turn"):
        read(TURNS)
    assert cells(read(TURNS, columns={"item": "item,turn"}), "choices", "item") == [("q/1",), ("q/2",)]
    assert cells(read(TURNS, columns={"round": "turn"}), "choices", "item") == [("q",), ("q",)]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([votes("a", "maybe", "b", 7)], {}, "rows 3 and 5: 'choice' holds 'maybe', '7'"),
        ([votes(0, 1)], {}, "holds '0', '1'.*list the codes"),
        ([votes("elm", "fir")], {}, "row 3: 'choice' holds 'fir'"),
        ([votes("A", "B", pair=("B", "A"))], {}, "either the side or the system"),
        ([SCORES, SCORES.replace("i1", "i2").replace(",2", ",x")], {}, "^b.csv, row 3: the score 'x'"),
        ([SCORES, SCORES.replace(",2", ",5")], {}, "^b.csv, row 2: repeats a.csv, row 2.*dimension=file"),
        ([mqm(("x", "Style", "Minor")), mqm(("x", "Style", "Major"))], {}, "^b.csv, row 2: repeats"),
        (["item,elm,oak\n1,2,3"] * 2, {}, "has no rater column.*rater=file"),
        ([SCORES, "annotator,item,label\nr,i,x"], {}, "cannot be split or joined"),
        ([SCORES], {"by": "domain"}, "has no column 'domain'"),
        (["rater,item,system,score,x\nr,i,elm,1,2"], {"columns": {"strength": "x"}}, "have no strength"),
        (["rater,text,system,score\nr,a,elm,1\nr,b,elm,2"], {}, "has no item column"),
        (["rater,Q1,Q2,Q3\nr,1,2,3"], {}, "systems, items or dimensions"),
        (["rater,i1_elm,i1_oak,i2_elm,i2_oak\nr,1,2,3,4"], {}, r"score=\{item\}_\{system\}"),
        (["rater,a_b\nr,1"], {"columns": {"score": "{item}{system}"}}, "with text between them"),
        (["rater,item,system,score\nr,1,elm,yes\nr,2,elm,4"], {}, "row 2: .*both scores and answers"),
        (["rater,item,system,score\nr,1,elm,80%\nr,2,elm,0.8"], {}, "row 3: .*may be a share"),
        (["rater;item;system;score\nr;1;elm;1.250\nr;2;elm;3,5"], {}, "row 2: .*or a thousands separator"),
        (["item,rater,system,score\n1,r,elm,3,5\n2,r,elm,4,5"], {}, "row 2: has 5 cells"),
        (["rater,item,system,rank\nr,i,elm,1\nr,i,elm,2"], {}, "row 3: repeats row 2"),
        (
            ["rater,item,system1,system2,system3,best,worst\nr,i,elm,fir,oak,elm,elm"],
            {},
            "row 2: 'worst' must name",
        ),
        (["rater,item,system1,system2,system3,winner\nr,i,elm,fir,oak,A"], {}, "has no score column"),
        (["rater,item,system,pick\nr,i,elm,top"], {}, "row 2: 'pick' must be best, worst or empty"),
    ],
)
def test_what_is_doubtful_is_refused_with_its_place(texts, options, message):
    with pytest.raises(InputError, match=message):
        read(*texts, **options)
