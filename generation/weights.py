"""Trained weights, between storage, which every worker reaches, and a worker's own folder."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from d2s_eval.engine.files import written_whole
from d2s_eval.engine.shipped import weights_path
from generation.models import Training

PART_BYTES = 32 * 2**20


def store_weights(training: Training, checksum: str) -> None:
    """Copy a training's weights into storage, in parts. A repeat skips the parts that are stored."""
    if training.checksum != checksum:
        training.parts.all().delete()
        Training.objects.filter(pk=training.pk).update(checksum=checksum)
    stored = set(training.parts.values_list("number", flat=True))
    with weights_path(checksum, settings.MODEL_CACHE_DIR).open("rb") as file:
        for number, content in enumerate(iter(partial(file.read, PART_BYTES), b"")):
            if number not in stored:
                training.parts.create(number=number, file=ContentFile(content, f"{checksum}-{number}"))


def fetch_weights(described: Mapping[str, Any]) -> None:
    """Copy the weights that a system or a retriever names from storage, if this worker lacks them."""
    checksums = (each.get("weights_sha256") for each in (described, described.get("retriever", {})))
    for checksum in filter(None, checksums):
        path = weights_path(checksum, settings.MODEL_CACHE_DIR)
        finished = Training.objects.filter(checksum=checksum, finished_at__isnull=False)
        if not path.exists() and (training := finished.first()):
            write_weights(training, path)


def write_weights(training: Training, path: Path) -> None:
    with written_whole(path) as unfinished, unfinished.open("wb") as file:
        for part in training.parts.all():
            with default_storage.open(str(part.file)) as stored:  # The row itself would keep what it reads.
                file.write(stored.read())
