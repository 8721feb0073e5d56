"""A cohort is the raters of one kind who took one frozen design. No page, export or analysis mixes two cohorts."""

from dataclasses import dataclass, field
from urllib.parse import urlencode

from django.db.models import Count, QuerySet

from annotation.models import Kind, Plan, Rater, Study
from d2s_eval.errors import Refusal

TRIAL_KINDS = (Kind.PILOT, Kind.SIMULATED)
KINDS = (Kind.REAL, *TRIAL_KINDS)


@dataclass(frozen=True)
class Cohort:
    study: Study
    kind: Kind
    plan: Plan | None = None  # A draft has no plan.
    design: int | None = None  # The plan's number in its study. Each pilot, and the opening, freezes one.
    is_only: bool = True  # No other design has raters of this kind.
    joined: int = field(default=0, compare=False)  # `list_cohorts` counts the raters of each trial here.

    def __str__(self) -> str:
        if self.is_earlier:
            return f"{self.kind.label} raters, earlier design {self.design}"
        return (
            f"{self.kind.label} raters" if self.is_only else f"{self.kind.label} raters, design {self.design}"
        )

    @property
    def is_earlier(self) -> bool:
        """Tell whether the study's design has been changed since these raters took it."""
        return self.kind != Kind.REAL and self.plan is not None and self.plan.design != self.study.design

    @property
    def warning(self) -> str:
        if not self.is_earlier:
            return ""
        return f"These raters took an earlier design of the study (design {self.design}). It has been changed since."

    @property
    def raters(self) -> QuerySet[Rater]:
        return self.study.raters.filter(kind=self.kind, plan=self.plan)

    @property
    def query(self) -> str:
        """Return the query string that chooses this cohort on a page or in the API."""
        if self.kind == Kind.REAL or self.design is None:
            return urlencode({"data": self.kind.value})
        return urlencode({"data": self.kind.value, "design": self.design})

    @property
    def slug(self) -> str:
        """Return the start of the name of a file that holds these raters' answers."""
        if self.kind == Kind.REAL:
            return self.study.name
        if self.is_earlier:
            return f"{self.study}-{self.kind}-earlier-design-{self.design}"
        return (
            f"{self.study}-{self.kind}" if self.is_only else f"{self.study}-{self.kind}-design-{self.design}"
        )


def list_cohorts(study: Study) -> list[Cohort]:
    """List the real raters, and then each trial that anybody joined, latest design first."""
    # The numbers are stable: a plan with raters is never deleted, and one without is deleted before the next.
    plans = list(enumerate(study.plans.defer("frame").order_by("pk"), start=1))
    groups = study.raters.filter(kind__in=TRIAL_KINDS).order_by().values_list("plan", "kind")
    joined = {(plan_id, kind): count for plan_id, kind, count in groups.annotate(Count("pk"))}
    kinds = [kind for _, kind in joined]
    number, plan = next((each for each in plans if each[1].pk == study.plan_id), (None, None))
    trials = [
        Cohort(study, kind, each, design, is_only=kinds.count(kind) == 1, joined=joined[each.pk, kind])
        for design, each in reversed(plans)
        for kind in TRIAL_KINDS
        if (each.pk, kind) in joined
    ]
    return [Cohort(study, Kind.REAL, plan, number), *trials]


def find_cohort(study: Study, kind: str = Kind.REAL, design: int | None = None) -> Cohort:
    """Find the raters of a kind who took this design or, by default, the latest design that any took."""
    return pick_cohort(list_cohorts(study), kind, design)


def pick_cohort(cohorts: list[Cohort], kind: str, design: int | None = None) -> Cohort:
    real = cohorts[0]
    nobody_yet = Cohort(real.study, Kind(kind), real.plan, real.design)
    for cohort in [*cohorts, nobody_yet]:
        if cohort.kind == kind and design in (None, cohort.design):
            return cohort
    others = ", ".join(str(each.design) for each in cohorts if each.kind == kind and each.design)
    message = f"No {kind} raters took design {design} of {real.study}."
    raise Refusal(f"{message} The designs that they took are: {others}." if others else message)


def cohort_of(plan: Plan, kind: str) -> Cohort:
    """Find the cohort that a stored rater or analysis belongs to."""
    found = (each for each in list_cohorts(plan.study) if (each.plan, each.kind) == (plan, kind))
    return next(found, Cohort(plan.study, Kind(kind), plan))
