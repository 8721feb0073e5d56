"""The kinds of text and of setting that designs and their questions are made of."""

from collections import Counter
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationInfo, field_validator


def _plain(text: str) -> str:
    if "\x00" in text:
        raise ValueError("must not contain a NUL character")
    return text.replace("\r\n", "\n")


def _one_line(text: str) -> str:
    return " ".join(_plain(text).split())


def distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    if repeated := [value for value, times in Counter(values).items() if times > 1]:
        raise ValueError(f"“{repeated[0]}” appears twice")
    return values


Line = Annotated[str, StringConstraints(min_length=1, max_length=500), AfterValidator(_one_line)]
Lines = Annotated[tuple[Line, ...], AfterValidator(distinct)]
Prose = Annotated[str, StringConstraints(max_length=20_000), AfterValidator(_plain)]
Name = Annotated[str, StringConstraints(min_length=1, max_length=50), AfterValidator(_one_line)]
Note = Annotated[str, StringConstraints(max_length=500), AfterValidator(_one_line)]


class Part(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True
    )

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_stray_boolean(cls, value: object, info: ValidationInfo) -> object:
        """Refuse `true` for a number, which pydantic would take as 1."""
        if isinstance(value, bool) and cls.model_fields[str(info.field_name)].annotation is not bool:
            raise ValueError("cannot be true or false")
        return value
