"""Decks, posters and images in, and pictures of their pages out. The work is done in a child process."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from d2s_eval.readers.isolation import MAX_MEMORY, MAX_SECONDS, run_isolated


@dataclass(frozen=True)
class Request:
    name: str  # What messages call the files.
    paths: Sequence[Path]  # One deck, or the files of its pages in order.
    folder: Path  # An empty folder for the pictures.
    seconds: int = MAX_SECONDS
    memory: int = MAX_MEMORY


@dataclass(frozen=True)
class RenderedPage:
    width: int
    height: int
    text: str
    files: dict[str, Path]  # By size: "image", "thumbnail" and, for a poster, "large".


@dataclass(frozen=True)
class Rendered:
    pages: list[RenderedPage]
    notes: list[str]  # What the pictures lack.


REQUEST = TypeAdapter(Request)
ANSWER: TypeAdapter[Rendered | str] = TypeAdapter(Rendered | str)  # A string is the cause of a refusal.


def render_isolated(request: Request) -> Rendered:
    """Render the files under limits of time and memory, or raise `InputError`."""
    module = f"{__name__}.rendering"
    return run_isolated(module, REQUEST.dump_json(request), ANSWER, request)
