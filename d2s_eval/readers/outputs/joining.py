"""Matching the rows of several files to items: by id, else by prompt, else by position."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.outputs.items import identity
from d2s_eval.readers.outputs.parts import PLURALS, Part
from d2s_eval.readers.outputs.rows import DETAILS, Row
from d2s_eval.readers.outputs.systems import systems_of
from d2s_eval.wording import counted


def join(parts: Sequence[Part], details: Sequence[Part]) -> list[str]:
    """Give each row of outputs its item's key and details, and return notes on how they were matched."""
    notes = _key_rows(parts, details)
    for detail in details:
        notes += _attach(detail, parts)
    return notes


def drop_blank_ends(parts: Sequence[Part]) -> None:
    """Drop the empty lines that end a file, beyond the last row on which any file has something."""
    last = max(_last_filled(part) if part.is_lines else len(part.rows) for part in parts)
    for part in parts:
        del part.rows[last:]


def _last_filled(part: Part) -> int:
    return next((row.number for row in reversed(part.rows) if _is_filled(row)), 0)


def _is_filled(row: Row) -> bool:
    return bool(
        row.title or row.source or row.reference or any(str(each).strip() for each in row.outputs.values())
    )


def _key_rows(parts: Sequence[Part], details: Sequence[Part]) -> list[str]:
    have_ids = all(part.mapping.item for part in parts)
    if have_ids and (len(parts) == 1 or _is_shared(parts, identity)):
        return []
    if len(parts) == 1 and parts[0].mapping.system_columns:
        for row in parts[0].rows:
            row.key = str(row.number)
        return ["No column names the items, so they are told apart by their row number."]
    have_prompts = all(any(row.prompt_key() for row in part.rows) for part in parts)
    prompts_recur = have_prompts and _is_shared(parts, Row.prompt_key)
    if not have_ids and _are_in_the_order_of_a_source(parts, details):
        have_prompts = False
    if have_ids and not prompts_recur:
        return []
    has_source = any(detail.role != "reference" for detail in details)
    if have_prompts and (prompts_recur or not has_source or len(parts) == 1):
        why = "The files share no id" if have_ids else "No column names the items in every file"
        why = why if len(parts) > 1 else "No column names the items"
        return [f"{why}, so items are told apart by their title and source.", *_key_by_prompt(parts)]
    if not has_source and (
        several := next((each for each in parts if len(systems_of(each)) > 1 and each.mapping.system), None)
    ):
        cause = "has no item column, and no title or source; its columns are " + ", ".join(
            map(repr, several.table.rows.columns)
        )
        raise InputError(several.name, cause, advice=[Advice("say which is which", "columns", "item=NAME")])
    _key_by_position(parts, details)
    return ["Items are matched by position: the first line or row of every file is one item, and so on."]


def _are_in_the_order_of_a_source(parts: Sequence[Part], details: Sequence[Part]) -> bool:
    """Tell whether a given source replaces all that tells the items apart, and the files agree on their order."""
    if not any(each.is_given and each.role == "source" for each in details) or any(
        each.mapping.title for each in parts
    ):
        return False
    return len({tuple(map(Row.prompt_key, rows)) for rows in _by_system(parts)}) == 1


def _is_shared(parts: Sequence[Part], key: Callable[[Row], Hashable]) -> bool:
    first_in: dict[Hashable, Part] = {}
    return any(first_in.setdefault(key(row), part) is not part for part in parts for row in part.rows)


def _key_by_prompt(parts: Sequence[Part]) -> list[str]:
    repeated = set()
    for part in parts:
        is_a_row_an_item = bool(part.mapping.system_columns) or len(systems_of(part)) == 1
        seen: Counter[str] = Counter()
        for row in part.rows:
            if not (key := row.prompt_key()):
                raise row.error("has no title or source, and no column names the items")
            seen[key] += 1
            row.key, row.keyed_by = key, "prompt"
            if is_a_row_an_item and seen[key] > 1:
                row.key, row.keyed_by = f"{key}-{seen[key]}", "id"
                repeated.add(row.key)
    note = f"A prompt that recurs in a file is another item, matched by its order: {counted(len(repeated), 'item')}."
    return [note] if repeated else []


def _key_by_position(parts: Sequence[Part], details: Sequence[Part]) -> None:
    """Number the rows, or give them the ids of a file that has some."""
    sequences = _by_system(parts)
    lengths = {_files(rows): rows for rows in sequences} | {
        each.name: each.rows for each in details if each.is_lines
    }
    _check_lengths(lengths)
    named = [rows for rows in sequences if rows[0].key]
    named = (
        named
        or [each.rows for each in details if each.mapping.item and len(each.rows) == len(sequences[0])][:1]
    )
    _check_order(named)
    for rows in sequences:
        for place, row in enumerate(rows):
            if named:
                row.paper, row.key = named[0][place].paper, named[0][place].key
            else:
                row.key, row.keyed_by = str(place + 1), "position"


