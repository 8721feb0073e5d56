"""Planned rounds, and raters' answers to them. Answers are written once, and only a withdrawal deletes them.

These tables belong to the app `annotation`, whose migrations made them, and backups name them so.
"""

from django.db import models
from django.db.models import F, Q

from annotation.models import Place, Rater
from d2s_eval.corpus.models import Item
from generation.models import Output


class Round(models.Model):
    place = models.ForeignKey(Place, models.CASCADE, related_name="rounds", db_index=False)
    number = models.PositiveSmallIntegerField()  # From 1; the practice round is 0.
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    attention_score = models.PositiveSmallIntegerField(null=True)  # What its attention check asks for.

    class Meta:
        app_label = "annotation"
        constraints = [models.UniqueConstraint(fields=["place", "number"], name="round_numbers_are_unique")]

    def __str__(self) -> str:
        return f"round {self.number}"


class Slot(models.Model):
    """The output at one position of a round. Slots map positions to systems, and never leave the server."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="slots", db_index=False)
    position = models.PositiveSmallIntegerField()  # From 1.
    output = models.ForeignKey(Output, models.PROTECT, related_name="+")
    lines = models.JSONField()  # The output as it was frozen: a slide's lines, or any other text whole.

    class Meta:
        app_label = "annotation"
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["round", "position"], name="positions_are_unique")]

    def __str__(self) -> str:
        return f"position {self.position}"


class Submission(models.Model):
    """A finished round."""

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="submissions", db_index=False)
    round = models.ForeignKey(Round, models.RESTRICT, related_name="submissions")
    seconds = models.FloatField()
    comment = models.TextField(blank=True)
    failed_attention = models.BooleanField(default=False)
    straight_line = models.BooleanField(default=False)
    speeding = models.BooleanField(default=False)
    contradictory = models.BooleanField(default=False)

    class Meta:
        app_label = "annotation"
        constraints = [models.UniqueConstraint(fields=["rater", "round"], name="a_round_is_stored_once")]

    def __str__(self) -> str:
        return f"{self.round} by {self.rater}"


class Rating(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="ratings", db_index=False)
    slot = models.ForeignKey(Slot, models.RESTRICT, related_name="ratings")
    dimension = models.CharField(max_length=50)
    score = models.PositiveSmallIntegerField()
    scale_points = models.PositiveSmallIntegerField()

    class Meta:
        app_label = "annotation"
        constraints = [
            models.UniqueConstraint(fields=["submission", "slot", "dimension"], name="one_score_a_question"),
            models.CheckConstraint(
                condition=Q(score__gte=1, score__lte=F("scale_points")), name="scores_are_on_the_scale"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.dimension} {self.score}"


class Rank(models.Model):
    submission = models.ForeignKey(Submission, models.CASCADE, related_name="ranks", db_index=False)
    slot = models.ForeignKey(Slot, models.RESTRICT, related_name="ranks")
    rank = models.PositiveSmallIntegerField()  # 1 is the most preferred.

    class Meta:
        app_label = "annotation"
        constraints = [
            models.UniqueConstraint(fields=["submission", "slot"], name="an_output_is_ranked_once"),
            models.UniqueConstraint(fields=["submission", "rank"], name="ranks_have_no_ties"),
        ]

    def __str__(self) -> str:
        return f"rank {self.rank}"
