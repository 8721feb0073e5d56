"""Form fields made from the JSON schema of a question's settings, so that a new type needs no form of its own."""

import csv
from collections.abc import Mapping, Sequence
from typing import Any

from django import forms

from annotation.forms.design import LinesField, switch, text

Schema = dict[str, Any]
EMPTY = '""'  # An empty entry of a list, as in TOML. A blank line would be too easy to miss.


class NumberField(forms.FloatField):
    def prepare_value(self, value: object) -> object:
        return _written(value) if isinstance(value, float) else value


class SparseLinesField(LinesField):
    """A list whose entries may be empty."""

    def prepare_value(self, value: object) -> object:
        return "\n".join(line or EMPTY for line in value) if isinstance(value, list | tuple) else value

    def clean(self, value: str | None) -> list[str]:
        return ["" if line == EMPTY else line for line in super().clean(value)]


class RowsField(LinesField):
    """A list of records, with one to a line and commas between its cells."""

    def __init__(self, label: str, help_text: str, columns: Sequence[str]) -> None:
        super().__init__(label, f"{help_text} One to a line: {', '.join(columns)}.".strip())
        self.columns = columns

    def prepare_value(self, value: object) -> object:
        return "\n".join(map(self._line, value)) if isinstance(value, list | tuple) else value

    def clean(self, value: str | None) -> list[Any]:
        return [self._record(number, line) for number, line in enumerate(super().clean(value), start=1)]

    def _line(self, record: Mapping[str, object]) -> str:
        cells = (_written(record[column]) for column in self.columns)
        return ", ".join('"' + cell.replace('"', '""') + '"' if {*cell} & {*',"'} else cell for cell in cells)

    def _record(self, number: int, line: str) -> dict[str, str]:
        cells = next(csv.reader([line[: csv.field_size_limit()]], skipinitialspace=True))
        if len(cells) != len(self.columns):
            raise forms.ValidationError(
                f"Line {number} needs {len(self.columns)} parts, with commas between: {', '.join(self.columns)}. "
                "Put double quotes around a part that has a comma."
            )
        return dict(zip(self.columns, cells, strict=True))


def fields_of(schema: Schema) -> dict[str, forms.Field]:
    """Make a field for each setting that has more than one possible value."""
    fields = {}
    for name, setting in schema["properties"].items():
        if "const" not in setting:
            fields[name] = _field(setting, schema.get("$defs", {}))
            fields[name].initial = setting.get("default")
    return fields


def _field(setting: Schema, definitions: dict[str, Schema]) -> forms.Field:
    label, help_text = setting["title"], setting.get("description", "")
    match setting:
        case {"enum": values}:
            choices = [(value, value.capitalize()) for value in values]
            return forms.ChoiceField(label=label, help_text=help_text, choices=choices)
        case {"type": "boolean"}:
            return switch(label, help_text)
        case {"type": "number" | "integer"}:
            return NumberField(label=label, help_text=help_text)
        case {"items": {"$ref": reference}}:
            return RowsField(label, help_text, list(definitions[reference.rpartition("/")[2]]["properties"]))
        case {"items": {"minLength": _}}:
            return LinesField(label, f"{help_text} One to a line.".strip())
        case {"items": _}:
            return SparseLinesField(label, f"{help_text} One to a line, with {EMPTY} to skip one.".strip())
        case _:
            return text(label, help_text, rows=2 if setting.get("maxLength", 0) > 100 else 1)


def _written(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
