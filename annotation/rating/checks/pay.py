"""What a study costs, and whether it keeps to Prolific's policies."""

from collections.abc import Iterator

from annotation import pay_rates
from annotation.models import Study
from annotation.rating.checks.findings import Finding
from annotation.rating.planning import DraftPlan
from d2s_eval.design.quality import SHORT_STUDY, attention_failures_allowed


def check_pay(study: Study, draft_plan: DraftPlan) -> Iterator[Finding]:
    design, found = draft_plan.design, pay_rates.check_pay(study, draft_plan.most_places)
    yield from (Finding("warning", text) for text in found.warnings)
    yield from (Finding("note", text) for text in found.notes)
    if design.attention_checks and attention_failures_allowed(design) > design.attention_failures_allowed:
        yield Finding(
            "warning",
            f"Prolific lets nobody be turned out for one missed attention check in a study of {SHORT_STUDY} minutes "
            "or more, so one failure is allowed, whatever the design says.",
        )
