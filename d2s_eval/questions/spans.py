"""Errors marked in an output's text, each with a category and a severity, which together give its weight.

Offsets count the code points of the text as written, from 0, and a span stops before its `end`.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import Annotated, Literal, NamedTuple

from pydantic import Field, StrictInt, TypeAdapter, ValidationError, ValidationInfo, field_validator

from d2s_eval.design.parts import Line, Lines, Name, Part, distinct
from d2s_eval.languages import gettext, gettext_noop
from d2s_eval.questions.base import (
    Cell,
    Check,
    Entered,
    Liking,
    LongTable,
    Prompt,
    RoundQuestion,
    Row,
    Shown,
    Unanswered,
)

MAX_MARKS = 150  # So many fit in a draft's field.
MAX_WEIGHT = 1_000
# Translators: Put brackets around four different words, none of them the first. An attention check names one.
CHECK_TEXT = gettext_noop("The old [ferry] [crosses] the [river] before [sunrise].")
CHECK_WORD = re.compile(r"\[(.+?)\]")
# These are stored and exported in English, and shown in the study's language.
ERROR, MINOR, MAJOR = gettext_noop("Error"), gettext_noop("Minor"), gettext_noop("Major")
MQM_CATEGORIES = (
    gettext_noop("Accuracy/Mistranslation"),
    gettext_noop("Accuracy/Addition"),
    gettext_noop("Accuracy/Omission"),
    gettext_noop("Accuracy/Untranslated text"),
    gettext_noop("Fluency/Grammar"),
    gettext_noop("Fluency/Spelling"),
    gettext_noop("Fluency/Punctuation"),
    gettext_noop("Fluency/Register"),
    gettext_noop("Fluency/Inconsistency"),
    gettext_noop("Terminology"),
    gettext_noop("Style/Awkward"),
    gettext_noop("Locale convention"),
    gettext_noop("Other"),
    gettext_noop("Non-translation"),
)

Penalty = Annotated[float, Field(ge=0, le=MAX_WEIGHT)]


class Severity(Part):
    name: Name
    weight: Penalty


class Weight(Part):
    """A weight for one category that replaces its severity's. With no severity, it replaces them all."""

    category: Line
    severity: str = ""
    weight: Penalty


class Mark(NamedTuple):
    """One error, as the page sends it. A missing part has no offsets. The other two count from 1."""

    start: StrictInt | None
    end: StrictInt | None
    category: StrictInt
    severity: StrictInt


MARKS = TypeAdapter(list[Mark])


