"""Requesting analyses. A job computes each one, and it is reused until the data changes."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import Count, Max, QuerySet

from analysis import tasks
from analysis.answer_tables import design_of
from analysis.groups import groups_of
from analysis.looks import record_look
from analysis.models import Analysis
from analysis.uploads import pack, read_stored
from annotation.cohorts import Cohort, find_cohort
from annotation.models import Kind, Study
from annotation.rating.cohorts import submissions_of
from annotation.rating.monitoring import is_collecting
from d2s_eval.accounts.models import User, Workspace
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import enqueue
from d2s_eval.readers.limits import MAX_BYTES
from d2s_eval.web.pages import uploaded_bytes


def needs_a_look(study: Study, kind: str) -> bool:
    """Tell whether results must be asked for, since stopping when they look good inflates false positives."""
    return kind == Kind.REAL and is_collecting(study)


def has_statistics(cohort: Cohort) -> bool:
    """Tell whether any question is analysed. Free text is only exported."""
    return any(each.table.analysed_as for each in design_of(cohort).asked)


def unsplit(analyses: QuerySet[Analysis]) -> QuerySet[Analysis]:
    return analyses.exclude(options__has_key="by")


def visible_analysis(cohort: Cohort, *, by: User | None = None) -> Analysis | None:
    """Return the analysis of the present answers or, while more are expected, that of the last look."""
    if not needs_a_look(cohort.study, cohort.kind):
        return analyse_cohort(cohort, by=by)
    last = unsplit(Analysis.objects.filter(plan=cohort.plan, kind=cohort.kind)).last()
    return last and bring_up_to_date(last)


def analyse_study(study: Study, kind: str, *, by: User | None = None) -> Analysis | None:
    return analyse_cohort(find_cohort(study, kind), by=by)


def analyse_cohort(cohort: Cohort, *, by: User | None = None) -> Analysis | None:
    """Return the analysis of the answers as they are now, or None where there are none."""
    study, plan, kind = cohort.study, cohort.plan, cohort.kind
    if plan is None or not has_statistics(cohort) or not (snapshot := _snapshot(cohort))["rounds"]:
        return None
    stored = plan.analyses.filter(kind=kind)
    if (known := unsplit(stored).last()) and _holds(known, snapshot):
        return bring_up_to_date(known)

    with transaction.atomic():
        analysis, created = study.workspace.analyses.get_or_create(
            fingerprint=digest([plan.pk, kind, snapshot]),
            defaults=snapshot | {"title": cohort.slug, "plan": plan, "kind": kind},
        )
        if created:
            stored.exclude(pk=analysis.pk).delete()
            start(analysis)
            if kind == Kind.REAL:
                record_look(study, "Looked at the results", by, log_repeats=True)
    return analysis


def split_analysis(whole: Analysis, field: str) -> Analysis:
    """Return the analysis of the same answers, split by a field of the items' metadata. That is no new look."""
    if not field:
        return whole
    fingerprint = digest([whole.fingerprint, field, sorted(groups_of(whole.plan, field).items())])
    if known := whole.workspace.analyses.filter(fingerprint=fingerprint).first():
        return bring_up_to_date(known)
    same = {
        name: getattr(whole, name)
        for name in ("title", "plan", "kind", "rounds", "last_submission", "exclusions")
    }
    with transaction.atomic():
        analysis, created = whole.workspace.analyses.get_or_create(
            fingerprint=fingerprint, defaults=same | {"options": {"by": field}}
        )
        if created:
            start(analysis)
    return analysis


def analyse_uploads(
    workspace: Workspace, files: Sequence[UploadedFile[bytes]], options: dict[str, Any]
) -> Analysis:
    """Analyse one or several files together."""
    if sum(file.size or 0 for file in files) > MAX_BYTES and len(files) > 1:
        raise Refusal(f"Together, these files are larger than the limit of {MAX_BYTES // 10**6} MB.")
    return analyse_upload(
        workspace, *pack([(str(file.name), uploaded_bytes(file)) for file in files], options)
    )


def analyse_upload(workspace: Workspace, name: str, content: bytes, options: dict[str, Any]) -> Analysis:
    """Store a table and start its analysis. It is read first, so that a bad one is refused and not stored."""
    read_stored(name, content, options)
    fingerprint = digest([name, hashlib.sha256(content).hexdigest(), options])
    if known := workspace.analyses.filter(fingerprint=fingerprint).first():
        return bring_up_to_date(known)
    with transaction.atomic():
        details = {"title": name, "options": options, "file": ContentFile(content, fingerprint)}
        analysis, _ = workspace.analyses.get_or_create(fingerprint=fingerprint, defaults=details)
        start(analysis)
    return analysis


def bring_up_to_date(analysis: Analysis) -> Analysis:
    """Recompute a result that another release stored. The data is the same, so no look is logged."""
    if analysis.is_outdated and (analysis.job is None or analysis.job.status == Job.Status.DONE):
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
    """Tell whether a study's answers and exclusions are still those that were analysed."""
    if analysis.plan is None:
        return True
    return _holds(analysis, _snapshot(analysis.cohort))


def _snapshot(cohort: Cohort) -> dict[str, Any]:
    counts = submissions_of(cohort).aggregate(rounds=Count("pk"), last_submission=Max("pk"))
    return counts | {
        "exclusions": {str(rater): rater.exclusion for rater in cohort.raters.exclude(exclusion="")}
    }


def _holds(analysis: Analysis, snapshot: dict[str, Any]) -> bool:
    return all(getattr(analysis, name) == value for name, value in snapshot.items())
