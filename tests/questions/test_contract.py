"""What every type of question must do. A new module of `d2s_eval.questions` is tested here unasked."""

import re
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import get_args

import pandas as pd
import pytest
from django.db import IntegrityError, transaction
from django.urls import reverse

from annotation import survey
from annotation.rating.models import Answer, Rank, Rating, Submission
from annotation.rating.rounds import round_at
from d2s_eval import questions
from d2s_eval.design.files import from_toml, to_toml
from d2s_eval.questions import question_types
from d2s_eval.questions.base import Shown, Unanswered
from d2s_eval.questions.prompts import check_of, prompts_of
from d2s_eval.questions.summaries import summarise
from tests.annotation.visitors import withdraw
from tests.building import SYSTEMS, answers, finish, join, make_rows, send
from tests.questions.asking import Form, design_asking, exported, post, question, study_asking

NEW_TYPE = Path(__file__).parent / "new_type"
HOSTILE = "<script>alert(1)</script>"
JUNK = [
    "0",
    "-1",
    "999",
    "1e1",
    "nan",
    "١",
    "1,1",
    "[",
    "[[]]",
    "{}",
    "[[0,999,1,1]]",
    "9" * 5000,
    "[" * 3000,
]
VARIANTS = [
    *(
        (kind, {"about": about} | ({"required": True} if kind == "text" else {}))
        for kind, each in question_types().items()
        if not each.asks_item_questions  # These need items that have questions: see tests/rating/test_quiz.py.
        for about in get_args(each.model_fields["about"].annotation)
    ),
    ("preference", {"ties": False, "strengths": ["a little better", "far better"]}),
    ("slider", {"min": -1, "max": 1, "step": 0.05, "lower_is_better": True}),
    ("guess", {}),
]


@pytest.fixture
def new_type(monkeypatch, settings):
    """Add a module to the package, and a template to the templates. Nothing else is changed."""
    monkeypatch.setattr(questions, "__path__", [*questions.__path__, str(NEW_TYPE)])
    (engine,) = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], NEW_TYPE / "templates"]}]
    question_types.cache_clear()
    yield
    question_types.cache_clear()


@pytest.fixture(
    params=VARIANTS, ids=lambda variant: "-".join([variant[0], *map(str, variant[1].values())][:2])
)
def asked(request):
    kind, settings = request.param
    if kind == "guess":
        request.getfixturevalue("new_type")
    return question(kind, text=f"Well? {HOSTILE}", **settings)


@pytest.fixture
def systems(asked):
    return SYSTEMS[: question_types()[asked["type"]].most_outputs]


def shown(systems):
    return [Shown(position, f"Some words of text {position}.") for position, _ in enumerate(systems, 1)]


def stored():
    return [row for model in (Rating, Rank, Answer) for row in model.objects.all()]


def test_its_settings_survive_a_file(asked, systems):
    design = design_asking(asked, systems=systems)
    assert from_toml("design.toml", to_toml(design).encode()) == design


def test_nothing_but_an_answer_is_read_as_one(asked, systems):
    prompt = prompts_of(design_asking(asked, systems=systems).asked, shown(systems))[0]
    fields = prompt.question.fields(prompt)
    is_typed = asked["type"] == "text"
    for value in ["9" * 5000, " "] if is_typed else JUNK:
        if value in ("0", "-1") and asked["type"] == "slider":
            continue
        with pytest.raises(Unanswered):
            prompt.question.read(prompt, dict.fromkeys(fields, value))


def test_each_attention_check_is_passed_by_its_own_answer_alone(asked, systems):
    design = design_asking(asked, systems=systems)
    drawn = range(1, design.attention_answers + 1)
    checks = [check_of(design.checked_question, shown(systems), 1, number) for number in drawn]
    assert len({check.prompt.text for check in checks}) == len(checks) > 1
    for check in checks:
        kind = check.prompt.question
        passed = [kind.passes(check, kind.read(check.prompt, other.answer)) for other in checks]
        assert passed == [other is check for other in checks]


