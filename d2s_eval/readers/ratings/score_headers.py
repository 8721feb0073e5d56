"""Works out what the header of each column of scores stands for: a system, a dimension, an item or a rater."""

import re
from collections.abc import Sequence

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.ratings.cells import YES_OR_NO
from d2s_eval.readers.ratings.roles import short_name, slot_of
from d2s_eval.readers.ratings.score_columns import GRID, NAMES_A_RATER, USUAL_DIMENSION, guess_score_columns
from d2s_eval.readers.ratings.scores import LIST_THE_WORDS, holds_scores
from d2s_eval.readers.ratings.sheet import Sheet

# For each column of scores, the name that its header gives to each role. `SYSTEM_COLUMN` gives a column instead.
Headers = dict[str, dict[str, str]]
SYSTEM_COLUMN = "system column"

_PLACEHOLDER = re.compile(r"\{(item|system|dimension|rater|)\}")
_NUMBERED_QUESTION = re.compile(r"(\d+_)?q(id)?\d+([._#]\d+)*", re.IGNORECASE)


def read_headers(sheet: Sheet) -> Headers:
    """Find each column of scores, with what its header stands for."""
    roles, listed = sheet.roles, sheet.options.columns.get("score", "")
    if sheet.options.systems:
        if "system" in roles:
            raise sheet.refusal(f"has its systems in the column {roles['system']!r}, not one a column")
        columns = [sheet.require(name) for name in sheet.options.systems]
        return {column: {"system": short_name(column)} for column in columns}
    if "{" in listed:
        return _by_pattern(sheet, listed)
    slots = find_slots(sheet)
    named = None if listed else sheet.find("score")
    if listed:
        columns = sheet.require_all(listed)
    else:
        columns = [named] if named else guess_score_columns(sheet, [*roles.values(), *slots.values()])
    if not columns:
        raise sheet.lacking("score", LIST_THE_WORDS)

    if "system" not in roles:
        if len(slots) > 1:
            return _by_slot(sheet, columns, slots)
        return _of_systems(sheet, columns, are_listed=bool(listed))
    if "rater" not in roles and len(columns) > 1 and (listed or all(map(NAMES_A_RATER.fullmatch, columns))):
        return {column: {"rater": column} for column in columns}
    if "dimension" not in roles:
        return {
            column: {"dimension": "score" if column == named else short_name(column)} for column in columns
        }
    if len(columns) > 1:
        raise sheet.lacking("score")
    return {columns[0]: {}}


def find_slots(sheet: Sheet) -> dict[str, str]:
    """Find the columns that name the system in each place. "System 1" may instead head that system's scores."""
    words = [*sheet.options.scale, *YES_OR_NO]
    slots = {slot: column for column in sheet.rows.columns if (slot := slot_of(column))}
    return {slot: column for slot, column in slots.items() if not holds_scores(sheet.rows[column], words)}


def _of_systems(sheet: Sheet, columns: Sequence[str], *, are_listed: bool) -> Headers:
    """Read each header as a system, perhaps with an item or a dimension, where the systems have no column."""
    if len(columns) < 2:
        raise sheet.lacking("system" if "rater" in sheet.roles else "rater")
    names = {column: short_name(column) for column in columns}
    if headers := _of_a_grid(sheet, names):
        return headers
    if "dimension" not in sheet.roles and (headers := _with_dimensions(names)):
        if "item" in sheet.roles or not _is_grid([header["system"] for header in headers.values()]):
            return headers
        raise _unclear(sheet, columns)
    is_unclear = "dimension" not in sheet.roles and any(map(USUAL_DIMENSION.search, columns))
    if "dimension" not in sheet.roles or "item" not in sheet.roles:
        is_unclear |= _is_grid(list(names.values()))
    if "item" not in sheet.roles:
        is_unclear |= any(
            _NUMBERED_QUESTION.fullmatch(name) or GRID.fullmatch(name) for name in names.values()
        )
    if is_unclear and not are_listed:
        raise _unclear(sheet, columns)
    return {column: {"system": name} for column, name in names.items()}


