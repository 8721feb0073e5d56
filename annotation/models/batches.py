"""Places that open together, and what the stopping rule found when they were a stage."""

from django.db import models

from annotation.models.studies import Plan, Study
from d2s_eval.jobs.models import Job


class Batch(models.Model):
    """Places that open at one moment: a plan's first, those that a researcher adds, or a stage."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    plan = models.ForeignKey(Plan, models.CASCADE, null=True, related_name="batches")  # None until it opens.
    stage = models.PositiveSmallIntegerField(null=True)  # From 1, in a study that has stages.
    systems = models.JSONField()  # Those that have not been retired.
    size = models.PositiveIntegerField(default=0)  # In places.
    request = models.CharField(
        max_length=32, blank=True
    )  # A job that is run again finds its own batch by this.
    planner = models.TextField(blank=True)  # The planner's state as JSON, in a plan's last batch. Defer it.
    review = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # It applies the rule.

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "batches"
        constraints = [models.UniqueConstraint(fields=["plan", "stage"], name="a_stage_opens_once")]

    def __str__(self) -> str:
        return f"stage {self.stage}" if self.stage else f"{self.size} places"


class StageLook(models.Model):
    """What the rule left open after a stage. It holds no score, and does not say how any pair was settled."""

    batch = models.OneToOneField(Batch, models.CASCADE, primary_key=True, related_name="look")
    pairs = models.PositiveIntegerField()  # Each pair of systems counts once for each primary question.
    open_pairs = models.JSONField()  # Each is a question and two systems.
    answers = models.CharField(max_length=64)  # A digest of which rounds it counted.
    at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"look after {self.batch}"
