from django.db import models

from d2s_eval.corpus.models import Corpus, Split
from generation.models import Output


class Score(models.Model):
    """An output's metrics. Neither the output nor its reference ever changes, so they are computed once."""

    output = models.OneToOneField(Output, models.CASCADE, primary_key=True, related_name="score")
    values = models.JSONField()  # Keyed by the names in `d2s_eval.engine.metrics.names`.

    def __str__(self) -> str:
        return f"scores of output {self.pk}"


class Measurement(models.Model):
    """A result for a whole split: its statistics, or how well one method retrieves."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="measurements")
    split = models.CharField(max_length=5, choices=Split, blank=True)  # Empty for the whole corpus.
    name = models.CharField(max_length=100)
    fingerprint = models.CharField(max_length=64)  # A hash of the name, the items and any settings.
    result = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["corpus", "fingerprint"], name="it_is_measured_once")]

    def __str__(self) -> str:
        return f"{self.name} of {self.corpus}"
