"""The ledger's rules: a batch of bonuses is asked for at most once, and doubt is settled by what Prolific shows."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotation.prolific.models import Listing, Payout, Submission
from annotation.prolific.service import PATIENT, PROMPT, Declined, NoAnswer
from d2s_eval.design.pay import in_units
from d2s_eval.errors import Refusal

State = Payout.State
DOUBT = timedelta(minutes=30)  # Prolific pays within minutes, so what it has not shown by then was not paid.


def prepare(listing: Listing, cents_by_submission: Mapping[str, int]) -> Payout:
    """Have Prolific price a batch, which pays nothing. It takes whole units, and answers in cents."""
    lines = "\n".join(f"{submission},{in_units(cents)}" for submission, cents in cents_by_submission.items())
    asked = {"study_id": listing.remote_id, "csv_bonuses": lines}
    batch = PROMPT.call("POST", "submissions/bonus-payments/", asked, is_repeatable=True)
    cents = sum(cents_by_submission.values())
    if batch["amount"] != cents:
        raise Refusal(
            f"The bonuses come to {cents:,} cents, but Prolific read them as {batch['amount']}. Nothing was paid."
        )
    return Payout(listing=listing, remote_id=batch["id"], cents=cents, total=round(batch["total_amount"]))


def send(payout: Payout) -> None:
    """Ask Prolific to pay a confirmed batch. The listing must have just been read."""
    if any(gain != 0 for gain, _ in _gains(payout)):
        reason = (
            "Since it was confirmed, one of these people has withdrawn, or has had a bonus by other means."
        )
        drop(payout, State.CONFIRMED, reason)
    if not _move(payout, State.CONFIRMED, State.SENT):
        return
    try:
        PATIENT.call("POST", f"bulk-bonus-payments/{payout.remote_id}/pay/", is_repeatable=False)
    except NoAnswer:
        return
    except Declined as error:
        drop(payout, State.SENT, str(error))
    else:
        _move(payout, State.SENT, State.ACCEPTED)


def settle(listing: Listing) -> None:
    """Mark as paid each batch whose bonuses all show on their submissions."""
    for payout in listing.payouts.filter(state__in=[State.SENT, State.ACCEPTED]):
        if all(gain is None or gain >= cents for gain, cents in _gains(payout)):
            _move(payout, payout.state, State.PAID)


def can_give_up(payout: Payout) -> bool:
    is_overdue = payout.state == State.SENT and timezone.now() - payout.changed_at > DOUBT
    return payout.state == State.CONFIRMED or (is_overdue and not any(gain for gain, _ in _gains(payout)))


@transaction.atomic
def drop(payout: Payout, state: str, reason: str) -> bool:
    """Make a batch's bonuses due again, if it is still in this state."""
    if is_dropped := _move(payout, state, State.DROPPED, problem=reason):
        payout.bonuses.all().delete()
    return is_dropped


def _gains(payout: Payout) -> Iterator[tuple[int | None, int]]:
    """For each person, yield what Prolific has paid them since, or None if they are erased, and what is meant."""
    bonuses = list(payout.bonuses.values_list("rater", "before", "cents"))
    shown = dict(Submission.objects.filter(listing=payout.listing_id).values_list("identity", "bonuses"))
    meant: Counter[tuple[int, int]] = Counter()
    for rater, before, cents in bonuses:
        meant[rater, before] += cents
    for (rater, before), cents in meant.items():
        yield shown[rater] - before if rater in shown else None, cents


def _move(payout: Payout, state: str, new_state: str, **fields: str) -> bool:
    row = Payout.objects.filter(pk=payout.pk, state=state)
    return bool(row.update(state=new_state, changed_at=timezone.now(), **fields))
