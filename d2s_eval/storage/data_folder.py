"""The folder that holds the embedded database, the queue and the key. The settings import this module."""

import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def unusable_folder(folder: Path, reason: str | None) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"The data folder {folder} cannot be used: {reason}. "
        "Give this user the right to write in it, or point D2S_DATA_DIR at another folder."
    )


def is_writable(folder: Path) -> bool:
    return os.access(folder, os.W_OK | os.X_OK)


def require_writable(folder: Path) -> None:
    if not is_writable(folder):
        raise unusable_folder(folder, "it is read-only, so only `d2s-eval backup` works on it")


def stored_key(folder: Path) -> str:
    """Read the secret key, or make it if this is the first start. Reading writes nothing to the folder."""
    path = folder / "secret-key"
    try:
        if not _has_content(path):
            with FileLock(folder / "secret-key.lock"):
                if not _has_content(path):
                    path.touch(mode=0o600)
                    path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
    except OSError as error:
        raise unusable_folder(folder, f"{error.strerror}, for its file {path.name}") from None


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0
