"""Refusing a button that was pressed on a page which showed an earlier design."""

from django.http import HttpRequest

from annotation.models import Study
from d2s_eval.errors import Refusal


def require_design_seen(request: HttpRequest, study: Study) -> None:
    """Refuse to freeze another design than the page's. The button sends its `design_stamp` as `seen`."""
    if not study.is_frozen and request.POST.get("seen", study.design_stamp) != study.design_stamp:
        pay = f" It pays {study.design.pay}." if study.design.pay else ""
        raise Refusal(
            f"The design has changed since you loaded that page, so nothing was opened.{pay} "
            "Look it over, and open it again."
        )
