"""Taking a place, losing it, and giving it up."""

from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.crypto import salted_hmac

from annotation.lifecycle import lock
from annotation.models import Identity, Kind, Link, Place, Plan, Rater, Study
from annotation.work import work_of

Status = Rater.Status
answers_erased = Signal()  # Sent with `rater`, so that anything derived from the answers can go too.


class NoPlace(Exception):
    """Nobody can join just now. The reason is `full`, `not_open`, `paused` or `closed`."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


@dataclass(frozen=True)
class Participant:
    """What Prolific adds to the link."""

    id: str
    study: str = ""
    session: str = ""


def plan_behind(link: Link) -> Plan:
    """The plan that a link admits raters to."""
    study = link.study
    plans = study.plans.defer("frame")
    plan = plans.filter(pk=study.plan_id).first() if study.plan_id else None
    if link.kind == Kind.PREVIEW:
        plan = plan or plans.filter(settings=study.terms.model_dump(mode="json")).last()
    elif link.kind != Kind.SIMULATED and study.status == Study.Status.CLOSED:
        raise NoPlace("closed")
    elif link.kind == Kind.REAL and study.status != Study.Status.OPEN:
        raise NoPlace("paused" if study.is_frozen else "not_open")
    if plan is None or (
        link.kind == Kind.REAL and link.is_personal != (plan.terms.recruitment == "personal")
    ):
        raise NoPlace("not_open")
    return plan


def returning_rater(link: Link, participant: Participant | None) -> Rater | None:
    """Whoever has already taken this personal link, or has already come with this Prolific ID."""
    if participant:
        is_theirs = Q(identity__prolific_id=participant.id) | Q(
            withdrawn_mark=_mark(link.study, participant.id)
        )
        return link.study.raters.filter(is_theirs).first()
    return Rater.objects.filter(link=link).first() if link.is_personal else None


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
    if not work_of(plan).admit(rater):
        raise NoPlace("full")
    if participant:
        Identity.objects.create(
            rater=rater,
            study=study,
            prolific_id=participant.id,
            prolific_study=participant.study,
            prolific_session=participant.session,
        )
    if link.is_personal:
        Link.objects.filter(pk=link.pk).update(rater=rater)
    return rater


def free_places(plan: Plan) -> QuerySet[Place]:
    holders = plan.raters.filter(kind=Kind.REAL, status__in=Rater.HOLDING)
    return plan.places.exclude(pk__in=holders.values("place"))


def silent_raters(plan: Plan) -> QuerySet[Rater]:
    cutoff = timezone.now() - timedelta(minutes=plan.terms.place_minutes)
    return plan.raters.filter(kind=Kind.REAL, status=Status.ACTIVE, seen_at__lt=cutoff)


def release_silent(plan: Plan) -> None:
    """Return the places of raters who have gone quiet. Whatever needs to know who holds a place calls this."""
    silent_raters(plan).update(status=Status.TIMED_OUT)


def can_come_back(rater: Rater) -> bool:
    return (
        rater.status == Status.TIMED_OUT
        and rater.study.status != Study.Status.CLOSED
        and free_places(rater.plan).filter(pk=rater.place_id).exists()
        and work_of(rater.plan).has_room(rater.plan)
    )


@transaction.atomic
def come_back(rater: Rater) -> None:
    """Give a rater their place again, unless someone else has it by now."""
    lock(rater.study)
    release_silent(rater.plan)
    rater.refresh_from_db(fields=["status"])  # That may have released this rater too.
    if can_come_back(rater):
        away = Rater.objects.filter(pk=rater.pk, status=Status.TIMED_OUT)
        if away.update(status=Status.ACTIVE, seen_at=timezone.now()):
            work_of(rater.plan).resume(rater)


@transaction.atomic
def withdraw(rater: Rater) -> None:
    """Erase a rater's answers and all that identifies them. Only the fact that someone withdrew is left."""
    erased = {"draft": {}, "answers": {}, "exclusion": "", "progress": 0, "comprehension_failures": 0}
    if identity := Identity.objects.filter(rater=rater).first():
        erased["withdrawn_mark"] = _mark(rater.study, identity.prolific_id)
    Rater.objects.filter(pk=rater.pk).update(status=Status.WITHDRAWN, **erased)
    work_of(rater.plan).erase(rater)
    Identity.objects.filter(rater=rater).delete()
    Link.objects.filter(rater=rater).update(label="")
    answers_erased.send(Rater, rater=rater)


def _mark(study: Study, prolific_id: str) -> str:
    """Knows a Prolific ID again in this study alone, and only with the server's secret key."""
    return salted_hmac(f"withdrawn-{study.pk}", prolific_id, algorithm="sha256").hexdigest()
