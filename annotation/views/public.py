"""What raters' pages share. The code in the URL is the only credential, so there is no session for CSRF to ride on."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from annotation import survey
from annotation.activity import record_reading
from annotation.briefing import brief
from annotation.models import Rater
from annotation.sql import find_rater
from d2s_eval.design.protocol import BaseDesign
from d2s_eval.speaking import page_language, speaking

View = TypeVar("View", bound=Callable[..., HttpResponse])


def public(view: View) -> View:
    return login_not_required(csrf_exempt(never_cache(view)))


def get_rater(code: str, *, lock: bool = False) -> Rater:
    if rater := find_rater(code, lock=lock):
        return rater
    raise Http404


def rater_page(template: str, rater: Rater, **context: Any) -> HttpResponse:
    """Render a page for one rater. While they are at work, opening any page counts as activity."""
    is_at_work = survey.is_at_work(rater)
    if is_at_work:
        record_reading(rater)
    code = "" if rater.status == Rater.Status.WITHDRAWN else rater.code
    return public_page(template, rater.plan.design, rater.kind, code=code, is_at_work=is_at_work, **context)


def public_page(template: str, design: BaseDesign, kind: str, **context: Any) -> HttpResponse:
    """Render a rater's template with a `Briefing`, and never with the design, the rater or the request."""
    with speaking(design.language):
        context |= {"study": brief(design, kind), **page_language(design.language)}
        return HttpResponse(render_to_string(template, context))
