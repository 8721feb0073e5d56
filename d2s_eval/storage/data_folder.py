"""The folder that holds the embedded database, the queue and the key. The settings import this module."""

import json
import os
import secrets
from functools import lru_cache
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

PINNED = "D2S_PINNED"  # A running command hands its children the inode of each path that holds its data.


def unusable_folder(folder: Path, reason: str | None) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"The data folder {folder} cannot be used: {reason}. "
        "Give this user the right to write in it, or point D2S_DATA_DIR at another folder."
    )


def make_folder(folder: Path) -> None:
    """Create the folder, unless this process belongs to a running command whose folder it was."""
    if not is_in_place(folder):
        raise ImproperlyConfigured(moved_away(folder))
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise unusable_folder(folder, error.strerror) from None


def pin(*paths: Path) -> None:
    """From now on, have this process and its children use these very files, and make no others in their place."""
    os.environ[PINNED] = json.dumps({str(path): path.stat().st_ino for path in paths})


def is_in_place(path: Path | str) -> bool:
    """Tell whether the path still leads to what it did when it was pinned, if it was."""
    inode = _inodes(os.environ.get(PINNED, "{}")).get(str(path))
    try:
        return inode is None or os.stat(path).st_ino == inode  # noqa: PTH116 (Every request comes here.)
    except OSError:
        return False


def moved_away(path: Path | str) -> str:
    return (
        f"{path} has been moved or replaced. Put it back, or start again with D2S_DATA_DIR set to its folder."
    )


@lru_cache(maxsize=1)
def _inodes(pinned: str) -> dict[str, int]:
    return dict(json.loads(pinned))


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
