"""The answers of a rating study's cohorts."""

from django.db.models import QuerySet

from annotation.cohorts import Cohort, list_cohorts, pick_cohort
from annotation.models import Kind, Study
from annotation.rating.models import Submission


def submissions_of(cohort: Cohort) -> QuerySet[Submission]:
    return Submission.objects.filter(rater__kind=cohort.kind, rater__plan=cohort.plan)


def latest_trial(study: Study, design: int | None = None) -> Cohort:
    """Find the latest trial that has answers. Where people and bots took one design, people come first."""
    cohorts = list_cohorts(study)
    trials = [each for each in cohorts[1:] if design in (None, each.design)]
    answered = [each for each in trials if submissions_of(each).exists()]
    return next(iter(answered or trials), None) or pick_cohort(cohorts, Kind.PILOT, design)
