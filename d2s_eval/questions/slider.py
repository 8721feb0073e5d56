"""A slider over a range of numbers. It starts unset, so that no answer is given by default."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from random import Random
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from d2s_eval.design.parts import Note
from d2s_eval.languages import gettext
from d2s_eval.questions.base import (
    Cell,
    Check,
    Entered,
    Liking,
    Prompt,
    RoundQuestion,
    Row,
    Shown,
    Unanswered,
)
from d2s_eval.questions.tables import SCORES
from d2s_eval.stats import schema

MAX_STEPS = 10_000
NUMBER = re.compile(r"-?([0-9]{1,9}(\.[0-9]{1,9})?|\.[0-9]{1,9})")
CHECKED_SHARES = (0.1, 0.3, 0.7, 0.9)  # None is the middle, where a careless click lands.
TOLERANCE = 0.05  # Of the range. A finger cannot hit one value in a hundred.
POINTS = 5  # A fifth of the range counts as one point of a scale.

Bound = Annotated[float, Field(ge=-1e6, le=1e6)]


class Slider(RoundQuestion):
    type: Literal["slider"] = "slider"
    about: Literal["output"] = "output"
    min: Bound = Field(default=0, title="From")
    max: Bound = Field(default=100, title="To", validate_default=True)
    step: float = Field(default=1, ge=0.001, le=1e6, validate_default=True)
    anchors: tuple[Note, ...] = Field(
        default=(), max_length=11, description="They are spread evenly, from one end to the other."
    )
    lower_is_better: bool = Field(default=False, title="Lower is better")

    title = "Slider"
    table = SCORES
    varies = True

    @field_validator("max")
    @classmethod
    def _above_min(cls, high: float, info: ValidationInfo) -> float:
        if "min" in info.data and high <= info.data["min"]:
            raise ValueError("the range must end above where it starts")
        return high

    @field_validator("step")
    @classmethod
    def _divides_range(cls, step: float, info: ValidationInfo) -> float:
        if {"min", "max"} <= info.data.keys():
            steps, rest = divmod(_exact(info.data["max"]) - _exact(info.data["min"]), _exact(step))
            if rest or steps > MAX_STEPS:
                raise ValueError(f"this must divide the range into whole steps, and at most {MAX_STEPS:,}")
        return step

    @field_validator("anchors")
    @classmethod
    def _at_both_ends(cls, anchors: tuple[str, ...]) -> tuple[str, ...]:
        if len(anchors) == 1:
            raise ValueError("give at least 2, one for each end")
        return anchors

    @property
    def _steps(self) -> int:
        return int((_exact(self.max) - _exact(self.min)) / _exact(self.step))

    def _at(self, share: float) -> str:
        """Write the value that is nearest to this share of the range."""
        return _written(_exact(self.min) + round(share * self._steps) * _exact(self.step))

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        last = len(self.anchors) - 1
        return {
            "min": self._at(0),
            "max": self._at(1),
            "step": _written(_exact(self.step)),
            "anchors": [(self._at(index / last), text) for index, text in enumerate(self.anchors)],
            "value": entered.get(prompt.name, ""),
        }

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        typed = entered.get(prompt.name, "").strip()
        if not (NUMBER.fullmatch(typed) and self.min <= float(typed) <= self.max):
            raise Unanswered(
                gettext("Choose a value from %(min)s to %(max)s.") % {"min": self._at(0), "max": self._at(1)}
            )
        if (Decimal(typed) - _exact(self.min)) % _exact(self.step):
            raise Unanswered(
                gettext("Choose a value in steps of {step}.").format(step=_written(_exact(self.step)))
            )
        return [Row(value=float(typed), low=self.min, high=self.max)]

    def check_answers(self, outputs: int) -> int:
        return len(CHECKED_SHARES)

    def check(self, prompt: Prompt, number: int) -> Check:
        value = self._at(CHECKED_SHARES[number - 1])
        instruction = gettext("set this slider to {value}").format(value=value)
        return Check.asking(prompt, instruction, {prompt.name: value})

    def passes(self, check: Check, rows: Sequence[Row]) -> bool:
        miss = abs((rows[0].value or 0) - float(check.answer[check.prompt.name]))
        return miss <= TOLERANCE * (self.max - self.min)

    def merit(self, rows: Sequence[Row]) -> float:
        share = ((rows[0].value or 0) - self.min) / (self.max - self.min)
        return 1 + POINTS * (1 - share if self.lower_is_better else share)

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        share = min(1, max(0, liking[prompt.outputs[0].position]))
        return {prompt.name: self._at(1 - share if self.lower_is_better else share)}

    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        value = float(rows[0].value or 0)
        yield outputs[0], int(value) if value.is_integer() else value

    def summary(self) -> schema.Question:
        return {"range": (self.min, self.max), "lower_is_better": self.lower_is_better}


def _exact(number: float) -> Decimal:
    return Decimal(str(number))


def _written(number: Decimal) -> str:
    return f"{number.normalize():f}"


QUESTION = Slider
