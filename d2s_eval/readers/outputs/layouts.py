"""Sorting a release's tables into outputs, details of items, settings, and those that are left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from d2s_eval.readers.errors import Advice, InputError
from d2s_eval.readers.messages import read_conversation
from d2s_eval.readers.outputs.columns import Choices, is_named_as_output, named_system
from d2s_eval.readers.outputs.names import roles_of, shared_parts, shared_start
from d2s_eval.readers.outputs.parts import PLURALS, Part, detail_part, output_parts
from d2s_eval.readers.tables import Table
from d2s_eval.readers.tables.headers import fold


@dataclass
class Layout:
    parts: list[Part]  # These hold the outputs.
    details: list[Part]  # These hold the prompts, sources and references.
    left_out: dict[str, str]  # Why each other file is left out.


def lay_out(
    tables: Sequence[Table], given: Mapping[str, Table], choices: Choices, *, is_first_outputs: bool = False
) -> Layout:
    """Sort the tables by their names and columns. Those that are `given` have the role that the user gave them."""
    roles = roles_of([table.name for table in tables]) if len(tables) > 1 else ["text"]
    if is_first_outputs:
        roles = ["text", *roles[1:]]
    named = list(zip(tables, roles, strict=True))
    texts = [table for table, role in named if role == "text"]
    if not texts:
        return Layout([], [], {table.name: f"named as {PLURALS[role]}" for table, role in named})
    tried = output_parts(texts, choices, is_alone=len(tables) == 1 and not given)
    details = [detail_part(table, role, choices, is_given=True) for role, table in given.items()]
    layout = Layout(_with_outputs(tried, choices), details, {})

    found = [detail_part(table, role, choices) for table, role in named if role != "text"]
    taken = {part.name for part in layout.parts}
    others = [part for part in tried if part.name not in taken]
    for part in others:
        if not part.has_outputs and (part.mapping.title or part.mapping.source) and len(part.table.rows) > 1:
            found.append(detail_part(part.table, "title" if part.mapping.title else "source", choices))
        else:
            layout.left_out[part.name] = "no column of outputs"
    _name_by_settings(layout, others)
    _add_details(layout, found)
    return layout


def _with_outputs(tried: Sequence[Part], choices: Choices) -> list[Part]:
    parts = [part for part in tried if _is_surely_outputs(part, choices)]
    if all(part.is_plain_text for part in parts):
        parts = [part for part in tried if part.has_outputs]
    # A file with the fields of the systems' files is one of them, so it is refused if it cannot be read.
    fields = set(map(_fields, parts))
    parts = [part for part in tried if _fields(part) in fields]
    # With no outputs anywhere, the largest table is read, so that the error lists its columns.
    return parts or [max(tried, key=lambda part: len(part.table.rows))]


def _is_surely_outputs(part: Part, choices: Choices) -> bool:
    """Tell whether a table's outputs were chosen or are named as such, and not guessed from what they hold."""
    if not (text := part.mapping.text):
        return bool(part.mapping.system_columns and choices.get("systems"))
    is_named = is_named_as_output(text) or fold(text) in ("text", "answer", fold(str(choices.get("text"))))
    return part.is_plain_text or is_named or any(map(read_conversation, part.table.rows[text].head(1)))


def _fields(part: Part) -> frozenset[str]:
    return frozenset(column.partition(".")[0] for column in part.table.rows.columns)


def _name_by_settings(layout: Layout, others: Sequence[Part]) -> None:
    """Name a system as the settings in its folder do. Of several files of settings, the name that ends alike wins."""
    settings = {}
    for other in others:
        fields = other.table.rows.iloc[0].to_dict() if len(other.table.rows) == 1 else {}
        if system := other.system or named_system({str(key): each for key, each in fields.items()}):
            settings[other.name] = system
    for part in layout.parts:
        beside = [name for name in settings if name.rpartition("/")[0] == part.name.rpartition("/")[0]]
        if beside and not (part.system or part.mapping.system):
            alike = {name: shared_start([_backwards(name), _backwards(part.name)]) for name in beside}
            name = max(beside, key=alike.__getitem__)
            part.system, layout.left_out[name] = settings[name], "settings, used only for the system's name"


def _backwards(name: str) -> str:
    return name.rpartition(".")[0][::-1]


def _add_details(layout: Layout, found: Sequence[Part]) -> None:
    """Use every file that has ids and, of the others for one role, that whose path is most like the outputs'."""
    alike = {part.name: shared_parts(part.name, layout.parts[0].name) for part in found}
    for part in sorted(found, key=lambda part: -alike[part.name]):
        earlier = next((each for each in layout.details if each.role == part.role), None)
        if not (getattr(part.mapping, part.role) or part.mapping.title):
            layout.left_out[part.name] = f"no column of {PLURALS[part.role]}"
        elif earlier is None or (part.mapping.item and not earlier.is_given):
            layout.details.append(part)
        elif earlier.is_given or part.role == "reference" or part.table.rows.equals(earlier.table.rows):
            layout.left_out[part.name] = f"the {PLURALS[part.role]} come from {earlier.name}"
        elif alike[part.name] < alike[earlier.name] and len({_folder(each) for each in layout.parts}) == 1:
            layout.left_out[part.name] = "named for another test set"
        else:
            cause = (
                f"and {earlier.name} could each be the {PLURALS[part.role]}; import one test set at a time"
            )
            raise InputError(part.name, cause, advice=[Advice("or choose one", "source")])


def _folder(part: Part) -> str:
    return part.name.rpartition("/")[0]
