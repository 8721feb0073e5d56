"""A scale of labelled points, each of which may have an anchor that says what it means."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Literal

from pydantic import Field, ValidationInfo, field_validator

from d2s_eval.design.parts import Lines, Note
from d2s_eval.design.scales import reported_labels, scale_values
from d2s_eval.questions.base import Cell, Check, Entered, Liking, Prompt, RoundQuestion, Row, Shown, number_in
from d2s_eval.questions.tables import SCORES
from d2s_eval.stats import schema


class Scale(RoundQuestion):
    type: Literal["scale"] = "scale"
    about: Literal["output"] = "output"
    points: Lines = Field(min_length=2, max_length=11, description="Their labels, from the lowest up.")
    anchors: tuple[Note, ...] = Field(
        default=(), description="What each point means. Give one for each, or none."
    )
    lower_is_better: bool = Field(default=False, title="Lower is better")

    title = "Scale"
    table = SCORES
    store = "ratings"
    varies = True

    @field_validator("anchors")
    @classmethod
    def _one_a_point(cls, anchors: tuple[str, ...], info: ValidationInfo) -> tuple[str, ...]:
        if anchors and len(anchors) != len(points := info.data.get("points", anchors)):
            raise ValueError(
                f'give one for each of the {len(points)} points, with "" for a point that has none'
            )
        return anchors

    @property
    def values(self) -> tuple[float, ...]:
        """Return the number that is exported for each point."""
        return scale_values(self.points)

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        labelled = zip(self.points, self.anchors or [""] * len(self.points), strict=True)
        return {
            "points": [
                (str(point), label, anchor) for point, (label, anchor) in enumerate(labelled, start=1)
            ],
            "chosen": entered.get(prompt.name, ""),
        }

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        return [Row(value=number_in(entered, prompt.name, len(self.points)), low=1, high=len(self.points))]

    def check_answers(self, outputs: int) -> int:
        return len(self.points)

    def check(self, prompt: Prompt, number: int) -> Check:
        return Check.choosing(prompt, self.points[number - 1], {prompt.name: str(number)})

    def merit(self, rows: Sequence[Row]) -> float:
        point = rows[0].value or 0
        return len(self.points) + 1 - point if self.lower_is_better else point

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        top = len(self.points)
        point = min(top, max(1, 1 + int(liking[prompt.outputs[0].position] * top)))
        return {prompt.name: str(top + 1 - point if self.lower_is_better else point)}

    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        yield outputs[0], self.values[int(rows[0].value or 0) - 1]

    def summary(self) -> schema.Question:
        return {"labels": reported_labels(self.points), "lower_is_better": self.lower_is_better}


QUESTION = Scale
