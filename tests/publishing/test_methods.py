"""The Methods text and the Human Evaluation Datasheet say what happened in a study, and nothing else."""

import html
import re

import pandas as pd
import pytest
from django.core.management import call_command

from analysis.publishing.instruments import instrument_of
from analysis.publishing.protocol import is_d2s
from annotation import lifecycle, moderation, places
from annotation.rating.lifecycle import add_places
from d2s_eval import analyze
from d2s_eval.design.presets import d2s_design, default_design
from d2s_eval.errors import Refusal
from d2s_eval.questions import question_types
from tests.analysis.mixed import every_question, taken
from tests.analysis.reading import bundle, download, results
from tests.building import SYSTEMS, finish, join, make_study, send
from tests.questions.asking import design_asking, question
from tests.rating.staged import run_until_stopped, staged_study
from tests.rating.test_quiz import quiz_study

# The numbers of the published datasheet: how many questions each part has.
HEDS = {"1": 3, "2": 5, "3.1": 3, "3.2": 5, "3.3": 8, "4.1": 3, "4.2": 3, "4.3": 11, "5": 4}


def entries(sheet):
    return dict(re.findall(r"^### (\S+) .*?\n(.*?)(?=^#|\Z)", sheet, re.MULTILINE | re.DOTALL))


def test_a_paid_study_tells_who_came_what_they_did_and_what_was_decided(workspace, researcher, capsys):
    study = make_study(
        workspace,
        places=4,
        rounds=3,
        pay={"reward": 3, "currency": "GBP", "minutes": 15},
        screening=[{"text": "Do you read English?", "options": ["Yes", "No"], "accepted": ["Yes"]}],
        background=[{"text": "Are you a student?", "options": ["Yes", "No"]}],
        practice=True,
        attention_checks=2,
    )
    raters = [finish(join(study)) for _ in range(4)]
    download(researcher, study, "ratings")
    add_places(study, 2)
    moderation.exclude(raters[0], "Knew the systems. ")
    places.withdraw(join(study))
    leaver = join(study)
    while not leaver.submissions.exists():
        send(leaver)
    moderation.release(leaver)
    study.raters.update(seconds_worked=600)
    with pytest.raises(Refusal, match="--look"):
        call_command("paper", "write", study.name, "methods")
    lifecycle.close_study(study)

    files = bundle(researcher, study)
    methods, sheet = files["methods.md"], entries(files["heds.md"])
    for fact in (
        "through an open link",
        "“Yes” to “Do you read English?”",
        "Of the 6 people who gave their consent, 4 finished, 1 left early and 1 withdrew",
        "3.00 GBP for an estimated 15 minutes",
        "median of 10 minutes, which makes 18.00 GBP an hour",
        "Williams design",
        *(f"“{each.text}”" for each in study.design.asked),
        "a practice round",
        "2 attention checks",
        "We excluded 1 rater, for the reason “Knew the systems”",
        "finished rounds of 1 rater who did not reach the end",
        "6 places for raters, of which we added 2",
        "We closed it when 4",
        "viewed once before collection ended",
    ):
        assert fact in methods
    assert "Sun et al." not in methods
    assert "pre-registration" not in methods
    assert methods.strip() in html.unescape(results(researcher, study))
    capsys.readouterr()
    call_command("paper", "write", study.name, "methods")
    assert capsys.readouterr().out == methods

    assert list(sheet) == [f"{part}.{number + 1}" for part, count in HEDS.items() for number in range(count)]
    assert sheet["3.2.1"].strip() == "4 in the analysis."
    assert "18.00 GBP" in sheet["3.2.2"]
    assert all("**To add:**" in sheet[number] for number in ("1.1", "2.4", "3.2.2", "4.1.1", "5.1"))


def test_a_study_in_stages_tells_its_rule_and_where_it_stopped(workspace, researcher):
    study = staged_study(workspace, {"zebra": 2.0, "yak": 6.0})
    run_until_stopped(study)
    methods = bundle(researcher, study)["methods.md"]
    assert "up to 5 stages that were fixed beforehand, with at most 30 places" in methods
    assert f"stopped after stage {study.batches.count()}, when every comparison was settled" in methods
    assert "linear alpha spending over 5 planned looks" in methods
    assert "the platform logged no look" in methods
    assert "[Say whether and how raters were paid" in methods


def test_every_question_is_quoted_and_gets_its_own_part_of_the_datasheet(workspace, researcher):
    asked = every_question(2)
    files = bundle(researcher, taken(workspace, *asked, systems_per_round=2, language="de"))
    assert "The pages were in German." in files["methods.md"]
    for each in asked:
        assert f"“{each['text']}”" in files["methods.md"]
        assert f"## 4. Quality criterion: {each['name']}\n" in files["heds.md"]


@pytest.mark.parametrize("kind", question_types())
def test_every_type_of_question_has_its_own_description(kind):
    shown = question_types()[kind].fewest_outputs
    (asked,) = design_asking(question(kind), systems_per_round=shown).asked
    assert not instrument_of(asked, "deck", shown).elicitation.startswith("Other")


def test_only_the_design_of_d2s_is_credited_to_it():
    assert is_d2s(d2s_design("corpus", places=40))
    assert not is_d2s(d2s_design("corpus", ranking=False))
    assert not is_d2s(d2s_design("corpus", systems_per_round=2))
    assert not is_d2s(default_design("corpus", SYSTEMS, "slide"))


def test_a_table_says_only_what_its_rows_show():
    rows = [
        (r, i, s, (r * i + n * n + r) % 5) for r in range(4) for i in range(4) for n, s in enumerate(SYSTEMS)
    ]
    methods = analyze(pd.DataFrame(rows, columns=["rater", "item", "system", "score"]), mixed=False).methods
    assert methods.startswith("In all, 4 raters gave 48 ratings to 3 systems on 4 items.")
    assert "ANOVA" in methods
    assert not re.search("Sun et al|recruit|consent|paid|reward|blind|Williams|attention|look", methods)


def test_a_quiz_on_decks_tells_what_raters_could_not_see(workspace, researcher):
    study = quiz_study(workspace, places=2, rounds=2)
    for _ in range(2):
        finish(join(study))
    files = bundle(researcher, study)
    assert "had to view every page" in files["methods.md"]
    assert "The item's source and reference were hidden." in files["methods.md"]
    assert entries(files["heds.md"])["4.2.1"].strip() == "Objective."
