"""A choice of one option among several."""

from typing import Literal

from pydantic import Field

from d2s_eval.design.parts import Lines
from d2s_eval.questions.options import OptionsQuestion


class OneOf(OptionsQuestion):
    type: Literal["one_of"] = "one_of"
    options: Lines = Field(min_length=2, max_length=30)

    title = "One of several"

    @property
    def offered(self) -> tuple[str, ...]:
        return self.options


QUESTION = OneOf
