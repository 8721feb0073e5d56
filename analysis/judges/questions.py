"""Puts a round's questions into words for a chat model, and turns its answers into the fields that a rater sends.

The question's own type then reads those fields, so a judge's answer passes the same checks as a person's.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import singledispatch
from typing import Any, cast

from d2s_eval.questions.base import Prompt, RoundQuestion, Unanswered
from d2s_eval.questions.best_worst import PICKS, BestWorst
from d2s_eval.questions.options import OptionsQuestion
from d2s_eval.questions.preference import Preference
from d2s_eval.questions.quiz import Quiz
from d2s_eval.questions.ranking import Ranking
from d2s_eval.questions.scale import Scale
from d2s_eval.questions.several_of import SeveralOf
from d2s_eval.questions.slider import Slider
from d2s_eval.questions.spans import Spans

Fields = dict[str, str]
Schema = dict[str, Any]
Options = Sequence[tuple[str, str]]  # Each field's value, with the label that raters see.


@dataclass(frozen=True)
class Asked:
    """One key of the judge's answer."""

    text: str
    schema: Schema
    fields: Callable[[Any], Fields]  # It raises `Unanswered` for a value that does not fit.


def ask(prompt: Prompt) -> list[Asked]:
    """List what a prompt asks. That is nothing for free text, which no report could compare."""
    return _ask(prompt.question, prompt)


def is_asked(question: RoundQuestion) -> bool:
    return _ask.dispatch(type(question)) is not _ask.dispatch(object)


