"""Reading a paper or a deck in a child process, so that no file can hang, crash or bloat its caller."""

import os
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeVar

from pydantic import ConfigDict, TypeAdapter, with_config

from d2s_eval.readers.documents import AuthorSlide, Paper
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.filenames import Kind, check_suffix, kind_of

MAX_SECONDS = 600
MAX_MEMORY = 3 * 10**9
AS_JSON = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")


class Limited(Protocol):
    """Work on a user's file, with its limits."""

    @property
    def name(self) -> str: ...
    @property
    def seconds(self) -> int: ...
    @property
    def memory(self) -> int: ...


Asked = TypeVar("Asked", bound=Limited)
Result = TypeVar("Result")


@with_config(AS_JSON)
@dataclass(frozen=True)
class Request:
    path: Path
    kind: Kind | None = None  # By default, it is told from the file.
    figures: dict[str, bytes] = field(default_factory=dict)  # For a deck: its paper's, by name.
    with_page_images: bool = False
    seconds: int = MAX_SECONDS
    memory: int = MAX_MEMORY

    @property
    def name(self) -> str:
        return self.path.name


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
    check_suffix(request.path.name)
    return run_isolated(__name__, REQUEST.dump_json(request), ANSWER, request)


def run_isolated(module: str, sent: bytes, answers: TypeAdapter[Result | str], request: Limited) -> Result:
    """Run a module that calls `answer_parent`, and return its result, or raise `InputError`."""
    with TemporaryDirectory(prefix="d2s-reading-") as folder:
        answer = Path(folder) / "answer.json"
        with subprocess.Popen(
            [sys.executable, "-P", "-m", module, answer],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            process_group=0,
        ) as child:
            try:
                _, errors = child.communicate(sent, request.seconds)
            except subprocess.TimeoutExpired:
                cause = f"took more than the limit of {request.seconds} seconds to read"
                raise InputError(request.name, cause) from None
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)  # Whatever the child started ends with it.
        if child.returncode:
            last_words = errors.decode(errors="replace").strip().rpartition("\n")[2][:200]
            cause = f"is broken, or needs more than {request.memory / 1e9:g} GB of memory: reading it crashed"
            raise InputError(request.name, f"{cause} ({last_words or f'status {child.returncode}'})")
        result = answers.validate_json(answer.read_bytes())
    if isinstance(result, str):
        raise InputError(request.name, result)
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


def answer_parent(
    requests: TypeAdapter[Asked], work: Callable[[Asked], Result], answers: TypeAdapter[Result | str]
) -> None:
    """Be the child of `run_isolated`: take on the request's limits, do the work, and write the answer."""
    request = requests.validate_json(sys.stdin.buffer.read())
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # The child stops itself, in case its parent is gone.
    resource.setrlimit(resource.RLIMIT_CPU, (request.seconds + 5,) * 2)
    if sys.platform == "linux":  # macOS does not enforce this limit.
        resource.setrlimit(resource.RLIMIT_DATA, (request.memory,) * 2)
    answer: Result | str
    try:
        answer = work(request)
    except InputError as error:
        answer = str(error).removeprefix(f"{PurePath(request.name).name}: ")
    except MemoryError:
        answer = f"needs more than the limit of {request.memory / 1e9:g} GB of memory to read"
    Path(sys.argv[1]).write_bytes(answers.dump_json(answer))


if __name__ == "__main__":
    answer_parent(REQUEST, read_document, ANSWER)
