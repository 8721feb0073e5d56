"""Reading a number as people, spreadsheets and survey tools write it."""

import re

_NARROW = {0xFF01 + offset: ord("!") + offset for offset in range(94)}
_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)(e(-\d+|\+?0*[0-2]|\+?0))?")
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([ ,.'’])\d{3}(?:\2\d{3})?)(?:(?!\2)[.,](\d+))?")
# Survey tools write "5 - Agree", "5 (agree)", "5 stars" or "Agree (5)".
_NUMBER_AND_WORDS = re.compile(
    r"([+-]?\d{1,3})(?: ?[-–—=:.)(] ?[^\W\d]\D*| stars?| points?)|[^\W\d]\D*\(([+-]?\d{1,3})\)"
)
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")


def plain(cell: str) -> str:
    """Return the cell without differences of case, spacing and width."""
    return " ".join(cell.translate(_NARROW).split()).casefold()


def as_number(cell: str, *, decimal_mark: str = "") -> float | None:
    """Read a number, or return None. "85%" is 85, and "1,250" is 1.25 unless the decimal mark is the other one."""
    text = _bare(cell)
    groups_thousands = decimal_mark and doubtful_mark(cell) not in ("", decimal_mark)
    if _NUMBER.fullmatch(text) and not groups_thousands:
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    worded = _NUMBER_AND_WORDS.fullmatch(text)
    return float(worded[1] or worded[2]) if worded else None


def doubtful_mark(cell: str) -> str:
    """Return the comma or point of a number such as "1,250", which may mark either decimals or thousands."""
    found = _MAYBE_THOUSANDS.fullmatch(_bare(cell))
    return found[1] if found else ""


def certain_decimal_mark(cell: str) -> str:
    """Return the comma or point of a number in which it can only mark decimals."""
    found = re.fullmatch(r"[+-]?[\d ,.'’]*([.,])\d+", text := _bare(cell))
    return found[1] if found and text.count(found[1]) == 1 and not doubtful_mark(cell) else ""


def is_percentage(cell: str) -> bool:
    return plain(cell).endswith("%")


def _bare(cell: str) -> str:
    return plain(cell).removeprefix("'").replace("−", "-").removesuffix("%").rstrip()
