"""What differs between rating and labelling. Links, consent, places, drafts and withdrawal are the same for both."""

from collections.abc import Callable, Sized
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Literal, Protocol

from annotation.models import Plan, Rater, StudyType

MODULES: dict[str, str] = {
    StudyType.RATING: "annotation.rating.rounds",
    StudyType.LABELLING: "annotation.labelling.work",
}


class Form(Protocol):
    @property
    def errors(self) -> Sized: ...

    def is_valid(self) -> bool: ...

    def draft(self) -> dict[str, str]: ...


@dataclass(frozen=True)
class Step:
    """One step of a rater's work. Only `form` reaches the template."""

    template: str
    form: Form
    store: Callable[[], bool]  # Takes the step, once the form is valid. False if it was already taken.
    on_draft: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Offer:
    """What someone whose place was released would get now, or why they would get nothing."""

    kind: Literal["same", "other", "new_lines", "full", "repeats"]
    rounds: int = 0  # How many another place has for them.

    @property
    def is_open(self) -> bool:
        return self.kind not in ("full", "repeats")


class Work(Protocol):
    def has_room(self, plan: Plan) -> bool:
        """Whether a real rater who consented now would get a place."""

    def admit(self, rater: Rater) -> bool:
        """Give a new rater a place and save them, if there is one. The study is locked."""

    def offer(self, rater: Rater) -> Offer:
        """Say what a rater whose place was released can come back to."""

    def resume(self, rater: Rater) -> None:
        """Put a rater back to work, as an open offer says. The study is locked."""

    def page(self, rater: Rater, number: int, data: Any = None) -> Step:
        """With `data`, as it was sent; otherwise as it was last saved."""

    def done(self, rater: Rater) -> str:
        """Such as "3 rounds". Empty where nothing is done."""

    def erase(self, rater: Rater) -> None:
        """Delete their answers."""


def work_of(plan: Plan) -> Work:
    return import_module(MODULES[plan.task])
