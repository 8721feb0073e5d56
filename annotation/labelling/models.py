from typing import Any

from django.db import models
from django.db.models import Case, Count, F, Q, Value, When
from django.db.models.functions import Greatest

from annotation.models import Kind, Plan, Rater
from d2s_eval.corpus.models import Item, Paper

AUTHORS = "the authors"  # Their name among a line's sources, beside the names of systems.


class Label(models.TextChoices):
    DERIVABLE = "derivable"
    NOT_DERIVABLE = "not derivable", "Not derivable"
    UNSURE = "unsure"  # An abstention.


COUNTED = Q(assignments__rater__kind=Kind.REAL, assignments__rater__exclusion="")


class LineQuerySet(models.QuerySet["Line"]):
    def with_votes(self, labels_per_line: int) -> models.QuerySet[Any]:
        """Annotate the votes `yes`, `no` and `unsure`, the labels still `wanted`, and any `decision`.

        A majority decides as soon as the labels still wanted could not overturn it.
        """
        names = {"yes": Label.DERIVABLE, "no": Label.NOT_DERIVABLE, "unsure": Label.UNSURE}
        votes = {
            name: Count("assignments", COUNTED & Q(assignments__label=label)) for name, label in names.items()
        }
        voted: models.QuerySet[Any] = (
            self.annotate(**votes)
            .annotate(wanted=Greatest(labels_per_line - F("yes") - F("no") - F("unsure"), 0))
            .annotate(
                decision=Case(
                    When(~Q(verdict=""), then="verdict"),
                    When(yes__gt=F("no") + F("wanted"), then=Value(Label.DERIVABLE)),
                    When(no__gt=F("yes") + F("wanted"), then=Value(Label.NOT_DERIVABLE)),
                    default=Value(""),
                )
            )
        )
        return voted.order_by("pk")


class Line(models.Model):
    """A line to label. The same words on several slides of a paper are one line."""

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="lines")
    paper = models.ForeignKey(Paper, models.PROTECT, related_name="+")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    text = models.TextField()
    slide = models.JSONField()  # All the lines of the first slide that has it.
    sources = models.JSONField()  # Who wrote it. Never sent to an annotator.

    # The indices of the closest of the paper's sentences. It is None until a job has found them.
    evidence = models.JSONField(null=True)
    matches = models.JSONField(default=list)  # The sentences that the filter's features are computed from.

    order = models.PositiveIntegerField()
    is_random = models.BooleanField()
    probability = models.FloatField(null=True)  # Handed down by the filter. Never sent to an annotator.

    verdict = models.CharField(max_length=13, choices=Label, blank=True)  # It overrules any majority.
    is_gold = models.BooleanField(default=False)  # The verdict is known beforehand, and tests annotators.

    objects = LineQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]  # By paper and slide.
        constraints = [
            models.CheckConstraint(condition=~Q(verdict="unsure"), name="a_verdict_takes_a_side"),
            models.CheckConstraint(condition=~Q(is_gold=True, verdict=""), name="gold_has_a_verdict"),
        ]

    def __str__(self) -> str:
        return self.text


class Assignment(models.Model):
    """A line in an annotator's hands. Until it is labelled it is a lease, which ends when they stop working."""

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments", db_index=False)
    line = models.ForeignKey(Line, models.RESTRICT, related_name="assignments")
    batch = models.PositiveSmallIntegerField()
    label = models.CharField(max_length=13, choices=Label, blank=True)
    sentence = models.PositiveIntegerField(null=True)  # The index of the sentence marked as support.

    class Meta:
        ordering = ["line_id"]
        constraints = [
            models.UniqueConstraint(fields=["rater", "line"], name="nobody_gets_a_line_twice"),
            models.CheckConstraint(condition=Q(label__in=["", *Label.values]), name="labels_are_known"),
        ]

    def __str__(self) -> str:
        return self.label
