"""Django's storage, in the database: a file is committed with its row, reaches every worker, and has no URL."""

from typing import Any

from django.core.files.base import ContentFile, File
from django.core.files.storage import Storage
from django.db import DEFAULT_DB_ALIAS

from d2s_eval.storage.models import StoredFile


class DatabaseStorage(Storage):
    def __init__(self, using: str = DEFAULT_DB_ALIAS) -> None:
        self._files = StoredFile.objects.db_manager(using)

    def _open(self, name: str, mode: str) -> File[bytes]:
        if stored := self._files.filter(name=name).first():
            return ContentFile(bytes(stored.content), name)
        raise FileNotFoundError(f"No file is stored as {name}.")

    def _save(self, name: str, content: File[Any]) -> str:
        details = {"content": b"".join(content.chunks())}
        while not self._files.get_or_create(name=name, defaults=details)[1]:  # Another process took the name.
            name = self.get_available_name(name)
        return name

    def exists(self, name: str) -> bool:
        return self._files.filter(name=name).exists()

    def delete(self, name: str) -> None:
        self._files.filter(name=name).delete()
