"""Reads error spans: a row for each error, as in MQM's TSV and our exports, or a JSON list of them in a cell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from d2s_eval.readers.errors import Advice
from d2s_eval.readers.numbers import as_number, plain
from d2s_eval.readers.ratings.cells import numbers_in, optional_names
from d2s_eval.readers.ratings.keys import read_keys, require_roles
from d2s_eval.readers.ratings.repeats import drop_copies, refuse_repeats
from d2s_eval.readers.ratings.roles import SYNONYMS
from d2s_eval.readers.ratings.sheet import ROWS_A_FILE, Sheet, first_row
from d2s_eval.readers.ratings.unpacking import parse_json
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import fold
from d2s_eval.wording import counted

# MQM's weights (Freitag and colleagues, 2021). A key is a severity, a category, or the start of "severity/category".
MQM_WEIGHTS = {"major": 5, "minor": 1, "neutral": 0, "minor/fluency/punctuation": 0.1, "non-translation": 25}
FIELDS = ("start", "end", "category", "severity", "weight")
_NO_ERROR = re.compile(r"no[ _-]?errors?|hotw-test", re.IGNORECASE)  # The last is a test of the rater.
_OPEN, _CLOSE = "<v>", "</v>"
_JSON_NAMES = {field: SYNONYMS[field] for field in FIELDS} | {
    "category": (*SYNONYMS["category"], "type", "labels", "label"),
    "text": ("text",),
}


def with_empty_lists(table: Table) -> Table:
    """Write a JSON file's empty lists of spans as "[]". The table reader gives them as empty cells."""
    rows = table.rows
    for column in table.lists.keys() & set(SYNONYMS["spans"]) - {"label"}:
        empty = [row for row, spans in table.lists[column].items() if not spans]
        rows = rows.assign(**{column: rows[column].mask(rows.index.isin(empty), "[]")})
    return replace(table, rows=rows)


def holds_spans(sheet: Sheet) -> bool:
    if sheet.find("start") and sheet.find("end") and any(map(sheet.find, ("category", "severity", "weight"))):
        # A survey's start and end are times.
        return bool(sheet.rows[sheet.find("start")].str.fullmatch(r"\d{0,7}(\.0)?|NA|missing").all())
    if severity := sheet.find("severity"):
        return any(
            plain(cell) in MQM_WEIGHTS or _NO_ERROR.fullmatch(cell) for cell in sheet.rows[severity].unique()
        )
    if listed := sheet.find("spans"):
        cells = sheet.rows[listed]
        return bool(cells.eq("[]").all() or cells.str.match(r'\[\s*\{.*"(start|severity)').any())
    return False


