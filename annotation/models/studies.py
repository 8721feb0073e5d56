"""A study, and the plan that freezes what its raters see."""

from functools import lru_cache

from django.db import models
from django.urls import reverse

from d2s_eval.accounts.models import User, Workspace
from d2s_eval.corpus.models import Item
from d2s_eval.design.labelling import Labelling
from d2s_eval.design.protocol import BaseDesign, Design
from d2s_eval.identifiers.codes import new_code
from generation.models import Output, SystemVersion


class Kind(models.TextChoices):
    """Whose answers these are. No table, figure or count mixes one kind with another."""

    REAL = "real"
    PILOT = "pilot"
    SIMULATED = "simulated"
    PREVIEW = "preview"


class StudyType(models.TextChoices):
    RATING = "rating"
    LABELLING = "labelling"


class Designed(models.Model):
    task = models.CharField(max_length=10, choices=StudyType, default=StudyType.RATING)
    settings = models.JSONField()  # A `Design` or a `Labelling`, by the task.

    class Meta:
        abstract = True

    @property
    def terms(self) -> BaseDesign:
        """For code that serves both tasks."""
        return (Design if self.task == StudyType.RATING else Labelling).model_validate(self.settings)

    @property
    def design(self) -> Design:
        terms = self.terms
        assert isinstance(terms, Design)
        return terms

    @property
    def labelling(self) -> Labelling:
        terms = self.terms
        assert isinstance(terms, Labelling)
        return terms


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
        return reverse("study" if self.task == StudyType.RATING else "project", args=[self.name])

    @property
    def is_frozen(self) -> bool:
        return self.status not in (self.Status.DRAFT, self.Status.PILOT)

    def is_on_prolific(self, kind: str = Kind.REAL) -> bool:
        """Tell whether raters of this kind come from Prolific. Trial raters never do."""
        return kind == Kind.REAL and self.terms.recruitment == "prolific"

    def log(self, action: str, text: str, by: User | None = None) -> None:
        self.events.create(action=action, text=text, by=by.email if by else "")


class Plan(Designed):
    """A design applied to particular outputs. Places can be added to it; nothing in it ever changes.

    A study that is redesigned after a pilot gets a new plan, and the pilot's answers keep the old one.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="plans")
    frame = models.JSONField()  # A `Frame`: all that later places may draw from. It is large, so defer it.
    versions = models.ManyToManyField(SystemVersion, related_name="+")

    def __str__(self) -> str:
        return f"plan {self.pk} of {self.study}"

    @property
    @lru_cache(256)  # noqa: B019  A plan never changes, and instances of one row are equal.
    def terms(self) -> BaseDesign:
        return super().terms

    def versions_by_name(self) -> dict[str, SystemVersion]:
        return {version.system.name: version for version in self.versions.select_related("system")}


class Place(models.Model):
    """One rater's worth of rounds. If its rater leaves, the next one does it again from the start."""

    plan = models.ForeignKey(Plan, models.CASCADE, related_name="places")
    number = models.PositiveIntegerField()

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["plan", "number"], name="place_numbers_are_unique")]

    def __str__(self) -> str:
        return f"place {self.number}"


class Round(models.Model):
    place = models.ForeignKey(Place, models.CASCADE, related_name="rounds", db_index=False)
    number = models.PositiveSmallIntegerField()  # From 1; the practice round is 0.
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    attention_score = models.PositiveSmallIntegerField(null=True)  # What its attention check asks for.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["place", "number"], name="round_numbers_are_unique")]

    def __str__(self) -> str:
        return f"round {self.number}"


class Slot(models.Model):
    """Which output stands at a position of a round. This is the map that never leaves the server."""

    round = models.ForeignKey(Round, models.CASCADE, related_name="slots", db_index=False)
    position = models.PositiveSmallIntegerField()  # From 1.
    output = models.ForeignKey(Output, models.PROTECT, related_name="+")
    lines = models.JSONField()  # The output as it was frozen: a slide's lines, or any other text whole.

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["round", "position"], name="positions_are_unique")]

    def __str__(self) -> str:
        return f"position {self.position}"


class Link(models.Model):
    """A way in. The link alone decides which kind of answers it leads to."""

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
    by = models.EmailField(
        blank=True
    )  # Empty for a command. Not a foreign key, so that it outlasts the account.
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.text