def _of_a_grid(sheet: Sheet, names: dict[str, str]) -> Headers:
    """Read headers such as "Text 1 [bart]". The question is the item or, where items have a column, the dimension."""
    parts = {column: found.groups() for column, name in names.items() if (found := GRID.fullmatch(name))}
    if len(parts) < len(names):
        return {}
    questions, rows = ({part[side] for part in parts.values()} for side in (0, 1))
    are_dimensions = all(map(USUAL_DIMENSION.fullmatch, questions))
    role = "dimension" if are_dimensions or "item" in sheet.roles else "item"
    if any(map(USUAL_DIMENSION.search, rows)) or role in sheet.roles:
        return {}
    if (
        role == "item"
        and len({found[0].lower() for each in questions if (found := USUAL_DIMENSION.search(each))}) > 1
    ):
        raise _unclear(sheet, list(names))
    sheet.notes.append(
        f"Headers such as “{next(iter(names))}” were read as {{{role}}} [{{system}}]. "
        "If they are made otherwise, give their pattern as the column of scores."
    )
    return {column: {role: question, "system": row} for column, (question, row) in parts.items()}


def _with_dimensions(names: dict[str, str]) -> Headers:
    """Split headers such as "bart_fluency", if all of them are like that."""
    headers = {}
    for column, name in names.items():
        found = USUAL_DIMENSION.search(name)
        if not found or not (system := (name[: found.start()] + name[found.end() :]).strip(" _-.:/()[]")):
            return {}
        headers[column] = {"system": system, "dimension": found[0].lower()}
    return headers


def _is_grid(names: Sequence[str]) -> bool:
    parts = [re.split(r"[ _.:/-]+(?=[^ _.:/-]+$)", name) for name in set(names)]
    starts, ends = {part[0] for part in parts}, {part[-1] for part in parts}
    return min(len(starts), len(ends)) > 1 and len(starts) * len(ends) == len(parts)


def _by_slot(sheet: Sheet, columns: Sequence[str], slots: dict[str, str]) -> Headers:
    """Pair columns such as "fluency_2" with the column "system_2", which names the output in that place."""
    headers = {}
    for column in columns:
        found = re.fullmatch(r"(.+?)(?:[ _.]?(\d+)|[ _.]([a-hA-H])|(?<=[a-z])([A-H]))", short_name(column))
        slot = (found[2] or found[3] or found[4]).casefold() if found else ""
        if not found or slot not in slots:
            advice = [
                Advice("list the columns of scores", "columns", "score=FIRST,SECOND"),
                Advice("or, if it says which system won, name it", "columns", f"choice={column}"),
            ]
            systems = ", ".join(map(repr, slots.values()))
            raise sheet.refusal(
                f"it is unclear which of {systems} the column {column!r} is about", advice=advice
            )
        headers[column] = {SYSTEM_COLUMN: slots[slot]} | (
            {} if "dimension" in sheet.roles else {"dimension": found[1]}
        )
    return headers


def _by_pattern(sheet: Sheet, pattern: str) -> Headers:
    """Read the headers that fit a pattern such as "Q{item}_{system}". An empty {} stands for any text."""
    texts, roles = (parts := _PLACEHOLDER.split(pattern.strip()))[::2], parts[1::2]
    named = [role for role in roles if role]
    if not named or len(set(named)) < len(named) or "" in texts[1:-1]:
        raise sheet.refusal(
            f"the pattern {pattern!r} must hold some of {{item}}, {{system}}, {{dimension}} and {{rater}}, "
            "each once, with text between them"
        )
    expression = re.compile("(.+?)".join(map(re.escape, texts)), re.IGNORECASE | re.DOTALL)
    headers = {
        column: {role: name for role, name in zip(roles, found.groups(), strict=True) if role}
        for column in sheet.rows.columns
        if column not in sheet.roles.values() and (found := expression.fullmatch(short_name(column)))
    }
    if not headers:
        raise sheet.refusal(f"has no column that fits the pattern {pattern!r}")
    if twice := [role for role in named if role in sheet.roles]:
        advice = Advice("switch that column off", "columns", f"{twice[0]}=")
        cause = f"the {twice[0]} is both in the headers and in the column {sheet.roles[twice[0]]!r}"
        raise sheet.refusal(cause, advice=[advice])
    if "system" not in (*named, *sheet.roles):
        raise sheet.lacking("system")
    return headers


def _unclear(sheet: Sheet, columns: Sequence[str]) -> InputError:
    listed = ", ".join(map(repr, columns[:6])) + (", ..." if len(columns) > 6 else "")
    if "item" in sheet.roles:
        kinds, pattern = "systems or dimensions", "{system}_{dimension}"
    else:
        kinds, pattern = "systems, items or dimensions", "{item}_{system}"
    advice = [
        Advice("name the column of systems", "columns", "system=NAME"),
        Advice("or, if these are the systems, list them", "systems"),
        Advice("or say what the headers are made of", "columns", f"score={pattern}"),
    ]
    return sheet.refusal(f"it is unclear whether {listed} are {kinds}", advice=advice)
