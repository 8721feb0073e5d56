"""Training from a page and a command, with tiny random models in place of the large ones."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from analysis.scoring.scope import Scope
from analysis.scoring.systems import scored_version
from annotation import lifecycle
from annotation.rating.lifecycle import generate_missing
from annotation.rating.models import Slot
from d2s_eval.corpus.models import Item
from d2s_eval.design.presets import default_design
from d2s_eval.errors import Refusal
from generation import runs, versions
from generation.models import Output, Training
from generation.training import start_training
from tests.building import work
from tests.generation.conftest import DEMO
from tests.services import wait_until

MODELS = ("retriever", "bartkeyword", "bertsummext")
# The worker's process dies once in each training, just after its first point to resume from.
DYING = """
import os, pathlib, sys
if "--billiard-fork" in sys.orig_argv and "billiard.spawn" in " ".join(sys.orig_argv):
    from d2s_eval.engine.training import loop
    import d2s_eval.engine.embedder, tests.word_vectors
    d2s_eval.engine.embedder.Embedder.embed = tests.word_vectors.embed
    step = loop.Loop._step
    def dying(self, number, *rest):
        with (self.folder.parents[3] / f"steps-{self.folder.parent.name}").open("a") as steps:
            print(number, file=steps)
        died = self.folder / "died"
        if (self.folder / "resume.pt").exists() and not died.exists():
            died.touch()
            os.kill(os.getpid(), 9)
        return step(self, number, *rest)
    loop.Loop._step = dying
