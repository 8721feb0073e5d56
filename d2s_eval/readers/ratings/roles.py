"""The roles that a column of answers can play, and the names that columns have for them."""

import re
from collections.abc import Iterable

# For each role, the column names that mean it, the likeliest first.
SYNONYMS = {
    "rater": (
        *("rater", "rater id", "annotator", "annotator id", "participant", "participant id", "worker"),
        *("worker id", "judge", "evaluator", "coder", "subject", "subject id", "judge id", "evaluator id"),
        *("respondent", "respondent id", "prolific pid", "prolific id", "user id", "username", "user"),
    ),
    "item": (
        *("item", "item id", "slide", "slide id", "example", "example id", "global seg id", "seg id"),
        *("segment id", "question id", "prompt id", "sample id", "instance id", "sentence id"),
        *("sent id", "doc id", "document id"),
    ),
    "system": (
        "system",
        "system name",
        "system id",
        "model",
        "model name",
        "condition",
        "model id",
        "sys id",
    ),
    "dimension": ("dimension", "criterion", "aspect"),
    "score": ("score", "rating"),
    "paper": ("paper", "paper id"),
    "position": ("position",),
    "excluded": ("excluded",),
    "label": ("label",),
    "round": ("round",),
    "system_a": ("system a", "model a", "system 1", "model 1", "left system", "left model", "system left"),
    "system_b": ("system b", "model b", "system 2", "model 2", "right system", "right model", "system right"),
    "choice": ("choice", "winner", "preference", "preferred", "vote"),
    "strength": ("strength",),
    "pick": ("pick",),
    "rank": ("rank", "ranking"),
    "option": ("option",),
    "chosen": ("chosen",),
    "spans": ("spans", "error spans", "errors", "annotations", "label"),
    "start": ("start", "span start", "start i"),
    "end": ("end", "span end", "end i"),
    "category": ("category", "error category", "error type"),
    "severity": ("severity", "error severity"),
    "weight": ("weight",),
    "text": ("target", "text", "output", "translation"),
}
FILLED_IN = (
    "score",
    "label",
    "choice",
    "pick",
    "rank",
    "option",
    "spans",
)  # The roles that hold a rater's answer.
EXPECTED_COLUMNS = tuple(name for names in SYNONYMS.values() for name in names)

# MTurk marks the columns that a worker was given, and those that the worker filled in.
_ANSWER = re.compile(r"answer\.(taskanswers\.)?", re.IGNORECASE)
_PREFIX = re.compile(rf"^(input\.|{_ANSWER.pattern})(?=.)", re.IGNORECASE)


_SLOT = re.compile(r"(?:system|model)[ _.]?(\d{1,2}|[a-h])", re.IGNORECASE)


def slot_of(column: str) -> str | None:
    """Return the place in its round that a header such as "system 2" or "model_b" stands for."""
    found = _SLOT.fullmatch(short_name(column))
    return found[1].casefold() if found else None


def short_name(column: str) -> str:
    """Return a column's name without a prefix such as "Input." or "Answer."."""
    return _PREFIX.sub("", column)


def answer_columns(columns: Iterable[str]) -> list[str]:
    """List the columns that may hold answers: those that are marked as answers, or else all."""
    names = list(columns)
    return [name for name in names if _ANSWER.match(name)] or names
