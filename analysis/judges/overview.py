"""What the page, the API and the commands say of a study's judges."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from analysis.analyses import analyse_uploads, needs_a_look, visible_analysis
from analysis.judges.reports import frozen_plan, update_report
from analysis.models import Analysis
from analysis.publishing.procedure import report_of
from analysis.uploads import JUDGES
from annotation.cohorts import Cohort
from d2s_eval.accounts.models import User, Workspace
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from d2s_eval.stats.blocks import Report


@dataclass(frozen=True)
class Comparison:
    """The judges against the raters, or the job that is comparing them."""

    analysis: Analysis
    job: Job | None

    @property
    def is_pending(self) -> bool:
        return self.job is not None and self.job.is_active

    @property
    def result(self) -> dict[str, Any] | None:
        return None if self.job else self.analysis.result

    @property
    def report(self) -> Report | None:
        """Return the judges' part of the study's report, if it has one."""
        if self.job:
            return None
        sections = [
            each for each in report_of(self.analysis).sections if each.slug.startswith(("trial", "judges"))
        ]
        return Report(sections) if any(each.slug == "judges" for each in sections) else None


def compare_judges(cohort: Cohort, *, by: User | None = None) -> Comparison:
    """Compare the judges with the answers that the study's results show, so that this is never one more look."""
    frozen_plan(cohort)
    if analysis := visible_analysis(cohort, by=by):
        return Comparison(analysis, update_report(analysis))
    if needs_a_look(cohort.study, cohort.kind):
        raise Refusal(
            f"Answers to {cohort.study} are still coming in. Judges are set against them once the study has results."
        )
    raise Refusal(f"{cohort.study} has no answers from {cohort.kind} raters to set judges against.")


def analyse_with_judges(
    workspace: Workspace,
    files: Sequence[UploadedFile[bytes]],
    judges: Sequence[UploadedFile[bytes]],
    options: dict[str, Any],
) -> Analysis:
    """Analyse uploaded tables of raters' answers, and hold any judges' tables against them."""
    return analyse_uploads(
        workspace, [*files, *judges], options | {JUDGES: len(judges)} if judges else options
    )
