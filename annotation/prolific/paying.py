"""Approving submissions and paying bonuses. Nothing here rejects anyone."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from annotation.lifecycle import lock
from annotation.models import Rater, Study
from annotation.prolific import payouts
from annotation.prolific.confirming import require_confirmation
from annotation.prolific.following import follow_study
from annotation.prolific.models import Bonus, Listing, Payout, Submission
from annotation.prolific.review import Row, review
from annotation.prolific.service import PATIENT
from d2s_eval.accounts.models import User
from d2s_eval.design.pay import money, to_cents
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import Outcome, Progress, enqueue
from d2s_eval.wording import counted

APPROVALS_AT_ONCE = 1_000
RETURN_REASON = "You did not finish the study. Any part that you did is paid as a bonus."


@dataclass(frozen=True)
class Payment:
    """What one person is to get."""

    rater: int
    name: str
    submission_id: str
    listing: Listing
    approve: bool
    for_work: int
    extra: int
    ask_return: bool
    before: int  # The bonuses that they have had.


def pay(
    study: Study,
    raters: Collection[str] | None = None,
    *,
    flagged: bool = False,
    extra: Decimal | None = None,
    in_full: bool = False,
    confirm: Decimal | None = None,
    by: User | None = None,
) -> Job:
    """Pay what is due to the named raters, or else to all who need no look, or with `flagged` to everyone.

    `in_full` approves unfinished work, in place of paying for its part. `extra` goes to the named raters, or else
    to those who have finished or have something due.
    """
    follow_study(study)
    if raters is None:
        rows = [row for row in review(study) if flagged or not row.needs_a_look]
        raters = [
            str(row.rater)
            for row in rows
            if row.is_due or (in_full and row.can_approve) or row.rater.status == Rater.Status.COMPLETE
        ]
    extra_cents = to_cents(extra or Decimal(0))
    payments = _payments(study, raters, extra_cents, in_full)
    if not payments:
        raise Refusal("Nothing is due to those people.")
    batches = _batches(payments)
    currency = study.design.pay.currency if study.design.pay else ""
    rewards = sum(each.listing.reward for each in payments if each.approve)
    lines = _describe(payments, rewards, [payout for payout, _ in batches], currency)
    total = rewards + sum(payout.total for payout, _ in batches)
    require_confirmation(confirm, total, currency, lines)

    with transaction.atomic():
        lock(study)
        if payments != _payments(study, raters, extra_cents, in_full):
            raise Refusal(
                "What is due has just changed, so nothing was paid. Look at the table, and try again."
            )
        for payout, paid in batches:
            payout.save()
            Bonus.objects.bulk_create(
                Bonus(payout=payout, rater_id=each.rater, is_extra=is_extra, cents=cents, before=each.before)
                for each in paid
                for is_extra, cents in ((False, each.for_work), (True, each.extra))
                if cents
            )
        approved = [each.rater for each in payments if each.approve]
        Submission.objects.filter(pk__in=approved).update(approved_at=timezone.now())
        study.log("pay", f"Confirmed payments of {money(total, currency)} on Prolific.", by)
        return enqueue(
            send_payments,
            workspace=study.workspace,
            queue=Queue.CPU,
            title=f"Pay {money(total, currency)} for {study}",
            study_id=study.pk,
            payout_ids=[payout.pk for payout, _ in batches],
            approve=approved,
            ask_return=[each.rater for each in payments if each.ask_return],
        )


def send_payments(
    progress: Progress, study_id: int, payout_ids: list[int], approve: list[int], ask_return: list[int]
) -> Outcome:
    """Send what was confirmed. Approving twice is harmless, and the ledger lets each batch be sent once."""
    study = Study.objects.get(pk=study_id)
    follow_study(study, PATIENT)
    waiting = Submission.objects.filter(status=Submission.AWAITING_REVIEW)
    ids = list(waiting.filter(pk__in=approve).values_list("identity__prolific_session", flat=True))
    for start in range(0, len(ids), APPROVALS_AT_ONCE):
        progress(0, 3)
        asked = {"submission_ids": ids[start : start + APPROVALS_AT_ONCE]}
        PATIENT.call("POST", "submissions/bulk-approve/", asked, is_repeatable=True)

    batches = Payout.objects.filter(pk__in=payout_ids)
    for payout in batches.all():
        progress(1, 3)
        payouts.send(payout)
    follow_study(study, PATIENT)
    if dropped := batches.filter(state=Payout.State.DROPPED).first():
        raise Refusal(f"The bonuses were not paid, and are due again. {dropped.problem}")
    if batches.filter(state=Payout.State.SENT).exists():
        return _outcome(
            study, "It is not yet known whether Prolific got the bonuses. They are not sent again."
        )

    # A return erases its rater, so it is asked for only once their bonus is on its way.
    for submission in waiting.filter(pk__in=ask_return, is_return_asked=False).select_related("identity"):
        progress(2, 3)
        path = f"submissions/{submission.identity.prolific_session}/request-return/"
        PATIENT.call("POST", path, {"request_return_reasons": [RETURN_REASON]}, is_repeatable=True)
        Submission.objects.filter(pk=submission.pk).update(is_return_asked=True)
    progress(3, 3)
    return _outcome(study, "Prolific has accepted the payments. They show within minutes.")


def give_up(study: Study, payout: Payout, *, by: User | None = None) -> None:
    """Make a batch's bonuses due again, if it was never sent, or if Prolific shows no trace of it long after."""
    follow_study(study)
    payout.refresh_from_db()
    if not (payouts.can_give_up(payout) and payouts.drop(payout, payout.state, "It was given up.")):
        raise Refusal("Prolific has paid these bonuses, or may yet, so they cannot be paid again.")
    study.log("pay", "Gave up a batch of bonuses that Prolific had not paid.", by)


