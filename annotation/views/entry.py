"""The pages by which a rater joins a study, leaves it and comes back."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation import places
from annotation.forms.survey import ProlificForm
from annotation.models import Kind, Link, Rater
from annotation.views.public import get_rater, public, public_page, rater_page
from annotation.work import work_of
from d2s_eval.codes import digest, new_code
from design.protocol import Terms

COOKIE = "rater"
COOKIE_SECONDS = 30 * 24 * 3600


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
        return public_page(
            "survey/no_place.html",
            link.study.terms,
            link.kind,
            reason=refusal.reason,
            on_prolific=bool(prolific),
        )
    return public_page(
        "survey/consent.html", plan.terms, link.kind, link_code=code, nonce=new_code(), prolific=prolific
    )


@public
def decline(request: HttpRequest, code: str) -> HttpResponse:
    """Someone who does not consent leaves no trace."""
    link = get_object_or_404(Link, code=code)
    terms = link.study.terms
    return public_page(
        "survey/ended.html",
        terms,
        link.kind,
        outcome="no_consent",
        **_prolific(terms, link.kind, "no_consent"),
    )


@public
@require_POST
def come_back(request: HttpRequest, code: str) -> HttpResponse:
    rater = get_rater(code)
    places.come_back(rater)
    return redirect(rater)


@public
def withdraw(request: HttpRequest, code: str) -> HttpResponse:
    rater = get_rater(code)
    if request.method != "POST":
        return rater_page("survey/withdraw.html", rater)
    places.withdraw(rater)
    return redirect(rater)


def ended(rater: Rater) -> HttpResponse:
    outcome = "closed" if rater.status == Rater.Status.ACTIVE else rater.status
    terms = rater.plan.terms
    is_shared = rater.kind == Kind.PILOT or (rater.kind == Kind.REAL and terms.recruitment == "open")
    link = rater.study.links.filter(kind=rater.kind, is_personal=False).first() if is_shared else None
    return rater_page(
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
