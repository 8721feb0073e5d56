"""An item's own questions: raters learn from one output, and never get the source or the right answers."""

import pytest
from django.db.models import F
from django.urls import reverse

from analysis.analyses import analyse_cohort
from annotation import lifecycle
from annotation.cohorts import find_cohort
from annotation.rating.checks import check_design
from annotation.rating.models import Submission
from annotation.rating.presets import suggest_design
from annotation.rating.rounds import load_round, round_at
from d2s_eval.corpus.models import QuizQuestion
from d2s_eval.design.errors import DesignError
from d2s_eval.design.files import revised
from d2s_eval.errors import Refusal
from d2s_eval.questions.quiz import UNSURE
from tests.building import SYSTEMS, join, send, work
from tests.picturing import make_decks
from tests.rating.test_viewer import deck_study, pictures_on, table


def quiz_study(workspace, items=2, **settings):
    decks = {"items": items, "quiz": 4, "source_pages": 1, "pages": 2, "systems": SYSTEMS[:2], "width": 160}
    return deck_study(workspace, "teaching", decks=decks, **settings)


def answering(right):
    """Choose the right option in so many of the four questions, and “cannot tell” in the rest."""
    return {f"model-1-1.{number}": str(number % 3 + 1 if number <= right else 4) for number in range(1, 5)}


def test_neither_the_source_nor_the_right_answers_reach_the_rater(workspace, client):
    rater = join(quiz_study(workspace))
    page = client.get(rater.get_absolute_url()).text
    assert page.count("Option A") == 4
    assert "Source" not in page
    assert "paper" not in page
    assert len(pictures_on(page)) == 4
    assert client.get(pictures_on(page)[0].replace("/1/1/", "/0/1/")).status_code == 404
    assert client.get(reverse("source", args=[rater.code, 1])).status_code == 404

    QuizQuestion.objects.update(answer=(F("answer") + 1) % 3)
    load_round.cache_clear()
    assert client.get(rater.get_absolute_url()).text == page


def test_every_question_needs_an_answer_and_each_is_marked(workspace):
    study = quiz_study(workspace)
    rater = join(study)
    for wrong in ("", "0", "5", "Option A"):
        assert send(rater, **{"model-1-1.2": wrong}).status_code == 200
    send(rater, **answering(3) | {"model-1-1.1": "1"})
    assert [(row["answer"], row["right_answer"], row["is_right"]) for row in table(study, "quiz")] == [
        ("Option A", "Option B", False),
        ("Option C", "Option C", True),
        ("Option A", "Option A", True),
        (UNSURE, "Option B", False),
    ]
    assert [(row["dimension"], row["score"]) for row in table(study, "ratings")] == [("accuracy", 50)]


def test_an_attention_check_is_not_marked_as_a_question(workspace):
    study = quiz_study(workspace, attention_checks=2)
    rater = join(study)
    send(rater, **answering(4))
    ((field, right),) = round_at(rater, 2).blind.check.answer.items()
    send(rater, **answering(4), **{field: str(int(right) % 4 + 1)})
    assert list(Submission.objects.order_by("pk").values_list("failed_attention", flat=True)) == [False, True]
    assert [row["score"] for row in table(study, "ratings")] == [100, 100]


def test_each_rater_sees_one_deck_of_an_item_and_the_report_compares_accuracy(workspace):
    study = quiz_study(workspace, items=4, rounds=4, places=4)
    for number in range(4):
        rater = join(study)
        assert len({each.item_id for each in rater.place.rounds.all()}) == 4
        for round_ in rater.place.rounds.order_by("number"):
            is_good = round_.slots.get().output.version.system.name == "yak"
            send(rater, **answering((3 if is_good else 1) + (number + round_.number) % 2))
    scores = table(study, "ratings")
    analysis = analyse_cohort(find_cohort(study))
    work()
    analysis.refresh_from_db()
    accuracy = analysis.result["dimensions"]["accuracy"]
    assert [each["system"] for each in accuracy["standings"]] == ["yak", "zebra"]
    assert {row["score"] for row in scores if row["system"] == "yak"} <= {75, 100}


def test_a_design_that_cannot_test_learning_is_refused(workspace):
    corpus = make_decks(workspace, items=3, quiz=4, pages=1, width=160)
    design = suggest_design(corpus, "teaching")
    with pytest.raises(DesignError, match="exactly 1 output"):
        revised(design, {"systems_per_round": 2})

    QuizQuestion.objects.filter(item__key="i1").delete()
    QuizQuestion.objects.update(answer=0)
    check = check_design(lifecycle.create_study(workspace, "quiz", design))
    assert "none for 1 item (i1)" in check.errors[0]
    assert any("Option 1 is the right answer to 8 of the 8" in each.text for each in check.findings)
    assert suggest_design(corpus, "teaching").items == ("i0", "i2")

    QuizQuestion.objects.all().delete()
    with pytest.raises(Refusal, match="no item of decks has any"):
        suggest_design(corpus, "teaching")
