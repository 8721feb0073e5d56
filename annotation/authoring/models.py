from django.db import models
from django.urls import reverse

from d2s_eval.corpus.models import Corpus, Item
from d2s_eval.identifiers.codes import new_code
from generation.models import Output, SystemVersion


class WritingTask(models.Model):
    """Items for people to write. Each of its writers is asked for all of them, and they never change."""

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
    name = models.CharField(max_length=100)  # Their outputs are credited to it.
    code = models.CharField(max_length=32, unique=True, default=new_code)  # Their only credential.
    is_revoked = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["task", "name"], name="writer_names_are_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("write", args=[self.code])


class Draft(models.Model):
    """What a writer has typed for an item. Once it has an output, it is finished."""

    writer = models.ForeignKey(Writer, models.CASCADE, related_name="drafts", db_index=False)
    item = models.ForeignKey(Item, models.PROTECT, related_name="+")
    text = models.TextField(blank=True)
    output = models.OneToOneField(Output, models.PROTECT, null=True, related_name="+")
    opened_at = models.DateTimeField()  # Of the page that saved it last, which tells that page from others.
    order = models.BigIntegerField(default=0)  # Where the text came among the changes made on that page.
    saved_at = models.DateTimeField()
    # Texts that came too late to replace this one, each under the `opened_at` of the page that sent it.
    set_aside = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["writer", "item"], name="one_draft_an_item")]

    def __str__(self) -> str:
        return self.text