def test_the_page_is_blind_and_keeps_a_draft(workspace, client, asked, systems):
    outputs = dict.fromkeys(systems, f"The same words. {HOSTILE}")
    study = study_asking(
        workspace, asked, rows=[replace(make_rows()[0], outputs=outputs)], rounds=1, places=3
    )
    raters = [join(study) for _ in range(3)]
    orders = {tuple(each.place.rounds.get().slots.values_list("output", flat=True)) for each in raters}
    (page,) = {client.get(each.get_absolute_url()).text.replace(each.code, "") for each in raters}
    assert len(orders) > 1
    assert not re.search("|".join([*systems, re.escape(HOSTILE)]), page)

    rater = raters[0]
    assert Form(page).names == set(round_at(rater, 1).blind.fields)
    assert post(rater, Form(page).sent).status_code == 200  # Nothing is answered by default.
    assert not Submission.objects.exists()

    given = answers(rater)
    client.post(reverse("draft", args=[rater.code]), given)
    kept = Form(client.get(rater.get_absolute_url()).text).sent
    assert kept | {"step": survey.step_key(rater)} == given


def test_answers_are_stored_once_exported_and_erased(workspace, asked, systems):
    study = study_asking(workspace, asked, systems=systems, attention_checks=2)
    careful, careless = finish(join(study)), join(study)
    blind = round_at(careless, 1).blind
    planned = careless.place.rounds.get(number=1).attention_score
    wrong = check_of(
        study.design.checked_question, shown(systems), 1, planned % study.design.attention_answers + 1
    )
    send(careless, **dict.fromkeys(blind.check.answer, "") | wrong.answer)
    failures = Submission.objects.order_by("pk").values_list("failed_attention", flat=True)
    assert list(failures) == [False, False, True]

    (kind,) = study.design.asked
    rows = exported(study, kind.table.name)
    assert list(rows[0])[: 4 + len(kind.table.columns)] == [
        "rater",
        "paper",
        "item",
        "dimension",
        *kind.table.columns,
    ]
    assert {(row["rater"], row["round"]) for row in rows} == {("r001", 1), ("r001", 2), ("r002", 1)}
    named = {
        value for row in rows for column, value in row.items() if column in ("system", "system_a", "system_b")
    }
    assert named == ({""} if kind.about == "item" else set(systems))

    copy = stored()[0]
    copy.pk = None
    with pytest.raises(IntegrityError), transaction.atomic():
        copy.save()

    withdraw(careful)
    assert {row["rater"] for row in exported(study, kind.table.name)} == {"r002"}
    withdraw(careless)
    assert stored() == []


def test_the_summary_finds_the_system_that_bots_like(asked, systems):
    (kind,), random, rows = design_asking(asked, systems=systems).asked, Random(1), []
    for rater, item in ((rater, item) for rater in range(5) for item in range(8)):
        order = dict(enumerate(random.sample(systems, len(systems)), start=1))
        liking = {
            position: random.gauss(0.75 if name == "yak" else 0.4, 0.2) for position, name in order.items()
        }
        for prompt in prompts_of([kind], shown(systems)):
            for cells in kind.export(kind.read(prompt, kind.bot(prompt, liking, random)), prompt.outputs):
                named = (order[cell.position] if isinstance(cell, Shown) else cell for cell in cells)
                rows.append((f"r{rater}", f"i{item}", kind.name, *named))
    table = pd.DataFrame(rows, columns=["rater", "item", "dimension", *kind.table.columns])

    result = summarise([kind], {kind.table.name: table})

    if not kind.table.analysed_as:
        assert result is None
    elif kind.about == "item":
        assert result["dimensions"][kind.name]["standings"] == []
    else:
        standings = [each["system"] for each in result["dimensions"][kind.name]["standings"]]
        assert sorted(standings) == sorted(systems)
        assert standings[0] == "yak" or kind.type in (
            "one_of",
            "several_of",
        )  # No option of these is the best.
