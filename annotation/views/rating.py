"""Raters' pages. The code in the URL is the only credential, so there is no session for CSRF to ride on."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from annotation import places, survey
from annotation.blinding import brief
from annotation.forms.survey import ProlificForm, QuestionsForm
from annotation.models import Kind, Link, Rater, Round
from annotation.work import Page, work_of
from d2s_eval.codes import digest, new_code
from d2s_eval.sql import in_turn
from design.protocol import Terms

View = TypeVar("View", bound=Callable[..., HttpResponse])
COOKIE = "rater"
COOKIE_SECONDS = 30 * 24 * 3600


def public(view: View) -> View:
    return login_not_required(csrf_exempt(never_cache(view)))


@public
def join(request: HttpRequest, code: str) -> HttpResponse:
    """The consent page. Only consenting takes a place, so a mail scanner or a chat preview takes none."""
    link = get_object_or_404(Link.objects.select_related("study"), code=code)
    is_consent = request.method == "POST" and "nonce" in request.POST
    prolific = participant = None
    if link.kind == Kind.REAL and link.study.terms.recruitment == "prolific":
        sent = request.POST if is_consent else request.GET
        prolific = ProlificForm(sent if is_consent or "PROLIFIC_PID" in sent else None)
        if prolific.is_valid():
            participant = places.Participant(*prolific.cleaned_data.values())

    # Participants may share a browser.
    cookie = f"{COOKIE}-{digest(participant.id)[:8]}" if participant else COOKIE
    remembers = not (link.is_personal or link.kind == Kind.PREVIEW)
    rater = places.returning_rater(link, participant)
    if not rater and remembers and "new" not in request.GET:
        rater = link.study.raters.filter(code=request.get_signed_cookie(cookie, "")).first()
    if rater:
        return redirect(rater)

    try:
        if is_consent and (participant or not prolific):
            rater = places.join(link, request.POST["nonce"] or new_code(), participant)
            response = redirect(rater)
            if remembers:
                response.set_signed_cookie(
                    cookie,
                    rater.code,
                    max_age=COOKIE_SECONDS,
                    path=request.path,
                    httponly=True,
                    samesite="Lax",
                )
            return response
        plan = places.plan_behind(link)
        if link.kind == Kind.REAL and not work_of(plan).has_room(plan):
            raise places.NoPlace("full")
    except places.NoPlace as refusal:
        return _page(
            "survey/no_place.html",
            link.study.terms,
            link.kind,
            reason=refusal.reason,
            on_prolific=bool(prolific),
        )
    return _page(
        "survey/consent.html", plan.terms, link.kind, link_code=code, nonce=new_code(), prolific=prolific
    )


@public
def decline(request: HttpRequest, code: str) -> HttpResponse:
    """Someone who does not consent leaves no trace."""
    link = get_object_or_404(Link, code=code)
    terms = link.study.terms
    return _page(
        "survey/ended.html",
        terms,
        link.kind,
        outcome="no_consent",
        **_prolific(terms, link.kind, "no_consent"),
    )


@public
def step(request: HttpRequest, code: str) -> HttpResponse:
    """One address shows whatever comes next, so reloading and going back are always safe."""
    sent = request.POST  # Read first, so that a slow connection holds nobody up.
    with in_turn():
        rater = _rater(code)
        if request.method == "POST":
            return _answer(rater, sent)
        if not survey.is_at_work(rater):
            return _ended(rater)
        return _show(rater, _step(rater), was_sent="sent" in request.GET)


@public
@require_POST
def draft(request: HttpRequest, code: str) -> HttpResponse:
    sent = request.POST
    with in_turn():
        rater = _rater(code)
        is_saved = _is_current(rater, sent) and _save_draft(rater, _step(rater, sent))
    return HttpResponse(status=204 if is_saved else 409)


@public
@require_POST
def come_back(request: HttpRequest, code: str) -> HttpResponse:
    rater = _rater(code)
    places.come_back(rater)
    return redirect(rater)


@public
def source(request: HttpRequest, code: str, number: int) -> HttpResponse:
    rater = _rater(code)
    if not survey.is_at_work(rater):
        raise Http404
    item = get_object_or_404(Round, place=rater.place_id, number=number).item
    paper = item.paper.document if item.paper and item.paper.content else None
    return _rater_page("survey/source.html", rater, paper=paper, source=item.source)


@public
def withdraw(request: HttpRequest, code: str) -> HttpResponse:
    rater = _rater(code)
    if request.method != "POST":
        return _rater_page("survey/withdraw.html", rater)
    places.withdraw(rater)
    return redirect(rater)


def _rater(code: str) -> Rater:
    if rater := survey.find_rater(code):
        return rater
    raise Http404


def _is_current(rater: Rater, sent: QueryDict) -> bool:
    can_answer = rater.status in (Rater.Status.ACTIVE, Rater.Status.TIMED_OUT)
    return can_answer and sent.get("step") == survey.step_key(rater)


def _step(rater: Rater, data: QueryDict | None = None) -> Page:
    current = survey.current_step(rater)
    if not isinstance(current, str):
        return work_of(rater.plan).page(rater, current, data)
    form = QuestionsForm(getattr(rater.plan.terms, current), data=data, initial=rater.draft)
    return Page(
        "survey/questions.html", form, lambda: survey.answer_questions(rater, current, form.answers())
    )


def _answer(rater: Rater, sent: QueryDict) -> HttpResponse:
    if not _is_current(rater, sent):
        return HttpResponseRedirect(f"{rater.get_absolute_url()}?sent")
    page, is_at_work = _step(rater, sent), survey.is_at_work(rater)
    if not (is_at_work and page.form.is_valid() and page.store()):
        _save_draft(rater, page)
        if is_at_work and page.form.errors:
            return _show(rater, page)
    return HttpResponseRedirect(rater.get_absolute_url())


@transaction.atomic
def _save_draft(rater: Rater, page: Page) -> bool:
    """False where the rater cannot go on from this page, and needs to be shown why."""
    can_go_on = survey.save_draft(rater, page.form.draft()) and survey.is_at_work(rater)
    if can_go_on:
        page.on_draft()
    return can_go_on


def _show(rater: Rater, page: Page, *, was_sent: bool = False) -> HttpResponse:
    return _rater_page(
        page.template,
        rater,
        form=page.form,
        step=survey.current_step(rater),
        step_key=survey.step_key(rater),
        is_second_attempt=rater.comprehension_failures > 0,
        was_sent=was_sent,
    )


def _ended(rater: Rater) -> HttpResponse:
    outcome = "closed" if rater.status == Rater.Status.ACTIVE else rater.status
    terms = rater.plan.terms
    is_shared = rater.kind == Kind.PILOT or (rater.kind == Kind.REAL and terms.recruitment == "open")
    link = rater.study.links.filter(kind=rater.kind, is_personal=False).first() if is_shared else None
    return _rater_page(
        "survey/ended.html",
        rater,
        outcome=outcome,
        pseudonym=str(rater),
        done=work_of(rater.plan).done(rater),
        can_come_back=places.can_come_back(rater),
        fresh_start=reverse("join", args=[link.code], query={"new": 1}) if link else "",
        **_prolific(terms, rater.kind, outcome),
    )


def _prolific(terms: Terms, kind: str, outcome: str) -> dict[str, Any]:
    if terms.recruitment != "prolific" or kind != Kind.REAL:
        return {}
    return {"on_prolific": True, "completion_code": getattr(terms.completion_codes, outcome, "")}


def _rater_page(template: str, rater: Rater, **context: Any) -> HttpResponse:
    code = "" if rater.status == Rater.Status.WITHDRAWN else rater.code
    return _page(template, rater.plan.terms, rater.kind, code=code, **context)


def _page(template: str, terms: Terms, kind: str, **context: Any) -> HttpResponse:
    """Templates get a `Briefing`, and never the design, the rater or the request."""
    return HttpResponse(render_to_string(template, context | {"study": brief(terms, kind)}))
