from django.db import models
from django.urls import reverse

from d2s_eval.corpus.models import Corpus, Item
from d2s_eval.identifiers.codes import new_code
from generation.models import Output, SystemVersion


class WritingTask(models.Model):
    """A fixed set of items for people to write. Every writer of the task is asked for all of them."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="authoring_tasks")
    version = models.ForeignKey(SystemVersion, models.PROTECT, related_name="+")
    items = models.ManyToManyField(Item, related_name="+")
    instructions = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Writing for “{self.version}”"

    def get_absolute_url(self) -> str:
        return reverse("authoring-task", args=[self.pk])


class Writer(models.Model):
    task = models.ForeignKey(WritingTask, models.CASCADE, related_name="writers", db_index=False)
    name = models.CharField(max_length=100)  # The writer's outputs are credited to this name.
    code = models.CharField(
        max_length=32, unique=True, default=new_code
    )  # The code in the link is the writer's only credential.
    is_revoked = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["task", "name"], name="writer_names_are_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("write", args=[self.code])


class Draft(models.Model):
    """What a writer has typed for an item. A draft that has an output is finished."""

    writer = models.ForeignKey(Writer, models.CASCADE, related_name="drafts", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    text = models.TextField(blank=True)
    output = models.OneToOneField(Output, models.PROTECT, null=True, related_name="+")
    opened_at = (
        models.DateTimeField()
    )  # When the page that last saved it was opened. This identifies the page.
    order = models.BigIntegerField(default=0)  # Where the text came among the changes made on that page.
    saved_at = models.DateTimeField()
    # Texts from pages that were out of date, keyed by each page's `opened_at`.
    set_aside = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["writer", "item"], name="one_draft_an_item")]

    def __str__(self) -> str:
        return self.text
