"""Which column of a table of ratings plays which role, and which columns of a wide table hold scores."""

import re
from collections.abc import Mapping, Sequence

from readers.errors import InputError
from readers.rating_scores import as_number, holds_scores
from readers.tables import Table

# For each role, the column names that mean it, the likeliest first.
SYNONYMS = {
    "rater": (
        *("rater", "rater id", "annotator", "annotator id", "participant", "participant id", "worker"),
        *("worker id", "judge", "evaluator", "coder", "subject", "subject id"),
    ),
    "item": ("item", "item id", "slide", "slide id", "example", "example id"),
    "system": ("system", "system name", "system id", "model", "model name", "condition"),
    "dimension": ("dimension", "criterion", "aspect"),
    "score": ("score", "rating"),
    "paper": ("paper", "paper id"),
    "position": ("position",),
    "excluded": ("excluded",),
    "label": ("label",),
}
_BOOKKEEPING = (
    "(id|index|row|round|trial|order|rank|ranking|age|year|date|time|timestamp|duration|second|minute|ms|rt"
    r"|version|count|batch|block|session|seed|total|sum|mean|average|note|comment)s?( ?\(.*\))?"
)
_NOT_A_SCORE = re.compile(f"column [a-z]+|unnamed.*|{_BOOKKEEPING}", re.IGNORECASE)
# "response_time" is bookkeeping, but "bert_sum" is a system and "word order" a dimension.
_PERHAPS_NOT_A_SCORE = re.compile(f".*[ _-]{_BOOKKEEPING}", re.IGNORECASE)
_USUAL_DIMENSION = re.compile(
    "readability|informativeness|consistency|fluency|coherence|relevance|adequacy|accuracy|correctness|quality"
    "|naturalness|faithfulness|factuality|grammaticality|helpfulness|clarity|overall",
    re.IGNORECASE,
)
_LIST_THEM = "list the columns of scores with --column score=FIRST,SECOND"


def find_roles(table: Table, columns: Mapping[str, str]) -> dict[str, str]:
    """The file's column for each role that it has. A mapped "score" is left to `find_score_columns`."""
    given = {"rater" if role == "annotator" else role: theirs for role, theirs in columns.items()}
    if unknown := given.keys() - SYNONYMS.keys():
        raise InputError(
            table.name, f"--column cannot map {min(unknown)!r}; use one of {', '.join(SYNONYMS)}"
        )
    roles = {role: _require(table, theirs) for role, theirs in given.items() if role != "score"}
    if len(set(roles.values())) < len(roles):
        raise InputError(table.name, "--column gives one column two roles")
    taken = {*roles.values(), table.column(given.get("score", ""))}
    for role, names in SYNONYMS.items():
        found = [column for name in names if (column := table.column(name)) and column not in taken]
        if found and role not in given:
            roles[role] = found[0]
    for role in ("rater", "item"):
        if role not in roles:
            raise _missing(table, role)
    return roles


def find_score_columns(
    table: Table,
    roles: Mapping[str, str],
    listed: str | None,
    systems: Sequence[str],
    scale: Sequence[str] | None,
) -> dict[str, dict[str, str]]:
    """Each column of scores, with the system or dimension that its header stands for."""
    if systems:
        if "system" in roles:
            raise InputError(
                table.name, f"has its systems in the column {roles['system']!r}, not one a column"
            )
        return {(column := _require(table, name)): {"system": column} for name in systems}
    if listed:
        columns = [
            _require(table, name) for name in ([listed] if table.column(listed) else listed.split(","))
        ]
    elif "score" in roles:
        columns = [roles["score"]]
    else:
        columns = _guess_score_columns(table, roles, scale)

    if "system" not in roles:
        if len(columns) < 2:
            raise _missing(table, "system")
        if listed or "dimension" in roles:
            return {column: {"system": column} for column in columns}
        return _read_headers(table, columns)
    if "dimension" not in roles:
        return {
            column: {"dimension": "score" if column == roles.get("score") else column} for column in columns
        }
    if len(columns) > 1:
        raise _missing(table, "score")
    return {columns[0]: {}}


def _guess_score_columns(table: Table, roles: Mapping[str, str], scale: Sequence[str] | None) -> list[str]:
    rows = table.rows
    if (
        table.column("rank", "ranking")
        and "system" in roles
        and not any(map(_USUAL_DIMENSION.search, rows.columns))
    ):
        cause = "holds ranks, where lower is better, and no column that is plainly scores"
        raise InputError(table.name, f"{cause}; if it has scores too, {_LIST_THEM}")
    spare = [c for c in rows.columns if c not in roles.values() or c == roles.get("label")]
    columns = [c for c in spare if not _NOT_A_SCORE.fullmatch(c) and holds_scores(rows[c], scale)]
    if not columns:
        raise _missing(table, "score", "; if the scores are words, list them, lowest first, with --scale")
    # Other numbers give themselves away by their size, or by describing the rater or the item.
    largest = {c: max(abs(as_number(cell) or 0) for cell in rows[c].unique()) for c in columns}
    too_large = [c for c in columns if largest[c] > max(11, 3 * min(largest.values()))]
    columns = [c for c in columns if not (c in too_large and _PERHAPS_NOT_A_SCORE.fullmatch(c))]
    odd = [c for c in columns if c in too_large or _PERHAPS_NOT_A_SCORE.fullmatch(c)]
    for role in ("rater", "item"):
        groups = rows.groupby(roles[role])
        fixed = [c for c in columns if rows[c].nunique() > 1 and groups[c].nunique().max() == 1]
        odd += fixed if len(rows) >= groups.ngroups + 10 and len(fixed) < len(columns) else []
    if odd:
        raise InputError(table.name, f"the column {odd[0]!r} may or may not hold scores; {_LIST_THEM}")
    return columns


def _read_headers(table: Table, columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """With no column for either, a header names a system, or a system and a dimension."""
    headers = {}
    for column in columns:
        if found := _USUAL_DIMENSION.search(column):
            system = (column[: found.start()] + column[found.end() :]).strip(" _-.:/()[]")
            headers[column] = {"system": system, "dimension": found[0].lower()}
    if len(headers) == len(columns) and all(header["system"] for header in headers.values()):
        return headers
    parts = [re.split(r"[ _.:/-]+(?=[^ _.:/-]+$)", column) for column in columns]
    starts, ends = {part[0] for part in parts}, {part[-1] for part in parts}
    if headers or (min(len(starts), len(ends)) > 1 and len(starts) * len(ends) == len(columns)):
        raise InputError(
            table.name,
            f"it is unclear whether {', '.join(map(repr, columns))} are systems or dimensions; name the "
            f"column of systems with --column system=NAME, or, if these are the systems, {_LIST_THEM}",
        )
    return {column: {"system": column} for column in columns}


def _require(table: Table, name: str) -> str:
    if column := table.column(name):
        return column
    raise InputError(table.name, f"has no column {name!r}; its columns are {_listed(table)}")


def _missing(table: Table, role: str, advice: str = "") -> InputError:
    cause = f"has no {role} column; say which of {_listed(table)} it is with --column {role}=NAME{advice}"
    return InputError(table.name, cause)


def _listed(table: Table) -> str:
    columns = table.rows.columns
    return ", ".join(map(repr, columns[:20])) + (", ..." if len(columns) > 20 else "")
