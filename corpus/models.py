"""Rows here are added but never changed, so a study that points at them cannot shift under its raters."""

from typing import Self

from django.db import models
from django.db.models import Q
from django.urls import reverse

from d2s_eval.accounts.models import Workspace
from readers import documents


class Split(models.TextChoices):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"


class CorpusQuerySet(models.QuerySet["Corpus"]):
    def with_documents(self) -> Self:
        """Those that have whole papers, which models and annotators need."""
        return self.filter(papers__content__isnull=False).distinct()


class Corpus(models.Model):
    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="corpora")
    name = models.SlugField()

    objects = CorpusQuerySet.as_manager()

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "corpora"
        constraints = [models.UniqueConstraint(fields=["workspace", "name"], name="corpus_names_are_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus", args=[self.name])


class Paper(models.Model):
    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="papers")
    key = models.CharField(max_length=200)
    title = models.TextField(blank=True)
    split = models.CharField(max_length=5, choices=Split, blank=True)
    content = models.JSONField(null=True)  # A `documents.Paper`. None where an upload only names the paper.

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["corpus", "key"], name="paper_keys_are_unique")]

    def __str__(self) -> str:
        return self.title or self.key

    @property
    def document(self) -> documents.Paper:
        return documents.Paper.from_dict(self.content or {})


class ItemQuerySet(models.QuerySet["Item"]):
    def to_write(self) -> Self:
        """Without the slides of a deck that hold only pictures: there is nothing to compare with those."""
        return self.exclude(in_deck=True, reference="")

    def with_document(self) -> Self:
        """Those that a model can write, since their paper's text is known."""
        return self.to_write().filter(paper__content__isnull=False)


class Item(models.Model):
    """One thing to be written: a source, a prompt and, optionally, a reference."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="items")
    paper = models.ForeignKey(Paper, models.CASCADE, null=True, related_name="items")
    key = models.CharField(max_length=200)
    title = models.TextField(blank=True)
    source = models.TextField(blank=True)  # Plain text, for an item whose source is not a whole paper.
    reference = models.TextField(blank=True)
    in_deck = models.BooleanField(default=False)  # The reference is a slide of the author's deck.
    pages = models.JSONField(default=list)
    figures = models.JSONField(default=list)

    objects = ItemQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]  # The order of the deck, or of the file.
        constraints = [
            models.UniqueConstraint(fields=["paper", "key"], name="item_keys_are_unique_in_a_paper"),
            models.UniqueConstraint(
                fields=["corpus", "key"], condition=Q(paper=None), name="item_keys_are_unique_without_one"
            ),
        ]

    def __str__(self) -> str:
        return self.title or self.key

    @property
    def slide(self) -> documents.Slide:
        lines = tuple(self.reference.split("\n")) if self.reference else ()
        return documents.Slide(self.key, self.title, lines, tuple(self.pages), tuple(self.figures))
