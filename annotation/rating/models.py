"""Planned rounds, and raters' answers to them. Answers are written once, and only a withdrawal deletes them.

These tables belong to the app `annotation`, whose migrations made them, and backups name them so.
"""

from django.db import models
from django.db.models import F, Q

from annotation.models import Place, Rater
from d2s_eval.corpus.models import Item
from d2s_eval.questions.shorthand import RANKING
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
    turns = models.JSONField(default=list)  # The same as {"role", "text"}, where it is a conversation.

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
    pattern = models.CharField(
        max_length=16, blank=True
    )  # A hash of a short round's answers, to see them repeat.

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
    dimension = models.CharField(max_length=50, default=RANKING)
    rank = models.PositiveSmallIntegerField()  # 1 is the most preferred.

    class Meta:
        app_label = "annotation"
        constraints = [
            models.UniqueConstraint(
                fields=["submission", "dimension", "slot"], name="an_output_is_ranked_once"
            ),
            models.UniqueConstraint(fields=["submission", "dimension", "rank"], name="ranks_have_no_ties"),
        ]

    def __str__(self) -> str:
        return f"rank {self.rank}"


class Answer(models.Model):
    """A piece of an answer to any question but a scale or a ranking. Its type's `Row` says what the columns hold."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="answers")
    question = models.CharField(max_length=50)
    slot = models.ForeignKey(Slot, models.RESTRICT, null=True, related_name="answers")  # What it is about.
    part = models.CharField(max_length=20, blank=True)
    picked = models.ForeignKey(Slot, models.RESTRICT, null=True, related_name="picks")
    option = models.TextField(blank=True)
    value = models.FloatField(null=True)
    low = models.FloatField(null=True)
    high = models.FloatField(null=True)
    start = models.PositiveIntegerField(null=True)
    end = models.PositiveIntegerField(null=True)
    severity = models.CharField(max_length=50, blank=True)
    text = models.TextField(blank=True)

    class Meta:
        app_label = "annotation"
        # A comparison with NULL passes a check and differs from everything, so each rule speaks of NULL itself.
        constraints = [
            models.UniqueConstraint(
                fields=["submission", "question", "slot", "part"], name="one_answer_about_an_output"
            ),
            models.UniqueConstraint(
                fields=["submission", "question", "part"],
                condition=Q(slot=None),
                name="one_answer_about_a_round",
            ),
            models.UniqueConstraint(
                fields=["submission", "question", "picked"], name="an_output_is_picked_once"
            ),
            models.CheckConstraint(condition=Q(slot=None) | Q(picked=None), name="only_a_round_has_picks"),
            models.CheckConstraint(
                condition=Q(value=None)
                | Q(low__isnull=False, high__isnull=False, value__gte=F("low"), value__lte=F("high")),
                name="values_are_in_their_range",
            ),
            models.CheckConstraint(
                condition=Q(start=None, end=None)
                | Q(slot__isnull=False, start__isnull=False, end__isnull=False, start__lt=F("end")),
                name="spans_are_in_an_output",
            ),
        ]

    def __str__(self) -> str:
        return f"answer to {self.question}"


class PageView(models.Model):
    """How long one page of a deck or a poster was on a rater's screen, as their browser counted it."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="page_views", db_index=False)
    slot = models.ForeignKey(Slot, models.RESTRICT, related_name="page_views")
    page = models.PositiveIntegerField()  # From 1.
    seconds = models.FloatField()

    class Meta:
        app_label = "annotation"
        constraints = [
            models.UniqueConstraint(fields=["submission", "slot", "page"], name="one_time_a_page"),
            models.CheckConstraint(condition=Q(seconds__gt=0), name="every_page_was_seen"),
        ]

    def __str__(self) -> str:
        return f"page {self.page}"