def _outcome(study: Study, message: str) -> Outcome:
    return Outcome(message, reverse("recruit", args=[study.name]), "See the payments")


def _payments(study: Study, names: Collection[str], extra: int, in_full: bool) -> list[Payment]:
    by_name = {str(row.rater): row for row in review(study)}
    if unknown := sorted(set(names) - by_name.keys()):
        raise Refusal(f"{unknown[0]} is not among the study's raters from Prolific, or has withdrawn.")
    chosen = [by_name[name] for name in sorted(set(names))]
    planned = (_payment(row, row.submission, extra, in_full) for row in chosen if row.submission)
    return [each for each in planned if each.approve or each.for_work or each.extra or each.ask_return]


def _payment(row: Row, submission: Submission, extra: int, in_full: bool) -> Payment:
    approve = row.can_approve if in_full else row.approval_due
    return Payment(
        rater=row.rater.pk,
        name=str(row.rater),
        submission_id=row.submission_id,
        listing=submission.listing,
        approve=approve,
        for_work=0 if approve else row.bonus_due,
        extra=extra if row.can_have_extra else 0,
        ask_return=row.return_due and not approve,
        before=submission.bonuses,
    )


def _batches(payments: Sequence[Payment]) -> list[tuple[Payout, list[Payment]]]:
    by_listing: defaultdict[Listing, list[Payment]] = defaultdict(list)
    for each in payments:
        if each.for_work or each.extra:
            by_listing[each.listing].append(each)
    return [
        (payouts.prepare(listing, {each.submission_id: each.for_work + each.extra for each in paid}), paid)
        for listing, paid in by_listing.items()
    ]


def _describe(
    payments: Sequence[Payment], rewards: int, batches: Sequence[Payout], currency: str
) -> list[str]:
    lines = []
    if approvals := sum(each.approve for each in payments):
        lines.append(
            f"Approve {counted(approvals, 'submission')}: {money(rewards, currency)}, "
            "from the funds that publishing set aside, so it is not charged again."
        )
    for purpose, amounts in (
        ("for work that no approval covers", [each.for_work for each in payments if each.for_work]),
        ("as an extra bonus", [each.extra for each in payments if each.extra]),
    ):
        if amounts:
            lines.append(
                f"Pay {counted(len(amounts), 'participant')} {purpose}: {money(sum(amounts), currency)}."
            )
    if fees := sum(each.total - each.cents for each in batches):
        lines.append(f"Pay Prolific's fee on the bonuses: {money(fees, currency)}.")
    if returns := sum(each.ask_return for each in payments):
        lines.append(f"Ask {counted(returns, 'participant')} who did not finish to return their submission.")
    return lines + [_describe_one(each, currency) for each in payments]


def _describe_one(payment: Payment, currency: str) -> str:
    parts = {
        f"approval of {money(payment.listing.reward, currency)}": payment.approve,
        f"bonus of {money(payment.for_work, currency)}": payment.for_work,
        f"extra bonus of {money(payment.extra, currency)}": payment.extra,
        "a request to return": payment.ask_return,
    }
    return f"{payment.name}: {', '.join(part for part, applies in parts.items() if applies)}."
