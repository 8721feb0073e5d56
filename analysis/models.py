import json
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import dateformat, timezone

from annotation.cohorts import Cohort, cohort_of
from annotation.models import Event, Kind, Plan, Rater, Study
from annotation.rating.models import Submission
from d2s_eval.accounts.models import Workspace
from d2s_eval.design.protocol import Design
from d2s_eval.jobs.models import Job
from d2s_eval.stats.limits import FORMAT
from generation.models import Output


@cache
def analysing_code() -> str:
    """Name the code that computes results. A report is built only from a result that this code computed."""
    return f"d2s-eval {version('d2s-eval')}, format {FORMAT}"


class Analysis(models.Model):
    """The statistics of an uploaded table, or of a study's answers at one moment. A job computes them."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="analyses")
    title = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)  # A hash of the data.
    created_at = models.DateTimeField(auto_now_add=True)

    # These are set for a study.
    plan = models.ForeignKey(Plan, models.CASCADE, null=True, related_name="analyses")
    kind = models.CharField(max_length=10, choices=Kind, blank=True)
    rounds = models.PositiveIntegerField(default=0)
    last_submission = models.BigIntegerField(default=0)
    exclusions = models.JSONField(default=dict)  # The reason for each excluded rater.

    # These are set for an uploaded table.
    file = models.FileField(upload_to="ratings", blank=True)
    options = models.JSONField(default=dict)  # A study's has `by` too, where its results are split.

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    result_json = models.TextField(blank=True)  # Not a JSONField: PostgreSQL would reorder the dimensions.
    made_by = models.CharField(max_length=100, blank=True)  # The `analysing_code` behind the result.
    earlier_json = models.TextField(blank=True)  # The first result, where a later release has replaced it.
    labels = models.JSONField(default=dict)  # The display name of each system.
    figures = models.JSONField(default=dict)  # Each figure's SVG, by name.

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "analyses"
        constraints = [
            models.UniqueConstraint(fields=["workspace", "fingerprint"], name="data_is_analysed_once"),
            models.CheckConstraint(
                condition=Q(plan__isnull=False, file="") | (Q(plan=None) & ~Q(file="")),
                name="of_a_study_or_of_a_file",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("analysis", args=[self.pk])

    @cached_property
    def result(self) -> dict[str, Any]:
        return dict(json.loads(self.result_json))

    @property
    def is_ready(self) -> bool:
        return bool(self.result_json) and not self.is_outdated

    @property
    def is_outdated(self) -> bool:
        """Tell whether another release computed the stored result, which must then be recomputed to be shown."""
        return bool(self.result_json) and self.made_by != analysing_code()

    @property
    def first_json(self) -> str:
        """Return the result that an earlier release stored, if any, whether or not it has been replaced yet."""
        return self.earlier_json or (self.result_json if self.is_outdated else "")

    @cached_property
    def cohort(self) -> Cohort:
        assert self.plan is not None, "An upload has no cohort."
        return cohort_of(self.plan, self.kind)

    @property
    def design(self) -> Design:
        assert self.plan is not None, "An upload has no design."
        return self.plan.design_as(Design)

    @property
    def name(self) -> str:
        """Return the current title. A trial's says so if the design has changed since it was analysed."""
        return self.cohort.slug if self.plan_id and self.kind != Kind.REAL else self.title

    @property
    def raters(self) -> models.QuerySet[Rater]:
        return Rater.objects.filter(plan=self.plan_id, kind=self.kind)

    @property
    def counted_submissions(self) -> models.QuerySet[Submission]:
        """Return the rounds that the analysis includes, less those of raters who are excluded now."""
        return Submission.objects.filter(
            rater__in=self.raters.filter(exclusion=""), pk__lte=self.last_submission
        )

    @property
    def split_by(self) -> str:
        return str(self.options.get("by") or "")


class Look(models.Model):
    """A researcher's look at results by system, with the last real submission that it included."""

    event = models.OneToOneField(Event, models.CASCADE, primary_key=True)
    last_submission = models.BigIntegerField()

    def __str__(self) -> str:
        return str(self.event)


class Preregistration(models.Model):
    """A design as it was exported before its study opened."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="preregistrations")
    settings = models.JSONField()  # The design, less what is never published.
    versions = models.JSONField()  # The number of each system's version.
    design_toml = models.TextField()
    sha256 = models.CharField(max_length=64)  # Of `design_toml`.
    text = models.TextField()  # The document, in Markdown.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.sha256

    @property
    def day(self) -> str:
        return dateformat.format(timezone.localtime(self.created_at), "j F Y")


class AlteredCount(models.Model):
    """The number of a plan's outputs that were frozen otherwise than as written."""

    plan = models.OneToOneField(Plan, models.CASCADE, primary_key=True, related_name="+")
    outputs = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.outputs} altered outputs in {self.plan}"


class ErrorTag(models.Model):
    """A researcher's name for what is wrong with an output, such as "off topic"."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="error_tags")
    output = models.ForeignKey(Output, models.PROTECT, related_name="+")
    tag = models.CharField(max_length=50)

    class Meta:
        ordering = ["tag"]
        constraints = [models.UniqueConstraint(fields=["study", "output", "tag"], name="a_tag_is_given_once")]

    def __str__(self) -> str:
        return self.tag
