"""Keeping the judges' part of a study's report up to date. A job adds it once the raters' own results are in."""

import json

from django.db.models import Count, Max, QuerySet

from analysis.judges.models import Reply
from analysis.models import Analysis
from analysis.scoring.models import Score
from analysis.scoring.storing import start_scoring
from annotation.cohorts import Cohort
from annotation.models import Plan
from annotation.rating.models import Slot
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import Outcome, Progress, enqueue
from generation.models import Output


def frozen_plan(cohort: Cohort) -> Plan:
    if cohort.plan is None:
        raise Refusal(
            f"{cohort.study} has no rounds yet. Pilot it or open it, and a judge can take the same ones."
        )
    return cohort.plan


def shown_outputs(plan: Plan) -> QuerySet[Output]:
    return Output.objects.filter(pk__in=Slot.objects.filter(round__place__plan=plan).values("output"))


def start_metrics(cohort: Cohort) -> Job | None:
    """Queue ROUGE and the other metrics for the study's systems. Return None if every output has them."""
    plan = frozen_plan(cohort)
    return start_scoring(cohort.study.workspace.corpora.get(name=plan.design.corpus), plan.versions.all())


def update_reports(plan: Plan) -> None:
    for analysis in plan.analyses.all():
        update_report(analysis)


def update_report(analysis: Analysis) -> Job | None:
    """Return the job that an analysis still waits for, queueing one if its judges' answers have changed."""
    if not analysis.is_ready:
        return analysis.job
    if analysis.plan is None or (sources := _fingerprint(analysis.plan)) == _assessed(analysis):
        return None
    return enqueue(
        assess,
        workspace=analysis.workspace,
        queue=Queue.CPU,
        title=f"Compare the judges of {analysis} with its raters",
        once=True,
        analysis_id=analysis.pk,
        change=digest([sources, analysis.result_json, analysis.job_id]),
    )


def assess(progress: Progress, analysis_id: int, change: str) -> Outcome | None:
    # Imported here, since only a worker should pay for loading the scientific stack.
    from analysis.judges.tables import with_judges

    analysis = Analysis.objects.filter(pk=analysis_id).first()
    if analysis is None or analysis.plan is None or not analysis.is_ready:
        return None
    sources = _fingerprint(analysis.plan)
    result = with_judges(analysis, analysis.plan)
    result["judging"]["sources"] = sources
    # If the result has been replaced meanwhile, the job that did so has asked for another assessment.
    Analysis.objects.filter(pk=analysis_id, result_json=analysis.result_json).update(
        result_json=json.dumps(result)
    )
    return Outcome("", f"{analysis.get_absolute_url()}#judges", "See the report")


def _assessed(analysis: Analysis) -> str:
    return str(analysis.result.get("judging", {}).get("sources", ""))


def _fingerprint(plan: Plan) -> str:
    """Identify all that judges and metrics have said about a plan's outputs, which may be nothing."""
    outputs = shown_outputs(plan)
    sources = [
        *Reply.objects.filter(plan=plan, is_rejected=False).aggregate(Count("pk"), Max("pk")).values(),
        list(plan.study.score_tables.values_list("pk", flat=True)),
        Score.objects.filter(output__in=outputs).count(),
        outputs.filter(provenance__has_key="metadata").exists(),
    ]
    return digest(sources) if any(sources) else ""
