"""Store a small database of this release, and its backup, for later releases to open. All its data is invented.

python -m tests.operations.make_release NAME
"""

import lzma
import os
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import django
import pytest

RELEASES = Path(__file__).parent / "releases"
TINY = Path("tiny")  # Relative, since a version stores where its checkpoint is.
TRAINED = ("retriever", "bertsummext", "bartkeyword-unfiltered", "deckwriter")
PROLIFIC_ID = "0123456789abcdef01234567"
# Evening out changes each of these, and a later release may even them out differently.
STYLED = {
    "listed": "- 5 degrees is the **lowest** reading.\n2) Moss grew ( a little ) .\n+ 3 points",
    "prose": "It rained , and moss grew. Nobody measured it.<n># Of walls: two.",
}


def use_small_models(patch):
    """The working folder must have the checkpoints of `tests.tiny_models` in `TINY`."""
    from tests import word_vectors
    from tests.tiny_systems import use_tiny_systems

    use_tiny_systems(TINY, patch)
    patch.setattr("d2s_eval.engine.embedder.Embedder.embed", word_vectors.embed)
    patch.setattr("d2s_eval.filter.forest.TREES", 10)
    patch.setattr("d2s_eval.filter.forest.REPEATS", 2)


def fill_database():
    """One workspace has one of everything. In another, `lab`, the models are trained and work is under way."""
    from d2s_eval.accounts.models import Role, Workspace
    from tests.building import make_researcher
    from tests.labelling.projects import demo_corpus

    fill_world()
    lab = Workspace.objects.create(name="lab")
    make_researcher(lab, "owner@lab.example", Role.OWNER)
    corpus = demo_corpus(lab, ("train", "train", "val"))
    train_models(lab, corpus)
    add_filters(lab, corpus)
    add_study(lab)
    use_models(lab, corpus)


def fill_world():
    from django.utils import timezone

    from annotation.authoring import writing
    from annotation.authoring.models import Writer
    from annotation.models import Rater
    from d2s_eval.jobs.models import Job
    from d2s_eval.jobs.queueing import cancel
    from tests.api.world import World
    from tests.building import send
    from tests.labelling.projects import label_all

    world = World()
    send(world.rater)  # And leaves the study half done.
    label_all(Rater.objects.filter(study__name=world.names["project"]).get())
    writing.finish(Writer.objects.get(), world.names["item"], "Une ligne écrite à la main 😀", timezone.now())
    cancel(Job.objects.get(pk=world.names["job"]))


def train_models(lab, corpus):
    from generation.training import start_training
    from tests.building import work

    for model in TRAINED:
        start_training(lab, model, corpus=corpus)
        work()


def add_filters(lab, corpus):
    """Each kind of filter is trained on a project's labels, and then applied."""
    from analysis.filtering import versions
    from tests.building import join, work
    from tests.labelling.projects import contrary, label, label_all, make_project

    project = make_project(lab, labels_per_line=1, lines_per_annotator=80)
    label_all(join(project), contrary)
    label(join(project), contrary, count=2)
    for feature_set in ("paper", "default"):
        version = versions.start_training(lab, feature_set=feature_set)
        work()
        version.refresh_from_db()
        versions.promote(lab, version)
        versions.start_applying(corpus)
        work()


def add_study(lab):
    """An open study on Prolific has one rater who has finished, and two who have drafts."""
    from django.test import Client
    from django.urls import reverse

    from analysis import analyses
    from annotation import survey
    from annotation.models import Kind
    from tests.api.client import RATINGS
    from tests.building import finish, make_rows, make_study, send, stored_by_earlier_release, work

    rows = [replace(row, outputs=STYLED) for row in make_rows()]
    codes = {"complete": "C0MPLETE", "no_consent": "N0PE", "screened_out": "SCR33N"}
    study = make_study(lab, "styled", rows=rows, places=4, recruitment="prolific", completion_codes=codes)
    finish(stored_by_earlier_release(study, "f" * 24))
    first, second = (
        stored_by_earlier_release(study, PROLIFIC_ID.upper()),
        stored_by_earlier_release(study, "e" * 24),
    )
    send(second)
    for rater in (first, second):
        draft = {"step": survey.step_key(rater), "model-2-1": "4", "comment": "Half done"}
        assert Client().post(reverse("draft", args=[rater.code]), draft).status_code < 300
    analyses.analyse_study(study, Kind.REAL)
    analyses.analyse_upload(lab, "ratings.csv", RATINGS.encode(), {})
    work()


def use_models(lab, corpus):
    """The trained models write a few slides and a deck, and more of their work is left in the queue."""
    from generation import runs
    from generation.decks.editing import Wording, create_deck, edit_slide
    from generation.versions import model_version
    from tests.building import work

    deck = create_deck(corpus.papers.first(), ["Introduction", "Results"], "deckwriter")
    work()
    slide = deck.slides.first()
    edit_slide(slide, replace(Wording.of(slide), title="Edited by hand"))
    for limit in (1, 2):
        work()
        for system in TRAINED[1:]:
            runs.start_generation(model_version(lab, system), runs.select_items(lab, limit=limit))


def store(folder):
    from django.db import connection

    from d2s_eval.backups.saving import back_up

    folder.mkdir()
    back_up(folder / "backup.zip")
    connection.close()
    (folder / "d2s.sqlite3.xz").write_bytes(lzma.compress(connection.settings_dict["NAME"].read_bytes()))


def main(name):
    from django.test.utils import setup_test_environment

    from d2s_eval.storage.database import migrate
    from tests.tiny_models import build_tiny_models

    setup_test_environment()
    migrate()
    with TemporaryDirectory() as scratch, chdir(scratch), pytest.MonkeyPatch.context() as patch:
        build_tiny_models(TINY)
        use_small_models(patch)
        fill_database()
    store(RELEASES / name)


if __name__ == "__main__":
    os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "TEST_DATABASE_URL": ""}
    django.setup()
    main(*sys.argv[1:])