def strict_object(properties: Mapping[str, Schema]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@singledispatch
def _ask(question: RoundQuestion, prompt: Prompt) -> list[Asked]:
    return []


@_ask.register
def _scale(question: Scale, prompt: Prompt) -> list[Asked]:
    numbers = [f"{value:g}" for value in question.values]
    points = [(str(point), number) for point, number in enumerate(numbers, start=1)]
    labelled = [(str(point), label) for point, label in enumerate(question.points, start=1)]
    meanings = (
        " = ".join(dict.fromkeys(filter(None, words)))
        for words in zip(numbers, question.points, question.anchors or [""] * len(numbers), strict=True)
    )
    text = f"{prompt.text}\nAnswer with one number: {'; '.join(meanings)}."
    schema = {"type": "number", "enum": [json.loads(number) for number in numbers]}
    return [Asked(text, schema, lambda value: {prompt.name: _chosen(value, [*points, *labelled])})]


@_ask.register
def _slider(question: Slider, prompt: Prompt) -> list[Asked]:
    shown: dict[str, Any] = question.widget(prompt, {})
    text = f"{prompt.text}\nAnswer with a number from {shown['min']} to {shown['max']}, in steps of {shown['step']}"
    text += "".join(f"; {value} = {anchor}" for value, anchor in shown["anchors"] if anchor)
    is_whole = float(question.step).is_integer() and float(question.min).is_integer()
    schema = {"type": "integer" if is_whole else "number", "minimum": question.min, "maximum": question.max}
    return [Asked(f"{text}.", schema, lambda value: {prompt.name: _word(value)})]


@_ask.register
def _one_option(question: OptionsQuestion | Preference, prompt: Prompt) -> list[Asked]:
    return [_one_of(prompt.text, prompt.name, cast(Options, question.widget(prompt, {})["options"]))]


@_ask.register
def _quiz(question: Quiz, prompt: Prompt) -> list[Asked]:
    asked = cast(list[tuple[str, str, Options, object]], question.widget(prompt, {})["asked"])
    return [_one_of(f"{prompt.text}\n{text}", field, options) for field, text, options, _ in asked]


@_ask.register
def _best_and_worst(question: BestWorst, prompt: Prompt) -> list[Asked]:
    return [
        _one_of(f"{prompt.text}\nName the {pick}.", prompt.field(pick), _outputs(prompt)) for pick in PICKS
    ]


@_ask.register
def _several(question: SeveralOf, prompt: Prompt) -> list[Asked]:
    boxes = [(prompt.field(number), option) for number, option in enumerate(question.options, start=1)]

    def fields(value: object) -> Fields:
        return dict.fromkeys([_chosen(each, boxes) for each in _list(value)] or [prompt.field("none")], "on")

    text = f"{prompt.text}\nAnswer with a list of all that apply, which may be empty: {_quoted(boxes)}."
    return [Asked(text, {"type": "array", "items": _enum(boxes), "maxItems": len(boxes)}, fields)]


@_ask.register
def _ranking(question: Ranking, prompt: Prompt) -> list[Asked]:
    outputs, (order, confirmation) = _outputs(prompt), question.fields(prompt)

    def fields(value: object) -> Fields:
        ranked = [_chosen(each, outputs) for each in _list(value)]
        if sorted(ranked) != sorted(position for position, _ in outputs):
            raise Unanswered("List each of them once.")
        return {order: ",".join(ranked), confirmation: "on"}

    text = f"{prompt.text}\nAnswer with a list of all these, the top one first: {_quoted(outputs)}."
    schema = {"type": "array", "items": _enum(outputs), "minItems": len(outputs), "maxItems": len(outputs)}
    return [Asked(text, schema, fields)]


@_ask.register
def _spans(question: Spans, prompt: Prompt) -> list[Asked]:
    categories = [(str(number), name) for number, name in enumerate(question.categories, start=1)]
    severities = [(str(number), each.name) for number, each in enumerate(question.severities, start=1)]

    def mark(error: object) -> list[int | None]:
        if not isinstance(error, dict) or not isinstance(quote := error.get("quote"), str):
            raise Unanswered("Give each error as an object with a quote, a category and a severity.")
        kinds = _chosen(error.get("category"), categories), _chosen(error.get("severity"), severities)
        return [*_offsets(quote, error.get("occurrence"), prompt.outputs[0].text), *map(int, kinds)]

    def fields(value: object) -> Fields:
        marks = list(map(mark, _list(value)))
        return {prompt.name: json.dumps(marks)} if marks else {prompt.field("none"): "on"}

    text = (
        f'{prompt.text}\nAnswer with a list of errors, which may be empty. Each is an object with "quote" (the exact '
        'words), "occurrence" (1 for the first time that they occur), '
        f'"category" ({_quoted(categories)}) and "severity" ({_quoted(severities)}).'
    )
    if question.missing:
        text += " For a part that is missing, leave the quote empty."
    error = {
        "quote": {"type": "string"},
        "occurrence": {"type": "integer"},
        "category": _enum(categories),
        "severity": _enum(severities),
    }
    return [Asked(text, {"type": "array", "items": strict_object(error)}, fields)]


def _offsets(quote: str, occurrence: object, text: str) -> tuple[int | None, int | None]:
    if not quote:
        return None, None
    found = [each.span() for each in re.finditer(re.escape(quote), text)]
    if len(found) == 1:
        return found[0]
    if isinstance(occurrence, int) and 1 <= occurrence <= len(found):
        return found[occurrence - 1]
    raise Unanswered("Quote the output's words exactly, and say which occurrence you mean.")


def _one_of(text: str, field: str, options: Options) -> Asked:
    text = f"{text}\nAnswer with one of: {_quoted(options)}."
    return Asked(text, _enum(options), lambda value: {field: _chosen(value, options)})


def _outputs(prompt: Prompt) -> Options:
    return [(str(each.position), each.label) for each in prompt.outputs]


def _enum(options: Options) -> Schema:
    return {"type": "string", "enum": [label for _, label in options]}


def _quoted(options: Options) -> str:
    return ", ".join(json.dumps(label, ensure_ascii=False) for _, label in options)


def _word(value: object) -> str:
    """Write a number or a string as a rater would type it. No other value is a word."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise Unanswered("Give one answer, as a number or a string.")
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def _list(value: object) -> list[object]:
    if not isinstance(value, list):
        raise Unanswered("Give a list.")
    return value


def _chosen(value: object, options: Options) -> str:
    """Find the option that a value names: exactly, or else the only one that differs from it just in case."""
    word = _word(value)
    exact = [field for field, label in options if label == word]
    alike = {field for field, label in options if label.casefold() == word.casefold()}
    if not exact and len(alike) != 1:
        raise Unanswered("That is not one of the answers offered.")
    return exact[0] if exact else alike.pop()
