"""Rating, as the shared code sees it."""

from typing import Any

from django.db.models import QuerySet

from annotation.cohorts import Cohort
from annotation.lifecycle import changing
from annotation.models import Kind, Rater, Study
from annotation.rating import TYPE_NAME, batches, lifecycle, monitoring, stages, work
from annotation.rating.places import free_places
from annotation.rating.planning import count_places, resolve_systems
from annotation.study_types import StudyType
from d2s_eval.accounts.models import User
from d2s_eval.design.protocol import Design
from d2s_eval.identifiers.names import find

Status = Study.Status


class RatingType(StudyType[Design]):
    name = TYPE_NAME
    design_class = Design
    work = work

    person = "rater"
    has_pilot = True
    header_template = "rating/header.html"
    list_route, overview_route, raters_route = "studies", "study", "raters"

    def create(self, study: Study) -> None:
        _require_systems(study, study.design_as(Design))

    def redesign(self, study: Study, design: Design, by: User | None) -> None:
        """Replace the design. A change ends any pilot, whose answers keep their plan."""
        _require_systems(study, design)
        with changing(study, "redesigned", Status.DRAFT, Status.PILOT):
            if design != (before := study.design):
                study.settings, study.status, study.plan = design.model_dump(mode="json"), Status.DRAFT, None
                study.log_redesign(before, by)

    def prepare_preview(self, study: Study) -> None:
        """Give a draft a plan of one place."""
        if study.plan_id is None:
            lifecycle.plan_preview(study)

    def open(self, study: Study, by: User | None) -> None:
        lifecycle.open_first(study, by=by)

    def reopen(self, study: Study) -> None:
        stages.resume(study)

    def clear_up(self) -> None:
        batches.clear_leftovers()

    def progress(self, cohort: Cohort) -> monitoring.Progress | None:
        can_have_come = cohort.study.is_frozen or cohort.kind != Kind.REAL
        return monitoring.progress(cohort.plan, cohort.kind) if cohort.plan and can_have_come else None

    def with_quality(self, raters: QuerySet[Rater]) -> QuerySet[Any]:
        return monitoring.with_quality(raters)

    def people_wanted(self, study: Study) -> int:
        return free_places(study.plan).count() if study.plan else 0

    def people_planned(self, study: Study) -> int:
        if study.is_frozen and study.plan:
            return max(sum(study.plan.stages or ()), study.plan.places.count())
        return count_places(study)

    def flags(self, rater: Rater) -> list[str]:
        return monitoring.flags(rater)


def _require_systems(study: Study, design: Design) -> None:
    resolve_systems(find(study.workspace.corpora.all(), design.corpus), design)


STUDY_TYPE = RatingType()
