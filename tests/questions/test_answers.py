"""What particular answers are stored and exported as."""

import json
from dataclasses import replace

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import setup_test_environment

from annotation.rating.models import Answer, Submission
from d2s_eval.accounts.models import Workspace
from d2s_eval.questions import question_types
from d2s_eval.questions.base import Unanswered
from tests.annotation.visitors import OTHER_PID, PID, PROLIFIC, ids_of, withdraw
from tests.building import SYSTEMS, finish, join, make_rows, make_study, send
from tests.installation import migrated_postgres
from tests.questions.asking import exported, post, prompt_of, question, study_asking, table_names

MQM = {
    "categories": ["Accuracy", "Punctuation", "Gibberish"],
    "weights": [
        {"category": "Punctuation", "severity": "Minor", "weight": 0.1},
        {"category": "Gibberish", "weight": 25},
    ],
}


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


def order_of(rater):
    return list(
        rater.place.rounds.get(number=1).slots.values_list("output__version__system__name", flat=True)
    )


def test_each_answer_is_exported_for_the_system_that_stood_there(workspace):
    study = study_asking(
        workspace,
        question("scale", points=["-1", "0", "1"]),
        question("slider", max=1, step=0.1),
        question("several_of"),
        question("yes_no", about="item"),
        question("best_worst"),
        question("ranking"),
        question("ranking", name="brevity"),
        question("text", about="output"),
    )
    rater = join(study)
    first, second, third = order_of(rater)
    about_outputs = {
        1: {"1": "3", "2": "0.3", "3.1": "on", "3.3": "on"},
        2: {"1": "1", "2": "0", "3.none": "on", "8": " Too short.\r\n"},
        3: {"1": "2", "2": "1.0", "3.2": "on"},
    }
    about_round = {"4": "2", "5.best": "3", "5.worst": "1", "6": "2,3,1", "7": "3,1,2"}
    fields = {
        f"model-{at}-{name}": value for at, given in about_outputs.items() for name, value in given.items()
    }
    fields |= {f"round-{name}": value for name, value in about_round.items()}
    post(rater, fields | {"round-6.confirmed": "on", "round-7.confirmed": "on"})

    assert set(columns(exported(study, "scores"), "dimension", "system", "position", "score")) == {
        *(("scale", first, 1, 1), ("scale", second, 2, -1), ("scale", third, 3, 0)),
        *(("slider", first, 1, 0.3), ("slider", second, 2, 0), ("slider", third, 3, 1)),
    }
    options = exported(study, "options")
    chosen = columns([row for row in options if row["chosen"]], "system", "option")
    assert (chosen, len(options)) == ([(first, "Dates"), (first, "Sums"), (third, "Names"), ("", "No")], 11)
    assert columns(exported(study, "best_worst"), "system", "pick") == [
        (first, "worst"),
        (second, ""),
        (third, "best"),
    ]
    assert columns(exported(study, "rankings"), "dimension", "system", "rank") == [
        *(("ranking", second, 1), ("ranking", third, 2), ("ranking", first, 3)),
        *(("brevity", third, 1), ("brevity", first, 2), ("brevity", second, 3)),
    ]
    assert columns(exported(study, "texts"), "system", "text") == [(second, "Too short.")]

    last = Submission.objects.get().pk
    send(rater)
    assert 2 * len(exported(study, "scores", last_submission=last)) == len(exported(study, "scores"))


def test_a_choice_names_the_systems_in_the_order_shown(workspace):
    strong = question("preference", name="strong", strengths=["slightly better", "much better"])
    study = study_asking(workspace, question("preference"), strong, systems_per_round=2)
    rater = join(study)
    order = order_of(rater)
    post(rater, {"round-1": "tie", "round-2": "b2"})
    assert columns(exported(study, "choices"), "system_a", "system_b", "choice", "strength") == [
        (*order, "tie", None),
        (*order, "b", 2),
    ]


@pytest.mark.parametrize("unit", ["text", "slide"])
def test_spans_count_code_points_of_the_text_as_written(workspace, unit):
    text = "- 🦓 e\u0301tait\r\n- שלום wrong."
    rows = [replace(make_rows()[0], outputs={"yak": text})]
    study = study_asking(workspace, question("spans", **MQM), rows=rows, rounds=1, unit=unit)
    marks = [[None, None, 1, 2], [None, None, 1, 2], [24, 25, 2, 1], [19, 25, 2, 2], [2, 3, 3, 1]]
    post(join(study), {"model-1-1": json.dumps(marks)})
    post(join(study), {"model-1-1": "[]", "model-1-1.none": "on"})

    rows = exported(study, "spans")
    assert [text[row["start"] : row["end"]] for row in rows[:3]] == ["🦓", "wrong.", "."]
    assert columns(rows, "start", "category", "severity", "weight") == [
        (2, "Gibberish", "Minor", 25),
        (19, "Punctuation", "Major", 5),
        (24, "Punctuation", "Minor", 0.1),
        *[(None, "Accuracy", "Major", 5)] * 2,
        (None, "", "", 0),
    ]


