"""Finding, pinning and running the checkpoints that we download or are given."""

import json
import shutil
from functools import partial

import pytest
from huggingface_hub import constants, hf_hub_download, snapshot_download

from d2s_eval.engine import checkpoints
from d2s_eval.engine.files import file_sha256, sha256
from d2s_eval.engine.seq2seq import describe_checkpoint
from d2s_eval.engine.systems import (
    KINDS,
    SYSTEMS,
    Request,
    Unavailable,
    default_retriever,
    default_settings,
    load_writer,
)
from tests.services import free_port

REMOTE = {"model": "nobody/model", "revision": "0" * 40}


@pytest.fixture
def folder(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder / "bart", tmp_path / "mine")


def settings_for(folder):
    pinned = describe_checkpoint(str(folder))
    return {
        "system": "seq2seq",
        **KINDS["seq2seq"].settings,
        **pinned,
        "retriever": default_retriever("bm25"),
    }


def write(settings, paper, cache_dir):
    [(_, draft)] = load_writer(settings, cache_dir=cache_dir).write([Request(paper, "Watering")])
    return draft.text


def change(path, **values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


@pytest.mark.parametrize(
    "values",
    [
        {"max_new_tokens": 3},
        {"min_new_tokens": 60, "max_new_tokens": 80},
        {"max_length": 4, "max_time": 1e-9},
        {"num_beams": 2, "num_return_sequences": 2, "return_dict_in_generate": True},
    ],
)
def test_a_checkpoints_own_generation_config_does_not_change_our_lengths(folder, paper, tmp_path, values):
    before = write(settings_for(folder), paper, tmp_path)
    change(folder / "generation_config.json", _from_model_config=False, **values)
    assert write(settings_for(folder), paper, tmp_path) == before


@pytest.mark.parametrize("name", ["generation_config.json", "tokenizer.json"])
def test_the_generation_config_and_the_tokenizer_belong_to_the_version(folder, paper, tmp_path, name):
    settings = settings_for(folder)
    change(folder / name, version="other")
    assert settings_for(folder) != settings
    with pytest.raises(Unavailable, match="has changed"):
        write(settings, paper, tmp_path)


def test_a_folder_that_was_pinned_by_its_weights_alone_still_writes(folder, paper, tmp_path):
    files = (folder / "config.json", folder / "model.safetensors")
    earlier = settings_for(folder) | {"contents": sha256("".join(map(file_sha256, files)).encode())}
    del earlier["configuration"]
    assert write(earlier, paper, tmp_path) == write(settings_for(folder), paper, tmp_path)


@pytest.fixture
def no_network(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    closed = f"http://127.0.0.1:{free_port()}"
    for download in (hf_hub_download, snapshot_download):
        monkeypatch.setattr(checkpoints, download.__name__, partial(download, endpoint=closed))
    monkeypatch.setattr("huggingface_hub.utils._http.time.sleep", lambda _: None)


@pytest.mark.parametrize("name", [name for name, spec in SYSTEMS.items() if "model" in spec.settings])
def test_a_model_that_cannot_be_downloaded_is_named_in_one_message(no_network, paper, tmp_path, name):
    with pytest.raises(Unavailable, match="nobody/model is not on this machine, and could not be downloaded"):
        write(default_settings(name) | REMOTE, paper, tmp_path)


def test_a_checkpoint_cannot_be_added_or_half_loaded_without_the_network(no_network, tmp_path):
    with pytest.raises(Unavailable, match="could not be downloaded"):
        describe_checkpoint(REMOTE["model"])
    snapshot = tmp_path / "hub" / "models--nobody--model" / "snapshots" / REMOTE["revision"]
    snapshot.mkdir(parents=True)
    (snapshot / "config.json").write_text("{}")
    with pytest.raises(Unavailable, match="could not be downloaded"):
        checkpoints.Checkpoint(**REMOTE).folder()
