"""The pages on which a rater works. Writes are made in `committed`, and pages are drawn after it, with no lock held."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import NamedTuple

from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation import drafts, survey
from annotation.forms.survey import QuestionsForm
from annotation.models import Rater
from annotation.views.entry import ended
from annotation.views.public import get_rater, public, rater_page
from annotation.work import Step
from d2s_eval.speaking import speaking
from d2s_eval.storage.group_commit import committed

Sent = Mapping[str, str]


class Page(NamedTuple):
    """A step that is loaded, and still to be drawn."""

    rater: Rater
    step: Step


@public
def step(request: HttpRequest, code: str) -> HttpResponse:
    """Show or take the rater's current step. All steps share one address, so reloading and going back are safe."""
    if request.method == "POST":
        sent = _sent(request)
        reply = committed(lambda: _answer(code, sent))
        if isinstance(reply, Page):
            reply = _show(reply)
            reply["Content-Location"] = request.path  # By this, drafts.js knows the page from a proxy's own.
        return reply
    rater = get_rater(code)
    with speaking(rater.plan.design.language):
        if not survey.is_at_work(rater):
            return ended(rater)
        return _show(Page(rater, _step(rater)), was_sent="sent" in request.GET)


@public
@require_POST
def draft(request: HttpRequest, code: str) -> HttpResponse:
    """Save unsent answers. A page that reports its changes gets the merged answers back, to show them."""
    sent = _sent(request)
    return _draft_reply(committed(lambda: _save_draft(code, sent)), sent)


def _sent(request: HttpRequest) -> Sent:
    return {name: values[-1] for name, values in request.POST.lists()}


def _draft_reply(saved: drafts.Draft | None, sent: Sent) -> HttpResponse:
    if saved is None:
        return HttpResponse(status=HTTPStatus.CONFLICT)
    return (
        JsonResponse(saved.by_question()) if "changes" in sent else HttpResponse(status=HTTPStatus.NO_CONTENT)
    )


def _is_current(rater: Rater, sent: Sent) -> bool:
    can_answer = rater.status in (Rater.Status.ACTIVE, Rater.Status.TIMED_OUT) and not rater.is_revoked
    return can_answer and sent.get("step") == survey.step_key(rater)


def _step(rater: Rater, data: Sent | None = None) -> Step:
    step_id = survey.current_step(rater)
    if not isinstance(step_id, str):
        return rater.plan.type.work.step(rater, step_id, data)
    form = QuestionsForm(getattr(rater.plan.design, step_id), data=data, initial=rater.draft)
    return Step(
        "survey/questions.html", form, lambda: survey.answer_questions(rater, step_id, form.answers())
    )


def _answer(code: str, sent: Sent) -> Page | HttpResponse:
    rater = get_rater(code)
    with speaking(rater.plan.design.language):
        return _answer_script(rater, sent) if "changes" in sent else _answer_form(rater, sent)


def _answer_form(rater: Rater, sent: Sent) -> Page | HttpResponse:
    """Take a plain form, and redirect, or show what is wrong with it."""
    if not _is_current(rater, sent):
        return HttpResponseRedirect(f"{rater.get_absolute_url()}?sent")
    current, is_at_work = _step(rater, sent), survey.is_at_work(rater)
    if not (is_at_work and current.form.is_valid() and current.store()):
        _save_draft(rater.code, sent)
        if is_at_work and current.form.errors:
            return Page(rater, current)
    return HttpResponseRedirect(rater.get_absolute_url())


def _answer_script(rater: Rater, sent: Sent) -> Page | HttpResponse:
    """Take a page that reports its changes, and reply with the next. If it cannot be taken, treat it as a draft.

    That is also so if another device has given a newer answer, which the rater must see before it is sent.
    """
    if _is_current(rater, sent) and survey.is_at_work(rater):
        current = _step(rater, sent)
        received, merged = _merge(rater, current, sent)
        if received.agrees_with(merged) and current.form.is_valid() and current.store():
            rater = get_rater(rater.code)
            if survey.is_at_work(rater):
                return Page(rater, _step(rater))
            return HttpResponseRedirect(rater.get_absolute_url())
    return _draft_reply(_save_draft(rater.code, sent), sent)


def _merge(rater: Rater, current: Step, sent: Sent) -> tuple[drafts.Draft, drafts.Draft]:
    """Return the answers that were sent, and the rater's draft with them merged in."""
    now = timezone.now().timestamp()
    received = drafts.Draft(current.form.draft(), drafts.changes_in(sent, now))
    return received, drafts.merge(drafts.Draft.load(rater.draft), received, now)


@transaction.atomic(savepoint=False)
def _save_draft(code: str, sent: Sent) -> drafts.Draft | None:
    """Merge what was sent into the rater's draft. Return None if they cannot go on from this step."""
    rater = get_rater(code, lock=True)
    if not _is_current(rater, sent):
        return None
    current = _step(rater, sent)
    received, merged = _merge(rater, current, sent)
    if not (survey.save_draft(rater, merged.dump()) and survey.is_at_work(rater)):
        return None
    if merged.values != received.values:
        current = _step(rater, merged.values)
    current.on_draft()
    return merged


def _show(page: Page, *, was_sent: bool = False) -> HttpResponse:
    rater, current = page
    return rater_page(
        current.template,
        rater,
        form=current.form,
        step=survey.current_step(rater),
        step_key=survey.step_key(rater),
        is_second_attempt=rater.comprehension_failures > 0,
        was_sent=was_sent,
    )
