"""A rater's work, which is the part of `StudyType` that the raters' own pages call."""

from collections.abc import Callable, Sized
from dataclasses import dataclass
from typing import Any, Protocol

from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from annotation.models import Plan, Rater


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
    store: Callable[[], bool]  # Stores a valid form and moves on. It returns False if that was already done.
    on_draft: Callable[[], None] = lambda: None


@dataclass(frozen=True)
class Offer:
    """Whether a rater whose place was released can carry on now, and what they are told."""

    is_open: bool
    text: StrOrPromise


SAME_PLACE = Offer(True, gettext_lazy("Nobody has taken it, so you can carry on where you stopped."))
NO_PLACE = Offer(
    False,
    gettext_lazy(
        "Every place is taken, so you cannot carry on just now. One comes free whenever someone leaves early, "
        "so you may try this page again later."
    ),
)


class Work(Protocol):
    """A module with these functions implements this."""

    def has_room(self, plan: Plan) -> bool:
        """Tell whether a real rater who consented now would be admitted."""

    def admit(self, rater: Rater) -> bool:
        """Give a new rater work and save them, or return False if there is none. The study is locked."""

    def offer(self, rater: Rater) -> Offer:
        """Say what a rater whose place was released can come back to."""

    def resume(self, rater: Rater) -> None:
        """Put a rater back to work, as an open offer says. The study is locked."""

    def step(self, rater: Rater, number: int, data: Any = None) -> Step:
        """Build one of the design's `work_steps`, filled in with `data`, or else with the rater's draft."""

    def done(self, rater: Rater) -> str:
        """Say how much a rater has done, such as "3 rounds". Return "" if they have done nothing."""

    def erase(self, rater: Rater) -> None:
        """Delete a rater's answers."""
