"""The protocol for a type of study, and the registry of types.

A type is a package named in the setting `STUDY_TYPES`. It has three modules: `study_type`, whose `STUDY_TYPE`
implements the protocol, `urls` for its pages, and `api` for its endpoints. Links, consent, questionnaires,
time-outs, drafts, moderation, withdrawal and payment are shared, and never ask which type a study has.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic

from django.conf import settings
from django.db.models import FloatField, QuerySet, Value

from d2s_eval.design.protocol import PRACTICE, AnyDesign, BaseDesign

if TYPE_CHECKING:  # The models import this module.
    from annotation.cohorts import Cohort
    from annotation.models import Plan, Rater, Study
    from annotation.work import Work
    from d2s_eval.accounts.models import User


class StudyType(ABC, Generic[AnyDesign]):
    """What differs between types of study. `annotation.lifecycle` is the way to call the first four methods."""

    name: str  # Stored in `Study.task`, so it must never change.
    design_class: type[AnyDesign]  # It has a setting `systems`, which may be empty.
    work: Work  # What a rater does, step by step.

    person: str  # What researchers' pages call a rater.
    has_pilot: bool  # Whether the Recruit page offers the pilot link.
    header_template: str  # The heading and tabs of a study's pages.
    list_route: str
    overview_route: str  # This route and the next take the study's name.
    raters_route: str

    @abstractmethod
    def create(self, study: Study) -> None:
        """Prepare a new draft, in the transaction that stores it. A `Refusal` undoes both."""

    @abstractmethod
    def redesign(self, study: Study, design: AnyDesign, by: User | None) -> None:
        """Replace the design of a study that has not been opened."""

    @abstractmethod
    def prepare_preview(self, study: Study) -> None:
        """Make sure that the preview link has a plan to show, or refuse."""

    @abstractmethod
    def open(self, study: Study, by: User | None) -> None:
        """Open a study for the first time, with a plan that never changes afterwards."""

    @abstractmethod
    def progress(self, cohort: Cohort) -> object:
        """Return what the overview shows of how far a cohort has come."""

    def reopen(self, study: Study) -> None:
        """Prepare a paused or closed study to be open again, or refuse. The study is locked."""

    def clear_up(self) -> None:
        """Delete the places that a deleted study left over, in short transactions."""

    def with_quality(self, raters: QuerySet[Rater]) -> QuerySet[Any]:
        """Annotate raters with `rounds_done`, `mean_seconds` and whatever `flags` reads."""
        return raters.annotate(rounds_done=Value(0), mean_seconds=Value(None, FloatField()))

    def flags(self, rater: Rater) -> list[str]:
        """List the reasons to look at a rater who came from `with_quality`."""
        return rater.general_flags

    def people_wanted(self, study: Study) -> int:
        """Count the further real people whom the study can use, which is how many places Prolific may offer."""
        return int(study.plan is not None and self.work.has_room(study.plan))

    def people_planned(self, study: Study) -> int:
        """Count the most people whom the study may need to finish, for its cost."""
        return study.raters.filter(
            kind="real", status__in=study.raters.model.HOLDING
        ).count() + self.people_wanted(study)

    def shares_done(self, plan: Plan, raters: QuerySet[Rater]) -> dict[int, Fraction]:
        """Return the share of the work that each rater has done, by which someone who left is paid."""
        done = self.with_quality(raters).values_list("pk", "rounds_done")
        return {
            pk: Fraction(rounds, max(1, len(set(plan.design.work_steps) - {PRACTICE}))) for pk, rounds in done
        }


@cache
def study_types() -> dict[str, StudyType[Any]]:
    """Return every type of study, by name."""
    found = [import_module(f"{package}.study_type").STUDY_TYPE for package in settings.STUDY_TYPES]
    return {each.name: each for each in found}


def type_for(design: BaseDesign) -> StudyType[Any]:
    return next(each for each in study_types().values() if type(design) is each.design_class)
