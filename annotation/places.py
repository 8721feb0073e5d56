"""Joining a study, timing out, coming back and withdrawing, in every type of study."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext

from annotation.anonymity import erase_name, withdrawal_mark
from annotation.lifecycle import lock
from annotation.models import Identity, Kind, Link, Plan, Rater, Study
from annotation.prolific.service import is_connected
from annotation.work import Offer
from d2s_eval.storage.database import erase_from_log

Status = Rater.Status
QUIET = timedelta(minutes=2)  # Someone at work on a page is heard from about once a minute.
answers_erased = Signal()  # Sent with `rater`, so that anything derived from the answers can go too.


class NoPlace(Exception):
    """Someone cannot join just now. `survey/no_place.html` has a text for each reason."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


@dataclass(frozen=True)
class Participant:
    """The IDs that Prolific adds to the link."""

    id: str
    study: str = ""
    session: str = ""


def plan_behind(link: Link) -> Plan:
    """Return the plan that a link admits raters to, or raise `NoPlace`."""
    study = link.study
    plans = study.plans.defer("frame")
    plan = plans.filter(pk=study.plan_id).first() if study.plan_id else None
    if link.kind == Kind.PREVIEW:
        plan = plan or plans.filter(settings=study.design.model_dump(mode="json")).last()
    elif link.kind != Kind.SIMULATED and study.status == Study.Status.CLOSED:
        raise NoPlace("closed")
    elif link.kind == Kind.REAL and study.status != Study.Status.OPEN:
        raise NoPlace("paused" if study.is_frozen else "not_open")
    if plan is None or (
        link.kind == Kind.REAL and link.is_personal != (plan.design.recruitment == "personal")
    ):
        raise NoPlace("not_open")
    return plan


def returning_rater(link: Link, participant: Participant | None) -> Rater | None:
    """Find whoever has already taken this personal link, or has already come with this Prolific ID.

    Others may know an ID, so its submission's id must match too, unless an earlier release stored none.
    """
    if not participant:
        return Rater.objects.filter(link=link).first() if link.is_personal else None
    rater = _with_id(link.study, participant.id)
    identity = Identity.objects.filter(rater=rater).exclude(prolific_session="").first() if rater else None
    if identity and not constant_time_compare(identity.prolific_session.lower(), participant.session.lower()):
        raise NoPlace("other_submission")
    return rater


def _with_id(study: Study, typed: str) -> Rater | None:
    """Find a Prolific ID in any letter case.

    Earlier releases stored and marked an ID as it was typed, and may hold one person twice.
    """
    marks = [withdrawal_mark(study, spelling) for spelling in (typed, typed.lower(), typed.upper())]
    is_theirs = Q(identity__prolific_id__iexact=typed) | Q(withdrawn_mark__in=marks)
    return study.raters.filter(is_theirs).order_by("-seen_at").first()


@transaction.atomic
def join(link: Link, nonce: str, participant: Participant | None = None) -> Rater:
    """Give a place to someone who has consented. The same consent form sent twice is the same rater."""
    study = link.study
    lock(study)
    code = salted_hmac(link.code, nonce, algorithm="sha256").hexdigest()[:32]
    if known := returning_rater(link, participant) or Rater.objects.filter(code=code).first():
        return known

    plan = plan_behind(link)
    number = (study.raters.filter(kind=link.kind).aggregate(last=Max("number"))["last"] or 0) + 1
    rater = Rater(study=study, plan=plan, kind=link.kind, number=number, code=code)
    if link.kind == Kind.REAL:
        _make_room(plan)
    if not plan.type.work.admit(rater):
        raise NoPlace("full")
    if participant:
        Identity.objects.create(
            rater=rater,
            study=study,
            prolific_id=participant.id.lower(),
            prolific_study=participant.study,
            prolific_session=participant.session,
        )
    if link.is_personal:
        Link.objects.filter(pk=link.pk).update(rater=rater)
    return rater


