"""Whole studies in other languages. Their items and own questions are in Greek, so any English is ours."""

import re
from dataclasses import replace
from html import unescape

import pytest
from django.test import Client
from django.urls import reverse

from annotation import lifecycle, places
from annotation.models import Rater
from annotation.rating.rounds import round_at
from d2s_eval.design.presets import preset_design
from d2s_eval.languages import catalogue_folder
from d2s_eval.questions import question_types
from generation.importing import import_outputs
from tests.building import SYSTEMS, finish, join, link_of, make_rows, make_study, send
from tests.labelling.projects import make_project
from tests.languages.test_catalogues import messages
from tests.picturing import make_decks
from tests.questions.asking import exported, post, study_asking

NAMES = {"Prolific", "JavaScript", "Enter", "Backspace", "Shift", "Ctrl", "Esc", "PDF"}
CHOICE = {"text": "Ποιο;", "options": ["ναι", "όχι"], "accepted": ["ναι"]}
BEFORE = {"screening": [CHOICE], "background": [{"text": "Πού;"}], "comprehension": [CHOICE]}
SETTINGS = {
    "scale": {"points": ["1", "2"]},
    **{kind: {"options": ["ένα", "δύο"]} for kind in ("one_of", "several_of")},
}
KINDS = [kind for kind in question_types() if kind != "quiz"]
both = pytest.mark.parametrize("language", ["de", "ar"])


def greek_rows():
    outputs = dict.fromkeys(SYSTEMS[:2], "Ένα κείμενο.")
    return [
        replace(row, title="Τίτλος", source="Πηγή", reference="Δύο", outputs=outputs) for row in make_rows(3)
    ]


def asking(kind):
    return {"type": kind, "name": kind, "text": "Πώς;"} | SETTINGS.get(kind, {})


def assert_no_english(response, language):
    """Check that each Latin word that a rater can read or hear is one of the language's catalogue."""
    page = response.text
    assert f'<html lang="{language}"' in page
    assert ('dir="rtl"' in page) == (language == "ar")
    page = re.sub(r"<(script|code)\b.*?</\1>", " ", page, flags=re.S)
    spoken = re.findall(
        r'\b(?:aria-label|alt|placeholder|title|data-(?:page|loading|reminder))="([^"]*)"', page
    )
    text = unescape(" ".join([re.sub(r"<[^>]*>", " ", page), *spoken]))
    known = " ".join(messages(catalogue_folder(language) / "django.mo").values())
    latin = re.compile(r"(?<![\w{(])[A-Za-z]{2,}\b|(?<=\s\()[A-Za-z]{2,}\b")
    assert (
        set(latin.findall(text)) - set(re.findall(r"\w+", re.sub(r"%\(\w+\)s|\{\w+\}|<[^>]*>", "", known)))
        <= NAMES
    )


@both
def test_a_study_shows_no_english_from_consent_to_withdrawal(workspace, client, language):
    pay = {"reward": 2, "currency": "GBP", "minutes": 2}
    settings = {"language": language, "practice": True, "comment": True, "unit": "slide", "places": 1}
    study = make_study(workspace, rows=greek_rows(), pay=pay, **settings, **BEFORE)
    link = link_of(study)
    consent = client.get(link)
    consent.text = consent.text.replace("GBP", "")
    pages = [consent, client.get(f"{link}no/")]
    rater = join(study)
    own = rater.get_absolute_url()
    pages += [client.get(link), client.get(f"{own}withdraw/"), client.get(f"{own}source/99/")]
    pages += [client.get(f"{own}source/1/"), client.get(f"{own}?sent")]
    while rater.status == Rater.Status.ACTIVE:
        pages.append(client.get(own))
        if rater.progress != 1:  # The background question is optional.
            pages.append(post(rater, {}))
        Rater.objects.update(status=Rater.Status.TIMED_OUT)
        pages.append(client.get(own))
        Rater.objects.update(status=Rater.Status.ACTIVE)
        send(rater)
    for status in Rater.Status.values:
        Rater.objects.update(status=status, progress=0)
        pages.append(client.get(own))
    places.withdraw(rater)
    lifecycle.pause_study(study)
    for page in [*pages, client.get(link), client.get(own)]:
        assert_no_english(page, language)