"""


def generate(workspace, system):
    version = versions.model_version(workspace, system)
    runs.start_generation(version, runs.select_items(workspace, limit=2))
    work()
    return version


def test_training_makes_a_new_version_that_a_new_study_uses_and_leaves_the_old_outputs(corpus, researcher):
    generate(corpus.workspace, "bertsummext")
    page = researcher.post("/systems/trainings/", {"model": "bertsummext", "recipe": "light", "seed": 0}).url
    assert "The loss curve appears here" in researcher.get(page).text
    work()
    assert "Stored as version 2 of bertsummext." in researcher.get(page).text
    assert "data:image/svg+xml" in researcher.get(page).text

    design = default_design("demo", ["bartsumm", "bertsummext"], "slide", rounds=1, places=1)
    study = lifecycle.create_study(corpus.workspace, "after", design)
    generate_missing(study)
    work()
    lifecycle.open_study(study)
    assert Slot.objects.get(output__version__system__name="bertsummext").output.version.number == 2
    assert Output.objects.filter(version__system__name="bertsummext", version__number=1).count() == 2

    training = Training.objects.get()
    for number, version in ((0, 1), (training.pk + 1, 1), (training.pk, 2)):
        researcher.post(f"/systems/trainings/use/bertsummext/{number}/")
        assert versions.model_version(corpus.workspace, "bertsummext").number == version
    scope = Scope(corpus, "", ())
    assert [scored_version(scope, name).number for name in ("bertsummext", "bertsummext@1")] == [2, 1]


def test_bart_learns_from_the_lines_that_the_current_filter_keeps(corpus, small_filter, monkeypatch):
    from d2s_eval.engine.training import run

    monkeypatch.setattr(
        "d2s_eval.filter.model.Filter.score", lambda _, paper, lines: [len(line) % 2 for line in lines]
    )
    seen, train = [], run.train
    monkeypatch.setattr(
        run, "train", lambda *args, **options: seen.append(args[2:]) or train(*args, **options)
    )
    for model in ("bartkeyword", "baseqa", "bartkeyword-unfiltered"):
        start_training(corpus.workspace, model)
        work()

    def lines(talks):
        return [line for talk in talks for slide in talk.deck for line in slide.lines]

    every, val = (
        [line for item in Item.objects.slides().filter(paper__split=split) for line in item.slide.lines]
        for split in ("train", "val")
    )
    kept = [line for line in every if len(line) % 2]
    assert [tuple(map(lines, splits)) for splits in seen] == [(kept, val), (kept, val), (every, val)]
    assert corpus.training_sets.count() == 1
    assert generate(corpus.workspace, "baseqa").training["training_sets"] == [
        {"corpus": "demo", "filter": "the shipped filter", "lines": len(every), "kept": len(kept)}
    ]


def test_another_machine_runs_the_weights_from_storage(corpus, settings, monkeypatch):
    monkeypatch.setattr("generation.weights.PART_BYTES", 5000)
    before = versions.model_version(corpus.workspace, "bartsumm")
    training = start_training(corpus.workspace, "retriever")
    work()
    shutil.rmtree(settings.MODEL_CACHE_DIR)

    after = generate(corpus.workspace, "bartsumm")
    training.refresh_from_db()
    assert training.parts.count() > 1
    assert (after.number, after.settings["retriever"]["weights_sha256"]) == (
        before.number + 1,
        training.checksum,
    )
    assert all(after.outputs.values_list("text", flat=True))


def test_a_system_that_shares_weights_follows_their_training(corpus):
    record = {"settings": {"weights_sha256": "0" * 64}}
    corpus.workspace.trainings.create(model="deckwriter", seed=0, record=record, is_in_use=True)
    version = versions.model_version(corpus.workspace, "deckwriter-deck")
    assert (version.fine_tuned, version.settings["weights_sha256"]) == (True, "0" * 64)


def test_what_cannot_be_trained_or_run_says_what_to_do(corpus):
    with pytest.raises(Refusal, match="Train it first: d2s-eval train baseqa"):
        versions.model_version(corpus.workspace, "baseqa")
    with pytest.raises(Refusal, match=r"cannot be trained\. Choose from: retriever"):
        start_training(corpus.workspace, "bartsumm-untrained")
    with pytest.raises(Refusal, match="Choose from: light, paper"):
        start_training(corpus.workspace, "bartsumm", recipe="heavy")
    corpus.papers.filter(split="val").update(split="")
    with pytest.raises(Refusal, match="No paper is in a val split"):
        start_training(corpus.workspace, "bartsumm")
    assert not Training.objects.exists()


def test_each_model_is_killed_on_a_worker_resumes_and_generates(tiny_installation):
    folder, run = tiny_installation.folder, tiny_installation.run
    with (folder / "sitecustomize.py").open("a") as file:
        file.write(DYING)
    splits = shutil.copytree(DEMO, folder / "papers") / "SciDuet-ACL" / "train-test-split"
    for number, split in enumerate(("train", "val", "test"), 1):
        (splits / f"{split}.txt").write_text(f"demo-{number}")
    run("corpus", "import", folder / "papers")
    tiny_installation.start("worker", "--queue", "gpu").expect("Serving")

    records = {}
    with closing(
        sqlite3.connect(folder / "data" / "d2s.sqlite3", timeout=30, isolation_level=None)
    ) as database:
        for model in MODELS:
            command = tiny_installation.start("train", model, "--out", folder)
            wait_until(lambda: list((folder / "data").glob("models/training/*/*/died")), 120)
            database.execute("UPDATE jobs_job SET due_at = '2000-01-01'")  # Spares the wait for its lease.
            command.expect("kept", 120)
            records[model] = json.loads((folder / f"{model}.json").read_text())

    for number, record in enumerate(records.values(), 1):
        first, last = record["curve"][0]["step"], record["curve"][-1]["step"]
        steps = list(map(int, (folder / "data" / f"steps-{number}").read_text().split()))
        assert steps == [*range(1, first + 2), *range(first + 1, last + 1)]
    for model in MODELS[1:]:
        run("generate", "--system", model, "--limit", 1)
        output = json.loads(run("outputs", "export", "--system", model, "--provenance").stdout)
        assert output["text"]
        assert output["settings"]["weights_sha256"] == records[model]["settings"]["weights_sha256"]
        assert (
            output["settings"]["retriever"]["weights_sha256"]
            == records["retriever"]["settings"]["weights_sha256"]
        )
