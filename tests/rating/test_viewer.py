"""Rounds whose outputs are pictures: who can fetch them, what they tell, and the pages that must be seen."""

import math
import re
from html import unescape

import pytest
from django.urls import reverse

from analysis.exports import export_table
from annotation import lifecycle
from annotation.cohorts import find_cohort
from annotation.rating.bots import start_bots
from annotation.rating.checks import check_design
from annotation.rating.models import PageView, Submission
from annotation.rating.presets import suggest_design
from d2s_eval.design.errors import DesignError
from d2s_eval.design.files import revised
from d2s_eval.errors import Refusal
from d2s_eval.questions import question_types
from tests.annotation.visitors import withdraw
from tests.building import SYSTEMS, answers, finish, join, send, work
from tests.picturing import make_decks
from tests.questions.asking import Form, question


def deck_study(workspace, preset="decks", *, name="decks", open=True, decks=None, **settings):
    corpus = make_decks(workspace, name, **decks or {})
    design = revised(suggest_design(corpus, preset), {"rounds": 2, "places": 3} | settings)
    study = lifecycle.create_study(workspace, name, design)
    if open:
        lifecycle.open_study(study)
    return study


def pictures_on(page):
    return [unescape(each) for each in re.findall(r'(?:src|data-large)="(/(?!static)[^"]+)"', page)]


def table(study, name):
    export = export_table(find_cohort(study), name)
    return [dict(zip(export.header, row, strict=True)) for row in export.rows]


def test_the_page_and_the_pictures_headers_are_the_same_under_every_order(workspace, client):
    study = deck_study(workspace, decks={"items": 1}, rounds=1)
    raters = [join(study) for _ in range(3)]
    assert len({each.place.rounds.get().slots.first().output_id for each in raters}) > 1
    pages = {each: client.get(each.get_absolute_url()).text for each in raters}
    (page,) = {text.replace(each.code, "") for each, text in pages.items()}
    assert not re.search("|".join([*SYSTEMS, "Deck 0", r"\.webp"]), page)

    responses = [client.get(address) for text in pages.values() for address in pictures_on(text)]
    assert len(responses) == 3 * 3 * 3 * 2
    (headers,) = {tuple(each for each in sent.items() if each[0] != "Content-Length") for sent in responses}
    assert dict(headers)["Content-Type"] == "image/webp"
    assert "private" in dict(headers)["Cache-Control"]
    assert not dict(headers).keys() & {"ETag", "Last-Modified", "Content-Disposition"}


def test_a_picture_is_the_slots_own_and_goes_only_to_the_rater_during_the_round(workspace, client):
    study = deck_study(workspace, decks={"source_pages": 2})
    rater, other = join(study), join(study)
    first = pictures_on(client.get(rater.get_absolute_url()).text)
    round_ = rater.place.rounds.get(number=1)
    renderings = [*(slot.output.rendering for slot in round_.slots.all()), round_.item.source_rendering]
    stored = [page.read() for each in renderings for page in each.pages.all()]
    assert [client.get(each).content for each in first if each.endswith("image")] == stored

    base = first[0].removesuffix("1/1/image")
    for wrong in ("4/1/image", "1/4/image", "1/0/image", "1/1/text", f"1/{10**30}/image"):
        assert client.get(base + wrong).status_code == 404
    assert client.get(first[0].replace(rater.code, rater.code[::-1])).status_code == 404

    send(rater)
    second = pictures_on(client.get(rater.get_absolute_url()).text)
    assert not {*first} & {*second}
    assert client.get(first[0]).status_code == 404
    assert client.get(second[0].replace(rater.code, other.code)).status_code == 404
    assert client.get(second[0]).status_code == 200
    withdraw(rater)
    assert client.get(second[0]).status_code == 404


def test_a_round_is_refused_until_every_page_was_seen(workspace, client):
    rater = join(deck_study(workspace))
    for seen in ("", "1,0,1", "1,1", "1,1,1,1", "1,nan,1", "1,-1,1", "1,1e9,1", "1,0.0,1"):
        response = send(rater, **{"seen-2": seen})
        assert response.text.count("viewing missing") == 1
    assert not Submission.objects.exists()

    client.post(reverse("draft", args=[rater.code]), answers(rater, **{"seen-2": "1.5,0,2"}))
    assert Form(client.get(rater.get_absolute_url()).text).sent["seen-2"] == "1.5,0,2"


def test_the_time_on_each_page_is_exported_under_its_system_and_erased(workspace):
    study = deck_study(workspace)
    rater = join(study)
    send(rater, **{"seen-2": "1.5,20,0.3"})
    shown = rater.place.rounds.get(number=1).slots.get(position=2).output
    rows = [row for row in table(study, "pages") if row["system"] == shown.version.system.name]
    assert [(row["page"], row["seconds"]) for row in rows] == [(1, 1.5), (2, 20), (3, 0.3)]
    assert {(row["rater"], row["item"], row["position"]) for row in rows} == {("r001", shown.item.key, 2)}
    withdraw(rater)
    assert not PageView.objects.exists()


def test_every_type_but_spans_applies_with_checks_practice_and_bots(workspace):
    kinds = sorted(question_types().keys() - {"spans", "quiz"})
    study = deck_study(
        workspace,
        open=False,
        questions=[question(kind) for kind in kinds if kind != "preference"],
        attention_checks=1,
        practice=True,
    )
    start_bots(study, 2)
    work()
    assert list(Submission.objects.values_list("failed_attention", flat=True)) == [False] * 4
    assert PageView.objects.count() == 4 * 3 * 3

    pairs = revised(suggest_design(workspace.corpora.get(), "pairwise"), {"places": 1})
    lifecycle.open_study(study := lifecycle.create_study(workspace, "pairs", pairs))
    assert finish(join(study)).submissions.count() == 3


def test_spans_are_refused_however_they_are_asked_for(workspace):
    study = deck_study(workspace, open=False, unit="text", questions=[question("spans")])
    assert "these outputs are pictures" in check_design(study).errors[0]
    with pytest.raises(DesignError, match="these outputs are pictures"):
        revised(study.design, {"unit": "deck"})
    with pytest.raises(Refusal, match="are pictures"):
        suggest_design(workspace.corpora.get(), "esa")


@pytest.mark.parametrize(("pages", "unit", "shown"), [(1, "poster", 5), (2, "deck", 4)])
def test_the_preset_suits_what_was_uploaded(workspace, pages, unit, shown):
    corpus = make_decks(workspace, items=1, systems=list("abcde"), pages=pages, width=160)
    design = suggest_design(corpus, "decks")
    assert (design.unit, design.round_size, design.rounds) == (unit, shown, 1)
    assert [each.name for each in design.asked] == ["content", "design", "coherence"]
    assert all(len(set(each.anchors)) == 5 for each in design.asked)
    assert "each page" in design.consent
    findings = check_design(lifecycle.create_study(workspace, "decks", design)).findings
    minutes = math.ceil(
        (1 + shown * (90 + 3 * 6)) / 60
    )  # The short source, then a look and three answers for each.
    assert any(f"roughly {minutes} minutes" in each.text for each in findings)


def test_the_design_pages_preview_shows_the_pictures(workspace, researcher):
    deck_study(workspace, open=False, decks={"items": 2, "source_pages": 1})
    page = researcher.get(reverse("design-preview", args=["decks"])).json()["page"]
    assert {researcher.get(each).status_code for each in pictures_on(page)} == {200}
