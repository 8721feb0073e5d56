"""Merging a rater's unsent answers, which may come from several devices and in any order.

A draft maps each field to its value, and records under `CHANGES` when each question was last changed.
Devices' clocks may disagree, so a page reports only how long ago a change was made, and the server dates it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.core.exceptions import BadRequest
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

CHANGES = "_changes"
PART_OF = {"ranked": "ranking"}  # A ranking and its confirmation are one answer.


class Report(BaseModel):
    """What a page says about its last change to one question."""

    page: str = Field(pattern=r"^\w{1,32}$")
    order: int = Field(ge=0, lt=2**53)  # The change's position among that page's changes.
    age: int = Field(ge=0, lt=2**53)  # How many milliseconds ago the change was made.


REPORTS = TypeAdapter(dict[str, Report])


class Change(NamedTuple):
    page: str
    order: int
    time: float  # The time is by the server's clock, and late by as long as the request took to arrive.

    def replaces(self, stored: "Change", now: float) -> bool:
        if self.page and self.page == stored.page:
            return self.order > stored.order
        return self.time >= stored.time or stored.time > now  # The server's own clock may step back.


@dataclass(frozen=True)
class Draft:
    values: dict[str, str]
    changes: dict[str, Change]

    @classmethod
    def load(cls, stored: Mapping[str, Any]) -> "Draft":
        values = {name: value for name, value in stored.items() if name != CHANGES}
        return cls(values, {question: Change(*each) for question, each in stored.get(CHANGES, {}).items()})

    def dump(self) -> dict[str, Any]:
        return self.values | {CHANGES: self.changes}

    def by_question(self) -> dict[str, dict[str, str]]:
        """Group the fields by question. A question whose answer was taken back has none."""
        answers: dict[str, dict[str, str]] = {question: {} for question in self.changes}
        for name, value in self.values.items():
            answers.setdefault(_question(name), {})[name] = value
        return answers

    def agrees_with(self, other: "Draft") -> bool:
        """Tell whether this has the other's answer to every question that the other knows of."""
        own = self.by_question()
        return all(own.get(question, {}) == answer for question, answer in other.by_question().items())


def read_reports(text: str) -> dict[str, Report]:
    """Read the `changes` field that `drafts.js` adds to a form."""
    try:
        return REPORTS.validate_json(text)
    except ValidationError:
        raise BadRequest("The list of changes cannot be read.") from None


def changes_in(sent: Mapping[str, str], now: float) -> dict[str, Change]:
    """Date the changes that a request reports. A plain form reports none, so all that it sends is new."""
    if "changes" not in sent:
        return {_question(name): Change("", 0, now) for name in sent}
    reports = read_reports(sent["changes"])
    return {
        question: Change(each.page, each.order, now - each.age / 1000) for question, each in reports.items()
    }


def merge(stored: Draft, sent: Draft, now: float) -> Draft:
    """Keep the newer answer to each question."""
    known = stored.by_question().keys() | map(_question, sent.values)
    newer = {
        question: change
        for question, change in sent.changes.items()
        if question in known
        and (question not in stored.changes or change.replaces(stored.changes[question], now))
    }
    kept = {name: value for name, value in stored.values.items() if _question(name) not in newer}
    taken = {name: value for name, value in sent.values.items() if _question(name) in newer}
    return Draft(kept | taken, stored.changes | newer)


def _question(field: str) -> str:
    """Name the question that a field belongs to. Those called NAME.PART are parts of NAME."""
    return PART_OF.get(field, field.partition(".")[0])
