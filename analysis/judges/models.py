from django.db import models

from annotation.models import Plan, Study
from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Item


class Judge(models.Model):
    """A chat model that the operator lets researchers send their studies to."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="judges")
    name = models.CharField(max_length=100)
    endpoint = models.CharField(max_length=100)  # It chooses the variables that hold the address and the key.
    model = models.CharField(max_length=200)
    has_vision = models.BooleanField(default=False)
    is_offered = models.BooleanField(default=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="judge_names_are_unique")]

    def __str__(self) -> str:
        return self.name


class Reply(models.Model):
    """What a judge was asked about one round's outputs in one order, and all that it said."""

    judge = models.ForeignKey(Judge, models.CASCADE, related_name="replies")
    plan = models.ForeignKey(Plan, models.CASCADE, related_name="judge_replies", db_index=False)
    shown = models.CharField(max_length=64)  # A digest of the outputs, in their order.
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    systems = models.JSONField()  # In the order shown.
    prompt = models.TextField()  # A picture stands in it as its caption.
    attempts = models.JSONField()  # Each is an `asking.Attempt`.
    rows = models.JSONField()  # The answers that could be read, as rows of the long tables, by table.
    missing = models.PositiveIntegerField()  # The number of questions that have no answer.
    is_rejected = models.BooleanField(
        default=False
    )  # The endpoint did not take the prompt, so it is sent again.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "judges' replies"
        constraints = [
            models.UniqueConstraint(fields=["plan", "judge", "shown"], name="a_judge_replies_once")
        ]

    def __str__(self) -> str:
        return f"reply {self.pk} of {self.judge}"


class ScoreTable(models.Model):
    """An uploaded table of what judges or metrics made of a study's outputs elsewhere."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="score_tables")
    name = models.CharField(max_length=255)
    checksum = models.CharField(max_length=64)
    judges = models.JSONField()  # Their names.
    columns = models.JSONField()  # For each long table, its columns as lists.
    notes = models.JSONField()  # How it was read.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["study", "checksum"], name="scores_are_uploaded_once")]

    def __str__(self) -> str:
        return self.name
