"""Completion codes and payments, in the forms that Prolific's own pages take."""

from enum import StrEnum

from django.http import HttpResponseBase

from annotation.forms.design import CodesForm
from annotation.models import Study
from annotation.prolific.review import review
from d2s_eval.design.pay import in_units
from d2s_eval.web.downloads import attachment


class Paste(StrEnum):
    APPROVALS = "approvals"
    BONUSES = "bonuses"


def codes_to_enter(study: Study) -> list[tuple[str, str, str]]:
    """List the label, code and action of each way of leaving that the design has. None makes Prolific pay."""
    design, review_it, ask_return = study.design, "Manually review.", "Request a return."
    actions = {"complete": review_it, "no_consent": ask_return}
    if design.screening:
        actions["screened_out"] = (
            f"{review_it} Do not make it a paid screen-out: the list of bonuses pays these people."
            if design.pay
            else review_it
        )
    if design.comprehension:
        actions["failed_comprehension"] = ask_return
    if getattr(design, "attention_checks", 0):
        actions["failed_attention"] = review_it
    return [
        (str(CodesForm.base_fields[outcome].label), code, actions[outcome])
        for outcome, code in design.completion_codes
        if code and outcome in actions
    ]


def text_to_paste(study: Study, kind: Paste) -> str:
    """List participants' IDs with commas between, or one ID and its amount to a line, with no header."""
    rows = review(study)
    if kind == Paste.APPROVALS:
        return ",".join(row.prolific_id for row in rows if row.approval_due)
    return "\n".join(f"{row.prolific_id},{in_units(row.bonus_due)}" for row in rows if row.bonus_due)


def download_paste(study: Study, kind: Paste) -> HttpResponseBase:
    return attachment(
        [text_to_paste(study, kind).encode()], f"{study}-{kind}.txt", "text/plain; charset=utf-8"
    )
