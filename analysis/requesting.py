"""Asking for an analysis. One job makes it, and it is reused until the data changes."""

import hashlib
from importlib.metadata import version
from typing import Any

from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import Count, Max

from analysis import tasks
from analysis.models import Analysis
from annotation.models import Kind, Plan, Study, Submission
from annotation.monitoring import is_collecting, plan_with_answers
from d2s_eval.accounts.models import User, Workspace
from d2s_eval.codes import digest
from d2s_eval.jobs.models import Queue
from d2s_eval.jobs.queueing import enqueue


def needs_a_look(study: Study, kind: str) -> bool:
    """Stopping when the results look good inflates false positives, so early results must be asked for."""
    return kind == Kind.REAL and is_collecting(study)


def visible_analysis(study: Study, kind: str, *, by: User | None = None) -> Analysis | None:
    """What may be shown unasked: the present results or, while answers are coming in, those of the last look."""
    if needs_a_look(study, kind):
        return Analysis.objects.filter(plan=study.plan_id, kind=kind).last()
    return analyse_study(study, kind, by=by)


def analyse_study(study: Study, kind: str, *, by: User | None = None) -> Analysis | None:
    """The analysis of the answers as they are now. None where there are none."""
    plan = plan_with_answers(study, kind)
    snapshot = _snapshot(plan, kind) if plan else {}
    if not plan or not snapshot["rounds"]:
        return None
    fingerprint = digest([plan.pk, kind, snapshot, version("d2s-eval")])
    if known := study.workspace.analyses.filter(fingerprint=fingerprint).first():
        return known

    with transaction.atomic():
        details = snapshot | {
            "title": study.name if kind == Kind.REAL else f"{study}-{kind}",
            "plan": plan,
            "kind": kind,
        }
        analysis, created = study.workspace.analyses.get_or_create(fingerprint=fingerprint, defaults=details)
        if created:
            plan.analyses.filter(kind=kind).exclude(pk=analysis.pk).delete()
            start(analysis)
            if needs_a_look(study, kind):
                study.log("look", f"Looked at the results early, after {analysis.rounds:,} rounds.", by)
            elif kind == Kind.REAL:
                study.log("results", f"Saw the results of {analysis.rounds:,} rounds.", by)
    return analysis


def analyse_upload(workspace: Workspace, name: str, content: bytes, options: dict[str, Any]) -> Analysis:
    """The file is read here, so that a bad one is refused at once and is not stored."""
    from analysis.tables import read_upload  # Imported here, since pandas is slow to load.

    read_upload(name, content, options)
    fingerprint = digest([name, hashlib.sha256(content).hexdigest(), options, version("d2s-eval")])
    if known := workspace.analyses.filter(fingerprint=fingerprint).first():
        return known
    with transaction.atomic():
        details = {"title": name, "options": options, "file": ContentFile(content, fingerprint)}
        analysis, _ = workspace.analyses.get_or_create(fingerprint=fingerprint, defaults=details)
        start(analysis)
    return analysis


def start(analysis: Analysis) -> None:
    analysis.job = enqueue(
        tasks.analyse,
        workspace=analysis.workspace,
        queue=Queue.CPU,
        title=f"Analyse {analysis}",
        analysis_id=analysis.pk,
    )
    analysis.save(update_fields=["job"])


def delete_upload(analysis: Analysis) -> None:
    analysis.delete()
    analysis.file.delete(save=False)


def is_current(analysis: Analysis) -> bool:
    """Whether a study's answers and exclusions are still those that were analysed."""
    snapshot = _snapshot(analysis.plan, analysis.kind) if analysis.plan else {}
    return all(getattr(analysis, name) == value for name, value in snapshot.items())


def _snapshot(plan: Plan, kind: str) -> dict[str, Any]:
    submissions = Submission.objects.filter(rater__plan=plan, rater__kind=kind)
    excluded = plan.raters.filter(kind=kind).exclude(exclusion="")
    counts = submissions.aggregate(rounds=Count("pk"), last_submission=Max("pk"))
    return counts | {"exclusions": {str(rater): rater.exclusion for rater in excluded}}
