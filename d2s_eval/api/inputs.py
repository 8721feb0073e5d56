"""Reading what a client sends."""

from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from pydantic_core import from_json
from rest_framework import exceptions, parsers, serializers

from d2s_eval.management.common import parse_columns


class ObjectParser(parsers.JSONParser):
    """A JSON parser that uses pydantic's, which refuses deep nesting and lone surrogates."""

    def parse(self, stream: IO[Any], *_: Any, **__: Any) -> dict[str, Any]:
        limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if len(content := stream.read(limit + 1)) > limit:
            raise exceptions.ParseError(f"A JSON body can have at most {limit:,} bytes.")
        try:
            value = from_json(content, allow_inf_nan=False)
        except ValueError as error:
            raise exceptions.ParseError(f"The body is not valid JSON: {error}.") from None
        if not isinstance(value, dict):
            raise exceptions.ParseError("The body must be a JSON object.")
        return value


class Input(serializers.Serializer[Any]):
    # A misspelt field is refused: ignoring it would quietly do something other than what was asked.
    def to_internal_value(self, data: Mapping[str, Any]) -> Any:
        if isinstance(data, Mapping) and (unknown := data.keys() - self.fields.keys()):
            raise exceptions.ValidationError({name: ["There is no such field."] for name in sorted(unknown)})
        return super().to_internal_value(data)


class OptionalText(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(default="", allow_blank=True, **options)


class Texts(serializers.ListField):
    child = serializers.CharField(max_length=500)


class TableInput(Input):
    file = serializers.FileField(max_length=255, help_text="CSV, TSV, XLSX or JSON Lines.")
    columns = Texts(default=list, help_text="Which column holds what, each as ROLE=COLUMN.")
    encoding = OptionalText(max_length=50, help_text="The file's encoding, if it is misread.")

    def validate_columns(self, pairs: list[str]) -> dict[str, str]:
        return parse_columns(pairs)
