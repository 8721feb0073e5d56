"""Labelling, as the shared code sees it."""

from fractions import Fraction
from typing import Any

from django.db.models import QuerySet

from annotation.cohorts import Cohort
from annotation.labelling import TYPE_NAME, results, work
from annotation.labelling.projects import lines_of, plan_lines
from annotation.lifecycle import changing
from annotation.models import Plan, Rater, Study
from annotation.study_types import StudyType
from d2s_eval.accounts.models import User
from d2s_eval.design.labelling import Labelling
from d2s_eval.errors import Refusal


class LabellingType(StudyType[Labelling]):
    name = TYPE_NAME
    design_class = Labelling
    work = work

    person = "annotator"
    has_pilot = False
    header_template = "labelling/header.html"
    list_route, overview_route, raters_route = "projects", "project", "annotators"

    def create(self, study: Study) -> None:
        plan_lines(study)

    def redesign(self, study: Study, design: Labelling, by: User | None) -> None:
        """Replace the design and its lines. Gold lines that the new design still has stay gold."""
        with changing(study, "redesigned", Study.Status.DRAFT):
            if design == (before := study.design):
                return
            gold = list(lines_of(study).filter(is_gold=True).values_list("paper", "text", "verdict"))
            study.raters.all().delete()  # A draft has only previews.
            study.plans.all().delete()
            study.settings = design.model_dump(mode="json")
            plan_lines(study)
            for paper, text, verdict in gold:
                lines_of(study).filter(paper=paper, text=text).update(is_gold=True, verdict=verdict)
            study.log_redesign(before, by)

    def prepare_preview(self, study: Study) -> None:
        _require_evidence(study)

    def open(self, study: Study, by: User | None) -> None:
        with changing(study, "opened", Study.Status.DRAFT):
            _require_evidence(study)
            if obstacles := study.design.obstacles:
                raise Refusal(" ".join(obstacles))
            study.status = Study.Status.OPEN
            study.log("open", f"Opened the project, with {lines_of(study).count():,} lines.", by)

    def progress(self, cohort: Cohort) -> results.Progress:
        return results.progress(cohort.study)

    def with_quality(self, raters: QuerySet[Rater]) -> QuerySet[Any]:
        return results.with_labels(super().with_quality(raters))

    def flags(self, rater: Rater) -> list[str]:
        return results.flags(rater)

    def people_wanted(self, study: Study) -> int:
        return work.people_wanted(study.plan) if study.plan else 0

    def shares_done(self, plan: Plan, raters: QuerySet[Rater]) -> dict[int, Fraction]:
        whole = work.lines_each(plan)
        return {
            pk: Fraction(lines, whole) for pk, lines in results.with_labels(raters).values_list("pk", "lines")
        }


def _require_evidence(study: Study) -> None:
    if waiting := lines_of(study).filter(evidence__isnull=True).count():
        raise Refusal(f"The evidence for {waiting:,} lines has yet to be found.")


STUDY_TYPE = LabellingType()
