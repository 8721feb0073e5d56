"""Generation and training on real workers, with tiny random models in place of the large ones."""

import json
import os
import sqlite3

import pytest

from annotation import lifecycle
from annotation.models import Slot
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from design.presets import default_design
from engine.retrieval import Retriever
from engine.systems import SYSTEMS
from generation import runs, tasks, versions
from generation.importing import import_talks
from generation.models import Output
from readers.sciduet import read_sciduet
from tests.building import work
from tests.installation import ROOT
from tests.services import scaled_out, wait_until
from tests.tiny_models import tiny_settings

DEMO = ROOT / "fixtures" / "demo"
# Every Python process of the installation loads this first, so the command runs unchanged.
SITECUSTOMIZE = """
import json, engine.systems
TINY = json.loads({!r})
engine.systems.default_settings = lambda name, retriever="": dict(TINY[name])
"""


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    return tiny_settings(tmp_path_factory.mktemp("models"))


@pytest.fixture
def corpus(workspace, tiny, monkeypatch):
    for module in (versions, tasks):
        monkeypatch.setattr(module, "default_settings", lambda name, retriever="": dict(tiny[name]))
    talks = zip(read_sciduet(DEMO), ("train", "val", "test"), strict=True)
    return import_talks(
        workspace, "demo", [type(talk)(talk.paper, split, talk.deck) for talk, split in talks]
    )


@pytest.fixture
def tiny_installation(installation, tiny):
    (installation.folder / "sitecustomize.py").write_text(SITECUSTOMIZE.format(json.dumps(tiny)))
    installation.environment["PYTHONPATH"] = os.pathsep.join(map(str, (installation.folder, ROOT)))
    installation.environment["OMP_NUM_THREADS"] = "1"
    return installation


def test_a_study_generates_just_the_slides_that_it_needs(corpus):
    design = default_design("demo", ["bartkeyword", "bartsumm"], "slide", rounds=2, places=2)
    study = lifecycle.create_study(corpus.workspace, "small", design)
    with pytest.raises(Refusal, match=r"4 by bartkeyword \(not fine-tuned\)"):
        lifecycle.open_study(study)
    lifecycle.generate_missing(study)
    work()
    lifecycle.open_study(study)

    assert lifecycle.add_places(study, 1)
    work()
    assert not lifecycle.add_places(study, 1)
    assert set(Output.objects.values_list("pk", flat=True)) == set(
        Slot.objects.values_list("output", flat=True)
    )
    assert Output.objects.count() == 3 * 2 * 2
    assert all(len(output.provenance["passages"]) == 10 for output in Output.objects.all())


def test_added_places_show_no_blank_panel_where_a_model_failed(corpus):
    design = default_design("demo", ["bartkeyword", "bartsumm", "bertsummext"], "slide", rounds=1, places=1)
    study = lifecycle.create_study(corpus.workspace, "small", design)
    lifecycle.generate_missing(study)
    work()
    lifecycle.open_study(study)
    lifecycle.add_places(study, 1)
    work()
    Output.objects.filter(pk=Output.objects.latest("pk").pk).update(text="")

    lifecycle.add_places(study, 1)
    assert list(Slot.objects.filter(round__place__number=2).values_list("position", flat=True)) == [1, 2]


def test_a_run_is_started_and_watched_from_a_page(corpus, researcher):
    choice = {"system": "bartsumm", "corpus": "demo", "retriever": "dense-mix", "split": "test", "limit": 3}
    assert "none belongs to paper demo-1" in researcher.post("/systems/", choice | {"papers": "demo-1"}).text
    assert "3 slides with bartsumm (not fine-tuned)" in researcher.post("/systems/", choice, follow=True).text
    work()
    assert "3 of 3" in researcher.get("/jobs/").text
    assert set(Output.objects.values_list("item__paper__key", "item__key")) == {
        ("demo-3", key) for key in "012"
    }


@pytest.mark.parametrize("system", SYSTEMS)
def test_an_item_that_a_real_model_fails_on_is_marked(corpus, system, monkeypatch):
    bad, retrieve = corpus.items.with_document().first(), Retriever.retrieve
    monkeypatch.setattr(
        Retriever,
        "retrieve",
        lambda self, request: 1 / 0 if request.title == bad.title else retrieve(self, request),
    )
    version = versions.model_version(corpus.workspace, system)
    runs.start_generation(version, runs.select_items(corpus.workspace, limit=2))
    work()
    assert (version.failures().get().item, version.outputs.count()) == (bad, 2)


def test_training_makes_a_new_version_and_leaves_the_old_outputs(corpus):
    def generate():
        version = versions.model_version(corpus.workspace, "bertsummext")
        runs.start_generation(version, runs.select_items(corpus.workspace, limit=2))
        work()

    generate()
    runs.start_training(corpus.workspace, "bertsummext")
    work()
    assert Job.objects.first().message == "Stored as version 2 of bertsummext."
    generate()
    assert sorted(Output.objects.values_list("version__number", flat=True)) == [1, 1, 2, 2]


def test_generate_starts_its_own_worker_and_a_killed_run_carries_on(tiny_installation):
    run = tiny_installation.run
    for copy in range(2):
        run("corpus", "import", DEMO, "--name", f"copy-{copy}")
    database = sqlite3.connect(tiny_installation.folder / "data" / "d2s.sqlite3", timeout=30)

    def stored():
        return database.execute("SELECT id, item_id FROM generation_output ORDER BY id").fetchall()

    killed = tiny_installation.start("generate", "--system", "bartkeyword")
    before = wait_until(stored, 120)
    killed.process.kill()
    assert len(stored()) < 48

    assert "were already stored" in run("generate", "--system", "bartkeyword").stdout
    assert stored()[: len(before)] == before
    assert len(stored()) == len({item for _, item in stored()}) == 48


def test_generation_on_postgres_and_redis(tiny_installation, postgres, redis):
    tiny_installation.environment |= scaled_out(postgres, redis)
    run = tiny_installation.run
    run("corpus", "import", DEMO)
    run("generate", "--system", "bertsummext", "--paper", "demo-2", "--limit", 2)

    records = list(map(json.loads, run("outputs", "export", "--system", "bertsummext").stdout.splitlines()))
    assert [(each["paper"], each["slide"], each["system"]) for each in records] == [
        ("demo-2", slide, "bertsummext") for slide in "01"
    ]
    assert all(each["text"] for each in records)
    assert not list((tiny_installation.folder / "data").glob("*.sqlite3"))
