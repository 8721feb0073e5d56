"""Systems beyond our own: checkpoints, chat models and other packages'."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from d2s_eval.engine import systems
from d2s_eval.errors import Refusal
from d2s_eval.jobs import runner
from d2s_eval.jobs.models import Job
from generation import added_systems, runs, versions
from generation.models import Output
from tests.services import free_port, is_listening, wait_until
from tests.tiny_models import tiny_bart

KEY = "sk-never-shown"
SMALL_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PLUGIN = """
from d2s_eval.engine.systems import Draft, SystemSpec

SPEC = SystemSpec("Repeats the title.", "parrot:Parrot", {"times": 2}, retrieves=False)

class Parrot:
    batch_size = 1

    def __init__(self, settings, runtime, cache_dir):
        self.times = settings["times"]

    def write(self, requests):
        return enumerate(Draft(request.title * self.times, {}) for request in requests)
"""


def generate(corpus, system, limit=1):
    """Returns the job, however it ended."""
    version = versions.model_version(corpus.workspace, system)
    job = runs.start_generation(version, runs.select_items(corpus.workspace, limit=limit))
    runner.run(job.pk, "test")
    return Job.objects.get(pk=job.pk)


def test_a_real_server_with_a_small_model(corpus, monkeypatch, tmp_path):
    port = free_port()
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(
            command, stdout=log, stderr=log, env=os.environ | {"OMP_NUM_THREADS": "1"}
        ) as server,
    ):
        try:
            monkeypatch.setenv("D2S_CHAT_LOCAL_URL", f"http://127.0.0.1:{port}/v1")
            monkeypatch.setitem(systems.KINDS["chat"].settings["options"], "max_tokens", 6)
            prompt = "{context}\n\nSay in one short sentence what this text is about."
            added_systems.add_chat(corpus.workspace, "small", "local", SMALL_CHAT_MODEL, prompt)
            wait_until(lambda: is_listening(port) or server.poll() is not None, 120)
            job = generate(corpus, "small")
        finally:
            server.terminate()
    assert (job.status, job.message) == (Job.Status.DONE, ""), (tmp_path / "log").read_text()
    assert len(Output.objects.get().text.split()) > 3
    assert SMALL_CHAT_MODEL in Output.objects.get().provenance["answered_by"]


def test_a_folder_is_a_system_until_its_weights_change(corpus, tiny_folder, tmp_path, monkeypatch):
    shutil.copytree(tiny_folder / "bart", tmp_path / "mine")
    monkeypatch.chdir(tmp_path)
    call_command("systems", "add-checkpoint", "mine", "mine")
    monkeypatch.chdir("/")
    generate(corpus, "mine")
    assert Output.objects.get().text
    assert "mine" in versions.available_versions(corpus)

    tiny_bart(seed=1).save_pretrained(tmp_path / "mine")
    assert "has changed" in generate(corpus, "mine", limit=2).message
    assert added_systems.add_checkpoint(corpus.workspace, "mine", str(tmp_path / "mine")).number == 2


def test_a_removed_system_keeps_its_outputs_and_can_be_added_again(corpus, tiny_folder):
    workspace, bart = corpus.workspace, str(tiny_folder / "bart")
    added_systems.add_checkpoint(workspace, "mine", bart)
    generate(corpus, "mine")

    call_command("systems", "remove", "mine")

    assert "mine" not in versions.Models(workspace).ready
    assert versions.written_versions(corpus)["mine"].outputs.count() == 1
    with pytest.raises(Refusal, match="not a system that was added"):
        added_systems.remove_system(workspace, "bartsumm")
    assert added_systems.add_checkpoint(workspace, "mine", bart).number == 1


def test_what_cannot_be_added_is_refused(corpus, tiny_folder):
    workspace, bart = corpus.workspace, str(tiny_folder / "bart")
    versions.people_version(workspace)
    for name in ("bartsumm", "human", "mine-bm25"):
        with pytest.raises(Refusal, match="belongs to another system"):
            added_systems.add_checkpoint(workspace, name, bart)
    with pytest.raises(Refusal, match="bert model, not a sequence-to-sequence one"):
        added_systems.add_checkpoint(workspace, "mine", str(tiny_folder / "bert"))
    with pytest.raises(systems.Unavailable, match="neither a checkpoint's folder nor"):
        added_systems.add_checkpoint(workspace, "mine", "./no/such/folder")
    with pytest.raises(Refusal, match="must hold"):
        added_systems.add_checkpoint(workspace, "mine", bart, "Write about {title}")
    with pytest.raises(Refusal, match="short name") as refusal:
        added_systems.add_chat(workspace, "mine", f"http://{KEY}@127.0.0.1/v1", "small")
    assert KEY not in str(refusal.value)
    assert not workspace.systems.filter(name="mine").exists()


def test_another_package_adds_a_system_by_its_entry_point(corpus, tmp_path, monkeypatch, request):
    (tmp_path / "parrot.py").write_text(PLUGIN)
    (info := tmp_path / "parrot-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: parrot\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[d2s_eval.systems]\nparrot = parrot:SPEC\nbartsumm = parrot:SPEC\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    systems._of_other_packages.cache_clear()
    request.addfinalizer(systems._of_other_packages.cache_clear)

    generate(corpus, "parrot")
    assert Output.objects.get().text == Output.objects.get().item.title * 2
    assert "BART" in systems.installed_systems()["bartsumm"].description
