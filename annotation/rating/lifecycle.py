"""What a researcher can do only to a rating study. `annotation.lifecycle` has the rest."""

from annotation.lifecycle import changing
from annotation.models import Kind, Plan, Study
from annotation.rating.checks import check_design
from annotation.rating.planning import DraftPlan
from d2s_eval.accounts.models import User
from d2s_eval.design.protocol import MAX_PLACES
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job

Status = Study.Status


def generate_missing(study: Study) -> list[Job]:
    """Have our models write the outputs that the study's places need, and no others."""
    return [] if study.is_frozen else DraftPlan.of(study).generate()


def start_pilot(study: Study, *, by: User | None = None) -> None:
    draft_plan = ready_draft_plan(study)
    with changing(study, "piloted", Status.DRAFT):
        study.status, study.plan = Status.PILOT, freeze(study, draft_plan)
        study.log("pilot", "Started a pilot.", by)


def add_places(study: Study, count: int, *, by: User | None = None) -> list[Job]:
    """Add places. If they need new outputs, add none and return the jobs that write those: call again after."""
    if not 1 <= count <= MAX_PLACES:
        raise Refusal(f"Add between 1 and {MAX_PLACES:,} places.")
    with changing(study, "given more places", Status.OPEN, Status.PAUSED, Status.CLOSED):
        plan = Plan.objects.get(pk=study.plan_id or 0)
        draft_plan = DraftPlan.extending(plan, count)
        if draft_plan.unwritten:
            return draft_plan.generate()
        draft_plan.store_places(plan)
        study.log("add_places", f"Added {count:,} places, making {draft_plan.numbers.stop:,}.", by)
    return []


def ready_draft_plan(study: Study) -> DraftPlan:
    """Plan a study's places, or refuse with the errors of its design check."""
    check = check_design(study)
    if check.errors or check.draft_plan is None:
        raise Refusal(" ".join(check.errors))
    return check.draft_plan


def freeze(study: Study, draft_plan: DraftPlan) -> Plan:
    """Store a locked study's plan, in place of its previews and of any plans that nobody took."""
    if draft_plan.design != study.design:  # Planning is slow, so it was done before the study was locked.
        raise Refusal("The design has just been changed. Look at it, and try again.")
    study.raters.filter(kind=Kind.PREVIEW).delete()
    study.plans.filter(raters=None).only("pk").delete()
    return draft_plan.freeze(study)
