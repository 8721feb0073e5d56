from django.db import models


class StoredFile(models.Model):
    """Trained weights, a filter or an uploaded table, unless a bucket holds them."""

    name = models.CharField(max_length=255, unique=True)
    content = models.BinaryField()

    def __str__(self) -> str:
        return self.name


class SharedKey(models.Model):
    """One row, by which a process can tell whether it has the same SECRET_KEY as the others."""

    fingerprint = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.fingerprint
