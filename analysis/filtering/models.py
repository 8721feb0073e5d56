import json
from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse

from d2s_eval.accounts.models import Workspace
from d2s_eval.jobs.models import Job


class LabelSet(models.Model):
    """Labels that were made elsewhere."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="label_sets")
    name = models.CharField(max_length=255)
    credit = models.TextField(blank=True)  # Who made them.
    fingerprint = models.CharField(max_length=64)
    size = models.PositiveIntegerField()
    lines = models.JSONField()  # Each is a `LabelledLine`, with every annotator's label.

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["workspace", "fingerprint"], name="labels_are_imported_once")
        ]

    def __str__(self) -> str:
        return self.name


class FilterVersion(models.Model):
    """One training of the filter, with its labels and settings. If none is current, the shipped filter is used."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="filter_versions")
    number = models.PositiveIntegerField()
    feature_set = models.CharField(max_length=10)
    seed = models.PositiveIntegerField()
    examples = models.JSONField()  # Each is an `Example`. The field is large, so defer it.
    sources = models.JSONField()  # Where they came from, and whom to credit.
    is_automatic = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    model = models.FileField(upload_to="filters", blank=True)  # `in_use.load_filter` reads it.
    evaluation_json = models.TextField(blank=True)  # Empty until it is trained.
    comparison = models.TextField(blank=True)  # How it compared with the filter in use then.
    is_current = models.BooleanField(default=False)

    class Meta:
        ordering = ["-number"]
        constraints = [
            models.UniqueConstraint(fields=["workspace", "number"], name="filter_numbers_are_unique"),
            models.UniqueConstraint(
                fields=["workspace"], condition=models.Q(is_current=True), name="one_current_filter"
            ),
            models.CheckConstraint(
                condition=~models.Q(is_current=True, model=""), name="a_current_filter_is_trained"
            ),
        ]

    def __str__(self) -> str:
        return f"filter version {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("filter", args=[self.number])

    @cached_property
    def evaluation(self) -> dict[str, Any] | None:
        return json.loads(self.evaluation_json) if self.evaluation_json else None
