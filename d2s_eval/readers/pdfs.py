"""Opening a user's PDF, or saying why it cannot be opened."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from pypdfium2 import PdfDocument, PdfiumError, raw

from d2s_eval.readers.errors import InputError

MAX_PDF_BYTES = 100_000_000
MAX_PAGES = 500


@contextmanager
def open_pdf(path: Path) -> Iterator[PdfDocument]:
    """Open a PDF, and raise `InputError` for damage, even on a later page. PDFium is not thread-safe."""
    content = read_bytes(path, MAX_PDF_BYTES)
    try:
        with closing(PdfDocument(content)) as pdf:
            if len(pdf) > MAX_PAGES:
                raise InputError(path.name, f"has too many pages: {len(pdf):,}, and the limit is {MAX_PAGES}")
            yield pdf
    except PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(path.name, "is encrypted; save a copy without its password") from error
        raise InputError(path.name, "is broken, or is not a PDF; download or export it again") from error


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(path.name, f"cannot be opened ({error.strerror})") from error
    if len(content) > limit:
        raise InputError(path.name, f"is too large: the limit is {limit // 10**6} MB")
    return content
