"""The design check as pages and the API get it: at once for a small study, and from a job for a large one."""

from dataclasses import astuple, dataclass
from importlib.metadata import version

from django.db.models import Count, Max

from annotation.models import StoredCheck, Study
from annotation.rating.checks import check_design
from annotation.rating.checks.findings import Finding
from d2s_eval.corpus.models import Item
from d2s_eval.design.protocol import Design
from d2s_eval.identifiers.codes import digest
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import Progress, enqueue
from d2s_eval.jobs.registry import task_name
from generation.models import Output, SystemVersion

QUICK_OUTPUTS = 2_000  # A check of this many outputs and rounds takes a few tenths of a second at most.
QUICK_ROUNDS = 500


@dataclass(frozen=True)
class CheckState:
    findings: list[Finding]
    needs_outputs: bool = False  # Our models have yet to write some.
    job: Job | None = None  # While this is set, there are no findings.

    @property
    def can_open(self) -> bool:
        return self.job is None and all(finding.level != "error" for finding in self.findings)


def is_quick(study: Study) -> bool:
    """Tell whether a request can check or plan this study itself."""
    design = study.design_as(Design)
    items = Item.objects.filter(corpus__workspace=study.workspace_id, corpus__name=design.corpus).count()
    outputs, places = items * len(design.systems), design.places or design.budget
    rounds = (
        places * design.rounds if places else outputs * (design.ratings_per_item or 1) / design.round_size
    )
    return outputs <= QUICK_OUTPUTS and rounds <= QUICK_ROUNDS


def current_check(study: Study) -> CheckState:
    if is_quick(study):
        return _checked(study)
    if stored := StoredCheck.objects.filter(study=study, fingerprint=_fingerprint(study)).first():
        return CheckState([Finding(*each) for each in stored.findings], stored.needs_outputs)
    design, workspace = digest(study.settings), study.workspace
    checks = workspace.jobs.filter(task=task_name(store_check), arguments__study_id=study.pk)
    job = checks.filter(arguments__design=design).first()
    if job is None or job.status == Job.Status.DONE:  # One that failed or was cancelled waits to be retried.
        title = f"Check the design of {study}"
        job = enqueue(
            store_check, workspace=workspace, queue=Queue.CPU, title=title, study_id=study.pk, design=design
        )
    return CheckState([], job=job)


def store_check(progress: Progress, study_id: int, design: str) -> None:
    study = Study.objects.filter(pk=study_id).first()
    if study is None or digest(study.settings) != design:
        return
    fingerprint = _fingerprint(
        study
    )  # Taken first, so that outputs which arrive meanwhile lead to a new check.
    check = _checked(study)
    result = {"findings": [astuple(each) for each in check.findings], "needs_outputs": check.needs_outputs}
    StoredCheck.objects.update_or_create(study=study, defaults=result | {"fingerprint": fingerprint})


def _checked(study: Study) -> CheckState:
    check = check_design(study)
    return CheckState(check.findings, bool(check.draft_plan and check.draft_plan.unwritten))


def _fingerprint(study: Study) -> str:
    """Digest what a check depends on. Outputs never change, so each version's last one stands for them all."""
    design = study.design_as(Design)
    items = Item.objects.filter(corpus__workspace=study.workspace_id, corpus__name=design.corpus)
    versions = SystemVersion.objects.filter(system__workspace=study.workspace_id).order_by("pk")
    latest = [
        Output.objects.filter(version=pk).aggregate(last=Max("pk"))["last"]
        for pk in versions.filter(system__name__in=design.systems).values_list("pk", flat=True)
    ]
    present = list(versions.values_list("pk", flat=True)), items.aggregate(Count("pk"), Max("pk"))
    return digest([version("d2s-eval"), study.settings, latest, present])
