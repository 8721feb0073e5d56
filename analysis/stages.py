"""The job that applies the stopping rule to a finished stage. Nobody sees its estimates, so it is no early look."""

from contextlib import suppress
from typing import Any

from django.db import transaction
from django.db.models import Max

from annotation.cohorts import cohort_of
from annotation.models import Batch, Kind, Plan
from annotation.rating.models import Submission
from d2s_eval.design.protocol import Design
from d2s_eval.jobs.models import Queue
from d2s_eval.jobs.queueing import Outcome, Progress, enqueue


@transaction.atomic
def start_review(batch: Batch, **_: Any) -> None:
    # With the last round among its arguments, a job is never joined that began before that round was stored.
    last = Submission.objects.filter(rater__place__batch=batch).aggregate(last=Max("pk"))["last"]
    job = enqueue(
        review_stage,
        workspace=batch.study.workspace,
        queue=Queue.CPU,
        title=f"Apply the stopping rule to {batch} of {batch.study}",
        plan_id=batch.plan_id,
        last_submission=last,
    )
    Batch.objects.filter(pk=batch.pk).update(review=job)


def review_stage(progress: Progress, plan_id: int, last_submission: int | None) -> Outcome | None:
    """Look at the stage that is due, if any. Should an answer be excluded or erased meanwhile, look again."""
    # Imported here, since this module is loaded at every start, and these bring the scientific stack.
    from analysis.answer_frames import answer_frames
    from analysis.answer_tables import rule_of
    from annotation.rating import stages
    from annotation.rating.batches import Overtaken
    from d2s_eval.questions.summaries import analysis_arguments
    from d2s_eval.stats.sequential.review import review

    plan = Plan.objects.defer("frame").filter(pk=plan_id).first()
    while plan and (batch := stages.due_for_look(plan)):
        answers, cohort = stages.counted_answers(plan), cohort_of(plan, Kind.REAL)
        rule, excluded = rule_of(cohort), [str(rater) for rater in cohort.raters.exclude(exclusion="")]
        assert rule is not None
        assert batch.stage is not None
        design = plan.design_as(Design)
        tables = analysis_arguments(design.asked, answer_frames(cohort))
        found = review(rule, systems=design.systems, stage=batch.stage, excluded=excluded, **tables)
        with suppress(Overtaken):
            return Outcome(
                stages.conclude(batch, found, answers, progress),
                plan.study.get_absolute_url(),
                "See the study",
            )
    return None
