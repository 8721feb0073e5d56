from django.db import models


class Receipt(models.Model):
    """A record that a request is being acted on, or has been."""

    key = models.CharField(max_length=64, unique=True)
    reply = models.BinaryField(null=True)  # It is encrypted, and is null until the request has been answered.
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key
