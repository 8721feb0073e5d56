"""Labelling projects and annotators for tests."""

from dataclasses import replace

from django.test import Client
from django.urls import reverse

from annotation import lifecycle, survey
from annotation.labelling.models import Label
from d2s_eval.design.labelling import Labelling
from d2s_eval.engine.words import content_words
from d2s_eval.readers.sciduet import read_sciduet
from generation.importing import import_talks
from tests.building import work
from tests.installation import ROOT

YES, NO, UNSURE = Label.values


def demo_corpus(workspace, splits=("train", "train", "train")):
    talks = zip(read_sciduet(ROOT / "fixtures" / "demo"), splits, strict=True)
    return import_talks(workspace, "demo", [replace(talk, split=split) for talk, split in talks])


def make_project(workspace, name="lines", *, open=True, **design):
    if not workspace.corpora.filter(name=design.setdefault("corpus", "demo")).exists():
        demo_corpus(workspace)
    study = lifecycle.create_study(workspace, name, Labelling(**design))
    work()
    if open:
        lifecycle.open_study(study)
    return study


def batch_of(rater):
    rater.refresh_from_db()
    return [each.line for each in rater.assignments.filter(batch=survey.current_step(rater))]


def label(rater, choose=lambda line: YES, *, count=None, **extra):
    """Send the whole batch or, with `count`, save a draft of its first lines."""
    labels = {f"label-{n}": choose(line) for n, line in enumerate(batch_of(rater)[:count], start=1)}
    url = rater.get_absolute_url() if count is None else reverse("draft", args=[rater.code])
    response = Client().post(url, labels | {"step": survey.step_key(rater)} | extra)
    rater.refresh_from_db()
    return response


def label_all(rater, choose=lambda line: YES):
    while rater.status == "active":
        assert label(rater, choose).status_code == 302
    return rater


def contrary(line):
    """A rule that a filter can learn, and that the shipped one has not: the fewer shared words, the more derivable."""
    shared = max(len(content_words(line.text) & content_words(sentence)) for sentence in line.matches)
    return YES if shared <= 3 else NO