@both
@pytest.mark.parametrize("kind", KINDS)
def test_each_type_of_question_and_its_attention_check(workspace, client, language, kind):
    settings = {"language": language, "rounds": 1, "attention_checks": 1, "places": 1}
    rater = join(study_asking(workspace, asking(kind), rows=greek_rows(), **settings))
    assert_no_english(client.get(rater.get_absolute_url()), language)
    assert_no_english(post(rater, {}), language)
    assert not finish(rater).submissions.get().failed_attention


@both
def test_decks_and_a_quiz(workspace, client, language):
    corpus = make_decks(workspace, items=1, systems=SYSTEMS[:1], pages=2, quiz=1, width=160)
    corpus.items.get().quiz.update(text="Πώς;", options=["ένα", "δύο"])
    settings = {"language": language, "rounds": 1, "places": 1, "attention_checks": 1}
    design = preset_design("teaching", corpus.name, SYSTEMS[:1], "deck", **settings)
    study = lifecycle.create_study(workspace, "decks", design)
    lifecycle.open_study(study)
    rater = join(study)
    assert_no_english(post(rater, {}), language)
    check = round_at(rater, 1).blind.check
    assert send(rater, **{"model-1-1.1": "3"}, **check.answer).status_code == 302
    assert rater.submissions.get().answers.get().option == "I cannot tell from this"


@both
def test_a_labelling_project(workspace, client, language):
    study = make_project(workspace, language=language, lines_per_annotator=2)
    assert_no_english(client.get(link_of(study)), language)
    page = post(join(study), {})
    page.text = re.sub(
        r'<(h2|h3|p|li|button)\b[^>]*dir="auto">(?![^<]*\n).*?</\1>', "", page.text, flags=re.S
    )
    assert_no_english(page, language)


def test_answers_are_exported_in_the_same_words_whatever_the_language(workspace):
    rows = greek_rows()
    import_outputs(workspace, "trial", rows, "outputs.csv")
    design = preset_design("mqm", "trial", SYSTEMS[:1], language="ar", rounds=1, places=1)
    design = design.model_validate(dict(design) | {"questions": (*design.questions, asking("yes_no"))})
    study = lifecycle.create_study(workspace, "trial", design)
    lifecycle.open_study(study)
    post(join(study), {"model-1-1": "[[0, 3, 7, 1]]", "model-1-2": "1"})
    (mark,) = exported(study, "spans")
    assert (mark["category"], mark["severity"], mark["weight"]) == ("Fluency/Punctuation", "Minor", 0.1)
    assert [(row["option"], row["chosen"]) for row in exported(study, "options")] == [("Yes", 1), ("No", 0)]


def test_studies_that_ask_the_same_do_not_get_each_others_language(workspace, researcher):
    words = {
        "de": ("Ja", "Möchten Sie etwas"),
        "en": ("Yes", "Anything to add?"),
        "fr": ("Oui", "Quelque chose"),
    }
    for language, (yes, comment) in words.items():
        for name, asked, word in (
            ("a", {"questions": [asking("yes_no")]}, f">{yes}<"),
            ("b", {"comment": True}, comment),
        ):
            rater = join(make_study(workspace, f"{name}-{language}", language=language, **asked))
            round_at(rater, 1)  # A simulated rater or a judge may be the first to load a round.
            page = Client(headers={"Accept-Language": "ar"}).get(rater.get_absolute_url()).text
            assert word in page
            assert ('id="words"' in page) == (language != "en")
            assert '<html lang="en">' in researcher.get(rater.study.get_absolute_url()).text
    assert (
        "This field is required."
        in researcher.post(reverse("new-study"), headers={"Accept-Language": "de"}).text
    )


def test_error_pages_follow_the_study_and_else_the_browser_but_not_for_researchers(workspace, monkeypatch):
    visitor = Client(headers={"Accept-Language": "zh-CN,zh"}, raise_request_exception=False)
    assert "页面不存在" in visitor.get(f"/rate/{'0' * 32}/").text
    assert "Nothing is here" in visitor.get("/studies-that-are-not/").text
    assert "内容过大" in visitor.post("/rate/x/", {"text": "x" * 3_000_000}).text
    rater = join(make_study(workspace, language="de"))
    monkeypatch.setattr("annotation.survey.is_at_work", None)
    response = visitor.get(rater.get_absolute_url())
    assert response.status_code == 500
    assert_no_english(response, "de")
