import csv
import io
import re
from collections import Counter
from random import Random

import pytest
from django.urls import reverse

from annotation import lifecycle, moderation, survey
from annotation.labelling import results
from annotation.labelling.models import Assignment, Line
from annotation.models import Kind
from d2s_eval.design.labelling import Labelling
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import ItemOutputs
from generation.importing import import_outputs
from tests.annotation.visitors import OTHER_PID, PID, fall_silent, ids_of, join_by
from tests.building import join, link_of, work
from tests.labelling.projects import NO, UNSURE, YES, batch_of, demo_corpus, label, label_all, make_project

pytestmark = pytest.mark.usefixtures("small_filter")


def table(researcher, study, name):
    content = researcher.get(reverse("project-export", args=[study.name, name, "csv"])).getvalue()
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("seed", range(3))
def test_every_line_gets_three_labels_from_three_people_whoever_drops_out(workspace, client, seed):
    study, random = make_project(workspace, lines_per_annotator=50, seed=seed), Random(seed)
    working = []
    while working or "full" not in client.get(link_of(study)).text:
        if len(working) < 3 and "full" not in client.get(link_of(study)).text:
            working.append(join(study))
        rater = random.choice(working)
        assert len({line.paper_id for line in batch_of(rater)}) == 1
        if random.random() < 0.25:
            label(rater, count=random.randint(0, 5))
            fall_silent(rater)
            working.remove(rater)
        elif label(rater) and rater.status == "complete":
            working.remove(rater)

    given = Assignment.objects.exclude(label="")
    assert Counter(given.values_list("line", flat=True)) == dict.fromkeys(
        Line.objects.values_list("pk", flat=True), 3
    )
    assert max(Counter(given.values_list("rater", flat=True)).values()) <= 50


def test_an_annotator_is_sent_nothing_of_other_answers_the_models_guess_or_who_wrote_a_line(
    workspace, client
):
    demo_corpus(workspace)
    rows = [
        ItemOutputs(
            "0", "demo-1", "", "", "", {"zebra": "- A zany claim.\n- Another", "yak": "A zany claim."}
        )
    ]
    import_outputs(workspace, "demo", rows, "outputs.csv")
    study = make_project(workspace, authors=False, systems=["zebra", "yak"], selection="least_sure")
    first = join(study)
    before = client.get(first.get_absolute_url()).text.replace(first.code, "")
    label(first, lambda line: NO, **{"support-1": 3})
    Line.objects.update(probability=0.987)

    second = join(study)
    assert client.get(second.get_absolute_url()).text.replace(second.code, "") == before
    assert not re.search("zebra|yak", before)
    assert sorted(map(sorted, Line.objects.values_list("sources", flat=True))) == [
        ["yak", "zebra"],
        ["zebra"],
    ]


def test_a_draft_is_stored_as_labels_can_be_corrected_and_comes_back(workspace, client):
    rater = join(make_project(workspace))
    label(rater, count=3, **{"support-2": 7})
    label(rater, lambda line: NO, count=1)  # From a tab that knows less: it must not blank the others.
    assert list(rater.assignments.values_list("label", "sentence")[:4]) == [
        (NO, None),
        (YES, 7),
        (YES, None),
        ("", None),
    ]
    assert 'name="support-2" value="7"' in client.get(rater.get_absolute_url()).text

    assert "Some lines have no label" in label(rater, **{"label-5": "perhaps", "support-1": 9999}).text
    assert rater.progress == 0


def test_evidence_is_the_papers_own_sentence_with_shared_words_marked(workspace, client):
    rater = join(make_project(workspace))
    page = client.get(rater.get_absolute_url()).text
    paper = dict(re.findall(r'<span data-place="(\d+)">(.*?)</span>', page))
    evidence = re.findall(r'data-open="(\d+)" dir="auto">(.*?)</button>', page)
    assert len(evidence) == 20 * 5
    assert all(re.sub("</?mark>", "", text) == paper[place] for place, text in evidence)
    assert sum("<mark>" in text for _, text in evidence) > 50


@pytest.mark.parametrize(
    ("labels", "decision", "is_tie"),
    [
        ([YES], "", False),
        ([YES, YES], YES, False),
        ([YES, NO], "", False),
        ([NO, YES, NO], NO, False),
        ([UNSURE, UNSURE, YES], YES, False),
        ([YES, NO, UNSURE], "", True),
        ([UNSURE] * 3, "", True),
    ],
)
def test_the_majority(workspace, labels, decision, is_tie):
    study = make_project(workspace, lines_per_annotator=1)
    for given in labels:
        label(join(study), lambda line, given=given: given)
    line = results.voted_lines(study).get(pk=Assignment.objects.first().line_id)
    assert (line.decision, results.voted_lines(study, "ties").exists()) == (decision, is_tie)


def test_adjudicating_keeps_every_label(workspace, researcher):
    study = make_project(workspace, lines_per_annotator=1)
    for given in (YES, NO, UNSURE):
        label(join(study), lambda line, given=given: given, **{"support-1": 0})
    queue, line = reverse("lines", args=[study.name]), results.voted_lines(study, "ties").get()
    assert f'value="{line.pk}"' in researcher.get(queue).text
    assert "No ties" in researcher.post(queue, {"line": line.pk, "verdict": NO}, follow=True).text

    labels = table(researcher, study, "labels")
    assert [row["label"] for row in labels] == [YES, NO, UNSURE]
    assert line.paper.document.abstract.startswith(labels[0]["support"])
    assert [(row["line"], row["label"], row["adjudicated"]) for row in table(researcher, study, "lines")] == [
        (line.text, NO, "True")
    ]


