"""An item's own questions, which have right answers. They tell whether an output teaches its source."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean
from typing import ClassVar, Literal

from pydantic import Field

from d2s_eval.languages import gettext, gettext_noop
from d2s_eval.questions.base import (
    Cell,
    Check,
    Entered,
    ItemQuestion,
    Liking,
    Prompt,
    RoundQuestion,
    Row,
    Shown,
    number_in,
)
from d2s_eval.questions.tables import SCORES
from d2s_eval.stats import schema

UNSURE = gettext_noop("I cannot tell from this")
CHECK_OPTIONS = (gettext_noop("Apple"), gettext_noop("River"), gettext_noop("Window"), gettext_noop("Yellow"))


class Quiz(RoundQuestion):
    type: Literal["quiz"] = "quiz"
    about: Literal["output"] = "output"
    unsure: bool = Field(
        default=True, title=f"Offer “{UNSURE}”", description="It counts as wrong, and spares raters a guess."
    )

    title = "The item's own questions"
    table = SCORES
    most_outputs = 1  # A second output would teach the rater too.
    asks_item_questions = True
    least_seconds: ClassVar[float] = 6

    def _offered(self, prompt: Prompt) -> Iterator[tuple[str, str, tuple[str, ...]]]:
        """Yield each question's field, text and options."""
        for number, each in enumerate(prompt.item_questions, start=1):
            yield prompt.field(number), each.text, (*each.options, UNSURE) if self.unsure else each.options

    def fields(self, prompt: Prompt) -> Sequence[str]:
        return [field for field, _, _ in self._offered(prompt)]

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        return {
            "asked": [
                (
                    field,
                    text,
                    [(str(n), _label(each)) for n, each in enumerate(options, start=1)],
                    entered.get(field),
                )
                for field, text, options in self._offered(prompt)
            ]
        }

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        """Return what was chosen. A prompt does not hold the right answers, so `marked` adds the marks."""
        return [
            Row(part=str(number), option=options[number_in(entered, field, len(options)) - 1])
            for number, (field, _, options) in enumerate(self._offered(prompt), start=1)
        ]

    def check_answers(self, outputs: int) -> int:
        return len(CHECK_OPTIONS)

    def check(self, prompt: Prompt, number: int) -> Check:
        options = tuple(map(gettext, CHECK_OPTIONS))
        alone = replace(prompt, item_questions=(ItemQuestion("", options),))
        return Check.choosing(alone, options[number - 1], {alone.field(1): str(number)})

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        return {field: str(random.randint(1, len(options))) for field, _, options in self._offered(prompt)}

    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        """Give the percentage right, since the answers of one rater about one output are not independent."""
        yield outputs[0], 100 * fmean(row.value or 0 for row in rows)

    def summary(self) -> schema.Question:
        return {"range": (0, 100), "is_accuracy": True}


def _label(option: str) -> str:
    return gettext(UNSURE) if option == UNSURE else option


def marked(rows: Sequence[Row], right_options: Sequence[str]) -> list[Row]:
    """Give each answer the value 1 if it is right, and else 0."""
    return [
        row._replace(value=int(row.option == right), low=0, high=1)
        for row, right in zip(rows, right_options, strict=True)
    ]


QUESTION = Quiz
