import json
from functools import cached_property
from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse

from annotation.models import Kind, Plan, Rater, Study
from d2s_eval.accounts.models import Workspace
from d2s_eval.jobs.models import Job
from generation.models import Output
from stats.blocks import Report
from stats.report import build_report


class Analysis(models.Model):
    """The statistics of an uploaded table, or of a study's answers at one moment. Made once, by a job."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="analyses")
    title = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)  # Of the data, and of the code that analyses it.
    created_at = models.DateTimeField(auto_now_add=True)

    # Of a study
    plan = models.ForeignKey(Plan, models.CASCADE, null=True, related_name="analyses")
    kind = models.CharField(max_length=10, choices=Kind, blank=True)
    rounds = models.PositiveIntegerField(default=0)
    last_submission = models.BigIntegerField(default=0)
    exclusions = models.JSONField(default=dict)  # The reason for each excluded rater.

    # Of an upload
    file = models.FileField(upload_to="ratings", blank=True)
    options = models.JSONField(default=dict)

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    result_json = models.TextField(blank=True)  # Not a JSONField: PostgreSQL would reorder the dimensions.
    labels = models.JSONField(default=dict)  # What to call each system.
    figures = models.JSONField(default=dict)  # As SVG, by name.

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
    def report(self) -> Report:
        return build_report(self.result, labels=self.labels)

    @property
    def raters(self) -> models.QuerySet[Rater]:
        return Rater.objects.filter(plan=self.plan_id, kind=self.kind)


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
