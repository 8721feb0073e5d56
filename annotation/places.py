"""Joining a study, timing out, coming back and withdrawing, in every type of study."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.anonymity import erase_name, withdrawal_mark
from annotation.lifecycle import lock
from annotation.models import Identity, Kind, Link, Plan, Rater, Study
from annotation.work import Offer
from d2s_eval.storage.database import erase_from_log

Status = Rater.Status
answers_erased = Signal()  # Sent with `rater`, so that anything derived from the answers can go too.


class NoPlace(Exception):
    """Nobody can join just now. The reason is `full`, `not_open`, `paused` or `closed`."""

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
    """Find whoever has already taken this personal link, or has already come with this Prolific ID."""
    if participant:
        return _with_id(link.study, participant.id)
    return Rater.objects.filter(link=link).first() if link.is_personal else None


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


def offer_for(rater: Rater) -> Offer | None:
    """Say what a rater who lost their place can come back to. It is None if they cannot ask to."""
    if rater.status != Status.TIMED_OUT or rater.is_revoked or rater.study.status == Study.Status.CLOSED:
        return None
    release_silent(rater.plan)
    return rater.plan.type.work.offer(rater)


@transaction.atomic
def come_back(rater: Rater) -> None:
    """Give a rater their own place again or, if someone else has it by now, another that is free."""
    lock(rater.study)
    _lock_rater(rater)
    if (offer := offer_for(rater)) and offer.is_open:
        rater.status, rater.seen_at = Status.ACTIVE, timezone.now()
        rater.plan.type.work.resume(rater)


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
