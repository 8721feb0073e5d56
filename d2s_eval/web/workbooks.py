"""Writing a table as an XLSX workbook, in flat memory. No cell is ever a formula."""

import math
import pickle
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from tempfile import TemporaryFile
from typing import Any, BinaryIO

Row = Sequence[Any]

ROWS_A_SHEET = 1_048_575  # Excel's limit, less the header.
LONGEST_TEXT = 32_767  # Excel's limit, in UTF-16 units.
CUT = " [cut short: the CSV has all of it]"


def write_workbook(file: BinaryIO, header: Sequence[str], chunks: Iterable[Sequence[Row]]) -> None:
    """Write the rows under their header, on as many sheets as they take."""
    from rustpy_xlsxwriter import write_worksheets  # Imported here to keep start-up quick.

    with TemporaryFile() as spool:  # The sheets must be listed beforehand, so the rows are counted first.
        sizes = []
        for chunk in chunks:
            pickle.dump(_fitted(chunk), spool)
            sizes.append(len(chunk))
        spool.seek(0)
        # The header is made of a row's keys, so a table with no rows gets a blank one.
        rows = chain.from_iterable(pickle.load(spool) for _ in sizes) if sizes else [[None] * len(header)]
        records: Iterator[dict[str, Any]] = (dict(zip(header, row, strict=True)) for row in rows)
        sheets = range(max(1, math.ceil(sum(sizes) / ROWS_A_SHEET)))
        write_worksheets([(f"Sheet{number + 1}", islice(records, ROWS_A_SHEET)) for number in sheets], file)


def _fitted(rows: Sequence[Row]) -> Sequence[Row]:
    """Shorten each text that a cell cannot hold, and say so in it."""
    cut = {
        cell: units[: 2 * (LONGEST_TEXT - len(CUT))].decode("utf-16-le", "ignore") + CUT
        for cell in set(chain(*rows))
        if isinstance(cell, str) and len(units := cell.encode("utf-16-le")) > 2 * LONGEST_TEXT
    }
    return [[cut.get(cell, cell) for cell in row] for row in rows] if cut else rows
