import json
from itertools import permutations

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import reverse

from analysis.filtering import labels, versions
from analysis.filtering.in_use import load_filter
from annotation.labelling.models import Line
from d2s_eval.errors import Refusal
from d2s_eval.filter.model import Filter
from d2s_eval.jobs import runner
from d2s_eval.jobs.models import Job
from generation.models import FilteredSlide
from tests.api.client import Api
from tests.building import join, work
from tests.labelling.projects import contrary, demo_corpus, label_all, make_project


def train(workspace, chosen=None, **options):
    version = versions.start_training(workspace, chosen, **options)
    work()
    return type(version).objects.get(pk=version.pk)


@pytest.fixture
def labelled(workspace):
    study = make_project(workspace, labels_per_line=1)
    label_all(join(study), contrary)
    return study


def test_only_the_train_split_is_filtered_and_the_shipped_filter_needs_no_labels(workspace, researcher):
    corpus = demo_corpus(workspace, ("train", "val", "test"))
    researcher.post(reverse("apply-filter", args=["demo"]))
    work()
    training_set = corpus.training_sets.get()
    assert set(FilteredSlide.objects.values_list("item__paper__key", flat=True)) == {"demo-1"}
    assert training_set.filter == "the shipped filter"

    page = researcher.get(reverse("training-set", args=[training_set.pk])).text
    assert (page.count(">Kept<"), page.count(">Dropped<")) == (
        training_set.kept,
        training_set.lines - training_set.kept,
    )
    rows = researcher.get(reverse("training-set-file", args=[training_set.pk])).getvalue().splitlines()
    assert sum(len(json.loads(row)["text"].split("\n")) for row in rows) == training_set.kept > 0


def test_a_better_version_takes_over_a_worse_one_does_not_and_either_can_be_chosen(workspace, labelled):
    corpus = workspace.corpora.get()
    versions.start_applying(corpus)
    good = train(workspace)
    assert good.is_current
    assert [each.filter for each in corpus.training_sets.all()] == ["the shipped filter", "filter version 1"]

    worse = train(workspace, labels.Labels(labels.all_labels(workspace).examples[:24], []), is_automatic=True)
    assert (worse.is_current, versions.current_version(workspace)) == (False, good)
    assert "behind the current one" in worse.comparison

    for chosen in (worse, good, None):
        versions.promote(workspace, chosen)
        work()
        assert versions.current_version(workspace) == chosen
    first, second, _, again, last = corpus.training_sets.values_list("kept", flat=True)
    assert first == last != second == again


def verdicts(corpus):
    slides = corpus.training_sets.last().slides.values_list("probabilities", flat=True)
    return list(slides), list(Line.objects.values_list("probability", flat=True))


def test_the_verdicts_are_those_of_the_filter_in_use_whatever_the_order_of_jobs(
    workspace, owner, researcher, labelled, monkeypatch
):
    corpus = workspace.corpora.get()
    make_project(workspace, "unsure", selection="least_sure", random_share=0.5, papers=["demo-1"])
    versions.start_applying(corpus)
    version = train(workspace)
    expected = verdicts(corpus)
    versions.promote(workspace, None)
    work()
    assert all(now != before for now, before in zip(verdicts(corpus), expected, strict=True))

    promotions = [versions.promote(workspace, chosen) for chosen in (version, None, version)]
    assert "Filter version 1 keeps" in researcher.get(reverse("filters")).text
    for order in permutations(promotions):
        with transaction.atomic():
            for job in (job for jobs in order for job in jobs):
                runner.run(job.pk, "test")
            assert verdicts(corpus) == expected
            transaction.set_rollback(True)
    work()
    current = {(each["filter"], each["is_current"]) for each in Api(owner)("GET training-sets/")["results"]}
    assert current == {("the shipped filter", False), ("filter version 1", True)}

    # A slow job has the shipped filter in hand, while a second worker finishes the jobs of a later promotion.
    score = Filter.score_matched

    def overtaken(*arguments):
        monkeypatch.setattr(Filter, "score_matched", score)
        for job in versions.promote(workspace, version):
            runner.run(job.pk, "other")
        return score(*arguments)

    for slow in range(2):
        monkeypatch.setattr(Filter, "score_matched", overtaken)
        runner.run(versions.promote(workspace, None)[slow].pk, "test")
        assert verdicts(corpus) == expected
    assert not Job.objects.filter(status="failed").exists()


def test_a_filter_that_cannot_be_loaded_says_so_on_the_page(workspace, researcher):
    versions.start_applying(demo_corpus(workspace))
    model = ContentFile(b"Damaged", "1.safetensors")
    workspace.filter_versions.create(number=1, seed=0, examples=[], sources=[], model=model, is_current=True)
    runner.run(Job.objects.get().pk, "test")
    assert "Filter version 1 cannot be used" in researcher.get(reverse("filters")).text


def test_retraining_starts_by_itself_after_every_n_labels(workspace):
    study = make_project(workspace, labels_per_line=1, retrain_every=40)
    label_all(join(study), contrary)
    assert [job.arguments["milestone"] for job in Job.objects.filter(status="queued").reverse()] == [40, 80]
    work()
    assert workspace.filter_versions.filter(is_automatic=True).exclude(model="").exists()


def test_active_learning_uses_the_current_filter_and_is_evaluated_on_random_lines_alone(workspace):
    study = make_project(workspace, labels_per_line=1, selection="least_sure", random_share=0.5)
    random = Line.objects.filter(is_random=True).count()
    assert Line.objects.filter(probability__isnull=False).count() == Line.objects.count() - random > 0

    label_all(join(study), contrary)
    evaluation = train(workspace).evaluation
    assert (evaluation["n_lines"], evaluation["n_evaluated"]) == (Line.objects.count(), random)


@pytest.mark.parametrize(("lines", "message"), [(10, "Too few labels"), (200, "Only one class")])
def test_too_few_labels_or_one_class_gets_a_clear_message(workspace, researcher, lines, message):
    label_all(join(make_project(workspace, labels_per_line=1, lines_per_annotator=lines)))
    assert message in researcher.post(reverse("filters"), {"feature_set": "default"}).text
    assert not workspace.filter_versions.exists()


def test_the_d2s_sheet_is_imported_once_credited_and_usable_without_its_papers(workspace, researcher, shared):
    content = (shared / "sciduet" / "sciduet-build" / "deriv_rouge.xlsx").read_bytes()
    for _ in range(2):
        page = researcher.post(
            reverse("filters"), {"file": SimpleUploadedFile("sheet.xlsx", content), "credit": ""}, follow=True
        )
    assert page.text.count("By Edward Sun") == 1

    version = train(workspace, feature_set="paper")
    assert version.evaluation["n_lines"] == 203
    assert len(load_filter(version).rows.labels) == 203
    assert "Edward Sun" in researcher.get(version.get_absolute_url()).text


def test_a_corpus_with_no_train_split_is_refused(workspace):
    with pytest.raises(Refusal, match="never filtered"):
        versions.start_applying(demo_corpus(workspace, ("val", "test", "test")))
