"""Making a table of a pandas data frame, so that it is read by the same rules as a file."""

import pandas as pd
from pandas.api.types import is_float_dtype, is_integer_dtype

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.limits import check_size
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import fold

NAME = "the data frame"


def table_from_frame(frame: pd.DataFrame) -> Table:
    """Turn every cell into text. The named levels of the index become columns.

    Rows keep the frame's own numbers where it has them, and are otherwise numbered from 0.
    """
    if levels := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(levels)
    if not (is_integer_dtype(frame.index) and frame.index.is_unique):
        frame = frame.reset_index(drop=True)
    check_size(NAME, *frame.shape)
    columns: dict[str, pd.Series[str]] = {}
    for label, cells in frame.items():
        name = " ".join(map(str, label if isinstance(label, tuple) else [label])).strip()
        if fold(name) in map(fold, columns):
            raise InputError(NAME, f"two columns are named {name!r}; rename one")
        text = cells.astype(str).where(cells.notna(), "")
        columns[name] = text.str.removesuffix(".0") if is_float_dtype(cells) else text
    rows = pd.DataFrame(columns, index=frame.index, dtype=str).rename_axis("row")
    return Table(NAME, "", rows[rows.ne("").any(axis=1)])