@pytest.mark.parametrize(
    ("asked", "fields", "message"),
    [
        (question("spans"), {"": "[]"}, "or else choose “No errors”"),
        (question("spans"), {"": "[[0,1,1,1]]", ".none": "on"}, "or else choose “No errors”"),
        (question("spans"), {"": "[[0,1,1,1],[0,1,1,1]]"}, "marked twice"),
        (question("spans"), {"": "[[0,3,1,1]]"}, "does not fit"),  # The text has three UTF-16 units.
        (question("spans"), {"": "[[1,1,1,1]]"}, "does not fit"),
        (question("spans"), {"": "[[0,null,1,1]]"}, "does not fit"),
        (question("spans"), {"": "[[0,1,2,1]]"}, "does not fit"),
        (question("spans", missing=False), {"": "[[null,null,1,1]]"}, "does not fit"),
        (question("slider"), {"": "50.5"}, "in steps of 1"),
        (question("slider"), {"": "-1"}, "from 0 to 100"),
        (question("several_of"), {".1": "on", ".none": "on"}, "or else “None of these”"),
        (question("preference", ties=False), {"": "tie"}, "Choose an answer"),
        (question("best_worst"), {".best": "1", ".worst": "1"}, "another as the worst"),
        (question("ranking"), {"": "2,1"}, "Confirm"),
    ],
)
def test_an_impossible_answer_is_sent_back(asked, fields, message):
    prompt = prompt_of(asked, "a🦓", "b")
    with pytest.raises(Unanswered, match=message):
        prompt.question.read(prompt, {prompt.name + part: value for part, value in fields.items()})


def test_a_name_in_free_text_is_hidden_and_then_erased(workspace):
    study = study_asking(workspace, question("text"), **PROLIFIC)
    named, writer = join(study, **ids_of()), join(study, **ids_of(OTHER_PID))
    post(writer, {"round-1": f"I am with {PID.upper()}."})
    assert columns(exported(study, "texts"), "text") == [("I am with [a rater].",)]
    assert PID.upper() in Answer.objects.get().text
    withdraw(named)
    assert Answer.objects.get().text == "I am with [a rater]."


def test_the_shorthand_keeps_its_fields_and_has_long_tables_too(workspace):
    study = make_study(workspace, comment=True)
    rater = join(study)
    scores = {f"model-{position}-{number}": str(position) for position in (1, 2, 3) for number in (1, 2, 3)}
    post(rater, scores | {"ranking": "3,2,1", "ranked": "on", "comment": "Fine."})
    assert (Submission.objects.get().comment, Answer.objects.count()) == ("Fine.", 0)
    assert columns(exported(study, "rankings"), "position", "rank") == [(3, 1), (2, 2), (1, 3)]
    assert [len(exported(study, name)) for name in table_names(study.design)] == [9, 3, 1]


@pytest.mark.parametrize(("systems", "shown"), [(SYSTEMS[:1], 1), (SYSTEMS, 1), (SYSTEMS, 2), (SYSTEMS, 3)])
def test_all_the_types_that_fit_a_round_work_together(workspace, systems, shown):
    fitting = [
        kind
        for kind, each in question_types().items()
        if each.fewest_outputs <= shown <= (each.most_outputs or shown) and not each.asks_item_questions
    ]
    study = study_asking(
        workspace,
        *map(question, fitting),
        systems=systems,
        systems_per_round=shown,
        practice=True,
        attention_checks=1,
    )
    assert finish(join(study)).status == "complete"
    rows = [row for name in table_names(study.design) for row in exported(study, name)]
    assert set(columns(rows, "dimension", "round")) == {
        (kind, number) for kind in fitting for number in (1, 2)
    }


def break_each_constraint(workspace):
    study = study_asking(workspace, question("slider"), question("best_worst"), question("spans"))
    send(join(study), **{"model-1-3": "[[0,4,1,1]]", "model-1-3.none": ""})
    sliders, picks = (Answer.objects.filter(question=name) for name in ("slider", "best_worst"))
    span, best = Answer.objects.filter(start=0, end=4), picks.get(part="best")
    for rows, change in [
        (sliders, {"value": 101}),
        (sliders, {"high": None}),
        (sliders, {"slot": best.picked}),
        (sliders.filter(slot=best.picked), {"picked": best.picked}),
        (picks, {"picked": best.picked}),
        (picks, {"part": "best"}),
        (span, {"start": 4}),
        (span, {"end": None}),
        (span, {"slot": None}),
    ]:
        with pytest.raises(IntegrityError), transaction.atomic():
            rows.update(**change)
    assert len(exported(study, "best_worst")) == 3


def test_sqlite_refuses_impossible_rows(workspace):
    break_each_constraint(workspace)


def test_postgres_refuses_impossible_rows(installation, postgres):
    installation.environment["DATABASE_URL"] = migrated_postgres(postgres)
    script = "from tests.questions.test_answers import run_check; run_check()"
    assert installation.run("shell", "--no-imports", "--command", script).stdout.strip() == "postgresql"


def run_check():
    setup_test_environment()
    break_each_constraint(Workspace.objects.create(name="constraints"))
    print(connection.vendor)
