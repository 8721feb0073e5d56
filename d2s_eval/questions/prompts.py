"""Putting a design's questions to one round."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from d2s_eval.languages import Language, current_language
from d2s_eval.questions.base import Check, ItemQuestion, Prompt, RoundQuestion, Shown

CHECK_FIELD = "attention"


def prompts_of(
    questions: Sequence[RoundQuestion],
    outputs: Sequence[Shown],
    item_questions: tuple[ItemQuestion, ...] = (),
) -> tuple[Prompt, ...]:
    """List a round's prompts, output by output, and then those about the round or the item."""
    prompts = [
        replace(prompt, item_questions=item_questions) if question.asks_item_questions else prompt
        for number, question in enumerate(questions, start=1)
        if question.fits(len(outputs))  # An item may lack a system, and so have fewer outputs.
        and (item_questions or not question.asks_item_questions)
        for prompt in _prompts(question, number, outputs)
    ]
    return tuple(sorted(prompts, key=lambda prompt: prompt.position or len(outputs) + 1))


def check_of(
    question: RoundQuestion, outputs: Sequence[Shown], round_number: int, drawn: int | None
) -> Check | None:
    """Make the attention check that was drawn for a round. One about an output moves on from round to round."""
    if not (drawn and question.fits(len(outputs))):
        return None
    prompts = _prompts(question, 1, outputs)
    return question.check(replace(prompts[round_number % len(prompts)], name=CHECK_FIELD), drawn)


def _prompts(question: RoundQuestion, number: int, outputs: Sequence[Shown]) -> Sequence[Prompt]:
    if question.quotes_outputs:
        return list(_about(question, number, tuple(outputs)))
    return _without_texts(question, number, len(outputs), current_language())


@lru_cache(1024)  # Without the texts, a prompt is the same in every round of one language.
def _without_texts(
    question: RoundQuestion, number: int, outputs: int, language: Language
) -> Sequence[Prompt]:
    return list(_about(question, number, tuple(map(Shown, range(1, outputs + 1)))))


def _about(question: RoundQuestion, number: int, shown: tuple[Shown, ...]) -> Iterator[Prompt]:
    if question.about == "output":
        for each in shown:
            yield Prompt(question, question.field_name(number, each.position), question.wording, (each,))
    else:
        about = shown if question.about == "round" else ()
        yield Prompt(question, question.field_name(number, None), question.wording, about)