def read_spans(sheet: Sheet) -> pd.DataFrame:
    require_roles(sheet, "rater", "item", "system")
    keys = read_keys(sheet, "system", "position", "round")
    keys["dimension"] = keys.get("dimension", "errors")
    has_columns = any(map(sheet.find, ("severity", "start"))) and "spans" not in sheet.roles
    cells = _from_lists(sheet) if sheet.find("spans") and not has_columns else _from_columns(sheet)
    spans = pd.DataFrame(
        {role: optional_names(sheet, cells[role], role) for role in ("category", "severity")}
    )
    is_clean = spans.isin(list(filter(_NO_ERROR.fullmatch, pd.unique(spans.to_numpy().ravel())))).any(axis=1)
    for role in ("start", "end"):
        spans[role] = numbers_in(sheet, cells[role].replace("missing", ""), role)
    is_clean |= spans["category"].eq("") & spans["severity"].eq("") & spans["start"].isna()
    if sheet.roles.get("weight") or cells["weight"].ne("").any():
        spans["weight"] = numbers_in(sheet, cells["weight"], "weight", whole=False)
        is_clean &= ~spans["weight"].gt(0)
        if (is_blank := spans["weight"].isna() & ~is_clean).any():
            raise sheet.refusal("the error has no weight", first_row(is_blank))
    else:
        spans["weight"] = _weigh(sheet, spans, is_clean)
    spans["category"] = spans["category"].replace("", "Error")
    spans.loc[is_clean.to_numpy(), list(FIELDS)] = [None, None, "", "", 0.0]
    frame = keys.loc[spans.index].assign(**{field: spans[field].to_numpy() for field in FIELDS})
    frame = drop_copies(sheet, frame)
    if len(sheet.tables) > 1:  # Two files' errors in one output must not be added up.
        outputs = frame[list(keys)]
        refuse_repeats(
            sheet, outputs[~outputs.assign(file=outputs.index // ROWS_A_FILE).duplicated().to_numpy()]
        )
    return frame


def _from_columns(sheet: Sheet) -> pd.DataFrame:
    columns = {field: sheet.take(field) for field in FIELDS}
    cells = pd.DataFrame(
        {field: sheet.rows[column] if column else "" for field, column in columns.items()}, sheet.rows.index
    )
    text = sheet.find("text")
    if not columns["start"] and text and sheet.rows[text].str.contains(_OPEN, regex=False).any():
        sheet.take("text")
        cells["start"], cells["end"] = _marked(sheet, sheet.rows[text])
    return cells


def _marked(sheet: Sheet, texts: "pd.Series[str]") -> tuple[list[str], list[str]]:
    """Find what <v> and </v> enclose. An error that is marked in the source, or nowhere, has no place."""
    starts, ends, unclosed = [], [], []
    for row, text in zip(texts.index.tolist(), texts.tolist(), strict=True):
        before, opened, rest = text.partition(_OPEN)
        inside, closed, _ = rest.partition(_CLOSE)
        starts.append(str(len(before)) if opened and inside else "")
        ends.append(str(len(before) + len(inside)) if opened and inside else "")
        if opened and not closed:
            unclosed.append(row)
    if unclosed:
        sheet.notes.append(
            f"A mark that is never closed was read to the end of its text: {sheet.place(*unclosed)}."
        )
    return starts, ends


def _from_lists(sheet: Sheet) -> pd.DataFrame:
    """Make a row of each object in a cell's list, and an empty row of an empty list."""
    column = str(sheet.take("spans"))
    cells = sheet.rows[column]
    rows, records = [], []
    for row, cell in zip(cells.index, cells.tolist(), strict=True):
        listed = parse_json(cell) if cell.strip() else []
        if not isinstance(listed, list) or not all(isinstance(span, dict) for span in listed):
            raise sheet.refusal(f"{column!r} must hold a JSON list of errors, each as {{...}}", row)
        for span in listed or [{}]:
            rows.append(row)
            records.append(_fields(span))
    if blank := int(cells.str.strip().eq("").sum()):
        sheet.notes.append(f"Read as free of errors: {counted(blank, 'row')} with nothing in “{column}”.")
    return pd.DataFrame(records, index=rows, dtype=str)


def _fields(span: Mapping[str, object]) -> dict[str, str]:
    values = {fold(key): value for key, value in span.items() if value is not None}
    fields = {}
    for field, names in _JSON_NAMES.items():
        value = next((values[fold(name)] for name in names if fold(name) in values), "")
        fields[field] = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    if not fields["end"] and fields["start"].isdecimal():
        fields["end"] = str(int(fields["start"]) + len(fields["text"]))
    return fields


def _weigh(sheet: Sheet, spans: pd.DataFrame, is_clean: "pd.Series[bool]") -> "pd.Series[float]":
    """Weigh each error by the most exact rule that fits it. With no severities and no rules, errors are counted."""
    given = _given_weights(sheet, sheet.options.scale)
    has_severities = spans["severity"].ne("").any()
    rules = (MQM_WEIGHTS if has_severities else {}) | given
    paths = (spans["severity"] + "/" + spans["category"]).mask(is_clean, "")
    weights: dict[str, float] = {"": 0}
    applied: dict[str, float] = {}
    for path in paths[~is_clean].unique():
        severity, _, category = (part.rstrip("!") for part in plain(path).partition("/"))
        fitting = [
            rule for rule in rules if f"{severity}/{category}/".startswith(f"{rule}/") and rule != severity
        ]
        fitting += [rule for rule in rules if f"{category}/".startswith(f"{rule}/")]
        rule = max(fitting, key=len, default=severity)
        if rule not in rules and (has_severities or given):
            advice = Advice("give it one", "scale", f"{severity or category}=WEIGHT")
            cause = (
                f"the {'severity' if severity else 'category'} {severity or category!r} has no known weight"
            )
            raise sheet.refusal(cause, first_row(paths.eq(path)), advice=[advice])
        weights[path] = applied[rule] = rules.get(rule, 1)
    if not rules:
        sheet.notes.append("The errors have no severities, so each counts 1.")
    elif applied:
        listed = ", ".join(f"{rule} {weight:g}" for rule, weight in sorted(applied.items()))
        sheet.notes.append(f"Errors were weighed as follows, and summed for each output: {listed}.")
    return paths.map(weights).astype(float)


def _given_weights(sheet: Sheet, scale: Sequence[str]) -> dict[str, float]:
    weights = {}
    for entry in scale:
        name, _, number = entry.rpartition("=")
        weight = as_number(number)
        if not name or weight is None or weight < 0:
            raise sheet.refusal(f"for errors, a scale lists weights such as critical=10, not {entry!r}")
        weights[plain(name).rstrip("!")] = weight
    return weights
