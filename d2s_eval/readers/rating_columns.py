"""Which column of a table of ratings plays which role, and which columns of a wide table hold scores."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.rating_scores import LIST_THE_WORDS, as_number, holds_scores
from d2s_eval.readers.tables import Table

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
# These may be on the scale of the scores, and still describe the answer, the rater or the item.
_ABOUT_THE_ANSWER = re.compile(
    r"(.*[ _.-])?(finished|completed?|done|progress|status|consent|attention|check|passed|failed|approved|skipped"
    r"|flag(ged)?|confiden(ce|t)|certainty|sure|difficulty|familiarity|expertise|experience|proficiency|native"
    r"|gender|sex|education|group|list|page|wave|attempt|preference|preferred|winner|choice)([ _.-].*)?"
    r"|is[ _-].*|n[ _-].*|num[ _-].*",
    re.IGNORECASE,
)
_USUAL_DIMENSION = re.compile(
    "readability|informativeness|consistency|fluency|coherence|relevance|adequacy|accuracy|correctness|quality"
    "|naturalness|faithfulness|factuality|grammaticality|helpfulness|clarity|overall",
    re.IGNORECASE,
)
_LIST_THEM = Advice("list the columns of scores", "columns", "score=FIRST,SECOND")
_ENOUGH_ROWS = 6  # With fewer rows, a column cannot be judged by what it holds.


def find_roles(table: Table, columns: Mapping[str, str], systems: Sequence[str] = ()) -> dict[str, str]:
    """Find the column for each role. A mapped "score" is left to `find_score_columns`.

    A column that the user names is never guessed for another role, and a role that is mapped to nothing has none.
    """
    given = {"rater" if role == "annotator" else role: theirs for role, theirs in columns.items()}
    if unknown := given.keys() - SYNONYMS.keys():
        raise InputError(table.name, f"{min(unknown)!r} is not a role; use one of {', '.join(SYNONYMS)}")
    roles = {role: _require(table, theirs) for role, theirs in given.items() if theirs and role != "score"}
    scores = [*(_require(table, name) for name in systems), *_listed_columns(table, given.get("score", ""))]
    if twice := [column for column in roles.values() if [*roles.values(), *scores].count(column) > 1]:
        raise InputError(table.name, f"the column {twice[0]!r} is chosen for two roles")
    taken = {*roles.values(), *scores}
    settled = {*given, "system", "score"} if systems else given.keys()
    for role, names in SYNONYMS.items():
        found = [column for name in names if (column := table.column(name)) and column not in taken]
        if found and role not in settled:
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
    """Find each column of scores, with the system or dimension that its header stands for."""
    if systems:
        if "system" in roles:
            raise InputError(
                table.name, f"has its systems in the column {roles['system']!r}, not one a column"
            )
        return {(column := _require(table, name)): {"system": column} for name in systems}
    if listed:
        columns = _listed_columns(table, listed)
    elif "score" in roles:
        columns = [roles["score"]]
    else:
        columns = _guess_score_columns(table, roles, scale)

    if "system" not in roles:
        if len(columns) < 2:
            raise _missing(table, "system")
        if "dimension" in roles or (listed and not _systems_and_dimensions(columns)):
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
        raise InputError(table.name, cause, advice=[_LIST_THEM])
    spare = [c for c in rows.columns if c not in roles.values() or c == roles.get("label")]
    columns = [c for c in spare if not _NOT_A_SCORE.fullmatch(c) and holds_scores(rows[c], scale)]
    if not columns:
        raise _missing(table, "score", LIST_THE_WORDS)
    # Other numbers give themselves away by their name, by their size, or by describing the rater or the item.
    numbers = {
        c: rows[c].map({cell: as_number(cell) for cell in rows[c].unique()}).astype(float) for c in columns
    }
    sizes = pd.DataFrame(numbers).abs()
    too_large = [c for c in columns if sizes[c].median() > max(11, 3 * sizes.max().min())]
    columns = [c for c in columns if not (c in too_large and _PERHAPS_NOT_A_SCORE.fullmatch(c))]
    odd = [c for c in columns if c in too_large or _is_named_as_no_score(c)]
    if len(rows) >= _ENOUGH_ROWS:
        odd += _unlike_the_rest(sizes[columns], are_systems="system" not in roles)
    for role in ("rater", "item"):
        groups = rows.groupby(roles[role])
        fixed = [c for c in columns if rows[c].nunique() > 1 and groups[c].nunique().max() == 1]
        odd += fixed if len(rows) >= groups.ngroups + 10 and len(fixed) < len(columns) else []
    if odd:
        raise _doubt(table, list(dict.fromkeys(odd)), columns)
    return columns


def _is_named_as_no_score(column: str) -> bool:
    if _PERHAPS_NOT_A_SCORE.fullmatch(column):
        return True
    return bool(_ABOUT_THE_ANSWER.fullmatch(column)) and not _USUAL_DIMENSION.search(column)


def _unlike_the_rest(numbers: pd.DataFrame, *, are_systems: bool) -> list[str]:
    """Find the columns that never vary, and, since systems share a scale, those that only say yes or no."""
    is_odd = numbers.nunique().eq(1) & numbers.count().ge(_ENOUGH_ROWS)
    if are_systems and numbers.max().max() > 2:
        is_odd |= (numbers.isin([0, 1]) | numbers.isna()).all() & numbers.count().ge(_ENOUGH_ROWS)
    return [] if is_odd.all() else list(numbers.columns[is_odd])


def _doubt(table: Table, odd: Sequence[str], columns: Sequence[str]) -> InputError:
    sure = [column for column in columns if column not in odd]
    named = f"the column {odd[0]!r}" if len(odd) == 1 else f"the columns {', '.join(map(repr, odd))}"
    advice = Advice("list the columns that do", "columns", f"score={','.join(sure)}") if sure else _LIST_THEM
    return InputError(table.name, f"{named} may or may not hold scores", advice=[advice])


def _systems_and_dimensions(columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """Split headers such as "bart_fluency", if all of them are like that."""
    headers = {}
    for column in columns:
        found = _USUAL_DIMENSION.search(column)
        if not found or not (system := (column[: found.start()] + column[found.end() :]).strip(" _-.:/()[]")):
            return {}
        headers[column] = {"system": system, "dimension": found[0].lower()}
    return headers


def _read_headers(table: Table, columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """Read each header as a system, or a system and a dimension, where neither has a column."""
    if headers := _systems_and_dimensions(columns):
        return headers
    parts = [re.split(r"[ _.:/-]+(?=[^ _.:/-]+$)", column) for column in columns]
    starts, ends = {part[0] for part in parts}, {part[-1] for part in parts}
    is_grid = min(len(starts), len(ends)) > 1 and len(starts) * len(ends) == len(columns)
    if is_grid or any(map(_USUAL_DIMENSION.search, columns)):
        raise InputError(
            table.name,
            f"it is unclear whether {', '.join(map(repr, columns))} are systems or dimensions",
            advice=[
                Advice("name the column of systems", "columns", "system=NAME"),
                Advice("or, if these are the systems, list them", "systems"),
            ],
        )
    return {column: {"system": column} for column in columns}


def _listed_columns(table: Table, listed: str) -> list[str]:
    names = [listed] if table.column(listed) else listed.split(",")
    return [_require(table, name) for name in names if name.strip()]


def _require(table: Table, name: str) -> str:
    if column := table.column(name):
        return column
    raise InputError(table.name, f"has no column {name!r}; its columns are {_listed(table)}")


def _missing(table: Table, role: str, *advice: Advice) -> InputError:
    cause = f"has no {role} column among {_listed(table)}"
    if role in ("rater", "item"):
        cause += ", and each row must name its rater and its item"
    name_it = Advice("if there is one, say which it is", "columns", f"{role}=NAME")
    return InputError(table.name, cause, advice=[name_it, *advice])


def _listed(table: Table) -> str:
    columns = table.rows.columns
    return ", ".join(map(repr, columns[:20])) + (", ..." if len(columns) > 20 else "")
