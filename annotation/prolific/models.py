"""What is known of a study on Prolific, and the ledger of bonuses. Sums are in cents, or pence."""

from typing import Any

from django.db import models
from django.db.models import Q
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.utils import timezone

from annotation.models import Identity, Rater, Study
from d2s_eval.errors import Refusal


class Listing(models.Model):
    """A study on Prolific that sends people to one of ours. The latest is the one that recruits."""

    UNPUBLISHED, ACTIVE, PAUSED = "UNPUBLISHED", "ACTIVE", "PAUSED"
    RECRUITING = ("SCHEDULED", "PUBLISHING", ACTIVE)
    FOLLOWER = "The server, following Prolific"  # The log names it in place of a researcher.

    class PauseReason(models.TextChoices):
        FULL = "full", "every place here is taken"
        NOT_OPEN = "not_open", "the study was paused or closed here"

    study = models.ForeignKey(Study, models.CASCADE, related_name="listings")
    remote_id = models.CharField(max_length=64, blank=True)  # Empty until Prolific has answered.
    internal_name = models.CharField(max_length=100, blank=True)  # It finds a draft whose reply was lost.
    codes = models.JSONField(default=dict)  # By outcome. Empty if the study was made on Prolific's pages.
    screen_outs = models.PositiveIntegerField(default=0)  # How many it has funds to screen out.

    # These are as Prolific last reported them.
    status = models.CharField(max_length=30, default=UNPUBLISHED)
    url = models.TextField(blank=True)
    reward = models.PositiveIntegerField(default=0)
    places = models.PositiveIntegerField(default=0)
    places_taken = models.PositiveIntegerField(default=0)
    # Submissions that were sent in with no rater here are only counted, so no ID outlasts a withdrawal.
    strays = models.PositiveIntegerField(default=0)
    strays_to_review = models.PositiveIntegerField(default=0)
    arriving = models.PositiveIntegerField(default=0)  # Submissions under way that have no rater here yet.

    pause_reason = models.CharField(
        max_length=10, choices=PauseReason, blank=True
    )  # Empty if a person paused it.
    is_stranded = models.BooleanField(default=False)  # We paused it, since its link leads nowhere.
    problem = models.TextField(blank=True)  # Why the last poll failed.
    read_at = models.DateTimeField(null=True)
    poll_at = models.DateTimeField(null=True, default=timezone.now)  # None once nothing more can happen.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "remote_id"], name="a_study_is_listed_once")]

    def __str__(self) -> str:
        return f"{self.study} on Prolific"

    @property
    def path(self) -> str:
        return f"studies/{self.remote_id}/"

    def change(self, **fields: Any) -> None:
        """Store only these fields, since a poll and a page may both be writing."""
        Listing.objects.filter(pk=self.pk).update(**fields)
        vars(self).update(fields)

    def log(self, action: str, text: str) -> None:
        """Log something that nobody asked for."""
        self.study.events.create(action=action, text=text, by=self.FOLLOWER)


class Submission(models.Model):
    """A rater's submission on Prolific. It is erased with their identity, which holds its id."""

    AT_WORK = ("RESERVED", "ACTIVE")
    AWAITING_REVIEW, TIMED_OUT, SCREENED_OUT = "AWAITING REVIEW", "TIMED OUT", "SCREENED OUT"
    RETURNED, REJECTED = "RETURNED", "REJECTED"
    APPROVED = ("APPROVED", "PARTIALLY APPROVED")
    SENT_IN = (AWAITING_REVIEW, *APPROVED)  # These keep a place on Prolific for good.

    identity = models.OneToOneField(Identity, models.CASCADE, primary_key=True, related_name="submission")
    listing = models.ForeignKey(Listing, models.CASCADE, related_name="submissions")
    status = models.CharField(max_length=30)
    bonuses = models.PositiveIntegerField(default=0)  # All that Prolific has paid, whoever asked for it.
    is_return_asked = models.BooleanField(default=False)
    approved_at = models.DateTimeField(null=True)  # When we asked. The status follows later.

    def __str__(self) -> str:
        return self.status.capitalize()


class Payout(models.Model):
    """One batch of bonuses. Prolific pays a batch as often as it is asked to, so it is asked once."""

    class State(models.TextChoices):
        CONFIRMED = "confirmed", "Waiting to be sent"
        SENT = "sent", "Sent, with no answer"  # This is stored before the request leaves.
        ACCEPTED = "accepted", "Accepted by Prolific"
        PAID = "paid", "Paid"
        DROPPED = "dropped", "Not paid"  # It has no bonuses, so they are due again.

    UNSETTLED = (State.CONFIRMED, State.SENT, State.ACCEPTED)

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="payouts")
    remote_id = models.CharField(max_length=64)
    cents = models.PositiveBigIntegerField()
    total = models.PositiveBigIntegerField()  # With Prolific's fee and tax.
    state = models.CharField(max_length=10, choices=State, default=State.CONFIRMED)
    problem = models.TextField(blank=True)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"payout {self.pk}"


class Bonus(models.Model):
    payout = models.ForeignKey(Payout, models.CASCADE, related_name="bonuses")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="bonuses", db_index=False)
    is_extra = models.BooleanField()  # False for the pay of work that no approval covers.
    cents = models.PositiveIntegerField()
    before = models.PositiveIntegerField()  # The submission's `bonuses` when this was confirmed.

    class Meta:
        verbose_name_plural = "bonuses"
        constraints = [
            models.UniqueConstraint(fields=["rater", "is_extra"], name="a_bonus_is_paid_once"),
            models.CheckConstraint(condition=Q(cents__gt=0), name="a_bonus_pays_something"),
        ]

    def __str__(self) -> str:
        return f"bonus for {self.rater}"


def current_listing(study: Study) -> Listing | None:
    return study.listings.exclude(remote_id="").last()


@receiver(pre_delete, sender=Listing)
def keep_while_recruiting(instance: Listing, **_: Any) -> None:
    if instance.status in Listing.RECRUITING:
        raise Refusal("Prolific is sending people to this study. Pause it there first, on the Recruit page.")
