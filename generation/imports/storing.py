"""Keeping an upload's files for its worker, which may be on another machine."""

from django.core.files.base import ContentFile

from d2s_eval.identifiers.codes import new_code
from generation.imports.batches import delete_in_batches
from generation.imports.staging import working_on
from generation.models import Upload

PART_BYTES = 4_000_000  # A larger write would hold up raters on SQLite.


def save_part(upload: Upload, name: str, content: bytes) -> int:
    """Store a file under a name, in place of any that has it, and return its size."""
    delete_in_batches(upload.parts.filter(name=name), 1)
    for number, start in enumerate(range(0, len(content) or 1, PART_BYTES)):
        with working_on(upload):
            piece = ContentFile(content[start : start + PART_BYTES], new_code())
            upload.parts.create(name=name, number=number, file=piece)
    return len(content)


def load_part(upload: Upload, name: str) -> bytes:
    return b"".join(part.read() for part in upload.parts.filter(name=name).order_by("number"))
