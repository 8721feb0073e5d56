"""How large a file may be."""

from d2s_eval.readers.errors import InputError

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 20_000_000


def last_allowed_row(name: str, columns: int) -> int:
    """Return the highest row number that a table of this width may reach."""
    if columns > MAX_COLUMNS:
        raise InputError(name, f"has more than the limit of {MAX_COLUMNS:,} columns")
    return min(MAX_ROWS, MAX_CELLS // max(columns, 1))


def check_size(name: str, rows: int, columns: int) -> None:
    if rows > last_allowed_row(name, columns):
        raise InputError(name, f"has more than the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells")
