"""Reading a paper or a deck in a child process, so that no file can hang, crash or bloat its caller."""

import os
import resource
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pydantic import ConfigDict, TypeAdapter, with_config

from d2s_eval.readers.documents import AuthorSlide, Paper
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.filenames import Kind, check_suffix, kind_of

MAX_SECONDS = 600
MAX_MEMORY = 3 * 10**9
AS_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")


@with_config(AS_JSON)
@dataclass(frozen=True)
class Request:
    path: Path
    kind: Kind | None = None  # By default, it is told from the file.
    figures: dict[str, bytes] = field(default_factory=dict)  # For a deck: its paper's, by name.
    with_page_images: bool = False
    seconds: int = MAX_SECONDS
    memory: int = MAX_MEMORY


@with_config(AS_JSON)
@dataclass(frozen=True)
class Reading:
    kind: Kind
    summary: dict[str, Any]
    images: dict[str, bytes]  # A paper's figures by name, or a deck's pages by number.
    paper: Paper | None = None
    slides: tuple[AuthorSlide, ...] = ()


REQUEST = TypeAdapter(Request)
ANSWER: TypeAdapter[Reading | str] = TypeAdapter(Reading | str)  # A string is the cause of a refusal.


def read_isolated(request: Request) -> Reading:
    name = request.path.name
    check_suffix(name)
    with TemporaryDirectory(prefix="d2s-reading-") as folder:
        answer = Path(folder) / "answer.json"
        try:
            child = subprocess.run(
                [sys.executable, "-P", "-m", __name__, answer],
                input=REQUEST.dump_json(request),
                env=os.environ | ONE_THREAD,
                capture_output=True,
                timeout=request.seconds,
            )
        except subprocess.TimeoutExpired:
            raise InputError(name, f"took more than the limit of {request.seconds} seconds to read") from None
        if child.returncode:
            last_words = child.stderr.decode(errors="replace").strip().rpartition("\n")[2][:200]
            cause = f"is broken, or needs more than {request.memory / 1e9:g} GB of memory: reading it crashed"
            raise InputError(name, f"{cause} ({last_words or f'status {child.returncode}'})")
        result = ANSWER.validate_json(answer.read_bytes())
    if isinstance(result, str):
        raise InputError(name, result)
    return result


def read_document(request: Request) -> Reading:
    """Read a document in this process, with no limits. Only the child process imports the readers."""
    from d2s_eval.readers.decks import is_deck, read_deck

    path = request.path
    if (request.kind or kind_of(path.name) or (Kind.DECK if is_deck(path) else Kind.PAPER)) == Kind.DECK:
        deck = read_deck(path, request.figures, with_images=request.with_page_images)
        images = {str(number): image for number, image in deck.images.items()}
        return Reading(Kind.DECK, deck.summary(), images, slides=deck.slides)
    from d2s_eval.readers.papers import read_paper

    paper = read_paper(path)
    return Reading(Kind.PAPER, paper.summary(), paper.images, paper=paper.paper)


def _answer(request: Request) -> Reading | str:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(
        resource.RLIMIT_CPU, (request.seconds + 5,) * 2
    )  # The child stops itself, in case its parent is gone.
    if sys.platform == "linux":  # macOS does not enforce this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (request.memory,) * 2)
    try:
        return read_document(request)
    except InputError as error:
        return str(error).removeprefix(f"{request.path.name}: ")
    except MemoryError:
        return f"needs more than the limit of {request.memory / 1e9:g} GB of memory to read"


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(ANSWER.dump_json(_answer(REQUEST.validate_json(sys.stdin.buffer.read()))))
