"""A study, and the plan that freezes what its raters see."""

import builtins
import json
from functools import lru_cache
from typing import Any

from django.db import models
from django.urls import reverse

from annotation.study_types import StudyType, study_types
from d2s_eval.accounts.models import User, Workspace
from d2s_eval.design.protocol import AnyDesign, BaseDesign
from d2s_eval.identifiers.codes import digest, new_code
from generation.models import SystemVersion


class Kind(models.TextChoices):
    """Whose answers these are. No table, figure or count mixes one kind with another."""

    REAL = "real"
    PILOT = "pilot"
    SIMULATED = "simulated"
    PREVIEW = "preview"


class Designed(models.Model):
    """A row that holds a design, and names the type of study that it is for."""

    task = models.CharField(max_length=50)  # The name of a `StudyType`.
    settings = models.JSONField()  # The design.

    class Meta:
        abstract = True

    @property
    def type(self) -> StudyType[Any]:
        return study_types()[self.task]

    @property
    def design(self) -> BaseDesign:
        design: BaseDesign = self.type.design_class.model_validate(self.settings)
        return design

    def design_as(self, design_class: builtins.type[AnyDesign]) -> AnyDesign:
        """Return the design, for code that serves only one type of study."""
        design = self.design
        assert isinstance(design, design_class)
        return design


class Study(Designed):
    class Status(models.TextChoices):
        DRAFT = "draft"
        PILOT = "pilot"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="studies")
    name = models.SlugField()
    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    plan = models.ForeignKey("Plan", models.SET_NULL, null=True, related_name="+")  # None in a draft.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "studies"
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="study_names_are_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse(self.type.overview_route, args=[self.name])

    @property
    def is_frozen(self) -> bool:
        return self.status not in (self.Status.DRAFT, self.Status.PILOT)

    @property
    def design_stamp(self) -> str:
        """A hash of the design, by which a page says which one it showed."""
        return digest(json.dumps(self.settings, sort_keys=True))[:16]

    def is_on_prolific(self, kind: str = Kind.REAL) -> bool:
        """Tell whether raters of this kind come from Prolific. Trial raters never do."""
        return kind == Kind.REAL and self.design.recruitment == "prolific"

    def log(self, action: str, text: str, by: User | None = None) -> None:
        self.events.create(action=action, text=text, by=by.email if by else "")

    def log_redesign(self, before: BaseDesign, by: User | None) -> None:
        design = self.design
        changed = ", ".join(name for name, value in design if value != getattr(before, name)).replace(
            "_", " "
        )
        paid = f" It now pays {design.pay or 'nothing'}." if design.pay != before.pay else ""
        self.log("redesign", f"Changed the design: {changed}.{paid}", by)


class Plan(Designed):
    """A design applied to particular outputs. Places can be added to it; nothing in it ever changes.

    A study that is redesigned after a pilot gets a new plan, and the pilot's answers keep the old one.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="plans")
    frame = models.JSONField()  # Rating's `SamplingFrame`, for later places. It is large, so defer it.
    versions = models.ManyToManyField(SystemVersion, related_name="+")
    stages = models.JSONField(default=list)  # The most places of each stage. Empty if all open at once.

    def __str__(self) -> str:
        return f"plan {self.pk} of {self.study}"

    @property
    @lru_cache(256)  # noqa: B019  A plan never changes, and instances of one row are equal.
    def design(self) -> BaseDesign:
        return super().design

    @property
    def has_stages_to_come(self) -> bool:
        return bool(self.stages) and self.batches.count() < len(self.stages)

    def versions_by_name(self) -> dict[str, SystemVersion]:
        return {version.system.name: version for version in self.versions.select_related("system")}


class Place(models.Model):
    """One rater's worth of rounds. If its rater leaves, the next one does it again from the start."""

    # A place is written without a plan, so nothing sees it before its batch opens. With neither, it is left over.
    plan = models.ForeignKey(Plan, models.CASCADE, null=True, related_name="places")
    batch = models.ForeignKey("Batch", models.SET_NULL, null=True, related_name="places")
    number = models.PositiveIntegerField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["plan", "number"], name="place_numbers_are_unique")]

    def __str__(self) -> str:
        return f"place {self.number}"


class StoredCheck(models.Model):
    """The last design check of a draft that is too large to be checked on every view."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="+")
    fingerprint = models.CharField(max_length=64)  # A digest of the design and of the outputs that it had.
    findings = models.JSONField()  # Each is a level and a text.
    needs_outputs = models.BooleanField()

    def __str__(self) -> str:
        return f"check of {self.study}"


class Link(models.Model):
    """A link by which raters join. The link alone decides which kind of answers it leads to."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="links")
    code = models.CharField(max_length=32, unique=True, default=new_code)
    kind = models.CharField(max_length=10, choices=Kind)
    is_personal = models.BooleanField(default=False)
    label = models.CharField(max_length=200, blank=True)  # Whom a personal link is for.
    rater = models.OneToOneField("Rater", models.SET_NULL, null=True)  # Who took a personal link.

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["study", "kind"], condition=models.Q(is_personal=False), name="one_shared_link_a_kind"
            )
        ]

    def __str__(self) -> str:
        return self.label or f"{self.kind} link"

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.code])


class Event(models.Model):
    """A researcher's decision that a reader of the results may want to know about."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    action = models.CharField(max_length=20)
    text = models.TextField()
    # This is empty for a command, and a name for what acts by itself. It is no foreign key, so it outlasts an account.
    by = models.EmailField(blank=True)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.text
