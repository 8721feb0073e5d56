"""The Recruit page's steps from a design to paid raters."""

from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotation import lifecycle
from annotation.lookups import get_any_study
from annotation.models import Kind, Rater, Study
from annotation.pay_rates import PayCheck, check_pay
from annotation.prolific import drafting, following, forms, listings, paying, payouts
from annotation.prolific.confirming import Unconfirmed
from annotation.prolific.models import Payout
from annotation.prolific.pasting import Paste, codes_to_enter, download_paste
from annotation.prolific.review import review
from annotation.prolific.standing import standing
from annotation.stale_pages import require_design_seen
from d2s_eval.design.pay import Pay, in_units
from d2s_eval.errors import USER_ERRORS, Refusal
from d2s_eval.jobs.models import Job
from d2s_eval.jobs.registry import task_name
from d2s_eval.web.pages import ResearcherRequest, errors_as_messages, page_of, posted_value
from d2s_eval.wording import counted

Status = Rater.Status
ROWS_A_PAGE = 200


def steps_context(request: ResearcherRequest, study: Study) -> dict[str, Any]:
    pay = study.design.pay
    shown = dict(pay, reward=in_units(pay.cents)) if pay else {}
    context: dict[str, Any] = {
        "set_up_form": forms.SetUpForm(initial=shown | {"seen": _terms(pay)}),
        "pay_check": _pay_check(study) if pay or study.is_on_prolific() else None,
    }
    if not study.is_on_prolific():
        return context
    now, rows = standing(study), review(study)
    jobs = study.workspace.jobs.filter(task=task_name(paying.send_payments), arguments__study_id=study.pk)
    job = jobs.first()
    context |= {
        "standing": now,
        "listing": now.listing,
        "can_pay": now.is_connected and now.listing is not None,
        "codes": codes_to_enter(study),
        "screened_out": [
            row.rater for row in rows if row.bonus_due and row.rater.status == Status.SCREENED_OUT
        ],
        "withdrawn": study.raters.filter(kind=Kind.REAL, status=Status.WITHDRAWN).count(),
        "currency": pay.currency if pay else "",
        "review": page_of(request, sorted(rows, key=lambda row: not row.is_due), ROWS_A_PAGE),
        "due": sum(row.is_due for row in rows),
        "has_unfinished": any(row.is_sent_in_unfinished and row.can_approve for row in rows),
        "payment_form": forms.PaymentForm(),
        "payouts": [(payout, payouts.can_give_up(payout)) for payout in now.payouts],
        "job": job if job and job.status != Job.Status.DONE else None,
        "is_paying": any(row.is_being_paid for row in rows),
    }
    is_wanted = not now.listing or now.listing.is_stranded
    if now.is_connected and pay and study.status == Study.Status.OPEN and is_wanted:
        context["draft_form"] = _draft_form(request, study)
    return context


def _pay_check(study: Study) -> PayCheck:
    try:
        return check_pay(study, study.type.people_planned(study))
    except USER_ERRORS as error:  # No place can be planned.
        return PayCheck([], [str(error)])


def _draft_form(request: ResearcherRequest, study: Study) -> Form:
    initial = {
        "description": drafting.default_description(study),
        "screen_outs": drafting.default_screen_outs(study),
    }
    form = forms.DraftForm(initial=initial)
    if not study.design.screening:
        del form.fields["screen_outs"]
    choices = []
    with errors_as_messages(request):
        choices = [(each.id, str(each)) for each in drafting.projects(study)]
    form.fields["project"].widget.choices = choices or [("", "Prolific's default")]
    return form


@require_POST
def act(request: ResearcherRequest, name: str, action: str) -> HttpResponse:
    study = get_any_study(request, name)
    with errors_as_messages(request):
        try:
            _act(request, study, action)
        except Unconfirmed as spending:
            own = ("csrfmiddlewaretoken", "confirm")
            fields = [
                (key, value) for key, values in request.POST.lists() if key not in own for value in values
            ]
            return render(
                request, "prolific/confirm.html", {"study": study, "spending": spending, "fields": fields}
            )
    return redirect("recruit", name)


def _act(request: ResearcherRequest, study: Study, action: str) -> None:
    by = request.user
    match action:
        case "set-up":
            _set_up(request, study)
        case "open":
            require_design_seen(request, study)
            lifecycle.open_study(study, by=by)
        case "create":
            drafting.create(study, **_entered(request, forms.DraftForm), by=by)
        case "publish":
            listings.publish(study, **_entered(request, forms.SpendingForm), by=by)
        case "pause":
            listings.pause(study, by=by)
        case "resume":
            listings.resume(study, by=by)
        case "places":
            listings.raise_places(study, **_entered(request, forms.PlacesForm), by=by)
        case "refresh":
            following.follow_study(study)
        case "pay":
            paying.pay(study, **_entered(request, forms.PaymentForm), by=by)
            messages.success(request, "The payments are confirmed, and are being sent to Prolific.")
        case "give-up":
            known = Payout.objects.filter(listing__study=study)
            paying.give_up(study, get_object_or_404(known, pk=posted_value(request, "payout", int)), by=by)
        case _:
            raise Http404


def _set_up(request: ResearcherRequest, study: Study) -> None:
    entered = _entered(request, forms.SetUpForm)
    seen, stored = entered.pop("seen"), _terms(study.design.pay)
    wanted = _terms(Pay(**entered))
    if seen and stored not in (seen, wanted):
        raise Refusal(
            f"The pay was changed to {stored} after you loaded that page, so yours was not saved. "
            f"To make it {wanted}, enter that again."
        )
    drafting.set_up(study, entered, by=request.user)
    messages.success(request, f"The pay is saved: {wanted}.")


def _terms(pay: Pay | None) -> str:
    return f"{pay} for {counted(pay.minutes, 'minute')}" if pay else "nothing"


def _entered(request: ResearcherRequest, form_class: type[Form]) -> dict[str, Any]:
    form = form_class(request.POST)
    if not form.is_valid():
        problems = [f"{field.label}: {field.errors[0]}" for field in form if field.errors]
        raise Refusal(" ".join([*problems, *map(str, form.non_field_errors())]))
    return form.cleaned_data


def paste(request: ResearcherRequest, name: str, kind: str) -> HttpResponseBase:
    study = get_any_study(request, name)
    if kind not in list(Paste):
        raise Http404
    return download_paste(study, Paste(kind))
