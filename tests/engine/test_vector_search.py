"""FAISS in a process of its own, as on macOS. These force that path on any system."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from d2s_eval.engine import vector_search
from d2s_eval.engine.systems import Request, Unavailable, default_settings, load_writer
from tests.installation import ROOT

VECTORS = np.random.default_rng(0).standard_normal((500, 128), dtype=np.float32)  # More than a pipe holds.


@pytest.fixture(autouse=True)
def children(monkeypatch):
    monkeypatch.setattr(vector_search, "NEEDS_OWN_PROCESS", True)
    monkeypatch.setattr(vector_search, "_children", children := {})
    yield children
    for child in children.values():
        child.communicate(timeout=60)  # This closes its input, as the parent's death would.
        assert child.returncode == 0


def assert_finds(query):
    expected = dict(enumerate((VECTORS @ query).tolist()))
    assert vector_search.search(VECTORS, query) == pytest.approx(expected, abs=1e-3)


def test_each_thread_gets_its_own_answer():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(assert_finds, VECTORS[:20]))


def test_a_child_that_died_or_was_interrupted_is_replaced(children, monkeypatch):
    def interrupt(file):
        raise KeyboardInterrupt

    assert_finds(VECTORS[0])
    children[os.getpid()].kill()
    with pytest.raises(Unavailable, match="FAISS has stopped"):
        assert_finds(VECTORS[1])
    with monkeypatch.context() as patch:
        patch.setattr(pickle, "load", interrupt)
        with pytest.raises(KeyboardInterrupt):
            assert_finds(VECTORS[2])
    assert_finds(VECTORS[3])


def test_a_writer_never_imports_faiss_beside_torch(paper, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "faiss", None)
    writer = load_writer(default_settings("bertsummext"), cache_dir=tmp_path)
    [(_, draft)] = writer.write([Request(paper, "Rain")])
    assert len(draft.provenance["passages"]) == 10


def test_the_child_imports_no_torch_and_only_a_search_imports_faiss():
    script = """
import sys, numpy
from d2s_eval.engine import vector_search

assert "faiss" not in sys.modules
vector_search._search_here(numpy.eye(2, dtype="float32"), numpy.ones(2, dtype="float32"))
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
