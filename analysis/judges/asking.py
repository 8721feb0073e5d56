"""Asking a judge one round's questions. An answer that cannot be read is asked for again, and never guessed."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypedDict

from analysis.judges.prompts import Message
from analysis.judges.questions import strict_object
from d2s_eval.engine.chat_answers import without_reasoning
from d2s_eval.engine.chat_endpoint import Completion, Endpoint
from d2s_eval.engine.systems import Refused
from d2s_eval.questions.base import Answered, Unanswered

ATTEMPTS = 3
MAX_TOKENS = 2_000
MORE_ROOM = 8  # An answer that was cut off is asked for again, with this multiple of tokens.
LONGEST_ANSWER = 200_000  # Characters. Only so much is kept, and a longer answer is not read.
MOST_BRACES = 200


class Attempt(TypedDict):
    added: str  # What followed the prompt: why the last answer could not be used.
    options: dict[str, Any]
    answered_by: str
    answer: str
    problem: str


@dataclass(frozen=True)
class Heard:
    attempts: list[Attempt]
    answers: list[Answered]  # All from one attempt: the one that answered most.
    is_rejected: bool


def ask_judge(endpoint: Endpoint, message: Message) -> Heard:
    """Ask until every question has an answer, or the attempts run out. Raise `Unavailable` if the endpoint is."""
    schema = strict_object({key: each.schema for key, each in message.keys.items()})
    options = {
        "temperature": 0,
        "max_tokens": MAX_TOKENS,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "answers", "strict": True, "schema": schema},
        },
    }
    attempts: list[Attempt] = []
    best: list[Answered] = []
    added = ""
    for _ in range(ATTEMPTS):
        try:
            completion = endpoint.complete(message.content(added), options)
        except Refused as error:
            attempts.append(
                Attempt(added=added, options={}, answered_by="", answer="", problem=_storable(error))
            )
            return Heard(attempts, best, is_rejected=len(attempts) == 1)
        answers, problem = _read(message, completion)
        attempts.append(
            Attempt(
                added=added,
                options=completion.options,
                answered_by=_storable(completion.model or ""),
                answer=_storable(completion.content or completion.refusal or ""),
                problem=problem,
            )
        )
        best = max(best, answers, key=len)
        if not problem:
            break
        added = f"\n\nYour last reply could not be used. {problem} Answer every question again."
        if completion.is_cut_off:
            options = options | {"max_tokens": MORE_ROOM * MAX_TOKENS}
    return Heard(attempts, best, is_rejected=False)


def _read(message: Message, completion: Completion) -> tuple[list[Answered], str]:
    """Return the answers that a completion holds, and what is wrong with the rest."""
    if completion.refusal or completion.is_filtered:
        return [], "It was a refusal."
    if completion.is_cut_off or len(completion.content) > LONGEST_ANSWER:
        return [], "It was too long."
    found = [each for each in _objects(without_reasoning(completion.content)) if each.keys() & message.keys]
    if not found:
        return [], "It held no JSON object with those keys."
    if any(each != found[0] for each in found):  # One of them may be quoted from an output.
        return [], "It held several JSON objects that differ."
    answers, problems = [], []
    for prompt, asked in message.asked:
        try:
            if not asked.keys() <= found[0].keys():
                raise Unanswered("This has no answer.")
            fields = {name: text for key in asked for name, text in asked[key].fields(found[0][key]).items()}
            answers.append(Answered(prompt, prompt.question.read(prompt, fields)))
        except Unanswered as error:
            problems.append(f"{' and '.join(asked)}: {error}")
    return answers, " ".join(problems)


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """Yield the JSON objects that stand in a text, such as one in a code fence."""
    decoder, end = json.JSONDecoder(object_pairs_hook=_without_repeats), 0
    for _ in range(MOST_BRACES):
        if (start := text.find("{", end)) < 0:
            return
        try:
            found, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            end = start + 1
        else:
            yield found


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Leave out a key that is given two different values, since taking either would be a guess."""
    found = dict(pairs)
    repeated = {key for key, value in pairs if value != found[key]}
    return {key: value for key, value in found.items() if key not in repeated}


def _storable(text: object) -> str:
    """Replace what a database cannot hold: a null character, or half of a surrogate pair."""
    return str(text)[:LONGEST_ANSWER].replace("\x00", "\ufffd").encode(errors="replace").decode()
