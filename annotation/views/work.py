"""The pages on which a rater works."""

from collections.abc import Mapping
from http import HTTPStatus

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse, QueryDict
from django.utils import timezone
from django.views.decorators.http import require_POST

from annotation import drafts, survey
from annotation.forms.survey import QuestionsForm
from annotation.models import Rater
from annotation.sql import find_rater
from annotation.views.entry import ended
from annotation.views.public import get_rater, public, rater_page
from annotation.work import Step
from d2s_eval.speaking import speaking
from d2s_eval.storage.turns import in_turn


@public
def step(request: HttpRequest, code: str) -> HttpResponse:
    """Show or take the rater's current step. All steps share one address, so reloading and going back are safe."""
    sent = request.POST  # Read first, so that a slow connection holds nobody up.
    with in_turn():
        rater = get_rater(code)
        with speaking(rater.plan.design.language):
            if request.method == "POST":
                return _answer(rater, sent)
            if not survey.is_at_work(rater):
                return ended(rater)
            return _show(rater, _step(rater), was_sent="sent" in request.GET)


@public
@require_POST
def draft(request: HttpRequest, code: str) -> HttpResponse:
    """Save unsent answers. A page that reports its changes gets the merged answers back, to show them."""
    sent = request.POST
    with in_turn():
        saved = _save_draft(code, sent)
    if saved is None:
        return HttpResponse(status=HTTPStatus.CONFLICT)
    return (
        JsonResponse(saved.by_question()) if "changes" in sent else HttpResponse(status=HTTPStatus.NO_CONTENT)
    )


def _is_current(rater: Rater, sent: QueryDict) -> bool:
    can_answer = rater.status in (Rater.Status.ACTIVE, Rater.Status.TIMED_OUT) and not rater.is_revoked
    return can_answer and sent.get("step") == survey.step_key(rater)


def _step(rater: Rater, data: Mapping[str, str] | None = None) -> Step:
    step_id = survey.current_step(rater)
    if not isinstance(step_id, str):
        return rater.plan.type.work.step(rater, step_id, data)
    form = QuestionsForm(getattr(rater.plan.design, step_id), data=data, initial=rater.draft)
    return Step(
        "survey/questions.html", form, lambda: survey.answer_questions(rater, step_id, form.answers())
    )


def _answer(rater: Rater, sent: QueryDict) -> HttpResponse:
    if not _is_current(rater, sent):
        return HttpResponseRedirect(f"{rater.get_absolute_url()}?sent")
    current, is_at_work = _step(rater, sent), survey.is_at_work(rater)
    if not (is_at_work and current.form.is_valid() and current.store()):
        _save_draft(rater.code, sent)
        if is_at_work and current.form.errors:
            return _show(rater, current)
    return HttpResponseRedirect(rater.get_absolute_url())


@transaction.atomic
def _save_draft(code: str, sent: QueryDict) -> drafts.Draft | None:
    """Merge what was sent into the rater's draft. Return None if they cannot go on from this step."""
    rater = find_rater(code, lock=True)
    if rater is None:
        raise Http404
    if not _is_current(rater, sent):
        return None
    current, now = _step(rater, sent), timezone.now().timestamp()
    received = drafts.Draft(current.form.draft(), drafts.changes_in(sent, now))
    merged = drafts.merge(drafts.Draft.load(rater.draft), received, now)
    if not (survey.save_draft(rater, merged.dump()) and survey.is_at_work(rater)):
        return None
    if merged.values != received.values:
        current = _step(rater, merged.values)
    current.on_draft()
    return merged


def _show(rater: Rater, current: Step, *, was_sent: bool = False) -> HttpResponse:
    return rater_page(
        current.template,
        rater,
        form=current.form,
        step=survey.current_step(rater),
        step_key=survey.step_key(rater),
        is_second_attempt=rater.comprehension_failures > 0,
        was_sent=was_sent,
    )
