"""What each rater has earned, has had, and is still due."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from annotation.models import Identity, Kind, Rater, Study
from annotation.payment import earnings
from annotation.places import release_silent
from annotation.prolific.models import Bonus, Payout, Submission
from annotation.survey import is_at_work
from d2s_eval.design.pay import in_units

Status = Rater.Status
APPROVAL_DELAY = timedelta(minutes=10)  # An approval that has not shown by then is offered again.


@dataclass(frozen=True)
class Row:
    rater: Rater
    flags: list[str]
    earned: int | None  # None where the design has no pay.
    prolific_id: str
    submission_id: str
    submission: Submission | None  # None where Prolific is not followed.
    bonuses: list[Bonus]

    @property
    def needs_a_look(self) -> bool:
        flags = [flag for flag in self.flags if flag != "unfinished"]
        return bool(flags or self.rater.exclusion or self.is_sent_in_unfinished)

    @property
    def status(self) -> str:
        return self.submission.status if self.submission else ""

    @property
    def outcome(self) -> str:
        is_cut_short = self.rater.status == Status.ACTIVE and self.rater.study.status == Study.Status.CLOSED
        return "Unfinished at the close" if is_cut_short else self.rater.get_status_display()

    @property
    def is_being_approved(self) -> bool:
        asked_at = self.submission.approved_at if self.submission else None
        is_recent = asked_at is not None and timezone.now() - asked_at < APPROVAL_DELAY
        return is_recent and self.status == Submission.AWAITING_REVIEW

    @property
    def is_being_paid(self) -> bool:
        return self.is_being_approved or any(each.payout.state in Payout.UNSETTLED for each in self.bonuses)

    @property
    def is_sent_in_unfinished(self) -> bool:
        return self.status == Submission.AWAITING_REVIEW and self.rater.status != Status.COMPLETE

    @property
    def can_approve(self) -> bool:
        """Tell whether approving is possible, and would not pay again for work that a bonus has paid for."""
        is_open = self.status == Submission.AWAITING_REVIEW and not self.is_being_approved
        return is_open and not self._has_bonus(is_extra=False)

    @property
    def approval_due(self) -> bool:
        if self.rater.status != Status.COMPLETE:
            return False
        return self.can_approve if self.submission else True

    @property
    def bonus_due(self) -> int:
        """Return the earnings that no approval will cover, less any bonus that was paid on Prolific's pages."""
        if self.submission is None:
            is_covered = self.rater.status == Status.COMPLETE or is_at_work(self.rater)
            return 0 if is_covered else self.earned or 0
        is_uncovered = self.status == Submission.TIMED_OUT or self.is_sent_in_unfinished
        if (
            not is_uncovered
            or self.submission.approved_at
            or self.is_being_paid
            or self._has_bonus(is_extra=False)
        ):
            return 0
        return max(0, (self.earned or 0) - self.submission.bonuses + sum(each.cents for each in self.bonuses))

    @property
    def return_due(self) -> bool:
        """Tell whether to ask for a return. Otherwise Prolific pays unfinished work in full after 21 days."""
        submission = self.submission
        is_untouched = submission is not None and not (submission.is_return_asked or submission.approved_at)
        return is_untouched and self.is_sent_in_unfinished and not self.is_being_paid

    @property
    def is_due(self) -> bool:
        return self.approval_due or self.bonus_due > 0 or self.return_due

    @property
    def due(self) -> str:
        if self.is_being_paid:
            return "Being paid"
        parts = {
            "approval": self.approval_due,
            f"bonus of {in_units(self.bonus_due)}": self.bonus_due > 0,
            "a request to return": self.return_due,
        }
        return ", and ".join(part for part, is_due in parts.items() if is_due).capitalize()

    @property
    def can_be_paid(self) -> bool:
        return self.submission is not None and (self.is_due or self.can_approve or self.can_have_extra)

    @property
    def can_have_extra(self) -> bool:
        is_unsettled = any(each.payout.state in Payout.UNSETTLED for each in self.bonuses)
        is_over = self.submission is not None and self.status not in Submission.AT_WORK
        return is_over and not (is_unsettled or self._has_bonus(is_extra=True))

    def _has_bonus(self, *, is_extra: bool) -> bool:
        return any(each.is_extra == is_extra for each in self.bonuses)


def review(study: Study) -> list[Row]:
    """List everyone who came from Prolific and has not withdrawn, by number."""
    if study.plan is None:
        return []
    release_silent(study.plan)
    raters = study.raters.filter(kind=Kind.REAL, identity__isnull=False)
    identities = Identity.objects.filter(study=study).select_related("submission__listing").in_bulk()
    bonuses: defaultdict[int, list[Bonus]] = defaultdict(list)
    for bonus in Bonus.objects.filter(rater__study=study).select_related("payout"):
        bonuses[bonus.rater_id].append(bonus)
    earned = earnings(study.plan, raters)
    return [
        Row(
            rater,
            study.type.flags(rater),
            earned.get(rater.pk),
            identity.prolific_id,
            identity.prolific_session,
            getattr(identity, "submission", None),
            bonuses[rater.pk],
        )
        for rater in study.type.with_quality(raters)
        if (identity := identities.get(rater.pk))
    ]
