"""Reading judges' tables beside the raters', and adding what they show to the analysis."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from d2s_eval.python_api.tables import ReadingOptions
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.judges import EXPECTED_COLUMNS, Judged, Rated, read_judges
from d2s_eval.readers.ratings import Judgements
from d2s_eval.readers.table_files import name_files
from d2s_eval.readers.tables import Table, parse_table, read_table
from d2s_eval.readers.tables.frames import table_from_frame

Source = Path | pd.DataFrame | tuple[str, bytes]  # The last is an upload's name and content.


def with_judges(
    result: Mapping[str, Any],
    found: Judgements,
    sources: Sequence[Source],
    options: ReadingOptions,
) -> dict[str, Any]:
    """Add the judges in `sources`, if there are any, to the analysis of the raters' tables in `found`."""
    if not sources:
        return dict(result)
    if "labels" in found.frames:
        raise InputError(
            found.name, "holds labels, and judges are set only against ratings of systems' outputs"
        )
    # Imported here, since scipy.stats is slow to load.
    from d2s_eval.stats.judges.assessment import add_judges

    rated, judged, names = Rated.in_frames(found.frames.values()), Judged(), []
    for source in sources:
        table = _table(source, options.get("encoding"))
        own = read_judges(
            table,
            rated,
            columns=options.get("columns") or {},
            scale=options.get("scale") or (),
            missing=options.get("missing") or (),
        )
        judged.add(own, table.name)
        names.append(table.name)
    try:
        result = add_judges(result, found.frames, judged.frames, lengths=judged.lengths, notes=judged.notes)
    except ValueError as error:
        raise InputError(name_files(names), str(error)) from error
    if not result["judging"]["judges"]:
        raise InputError(
            name_files(names),
            f"has no answer to a question that {found.name} has about the same item and system; "
            "name all three as that table does",
        )
    return dict(result)


def _table(source: Source, encoding: str | None) -> Table:
    if isinstance(source, Path):
        return read_table(source, expected=EXPECTED_COLUMNS, encoding=encoding)
    if isinstance(source, tuple):
        return parse_table(*source, expected=EXPECTED_COLUMNS, encoding=encoding)
    return table_from_frame(source)
