"""Opening a user's PPTX file as an archive, within limits."""

import io
import zipfile

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import MAX_UNPACKED_BYTES
from d2s_eval.readers.pdfs import MAX_PAGES

OLD_OFFICE_FILE = b"\xd0\xcf\x11\xe0"  # An encrypted PPTX is wrapped in one.


def open_archive(name: str, content: bytes) -> zipfile.ZipFile:
    if content.startswith(OLD_OFFICE_FILE):
        raise InputError(name, "is encrypted, or is an old .ppt file; save it as PPTX without a password")
    return zipfile.ZipFile(io.BytesIO(content))


def check_archive(name: str, content: bytes) -> None:
    with open_archive(name, content) as archive:
        if sum(member.file_size for member in archive.infolist()) > 2 * MAX_UNPACKED_BYTES:
            limit = 2 * MAX_UNPACKED_BYTES // 10**6
            raise InputError(name, f"unpacks to more than the limit of {limit} MB; save it as PDF")


def check_slide_count(name: str, slides: int) -> None:
    if slides > MAX_PAGES:
        raise InputError(name, f"has more than the limit of {MAX_PAGES} slides")
