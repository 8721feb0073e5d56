"""Turning a table's bytes into lines of text."""

import codecs
import io
from collections.abc import Iterator
from itertools import chain

from charset_normalizer import from_bytes

from readers.errors import InputError

BYTE_ORDER_MARK = "\ufeff"


def find_encoding(name: str, content: bytes, given: str | None) -> str:
    """The name of an encoding that decodes all of `content`."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(name, "is a workbook or an archive, not text; save it as .xlsx or as CSV")
    encoding = given or "utf-8"
    try:
        io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeDecodeError as error:
        # Being messy is no evidence against an encoding here: tables are full of symbols.
        match = from_bytes(content, cp_isolation=["utf_16", "cp1252"], threshold=float("inf")).best()
        if given or match is None or (match.encoding == "cp1252" and _is_mostly_utf8(content)):
            line = content.count(b"\n", 0, error.start) + 1
            cause = f"line {line} is not valid {encoding} text; save the file as UTF-8"
            raise InputError(name, cause) from error
        encoding = match.encoding
    except (LookupError, UnicodeError) as error:
        raise InputError(name, f"cannot be read as {encoding!r} ({error})") from error
    return codecs.lookup(encoding).name


def _is_mostly_utf8(content: bytes) -> bool:
    """Reading damaged UTF-8 as cp1252 would garble every accent that is still whole."""
    # In cp1252, É or ß before a quote or a dash happens to be valid UTF-8 for a very rare letter.
    readable = content.translate(None, "Éß".encode("cp1252")).decode(errors="ignore")
    whole = len(readable) - len(readable.encode("ascii", errors="ignore"))
    return whole >= len(content) - len(readable.encode())


def text_lines(content: bytes, encoding: str) -> Iterator[str]:
    """The lines, without a byte order mark and with every kind of line end made a newline."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding)
    return chain([text.readline().lstrip(BYTE_ORDER_MARK)], text)
