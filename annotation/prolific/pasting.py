"""Payments in the two forms that Prolific's own pages take."""

from enum import StrEnum

from django.http import HttpResponseBase

from annotation.models import Study
from annotation.prolific.review import review
from d2s_eval.design.pay import in_units
from d2s_eval.web.downloads import attachment


class Paste(StrEnum):
    APPROVALS = "approvals"
    BONUSES = "bonuses"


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
