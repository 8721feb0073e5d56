"""Derived data never blocks a change to a corpus, and never outlives what it was derived from."""

from dataclasses import replace

import pytest
from django.urls import reverse
from django.utils import timezone

from analysis.filtering import versions
from analysis.filtering.training_sets import filter_corpus
from analysis.scoring.scope import Scope
from annotation import lifecycle
from annotation.corpora import delete_corpus
from annotation.models import Kind, Plan
from annotation.rating.lifecycle import start_pilot
from d2s_eval.corpus import correcting
from d2s_eval.corpus.dependents import users_of
from d2s_eval.corpus.models import Paper
from d2s_eval.design.presets import default_design
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import ItemOutputs
from generation.importing import import_outputs
from generation.models import FilteredSlide, TrainingSet
from generation.training_sets import kept_lines
from tests.building import finish, join, make_study, work
from tests.labelling.projects import make_project
from tests.tiny_documents import import_files, pair


@pytest.fixture
def corpus(workspace, monkeypatch):
    """The filter has been applied to two papers, and keeps every line."""
    monkeypatch.setattr("d2s_eval.filter.model.Filter.score", lambda _, paper, lines: [1.0] * len(lines))
    corpus = import_files(workspace, [*pair(), *pair("Tagging")], split="train").corpus
    versions.start_applying(corpus)
    work()
    return corpus


def rewrite(key, line="A corrected line"):
    paper = Paper.objects.get(key=key)
    talk = correcting.editable(paper)
    correcting.correct(paper, replace(talk, deck=(*talk.deck[:-1], replace(talk.deck[-1], lines=(line,)))))


def draft_on_parsing(workspace):
    """Make a draft whose outputs are all of one paper."""
    rows = [ItemOutputs(slide, "parsing", "", "", "", {"yak": "One.", "emu": "Other."}) for slide in "12"]
    import_outputs(workspace, "papers", rows, "outputs.csv")
    design = default_design("papers", ["yak", "emu"], "slide", rounds=1, places=1)
    return lifecycle.create_study(workspace, "trial", design)


def test_a_correction_discards_what_was_derived_from_the_old_text(corpus, researcher):
    measured = Scope(corpus).fingerprint()
    document = corpus.documents.papers().get(key="parsing")
    assert "discards the filtered training sets" in researcher.get(document.get_absolute_url()).text
    rewrite("parsing")
    assert not TrainingSet.objects.exists()
    assert Scope(corpus).fingerprint() != measured
    assert ("A corrected line",) in kept_lines(filter_corpus(lambda *_: None, corpus)).values()


@pytest.mark.parametrize("name", ["parsing.pdf", "parsing.slides.pdf"])
def test_a_filtered_paper_or_deck_can_be_removed(corpus, name):
    correcting.remove(corpus.documents.get(name=name))
    assert (corpus.items.slides().count(), TrainingSet.objects.count()) == (2, 0)


def test_a_training_set_outlives_changes_to_other_splits_and_is_out_of_date_once_its_own_grows(
    corpus, workspace, researcher
):
    import_files(workspace, pair("Chunking"), split="test")
    rewrite("chunking")
    assert corpus.training_sets.exists()
    assert "Out of date" not in researcher.get(reverse("filters")).text
    import_files(workspace, pair("Stemming"), split="train")
    assert "Out of date" in researcher.get(reverse("filters")).text


def test_a_paper_that_is_corrected_while_the_filter_runs_is_judged_as_corrected(corpus):
    rewrite("parsing")
    corrections = iter(["parsing", "tagging"])

    def correct_meanwhile(done, total):
        if done == 1:
            for key in corrections:
                rewrite(key, "Changed meanwhile")

    kept = kept_lines(filter_corpus(correct_meanwhile, corpus))
    assert kept == {item.pk: item.slide.lines for item in corpus.items.slides()}
    assert list(kept.values()).count(("Changed meanwhile",)) == 2


def test_a_filtered_corpus_can_be_deleted_and_trained_weights_outlive_it(corpus, workspace):
    trained = workspace.trainings.create(corpus=corpus, seed=0, finished_at=timezone.now(), is_in_use=True)
    added = workspace.systems.create(name="chat", added={"model": "chat"})
    running = workspace.trainings.create(corpus=corpus, seed=1, job=versions.start_applying(corpus))
    with pytest.raises(Refusal, match="is being trained on this corpus"):
        delete_corpus(corpus)
    assert corpus.training_sets.exists()

    workspace.trainings.filter(pk=running.pk).update(job=None)
    delete_corpus(corpus)
    work()
    assert (workspace.corpora.count(), FilteredSlide.objects.count()) == (0, 0)
    assert (workspace.trainings.get(), workspace.systems.get()) == (trained, added)


def test_peoples_work_protects_a_paper_and_a_refusal_discards_nothing(corpus, workspace, small_filter):
    make_project(workspace, corpus="papers", papers=["parsing"], open=False)
    with pytest.raises(Refusal, match=r"in use: lines\."):
        rewrite("parsing")
    assert corpus.training_sets.exists()
    rewrite("tagging")


def test_a_preview_holds_nothing_and_a_running_study_does(corpus, workspace):
    study = draft_on_parsing(workspace)
    lifecycle.prepare_preview(study)
    join(study, Kind.PREVIEW)
    assert users_of(Paper.objects.get(key="parsing")) == ["outputs"]
    rewrite("tagging")
    assert not Plan.objects.exists()

    start_pilot(study)
    rewrite("tagging", "Corrected again")
    assert Plan.objects.get() == study.plan
    assert "the study trial" in users_of(Paper.objects.get(key="parsing"))


@pytest.mark.parametrize("kind", [Kind.SIMULATED, Kind.PILOT])
def test_a_corpus_that_a_study_has_left_is_held_only_by_peoples_answers(workspace, kind):
    study, other = make_study(workspace, open=False), make_study(workspace, "other", open=False)
    start_pilot(study)
    rater = finish(join(study, kind))
    lifecycle.redesign(study, other.design)
    if kind == Kind.PILOT:
        with pytest.raises(Refusal, match="was piloted"):
            delete_corpus(workspace.corpora.get(name="trial"))
        assert rater.submissions.count() == 2
    else:
        delete_corpus(workspace.corpora.get(name="trial"))
        assert workspace.corpora.get().name == "other"