class Spans(RoundQuestion):
    type: Literal["spans"] = "spans"
    about: Literal["output"] = "output"
    categories: Lines = Field(default=(ERROR,), min_length=1, max_length=50)
    severities: tuple[Severity, ...] = Field(
        default=(Severity(name=MINOR, weight=1), Severity(name=MAJOR, weight=5)),
        min_length=1,
        max_length=5,
    )
    weights: tuple[Weight, ...] = Field(
        default=(),
        max_length=250,
        title="Other weights",
        description="For a category, in place of its severity's. An empty severity means all.",
    )
    missing: bool = Field(default=True, title="Raters can mark a missing part")

    title = "Error spans"
    table = LongTable("spans", ("system", "start", "end", "category", "severity", "weight"), "spans")
    quotes_outputs = True
    suits_pictures = False
    least_seconds = 2

    @field_validator("severities")
    @classmethod
    def _distinct_names(cls, severities: tuple[Severity, ...]) -> tuple[Severity, ...]:
        distinct(tuple(each.name for each in severities))
        return severities

    @field_validator("weights")
    @classmethod
    def _of_known_errors(cls, weights: tuple[Weight, ...], info: ValidationInfo) -> tuple[Weight, ...]:
        distinct(tuple(f"{each.category} {each.severity}".strip() for each in weights))
        if {"categories", "severities"} <= info.data.keys():
            severities = {"", *(each.name for each in info.data["severities"])}
            for each in weights:
                if each.category not in info.data["categories"]:
                    raise ValueError(f"“{each.category}” is not one of the categories")
                if each.severity not in severities:
                    raise ValueError(f"“{each.severity}” is not one of the severities")
        return weights

    def weight(self, category: str, severity: Severity) -> float:
        special = {each.severity: each.weight for each in self.weights if each.category == category}
        return special.get(severity.name, special.get("", severity.weight))

    def fields(self, prompt: Prompt) -> Sequence[str]:
        return prompt.name, prompt.field("none")

    def widget(self, prompt: Prompt, entered: Entered) -> dict[str, object]:
        text = prompt.outputs[0].text
        categories, severities = _labels(self.categories), _labels([each.name for each in self.severities])
        settings = {
            "text": text,  # HTML would turn its carriage returns into line feeds, and so shift the offsets.
            "categories": categories,
            "severities": severities,
            "missing": self.missing,
            "most": MAX_MARKS,
        }
        return {
            "text": text,
            "categories": categories,
            "severities": severities,
            "settings": json.dumps(settings, ensure_ascii=False),
            "value": entered.get(prompt.name, ""),
            "is_none": prompt.field("none") in entered,
        }

    def read(self, prompt: Prompt, entered: Entered) -> list[Row]:
        try:
            marks = MARKS.validate_json(entered.get(prompt.name, "[]"))
        except ValidationError:
            raise Unanswered(gettext("These marks cannot be read. Mark the errors again.")) from None
        if bool(marks) == (prompt.field("none") in entered):
            raise Unanswered(gettext("Mark each error, or else choose “No errors”."))
        if len(marks) > MAX_MARKS:
            raise Unanswered(gettext("Mark at most {most} errors.").format(most=MAX_MARKS))
        if not all(self._is_possible(mark, prompt.outputs[0].text) for mark in marks):
            raise Unanswered(gettext("A mark does not fit this text. Mark the errors again."))
        placed = [mark for mark in marks if mark.start is not None]  # Two parts may be missing alike.
        if len(set(placed)) < len(placed):
            raise Unanswered(gettext("The same error is marked twice. Remove one."))
        ordered = sorted(placed) + [mark for mark in marks if mark.start is None]
        return [self._row(number, mark) for number, mark in enumerate(ordered, start=1)] or [
            Row(value=0, low=0, high=0)
        ]

    def _is_possible(self, mark: Mark, text: str) -> bool:
        if not (1 <= mark.category <= len(self.categories) and 1 <= mark.severity <= len(self.severities)):
            return False
        if mark.start is None or mark.end is None:
            return self.missing and mark.start is mark.end
        return 0 <= mark.start < mark.end <= len(text)

    def _row(self, number: int, mark: Mark) -> Row:
        category, severity = self.categories[mark.category - 1], self.severities[mark.severity - 1]
        return Row(
            part=str(number),
            option=category,
            severity=severity.name,
            value=self.weight(category, severity),
            low=0,
            high=MAX_WEIGHT,
            start=mark.start,
            end=mark.end,
        )

    def check_answers(self, outputs: int) -> int:
        return len(CHECK_WORD.findall(CHECK_TEXT))

    def check(self, prompt: Prompt, number: int) -> Check:
        bracketed = gettext(CHECK_TEXT)
        word, text = CHECK_WORD.findall(bracketed)[number - 1], CHECK_WORD.sub(r"\1", bracketed)
        start = text.index(word)
        return Check.asking(
            replace(prompt, outputs=(Shown(prompt.outputs[0].position, text),)),
            gettext("mark only the word “{word}” in this sentence, as any kind of error").format(word=word),
            {prompt.name: json.dumps([Mark(start, start + len(word), 1, 1)])},
        )

    def passes(self, check: Check, rows: Sequence[Row]) -> bool:
        """Allow a selection that takes in a space, or leaves out a letter."""
        (wanted,) = MARKS.validate_json(check.answer[check.prompt.name])
        ends = ((rows[0].start, wanted.start), (rows[0].end, wanted.end))
        return len(rows) == 1 and all(given and abs(given - (right or 0)) <= 1 for given, right in ends)

    def bot(self, prompt: Prompt, liking: Liking, random: Random) -> dict[str, str]:
        (output,) = prompt.outputs
        places: list[tuple[int | None, int | None]] = [
            word.span() for word in re.finditer(r"\w+", output.text)
        ]
        if self.missing:
            places.append((None, None))
        errors = min(len(places), max(0, round(4 * (0.8 - liking[output.position]))))
        marks = [
            Mark(start, end, random.randint(1, len(self.categories)), random.randint(1, len(self.severities)))
            for start, end in random.sample(places, errors)
        ]
        return {prompt.name: json.dumps(marks)} if marks else {prompt.field("none"): "on"}

    def export(self, rows: Sequence[Row], outputs: Sequence[Shown]) -> Iterator[Sequence[Cell | Shown]]:
        for row in rows:
            yield outputs[0], row.start, row.end, row.option, row.severity, row.value


def _labels(names: Sequence[str]) -> list[str]:
    """Translate our own categories and severities, and leave a researcher's as they are."""
    return [gettext(name) if name in (ERROR, MINOR, MAJOR, *MQM_CATEGORIES) else name for name in names]


QUESTION = Spans