def _by_system(parts: Sequence[Part]) -> list[list[Row]]:
    sequences = defaultdict(list)
    for part in parts:
        for row in part.rows:
            sequences[next(iter(row.outputs))].append(row)
    return list(sequences.values())


def _files(rows: Sequence[Row]) -> str:
    files = " and ".join(dict.fromkeys(row.file for row in rows))
    system = next(iter(rows[0].outputs))
    return files if system in files else f"{files} ({system})"


def _check_lengths(sequences: dict[str, list[Row]]) -> None:
    ((usual, _),) = Counter(map(len, sequences.values())).most_common(1)
    if odd := next((name for name, rows in sequences.items() if len(rows) != usual), None):
        other = next(name for name, rows in sequences.items() if len(rows) == usual)
        cause = (
            f"has {counted(len(sequences[odd]), 'row')}, but {other} has {usual:,}. With no id to match them by, every "
            "file needs one line or row for each item, in the same order. Import one test set at a time"
        )
        raise InputError(odd, cause)


def _check_order(sequences: Sequence[Sequence[Row]]) -> None:
    for rows in sequences[1:]:
        for row, other in zip(rows, sequences[0], strict=True):
            if identity(row) != identity(other):
                raise row.error(
                    f"is not the item on row {other.number} of {other.file}, so a file with no ids cannot be matched "
                    "by position. Put the files in the same order, or give each an id"
                )


def _attach(detail: Part, parts: Sequence[Part]) -> list[str]:
    rows = [row for part in parts for row in part.rows]
    way, key, found = _matches(detail, parts, rows)
    lacking = {identity(row): row for row in reversed(rows) if key(row) not in found}
    if lacking and detail.is_given and detail.role == "source":
        row = list(lacking.values())[-1]
        raise row.error(
            f"item {row.key!r} is not in {detail.name}, which has no source for {counted(len(lacking), 'item')}"
        )
    if detail.is_given and not any(key(row) in found for row in rows):
        raise InputError(detail.name, "has none of the outputs' items")
    used, is_replaced = set(), False
    for row in rows:
        if (other := found.get(key(row))) is None:
            continue
        used.add(other.number)
        if not row.title or (detail.is_given and detail.role == "source" and other.context):
            row.context = other.context
        for role in DETAILS:
            own, given = getattr(row, role), getattr(other, role)
            if given and (not own or (detail.is_given and role == detail.role)):
                setattr(row, role, given)
                if role == "reference":
                    row.reference_entries = other.reference_entries
                is_replaced |= bool(own) and own != given
        row.item_metadata = other.item_metadata | row.item_metadata
    notes = [f"{detail.name} gives the {PLURALS[detail.role]}, matched by {way}."]
    if is_replaced:
        notes.append("They replace those that came with the outputs.")
    if lacking:
        notes.append(f"It has nothing for {counted(len(lacking), 'item')}.")
    if spare := len(detail.rows) - len(used):
        notes.append(f"Left out of it, for want of outputs: {counted(spare, 'row')}.")
    return [" ".join(notes)]


def _matches(
    detail: Part, parts: Sequence[Part], rows: Sequence[Row]
) -> tuple[str, Callable[[Row], Hashable], dict[Hashable, Row]]:
    """Return the way of matching, how to key a row of outputs, and the detail's rows by such keys."""
    if detail.mapping.item and all(part.mapping.item for part in parts):
        key = identity if detail.mapping.paper else _id
        return "id", key, _indexed(detail, key)
    for role, key in (("title", _title), ("source", _source)):
        is_replacing = detail.is_given and role == detail.role
        if getattr(detail.mapping, role) and not is_replacing and all(getattr(row, role) for row in rows):
            return role, key, _indexed(detail, key)
    sequences = [list({identity(row): row for row in each}.values()) for each in _by_system(parts)]
    _check_lengths({_files(each): each for each in sequences} | {detail.name: detail.rows})
    _check_order(sequences)
    return "position", identity, dict(zip(map(identity, sequences[0]), detail.rows, strict=True))


def _indexed(detail: Part, key: Callable[[Row], Hashable]) -> dict[Hashable, Row]:
    found: dict[Hashable, Row] = {}
    for row in detail.rows:
        earlier = found.setdefault(key(row), row)
        if any(getattr(row, name) != getattr(earlier, name) for name in (*DETAILS, "context")):
            raise row.error(f"describes the item of row {earlier.number} again, and differently")
    return found


def _id(row: Row) -> Hashable:
    return identity(row)[1]


def _title(row: Row) -> Hashable:
    return " ".join(row.title.split())


def _source(row: Row) -> Hashable:
    return " ".join(row.source.split())
