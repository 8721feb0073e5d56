"""Exact inner-product search with FAISS. Imports no torch.

On macOS, the wheels of faiss and torch each bundle an OpenMP runtime, and a process that loads both can crash.
OpenMP's advice is one runtime a process, so there FAISS runs in a child process.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from d2s_eval.engine.systems import Unavailable

Vectors = NDArray[np.float32]
Scores = dict[int, float]

NEEDS_OWN_PROCESS = sys.platform == "darwin"

_children: dict[int, subprocess.Popen[bytes]] = {}  # By parent, so that a fork shares no pipe.
_lock = Lock()


def search(vectors: Vectors, query: Vectors) -> Scores:
    """Return each row's inner product with the query, by row number."""
    return _search_in_child(vectors, query) if NEEDS_OWN_PROCESS else _search_here(vectors, query)


def _search_here(vectors: Vectors, query: Vectors) -> Scores:
    import faiss

    index = faiss.IndexFlatIP(vectors.shape[1])  # A flat index is only a copy, so none is kept.
    index.add(vectors)
    scores, rows = index.search(query[None], index.ntotal)
    return dict(zip(rows[0].tolist(), scores[0].tolist(), strict=True))


def _search_in_child(vectors: Vectors, query: Vectors) -> Scores:
    with _lock:
        child = _children.pop(os.getpid(), None) or _start_child()
        assert child.stdin
        assert child.stdout
        try:
            pickle.dump((vectors, query), child.stdin)
            child.stdin.flush()
            scores: Scores = pickle.load(child.stdout)
        except BaseException as error:  # After Ctrl-C too, or the next search would read this one's answer.
            child.kill()
            child.communicate()
            if isinstance(error, OSError | EOFError | pickle.UnpicklingError):
                raise Unavailable("The process that runs FAISS has stopped. Try again.") from error
            raise
        _children[os.getpid()] = child
        return scores


def _start_child() -> subprocess.Popen[bytes]:
    """Start it without `multiprocessing`, whose children import the parent's main module, and so torch."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # Ctrl-C is for the parent. The child ends when its input closes.
    )


def _serve() -> None:
    with suppress(EOFError):
        while True:
            pickle.dump(_search_here(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
