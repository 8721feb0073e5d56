"""`d2s_eval.analyze`, and its result."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from json import dumps
from os import PathLike
from pathlib import Path
from typing import Any, cast

import pandas as pd

from d2s_eval.python_api.judges import with_judges
from d2s_eval.python_api.reports import FilePath, ImageFormat, Reportable
from d2s_eval.python_api.tables import ReadingOptions, analyse_table, list_files, read_rule, read_sources
from d2s_eval.readers.errors import PARAMETERS, InputError, advice_naming
from d2s_eval.readers.tables.reading import Reading
from d2s_eval.stats.report import build_report
from d2s_eval.stats.report.manuscript import methods_of
from d2s_eval.stats.schema import PairVerdict, deciding_test
from d2s_eval.stats.sequential.rule import Rule

Tables = pd.DataFrame | FilePath | Iterable[pd.DataFrame | FilePath]

STANDINGS = ("dimension", "system", "estimate", "raw", "ci_low", "ci_high")
VERDICTS = ("dimension", "a", "b", "outcome", "estimate", "ci_low", "ci_high", "p", "untested")
EFFECTS_AND_NEEDS = ("d", "superiority", "limit", "more_raters", "more_sources")
RANKS = ("dimension", "system", "best_rank", "worst_rank", "groups")
_NUMBERS = ("estimate", "raw", "ci_low", "ci_high", "p", "d", "superiority", "more_raters", "more_sources")


class TableAnalysis(Reportable):
    """The analysis of some tables, or of a study. `json` holds every number.

    `reading` says which columns were used, and is empty for a study, whose `procedure` opens the Methods text.
    """

    def __init__(
        self,
        title: str,
        json: dict[str, Any],
        labels: Mapping[str, str],
        *,
        reading: Reading | None = None,
        sources: Sequence[Path] = (),
        procedure: Sequence[str] = (),
    ) -> None:
        super().__init__(title, json, build_report(json, labels=labels, procedure=procedure), sources)
        self.reading = reading or Reading("", {}, [], [])
        self.labels = labels

    @property
    def methods(self) -> str:
        """The Methods text, for a paper. A table of labels has none."""
        return methods_of(self.report)

    @cached_property
    def standings(self) -> pd.DataFrame:
        """Each dimension's systems, best first. `estimate` is adjusted for raters and items, and `raw` is not."""
        return self._frame(self._rows("standings"), STANDINGS)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """Each system's range of ranks. Systems that share a letter in `groups` were not told apart."""
        return self._frame(self._rows("ranks"), RANKS)

    @cached_property
    def verdicts(self) -> pd.DataFrame:
        """Each pair's `outcome`. The estimate (a minus b), interval and p are those of the test behind it."""
        return self._frame(
            [_flat_verdict(row) for row in self._rows("verdicts")], (*VERDICTS, *EFFECTS_AND_NEEDS)
        )

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The standings within each `group` of the column that `by` named. Without `by`, it is empty."""
        rows = [
            {"group": group["group"], "dimension": name, **row}
            for group in (self.json.get("by") or {}).get("groups", ())
            for name, standings in group["standings"].items()
            for row in standings
        ]
        return self._frame(rows, ("group", *STANDINGS))

    def __repr__(self) -> str:
        tables = [
            frame.round(3).to_string(index=False)
            for frame in (self.standings, self.verdicts, self.groups)
            if len(frame)
        ]
        return "\n\n".join(["\n".join(self.reading.sentences), *tables])

    def _draw(self, name: str, format: ImageFormat) -> bytes:
        from d2s_eval.stats.figures import render_figure  # Imported here, since matplotlib is slow to load.

        return render_figure(self.json, name, format, labels=self.labels)

    def _rows(self, key: str) -> list[dict[str, Any]]:
        dimensions = self.json.get("dimensions", {})  # A table of labels has none.
        return [{"dimension": name, **row} for name, each in dimensions.items() for row in each[key]]

    def _frame(self, rows: list[dict[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
        frame = pd.DataFrame(rows, columns=list(columns))
        frame = frame.astype({column: float for column in columns if column in _NUMBERS})
        return frame.assign(trial=self.json["trial"]) if self.json.get("trial") else frame


def analyze(
    data: Tables,
    *,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    systems: str | Iterable[str] = (),
    scale: str | Iterable[str | float] = (),
    missing: str | float | Iterable[str | float] = (),
    by: str = "",
    difference: float | Mapping[str, float] | None = None,
    stopping: Rule | Mapping[str, Any] | FilePath | None = None,
    judges: Tables = (),
    mixed: bool = True,
    encoding: str | None = None,
) -> TableAnalysis:
    """Compare systems on tables of human judgements, or measure agreement on labels.

    Args:
        data: A data frame, the path of a file or folder, or a list of those. They hold scores, answers of yes
            or no, choices between two systems, best and worst picks, ranks, options or error spans, in any mix,
            or else labels.
        columns: The column for each role that is not recognised, such as `{"rater": "WorkerId"}`. "score" may
            list several.
        systems: In a wide table, the systems' columns.
        scale: The scale's words, lowest first, or its numbers, or its two ends. For choices it gives their
            codes, and for errors their weights.
        missing: The codes or words that stand for no answer, such as 99 or "skip".
        by: A column whose groups each get their own standings.
        difference: The smallest difference that matters, which makes the verdict "equivalent" possible: in points
            or, for choices and options, as a share. One number is for the questions of the first one's type, and
            a dictionary gives one for each question.
        stopping: The rule of a study in stages, its fields, or a JSON file of them. An export that states its
            rule needs none.
        judges: Tables of models' or metrics' answers about the same outputs, to hold against the raters'.
        mixed: False skips the mixed model, and then no verdict can be "holds".
        encoding: A file's encoding, if it is refused or misread.

    Raises:
        InputError: The table cannot be read. The message names the row and the cause.
    """
    if not isinstance(columns or {}, Mapping):
        raise InputError("columns", f"must be a dictionary such as {{'rater': 'WorkerId'}}, not {columns!r}")
    options = ReadingOptions(
        columns={role: ",".join(_texts(names)) for role, names in (columns or {}).items()},
        systems=_listed(systems),
        scale=_listed(scale),
        missing=_texts(missing),
        by=by,
        encoding=encoding,
        has_rule=stopping is not None,
    )
    sources, judging = _sources(data), _sources(judges)
    if not sources:
        raise InputError("the data", "is an empty list; give at least one table")
    if isinstance(stopping, Mapping):
        stopping = read_rule(dumps(stopping), "stopping")
    elif isinstance(stopping, str | PathLike):
        stopping = read_rule(Path(stopping).expanduser().read_text("utf-8", "replace"), stopping)
    with advice_naming({name: f"{name}=" for name in PARAMETERS}):
        found = read_sources(sources, options)
        result = analyse_table(found, mixed=mixed, difference=difference, stopping=stopping)
        json = with_judges(result, found, judging, options)
    files = [each.resolve() for each in (*sources, *judging) if isinstance(each, Path)]
    return TableAnalysis(found.name, json, found.labels, reading=found.reading, sources=files)


def _sources(tables: Tables) -> list[Path | pd.DataFrame]:
    sources: list[Path | pd.DataFrame] = []
    for each in [tables] if isinstance(tables, pd.DataFrame | str | PathLike) else tables:
        sources += [each] if isinstance(each, pd.DataFrame) else list_files(Path(each).expanduser())
    return sources


def _texts(values: str | float | Iterable[str | float]) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [str(values)]
    return [str(value) for value in values]


def _listed(values: str | Iterable[str | float]) -> list[str]:
    """Take a list, or one string with commas, as the command does."""
    if isinstance(values, str):
        return [word.strip() for word in values.split(",") if word.strip()]
    return _texts(values)


def _flat_verdict(row: dict[str, Any]) -> dict[str, Any]:
    test: Mapping[str, object] = deciding_test(cast(PairVerdict, row)) or {}
    return {**test, **(row["effect"] or {}), **(row["needs"] or {}), **row}
