"""The pages by which a rater joins a study, leaves it and comes back."""

from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotation import lifecycle, places, survey
from annotation.activity import record_reading
from annotation.forms.survey import ProlificForm
from annotation.models import Identity, Kind, Link, Rater, Study
from annotation.prolific import arrivals
from annotation.prolific.models import Submission
from annotation.views.public import get_rater, public, public_page, rater_page
from d2s_eval.identifiers.codes import digest, new_code
from d2s_eval.storage.group_commit import committed

COOKIE = "rater"
COOKIE_SECONDS = 30 * 24 * 3600


@public
def join(request: HttpRequest, code: str) -> HttpResponse:
    """Show the consent page. Only consenting takes a place, so a mail scanner or a chat preview takes none."""
    link = get_object_or_404(Link.objects.select_related("study"), code=code)
    is_consent = request.method == "POST" and "nonce" in request.POST
    prolific = None
    if link.study.is_on_prolific(link.kind):
        if "preview" in request.GET:  # Prolific's own preview opens this link too.
            link = lifecycle.shared_link(link.study, Kind.PREVIEW)
        else:
            prolific = ProlificForm(request.POST if is_consent else request.GET)
    try:
        return _admit(request, link, code, prolific, is_consent=is_consent)
    except places.NoPlace as refusal:
        return _no_place(link, refusal.reason, prolific)


def _admit(
    request: HttpRequest, link: Link, code: str, prolific: ProlificForm | None, *, is_consent: bool
) -> HttpResponse:
    participant = (
        places.Participant(*prolific.cleaned_data.values()) if prolific and prolific.is_valid() else None
    )
    # Participants may share a browser.
    cookie = f"{COOKIE}-{digest(participant.id.lower())[:8]}" if participant else COOKIE
    remembers = not (link.is_personal or link.kind == Kind.PREVIEW)
    rater = _remembered(request, link, cookie) if remembers else None
    if rater := rater or places.returning_rater(link, participant):
        return redirect(rater)

    listing = None
    if prolific:
        listing = arrivals.verify(link, participant)
        arrivals.look_for_room(link.study)
    if is_consent:
        rater = arrivals.join(link, request.POST["nonce"] or new_code(), participant, listing)
        response = redirect(rater)
        if remembers:
            response.set_signed_cookie(
                cookie, rater.code, max_age=COOKIE_SECONDS, path=request.path, httponly=True, samesite="Lax"
            )
        return response
    plan = places.plan_behind(link)
    if link.kind == Kind.REAL and not places.has_room(plan):
        raise places.NoPlace("full")
    return public_page(
        "survey/consent.html", plan.design, link.kind, link_code=code, nonce=new_code(), prolific=prolific
    )


def _no_place(link: Link, reason: str, prolific: ProlificForm | None) -> HttpResponse:
    study, context = link.study, dict[str, Any]()
    if prolific:
        if reason == "full" and study.raters.filter(kind=Kind.REAL, status=Rater.Status.ACTIVE).exists():
            reason = "replacing"
        context["again"] = f"{link.get_absolute_url()}?{urlencode(prolific.cleaned_data)}"
        context["takes_typed_id"] = Identity.objects.filter(study=study, prolific_session="").exists()
    if reason == "full" and study.plans.defer("frame").get(pk=study.plan_id or 0).has_stages_to_come:
        reason = "between_stages"
    return public_page("survey/no_place.html", study.design, link.kind, reason=reason, **context)


def _remembered(request: HttpRequest, link: Link, cookie: str) -> Rater | None:
    """Find who last joined in this browser, unless they may hand it to someone else, and have."""
    rater = link.study.raters.filter(code=request.get_signed_cookie(cookie, "")).first()
    return None if rater and "new" in request.GET and not rater.bars_browser else rater


@public
def decline(request: HttpRequest, code: str) -> HttpResponse:
    """Thank someone who does not consent, and store nothing about them."""
    link = get_object_or_404(Link, code=code)
    design = link.study.design
    return public_page(
        "survey/ended.html",
        design,
        link.kind,
        outcome="no_consent",
        **_completion(link.study, link.kind, "no_consent"),
    )


@public
@require_POST
def come_back(request: HttpRequest, code: str) -> HttpResponse:
    rater = get_rater(code)
    places.come_back(rater)
    return redirect(rater)


@public
@require_POST
def heartbeat(request: HttpRequest, code: str) -> HttpResponse:
    rater = get_rater(code)
    if survey.is_at_work(rater):
        committed(lambda: record_reading(rater))
    return HttpResponse(status=204)


@public
def withdraw(request: HttpRequest, code: str) -> HttpResponse:
    rater = get_rater(code)
    if request.method != "POST":
        return rater_page("survey/withdraw.html", rater)
    places.withdraw(rater)
    return redirect(rater)


def ended(rater: Rater) -> HttpResponse:
    outcome, design = _outcome(rater), rater.plan.design
    is_shared = rater.kind == Kind.PILOT or (rater.kind == Kind.REAL and design.recruitment == "open")
    link = rater.study.links.filter(kind=rater.kind, is_personal=False).first() if is_shared else None
    return rater_page(
        "survey/ended.html",
        rater,
        outcome=outcome,
        pseudonym=str(rater),
        done=rater.plan.type.work.done(rater),
        offer=places.offer_for(rater),
        fresh_start=reverse("join", args=[link.code], query={"new": 1})
        if link and not rater.bars_browser
        else "",
        **_completion(rater.study, rater.kind, outcome),
    )


def _outcome(rater: Rater) -> str:
    if rater.is_revoked or rater.status == Rater.Status.RETURNED:
        ended_there = (Submission.TIMED_OUT, Submission.SCREENED_OUT, Submission.REJECTED)
        if Submission.objects.filter(pk=rater.pk, status__in=ended_there).exists():
            return "submission_ended"
    if rater.is_revoked and rater.status != Rater.Status.WITHDRAWN:
        return "revoked"
    is_unfinished = rater.status in (Rater.Status.ACTIVE, Rater.Status.TIMED_OUT)
    return "closed" if is_unfinished and rater.study.status == Study.Status.CLOSED else rater.status


def _completion(study: Study, kind: str, outcome: str) -> dict[str, str]:
    code = arrivals.completion_code(study, outcome) if study.is_on_prolific(kind) else ""
    return {
        "completion_code": code,
        "completion_url": f"{settings.PROLIFIC_APP_URL}/submissions/complete?cc={code}",
    }
