"""The presets of published protocols, from each interface to a finished place."""

import re
from dataclasses import replace
from typing import get_args

import pytest
from django.urls import reverse

from annotation import lifecycle
from annotation.models import Study
from annotation.rating.checks import check_design
from annotation.rating.forms.studies import PRESETS
from annotation.rating.monitoring import progress
from annotation.rating.presets import suggest_design
from d2s_eval.accounts.access import create_token
from d2s_eval.design.files import from_toml, to_toml
from d2s_eval.design.presets import Preset, preset_design
from d2s_eval.design.published import PROTOCOLS
from d2s_eval.errors import Refusal
from generation.importing import import_outputs
from tests.analysis.reading import command
from tests.building import finish, join, make_rows, make_study
from tests.rating.test_designing import findings, toml

SHOWN = {
    "pairwise": 2,
    "best-worst": 4,
    "direct-assessment": 1,
    "esa": 1,
    "mqm": 1,
    "summeval": 4,
    "decks": 4,
}


@pytest.fixture
def corpus(workspace):
    import_outputs(workspace, "texts", make_rows(items=3, systems="vwxyz"), "outputs.csv")
    return workspace.corpora.get()


def test_the_page_offers_every_preset():
    assert tuple(PRESETS) == get_args(Preset)


@pytest.mark.parametrize("preset", [name for name in PROTOCOLS if name != "teaching"])  # See test_quiz.py.
def test_a_preset_is_the_same_by_page_command_and_api_and_can_be_taken(
    corpus, owner, researcher, capsys, preset
):
    researcher.post(reverse("new-study"), {"name": "page", "corpus": "texts", "preset": preset})
    command(capsys, "create", "command", "--corpus", "texts", "--preset", preset)
    headers = {"Authorization": f"Bearer {create_token(owner, 'Tests')[1]}"}
    sent = {"name": "api", "corpus": "texts", "preset": preset}
    researcher.post("/api/studies/", sent, content_type="application/json", headers=headers)
    study, *others = Study.objects.all()
    assert [each.design for each in others] == [study.design] * 2
    assert from_toml("design.toml", to_toml(study.design).encode()) == study.design

    lifecycle.open_study(study)
    rater = finish(join(study))
    assert [each.round.slots.count() for each in rater.submissions.all()] == [SHOWN[preset]] * 3
    assert dict(progress(study.plan, "real").coverage)[1] == 3 * SHOWN[preset]


def test_a_file_changes_a_preset_unless_it_has_questions_of_its_own(corpus, researcher):
    own = 'systems = ["v", "w", "x"]\n[[questions]]\ntype = "ranking"\nname = "order"\ntext = "Rank them."'
    for name, text in (("changed", 'systems = ["v", "w", "x"]\nseed = 3'), ("own", own)):
        sent = {"name": name, "corpus": "texts", "preset": "pairwise", "config": toml(text)}
        researcher.post(reverse("new-study"), sent)
    changed, own = (Study.objects.get(name=name).design for name in ("changed", "own"))
    assert (changed.seed, changed.round_size, changed.asked[0].type) == (3, 2, "preference")
    assert (own.round_size, [each.type for each in own.asked]) == (3, ["ranking"])


@pytest.mark.parametrize(("places", "warns"), [(2, True), (6, False)])
def test_the_check_says_when_no_choice_is_made_twice(workspace, places, warns):
    questions = preset_design("pairwise", "texts", ["a", "b"]).questions
    rows = make_rows(items=1, systems="vwx")
    study = make_study(
        workspace, rows=rows, open=False, systems_per_round=2, questions=questions, rounds=1, places=places
    )
    assert ("No two outputs are compared twice" in findings(study)) == warns


def test_the_check_says_when_outputs_stand_alone(workspace):
    bare = [replace(row, source="", reference="") for row in make_rows()]
    assert "nothing to judge" in findings(make_study(workspace, "bare", rows=bare, open=False))
    assert "nothing to judge" not in findings(make_study(workspace, open=False))


def test_the_mqm_preset_has_the_usual_weights():
    (errors,) = preset_design("mqm", "texts", ["a"]).questions
    categories = ("Fluency/Grammar", "Fluency/Punctuation", "Non-translation")
    weights = [[errors.weight(category, each) for each in errors.severities] for category in categories]
    assert weights == [[1, 5], [0.1, 5], [25, 25]]


def test_one_system_alone_can_be_rated_but_not_compared(workspace):
    import_outputs(workspace, "alone", make_rows(systems=["solo"]), "outputs.csv")
    with pytest.raises(Refusal, match="needs 2 systems or more, and alone has outputs from 1"):
        suggest_design(workspace.corpora.get(), "pairwise")
    study = lifecycle.create_study(workspace, "alone", suggest_design(workspace.corpora.get()))
    assert "several" not in study.design.consent + study.design.instructions
    assert "compare nothing" in findings(study)
    lifecycle.open_study(study)
    assert finish(join(study)).submissions.count() == 6


@pytest.mark.parametrize(("places", "rated"), [(None, "3 times"), (4, "0 to 1 times")])
def test_the_check_of_one_output_a_round_counts_ratings_and_not_meetings(workspace, places, rated):
    study = make_study(workspace, open=False, systems_per_round=1, places=places, ratings_per_item=3)
    found = findings(study)
    assert not check_design(study).errors
    assert (f"each output is rated {rated}." in found, "meet" in found) == (True, False)
    assert ("6 would complete them" in found) == (places == 4)
    assert re.search(r"items, each in [\d to]+ rounds\.", found)


@pytest.mark.parametrize(
    ("length", "finding"), [(480, "roughly 2 minutes. A pilot"), (47_880, "roughly 81 minutes. That is long")]
)
def test_the_time_estimate_follows_the_texts_and_the_questions(workspace, length, finding):
    rows = make_rows(items=2, systems=["solo"])
    for row in rows:
        row.outputs["solo"] = "x" * length
    # Each of two rounds has the output, 21 more characters at 20 a second, and three scales at 6 seconds each.
    assert finding in findings(make_study(workspace, rows=rows, open=False))
