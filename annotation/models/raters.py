"""Raters, of every type of study. Each type's package has the models of their answers."""

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotation.models.studies import Kind, Place, Plan, Study

PSEUDONYM_PREFIXES: dict[str, str] = {
    Kind.REAL: "r",
    Kind.PILOT: "pilot",
    Kind.SIMULATED: "simulated",
    Kind.PREVIEW: "preview",
}


def pseudonym(kind: str, number: int) -> str:
    return f"{PSEUDONYM_PREFIXES[kind]}{number:03}"


class Rater(models.Model):
    class Status(models.TextChoices):
        ACTIVE = "active", "At work"
        COMPLETE = "complete", "Finished"
        TIMED_OUT = "timed_out", "Left early"
        SCREENED_OUT = "screened_out", "Screened out"
        FAILED_COMPREHENSION = "failed_comprehension", "Failed comprehension"
        FAILED_ATTENTION = "failed_attention", "Failed attention checks"
        RETURNED = "returned", "Returned on Prolific"  # Their answers are excluded, but not yet erased.
        WITHDRAWN = "withdrawn", "Withdrew"

    HOLDING = (Status.ACTIVE, Status.COMPLETE)  # Any other status gives the place back.
    TURNED_AWAY = (Status.SCREENED_OUT, Status.FAILED_COMPREHENSION, Status.FAILED_ATTENTION)

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters", db_index=False)
    plan = models.ForeignKey(Plan, models.RESTRICT, related_name="raters")
    # This is None in a type of study that hands out work as it goes, and so plans no places.
    place = models.ForeignKey(Place, models.RESTRICT, null=True, related_name="raters")
    kind = models.CharField(max_length=10, choices=Kind)
    number = models.PositiveIntegerField()
    code = models.CharField(max_length=32, unique=True)  # In the rater's own link: their only credential.
    status = models.CharField(max_length=20, choices=Status, default=Status.ACTIVE)
    is_revoked = models.BooleanField(default=False)  # Their link then lets them withdraw, and no more.

    moves = models.PositiveSmallIntegerField(default=0)  # How often they came back to another place.
    round_order = models.JSONField(default=list)  # After a move, the place's round numbers in their order.

    progress = models.PositiveSmallIntegerField(default=0)  # How many steps are done.
    draft = models.JSONField(default=dict)  # Unsent answers to the current step.
    answers = models.JSONField(default=dict)  # Screening and background answers, by question.
    comprehension_failures = models.PositiveSmallIntegerField(default=0)
    exclusion = models.TextField(blank=True)  # The reason, where they are excluded from the analysis.
    withdrawn_mark = models.CharField(max_length=64, blank=True)  # A keyed hash of an erased Prolific ID.

    started_at = models.DateTimeField(default=timezone.now)
    step_started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)
    seconds_worked = models.FloatField(default=0)  # Up to `seen_at`, without breaks.

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "kind", "number"], name="rater_numbers_are_unique"),
            models.UniqueConstraint(
                fields=["place"],
                condition=Q(kind="real", status__in=["active", "complete"]),
                name="a_place_has_one_holder",
            ),
        ]

    def __str__(self) -> str:
        return pseudonym(self.kind, self.number)

    def get_absolute_url(self) -> str:
        return reverse("survey", args=[self.code])

    @property
    def bars_browser(self) -> bool:
        """Tell whether starting as a new rater in their browser would be a second try."""
        return self.kind == Kind.REAL and (self.is_revoked or self.status in self.TURNED_AWAY)

    @property
    def general_flags(self) -> list[str]:
        """List the reasons to look at this rater that apply in every type of study."""
        found = []
        if self.comprehension_failures:
            found.append(f"failed comprehension {'once' if self.comprehension_failures == 1 else 'twice'}")
        if self.status == self.Status.TIMED_OUT:
            found.append("unfinished")
        return found

    @property
    def minutes(self) -> float:
        return round(self.seconds_worked / 60, 1)


class Identity(models.Model):
    """Who a Prolific rater is. It is kept apart from the answers, and only the payment sheet reads it."""

    rater = models.OneToOneField(Rater, models.CASCADE, primary_key=True)
    study = models.ForeignKey(Study, models.CASCADE, related_name="+", db_index=False)
    prolific_id = models.CharField(max_length=64)  # In lower case, unless an earlier release stored it.
    prolific_study = models.CharField(max_length=64, blank=True)
    prolific_session = models.CharField(max_length=64, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "prolific_id"], name="one_place_a_participant")
        ]

    def __str__(self) -> str:
        return self.prolific_id