def silent_raters(plan: Plan) -> QuerySet[Rater]:
    if plan.design.recruitment == "personal":  # A personal link keeps its place.
        return plan.raters.none()
    cutoff = timezone.now() - timedelta(minutes=plan.design.place_minutes)
    return plan.raters.filter(kind=Kind.REAL, status=Status.ACTIVE, seen_at__lt=cutoff)


def release_silent(plan: Plan) -> None:
    """Time out the raters who have gone quiet. Call this before asking who holds a place."""
    silent_raters(plan).update(status=Status.TIMED_OUT)


def has_room(plan: Plan) -> bool:
    return plan.type.work.has_room(plan) or _replaceable(plan).exists()


def _replaceable(plan: Plan) -> QuerySet[Rater]:
    """List those who may have left, the likeliest first, where only a replacement's arrival can tell us.

    Prolific sends no more people than it has places, so one who finds the study full replaces someone.
    """
    if plan.design.recruitment != "prolific" or is_connected(plan.study):
        return plan.raters.none()
    quiet = plan.raters.filter(kind=Kind.REAL, status=Status.ACTIVE, seen_at__lt=timezone.now() - QUIET)
    return quiet.order_by("seen_at")


def _make_room(plan: Plan) -> None:
    if (gone := _replaceable(plan).first()) and not plan.type.work.has_room(plan):
        _replaceable(plan).filter(pk=gone.pk).update(status=Status.TIMED_OUT)


def offer_for(rater: Rater) -> Offer | None:
    """Say what a rater who lost their place can come back to. It is None if they cannot ask to."""
    if rater.status != Status.TIMED_OUT or rater.is_revoked or rater.study.status == Study.Status.CLOSED:
        return None
    release_silent(rater.plan)
    offer = rater.plan.type.work.offer(rater)
    # Someone who is back this soon was mistaken for the one who left.
    is_prompt = timezone.now() - rater.seen_at < timedelta(minutes=rater.plan.design.place_minutes)
    if not offer.is_open and is_prompt and _replaceable(rater.plan).exists():
        return Offer(
            True, gettext("Someone else has it now, but you can carry on in the place of someone who left.")
        )
    return offer


@transaction.atomic
def come_back(rater: Rater) -> None:
    """Give a rater their own place again or, if someone else has it by now, another that is free."""
    lock(rater.study)
    _lock_rater(rater)
    if not ((offer := offer_for(rater)) and offer.is_open):
        return
    work = rater.plan.type.work
    if not work.offer(rater).is_open:
        _make_room(rater.plan)
    if work.offer(rater).is_open:
        rater.status, rater.seen_at = Status.ACTIVE, timezone.now()
        work.resume(rater)


@transaction.atomic
def withdraw(rater: Rater) -> None:
    """Erase a rater's answers and all that identifies them. Only the fact that someone withdrew is left."""
    _lock_rater(rater)
    erased = {"draft": {}, "answers": {}, "exclusion": "", "progress": 0, "comprehension_failures": 0}
    erased |= {"seconds_worked": 0, "is_revoked": rater.bars_browser}  # Withdrawing buys no second try.
    if identity := Identity.objects.filter(rater=rater).first():
        erased["withdrawn_mark"] = withdrawal_mark(rater.study, identity.prolific_id.lower())
    Rater.objects.filter(pk=rater.pk).update(status=Status.WITHDRAWN, **erased)
    rater.plan.type.work.erase(rater)
    erase_name(rater)
    Identity.objects.filter(rater=rater).delete()
    Link.objects.filter(rater=rater).update(label="")
    answers_erased.send(Rater, rater=rater)
    erase_from_log()


def _lock_rater(rater: Rater) -> None:
    """Reread the rater, and make other writers wait until the transaction ends."""
    fields = [field.attname for field in Rater._meta.fields if field.name not in ("study", "plan")]
    rater.refresh_from_db(fields=fields, from_queryset=Rater.objects.select_for_update(no_key=True))
