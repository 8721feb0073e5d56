"""Turning a table's bytes into lines of text."""

import codecs
import io
import math
from collections.abc import Iterator
from itertools import chain

from charset_normalizer import CharsetMatch, from_bytes

from d2s_eval.readers.errors import Advice, InputError

BYTE_ORDER_MARK = "\ufeff"
UNICODE = ("utf_8", "utf_16")
ACCEPTED = (*UNICODE, "cp1252")
# These are told apart too unreliably to be used unasked. A file that fits one of them better is refused.
RIVALS = ("cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "gb18030", "big5", "cp932", "cp949")


def find_encoding(name: str, content: bytes, given: str | None) -> str:
    """Return the name of an encoding that decodes all of `content`."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(name, "is a workbook or an archive, not text; save it as .xlsx or as CSV")
    return codecs.lookup(_checked(name, content, given) if given else _detected(name, content)).name


def _detected(name: str, content: bytes) -> str:
    matches = from_bytes(
        content,
        steps=64,
        chunk_size=4096,
        threshold=math.inf,  # Tables are full of symbols, so only a less messy reading counts against one.
        cp_isolation=[*ACCEPTED, *RIVALS],
        preemptive_behaviour=False,  # A cell may well quote a web page's "charset=".
    )
    readings = [(encoding, match) for match in matches for encoding in match.could_be_from_charset]
    likeliest, _ = min(readings, key=lambda reading: _rank(*reading), default=("", None))
    if likeliest in ACCEPTED:
        return likeliest
    cause = "is not plainly UTF-8, UTF-16 or Windows-1252 text; save the file as UTF-8"
    raise InputError(name, cause, advice=[Advice("or name its encoding", "encoding")])


def _rank(encoding: str, match: CharsetMatch) -> tuple[bool, float, float, bool]:
    """Put valid Unicode first, then the library's own measures. Windows-1252 wins a tie."""
    return encoding not in UNICODE, match.chaos, -match.coherence, encoding not in ACCEPTED


def _checked(name: str, content: bytes, encoding: str) -> str:
    try:
        io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(name, f"line {line} is not valid {encoding} text; save the file as UTF-8") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(name, f"cannot be read as {encoding!r} ({error})") from error
    return encoding


def text_lines(content: bytes, encoding: str) -> Iterator[str]:
    """Decode the lines, dropping a byte order mark and making every kind of line end a newline."""
    text = io.TextIOWrapper(io.BytesIO(content), encoding)
    return chain([text.readline().lstrip(BYTE_ORDER_MARK)], text)
