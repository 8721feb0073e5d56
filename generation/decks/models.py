from dataclasses import asdict
from typing import Self

from django.db import models
from django.urls import reverse

from d2s_eval.corpus.models import Paper
from d2s_eval.engine.presenting.slides import Bullet
from d2s_eval.jobs.models import Job
from generation.models import SystemVersion


class Deck(models.Model):
    """A researcher's own talk. Unlike outputs, its slides can be changed, and no study sees them."""

    paper = models.ForeignKey(Paper, models.PROTECT, related_name="decks")
    byline = models.TextField(blank=True)  # The text under the title on the first slide.
    system = models.CharField(max_length=100)  # The system that was last asked to write.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name = "slide deck"

    def __str__(self) -> str:
        return str(self.paper)

    def get_absolute_url(self) -> str:
        return reverse("deck", args=[self.pk])

    def lock(self) -> None:
        """Block other changes to the deck's slides until the transaction ends."""
        list(Deck.objects.select_for_update(no_key=True).filter(pk=self.pk))

    @property
    def jobs(self) -> models.QuerySet[Job]:
        """List the jobs that are still to write a slide, or that failed to."""
        waited_for = Job.objects.filter(pk__in=self.slides.shown().values("job"))
        return waited_for.exclude(status__in=[Job.Status.DONE, Job.Status.CANCELLED])


class SlideQuerySet(models.QuerySet["Slide"]):
    def shown(self) -> Self:
        return self.filter(is_deleted=False)


class Slide(models.Model):
    deck = models.ForeignKey(Deck, models.CASCADE, related_name="slides")
    position = models.PositiveIntegerField()  # Counted from 1.
    title = models.TextField(blank=True)
    content = models.JSONField(default=list)  # The bullets, each stored as the fields of a `Bullet`.
    dropped = models.JSONField(default=list)  # The drafted lines that a person rewrote or deleted.
    figure = models.TextField(blank=True)  # The name of one of the paper's figures.
    is_figure_chosen = models.BooleanField(default=False)  # A person chose the figure, or chose none.
    ranking = models.JSONField(default=list)  # The figures' names, best first.
    is_deleted = models.BooleanField(default=False)  # The row stays, since another tab may be editing it.
    version = models.ForeignKey(SystemVersion, models.PROTECT, null=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    objects = SlideQuerySet.as_manager()

    class Meta:
        ordering = ["position", "pk"]

    def __str__(self) -> str:
        return self.title or "Untitled slide"

    @property
    def bullets(self) -> list[Bullet]:
        return [Bullet(**each) for each in self.content]

    @bullets.setter
    def bullets(self, bullets: list[Bullet]) -> None:
        self.content = list(map(asdict, bullets))

    @property
    def is_waiting(self) -> bool:
        return self.job is not None and self.job.is_active
