"""Generation and training on real workers, with tiny random models in place of the large ones."""

import json
import re
import sqlite3
from html import escape, unescape

import pytest

from annotation import lifecycle
from annotation.rating.lifecycle import add_places, generate_missing
from annotation.rating.models import Slot
from d2s_eval.design.presets import D2S_MODELS, default_design
from d2s_eval.engine.retrieval import Retriever
from d2s_eval.engine.systems import default_settings
from d2s_eval.errors import Refusal
from d2s_eval.jobs import runner
from generation import runs, versions
from generation.models import Output
from tests.building import work
from tests.generation.conftest import DEMO
from tests.services import scaled_out, wait_until


def test_a_study_generates_just_the_slides_that_it_needs(corpus):
    design = default_design("demo", ["bartkeyword", "bartsumm"], "slide", rounds=2, places=2)
    study = lifecycle.create_study(corpus.workspace, "small", design)
    with pytest.raises(Refusal, match=r"4 by bartkeyword"):
        lifecycle.open_study(study)
    generate_missing(study)
    work()
    lifecycle.open_study(study)

    assert add_places(study, 1)
    work()
    assert not add_places(study, 1)
    assert set(Output.objects.values_list("pk", flat=True)) == set(
        Slot.objects.values_list("output", flat=True)
    )
    assert Output.objects.count() == 3 * 2 * 2
    assert all(len(output.provenance["passages"]) == 10 for output in Output.objects.all())


def test_added_places_show_an_empty_output_beside_the_others(corpus):
    design = default_design("demo", ["bartkeyword", "bartsumm", "bertsummext"], "slide", rounds=1, places=1)
    study = lifecycle.create_study(corpus.workspace, "small", design)
    generate_missing(study)
    work()
    lifecycle.open_study(study)
    add_places(study, 1)
    work()
    Output.objects.filter(pk=Output.objects.latest("pk").pk).update(text="")

    add_places(study, 1)
    texts = Slot.objects.filter(round__place__number=2).values_list("output__text", flat=True)
    assert sorted(map(bool, texts)) == [False, True, True]


def test_a_run_is_started_and_watched_from_a_page(corpus, researcher):
    choice = {
        "system": "bartsumm-untrained",
        "corpus": "demo",
        "retriever": "dense-mix",
        "split": "test",
        "limit": 3,
    }
    assert "none belongs to paper demo-1" in researcher.post("/systems/", choice | {"papers": "demo-1"}).text
    assert (
        "3 slides with bartsumm-untrained (not fine-tuned)"
        in researcher.post("/systems/", choice, follow=True).text
    )
    work()
    jobs = researcher.get("/jobs/").text
    assert "3 of 3" in jobs
    link = unescape(re.search('href="([^"]+)">See the outputs', jobs)[1])
    outputs = researcher.get(link).text
    assert re.findall(r'<p class="text" dir="auto">(.*?)</p>', outputs, re.S) == [
        escape(output.text) for output in Output.objects.order_by("item")
    ]
    assert researcher.get(f"{link}0").status_code == 404
    assert set(Output.objects.values_list("item__paper__key", "item__key")) == {
        ("demo-3", key) for key in "012"
    }


@pytest.mark.parametrize("system", D2S_MODELS)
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


def test_a_model_that_cannot_be_downloaded_fails_its_job_with_one_message(corpus, monkeypatch):
    def no_network(*_, **__):
        raise ConnectionError("Connection refused")

    monkeypatch.setattr("d2s_eval.engine.checkpoints.snapshot_download", no_network)
    remote = default_settings("deckwriter") | {"model": "nobody/model", "revision": "0" * 40}
    version = versions.version_of(corpus.workspace, "remote", "model", remote)
    job = runs.start_generation(version, runs.select_items(corpus.workspace, limit=1))
    runner.run(job.pk, "test")
    job.refresh_from_db()
    assert (job.status, Output.objects.count()) == ("failed", 0)
    assert job.message.startswith("The model nobody/model is not on this machine")


def test_a_sample_is_the_same_each_time_and_a_larger_one_holds_it(corpus):
    every, five, nine = (runs.select_items(corpus.workspace, sample=size) for size in (None, 5, 9))
    assert five == runs.select_items(corpus.workspace, sample=5) != every[:5]
    assert set(five) < set(nine) < set(every) == set(runs.select_items(corpus.workspace, sample=1000))


def test_only_the_oracle_is_shown_the_authors_slide(corpus, monkeypatch):
    shown, retrieve = [], Retriever.retrieve
    monkeypatch.setattr(
        Retriever,
        "retrieve",
        lambda self, request: shown.append(request.reference) or retrieve(self, request),
    )
    for retriever in ("bm25", "oracle"):
        version = versions.model_version(corpus.workspace, "bertsummext", retriever)
        runs.start_generation(version, runs.select_items(corpus.workspace, limit=1))
        work()
    assert shown == ["", corpus.items.with_document().first().reference]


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

    assert "had been stored before" in run("generate", "--system", "bartkeyword").stdout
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