def test_gold_lines_go_to_everyone_and_measure_them(workspace, researcher):
    study = make_project(workspace, papers=["demo-1"], labels_per_line=2, open=False)
    for line in Line.objects.all()[:2]:
        results.give_verdict(study, line, NO, gold=True)
    lifecycle.redesign(study, Labelling(corpus="demo", papers=["demo-1"], labels_per_line=2, seed=1))
    with pytest.raises(Refusal, match="has yet to be found"):
        lifecycle.open_study(study)
    work()
    lifecycle.open_study(study)

    label_all(join(study), lambda line: NO)
    careless = label_all(join(study), lambda line: YES)
    assert [
        (each.gold_right, each.gold_answered, results.flags(each)) for each in results.annotators(study)
    ] == [
        (2, 2, []),
        (0, 2, ["misses gold lines"]),
    ]
    assert results.agreement(study)["n_items"] == results.progress(study).ties == Line.objects.count() - 2
    assert "Fleiss" in researcher.get(reverse("annotators", args=[study.name])).text

    moderation.exclude(careless, "Always yes")  # Their lines are offered again.
    label_all(join(study), lambda line: NO)
    assert results.progress(study).sources == [results.Source("the authors", *[Line.objects.count() - 2] * 2)]


def test_annotators_come_are_paid_and_withdraw_as_raters_do(workspace, client, researcher):
    question = {"text": "Fluent?", "options": ["Yes", "No"], "accepted": ["Yes"]}
    prolific = {"recruitment": "prolific", "completion_codes": {"complete": "D0NE"}}
    study = make_project(workspace, lines_per_annotator=25, screening=[question], **prolific)
    annotators = [join(study, **ids_of(pid)) for pid in (PID, OTHER_PID)]
    for rater in annotators:
        client.post(rater.get_absolute_url(), {"step": "0-0", "question-1": "Yes"})
        assert "cc=D0NE" in client.get(label_all(rater).get_absolute_url()).text

    client.post(reverse("withdraw", args=[annotators[0].code]))
    assert [(row["prolific_id"], row["lines"]) for row in table(researcher, study, "payment")] == [
        (OTHER_PID, "25")
    ]
    assert Assignment.objects.count() == 25


def test_a_preview_holds_no_lines_and_counts_for_nothing(workspace):
    study = make_project(workspace, labels_per_line=1)
    previewer = join(study, Kind.PREVIEW)
    seen = batch_of(previewer)
    label(previewer)
    assert batch_of(join(study)) == seen
    assert results.progress(study).labels == 0


def test_a_project_is_not_taken_for_a_study(workspace, researcher):
    study = make_project(workspace)
    for page in ("study", "design", "results", "raters", "exports"):
        assert researcher.get(reverse(page, args=[study.name])).status_code == 404
    assert "No studies yet" in researcher.get("/").text


def test_someone_who_comes_back_gets_new_lines_and_not_those_that_others_finished(workspace, client):
    study = make_project(workspace, labels_per_line=1)
    away = join(study)
    label(away, count=2)
    left, step = batch_of(away)[2:], survey.step_key(away)
    fall_silent(away)
    other = join(study)
    assert set(left) <= set(batch_of(other))
    assert label(away, count=4).status_code == 409  # The page then says what has happened.

    client.post(reverse("come-back", args=[away.code]))
    assert not set(batch_of(away)) & set(batch_of(other))
    client.post(reverse("draft", args=[away.code]), {"step": step, "label-1": NO})  # From the old tab.
    assert list(away.assignments.exclude(label="").values_list("label", flat=True)) == [YES, YES]


def test_someone_who_comes_back_keeps_a_batch_that_is_still_wanted(workspace, client):
    study = make_project(workspace, labels_per_line=2)
    away = join(study)
    label(away, count=2)
    batch = batch_of(away)
    fall_silent(away)
    assert batch_of(join(study)) == batch
    assert label(away, lambda line: NO, count=4).status_code == 409

    assert "where you stopped" in client.get(away.get_absolute_url()).text
    page = client.post(reverse("come-back", args=[away.code]), follow=True).text
    assert batch_of(away) == batch
    assert re.search(rf'name="label-4"[^>]*value="{NO}"', page)
    assert away.minutes < 1


def test_an_annotator_who_comes_back_to_no_lines_is_told_so(workspace, client):
    study = make_project(workspace, papers=["demo-1"], labels_per_line=1)
    away = join(study)
    fall_silent(away)
    label_all(join(study))
    assert "Every place is taken" in client.post(reverse("come-back", args=[away.code]), follow=True).text


def test_a_personal_link_keeps_its_lines_until_it_is_revoked(workspace, client):
    study = make_project(workspace, labels_per_line=1, recruitment="personal")
    first, second, third = lifecycle.make_personal_links(study, ["Ada", "Bo", "Cy"])
    away = join_by(first)
    fall_silent(away)
    assert not set(batch_of(join_by(second))) & set(batch_of(away))

    moderation.revoke(away)
    assert batch_of(join_by(third)) == batch_of(away)
    assert "can no longer use" in client.get(first.get_absolute_url(), follow=True).text
