from django.db import models
from django.db.models.signals import post_delete
from django.urls import reverse
from django.utils import timezone

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, HasFile, Item, Rendering, Task, delete_files
from d2s_eval.jobs.models import Job


class System(models.Model):
    """Anything that turns items into outputs: a model, people, or an uploaded file."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=100)
    # The settings of a checkpoint or a chat model that the operator added.
    added = models.JSONField(null=True)

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="system_names_are_unique")]

    def __str__(self) -> str:
        return self.name


class SystemVersion(models.Model):
    """A system at one moment. Other weights or settings make another version, so outputs never mix."""

    class Kind(models.TextChoices):
        MODEL = "model"
        PEOPLE = "people"
        UPLOAD = "upload"

    system = models.ForeignKey(System, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    kind = models.CharField(max_length=10, choices=Kind)
    settings = models.JSONField()  # For a model: all that the engine needs to run it.
    fingerprint = models.CharField(max_length=64)  # A hash of the kind and the settings.
    fine_tuned = models.BooleanField(null=True)  # None where it is not a model of ours.
    training = models.JSONField(default=dict)  # The record of how its weights were made.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["system", "number"], name="version_numbers_are_unique"),
            models.UniqueConstraint(fields=["system", "fingerprint"], name="versions_differ"),
        ]

    def __str__(self) -> str:
        """Return the name that researchers see, with its note."""
        return f"{self.system.name} ({self.note})" if self.note else self.system.name

    @property
    def note(self) -> str:
        return "not fine-tuned" if self.fine_tuned is False else ""

    @property
    def task(self) -> Task:
        """The task that a model writes for. The outputs of people and of uploads have their items' task."""
        return Task(self.settings.get("task", Task.SLIDE))

    def failures(self) -> models.QuerySet["Output"]:
        """List the empty outputs that stand for the model's failures. They are rated and scored as empty."""
        return self.outputs.filter(text="", provenance__has_key="failure")


class Output(models.Model):
    """What a system wrote for an item, exactly as it wrote it. Never changed."""

    version = models.ForeignKey(SystemVersion, models.PROTECT, related_name="outputs")
    item = models.ForeignKey(Item, models.PROTECT, related_name="outputs")
    writer = models.CharField(max_length=100, blank=True)  # Where the system is people.
    text = models.TextField(blank=True)
    # A conversation, as {"role", "text"} with the user's turns included. `text` then holds all of it, in words.
    turns = models.JSONField(default=list)
    # The pages of a deck, a poster or an image. `text` then holds their text, which raters must not get.
    rendering = models.ForeignKey(
        Rendering, models.RESTRICT, null=True, related_name="outputs", db_index=False
    )
    provenance = models.JSONField(default=dict)  # An upload's has its "file", and perhaps "metadata".

    class Meta:
        indexes = [
            models.Index(
                fields=["rendering"], condition=models.Q(rendering__isnull=False), name="outputs_with_pages"
            )
        ]
        constraints = [
            models.UniqueConstraint(fields=["version", "item", "writer"], name="an_output_is_stored_once")
        ]

    def __str__(self) -> str:
        return self.text


class Upload(models.Model):
    """An import that is too long for one transaction. Until it is whole, its rows are in a workspace of its own."""

    class State(models.TextChoices):
        UNFINISHED = "unfinished"
        IMPORTED = "imported"
        DISCARDED = "discarded"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="uploads")
    corpus = models.SlugField()  # The name of a corpus that may not exist yet.
    file = models.TextField()
    staging = models.OneToOneField(Workspace, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.UNFINISHED)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    failures = models.JSONField(default=list)  # The files that could not be used, before any was rendered.
    report = models.JSONField(null=True)  # What was imported.
    touched_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.file

    def get_absolute_url(self) -> str:
        return reverse("uploaded", args=[self.pk])

    def staged_corpus(self) -> Corpus:
        return Corpus.objects.get(workspace=self.staging_id)


class UploadPart(HasFile):
    """A piece of a file that waits for an upload's job."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts", db_index=False)
    name = models.CharField(max_length=100)
    number = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["upload", "name", "number"], name="an_uploads_part_is_stored_once"
            )
        ]

    def __str__(self) -> str:
        return f"part {self.number} of {self.name}"


post_delete.connect(delete_files, UploadPart)


class TrainingSet(models.Model):
    """The train split of a corpus, as one version of the derivability filter judged it. Never changed."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="training_sets")
    filter = models.CharField(max_length=100)  # The name of the filter's version.
    threshold = models.FloatField()
    lines = models.PositiveIntegerField()
    kept = models.PositiveIntegerField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.filter.capitalize()} keeps {self.kept:,} of the {self.lines:,} training lines of {self.corpus}."


class FilteredSlide(models.Model):
    training_set = models.ForeignKey(TrainingSet, models.CASCADE, related_name="slides")
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    probabilities = models.JSONField()  # How likely each line of the reference is to be derivable.

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return str(self.item)

    def kept(self) -> tuple[str, ...]:
        return tuple(line for line, _, is_kept in self.verdicts() if is_kept)

    def verdicts(self) -> list[tuple[str, float, bool]]:
        """List each line with its probability, and whether it is kept."""
        scored = zip(self.item.slide.lines, self.probabilities, strict=True)
        return [
            (line, probability, probability >= self.training_set.threshold) for line, probability in scored
        ]


class Training(models.Model):
    """One training of the retriever or of a system. If none is in use, the shipped weights are used."""

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="trainings")
    model = models.CharField(max_length=100)
    recipe = models.CharField(max_length=10)
    seed = models.PositiveIntegerField()
    base_model = models.TextField(blank=True)  # Overrides the recipe's base model.
    corpus = models.ForeignKey(Corpus, models.CASCADE, null=True, related_name="+")  # None means all.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    curve = models.JSONField(default=list)  # The losses at each check so far.
    record = models.JSONField(default=dict)  # What the engine's `train` returned, and the corpora used.
    checksum = models.CharField(max_length=64, blank=True)  # The weights' SHA-256.
    finished_at = models.DateTimeField(null=True)
    is_in_use = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.model} ({self.recipe} recipe)"

    def get_absolute_url(self) -> str:
        return reverse("training", args=[self.pk])


class WeightsPart(models.Model):
    """A piece of a training's weights. A fully tuned BART is too large for one database value."""

    training = models.ForeignKey(Training, models.CASCADE, related_name="parts")
    number = models.PositiveIntegerField()
    file = models.FileField(upload_to="weights")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["training", "number"], name="a_part_is_stored_once")]

    def __str__(self) -> str:
        return f"part {self.number} of {self.training}"
