"""A small file system of our own, to fill. It is the only one that is ever filled."""

import errno
import os
import subprocess
import time
from contextlib import contextmanager


@contextmanager
def capped_volume(folder, megabytes):
    """Mount a tmpfs on the folder. If that is refused, yield the reason and leave it a plain folder."""
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=755", "tmpfs", folder]
    mount = subprocess.run(command, capture_output=True, text=True)
    if mount.returncode:
        yield mount.stderr.strip().partition("\n")[0] or "mount failed"
        return
    try:
        yield ""
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)  # A killed process may still hold a file.


def keep_full(folder, seconds):
    """Take every free byte, and whatever comes free meanwhile. Then give it all back."""
    assert folder.is_mount(), f"{folder} is not a volume of its own"
    path, until = folder / "ballast", time.monotonic() + seconds
    try:
        with path.open("wb") as ballast:
            while time.monotonic() < until:
                _grow(ballast.fileno())
                time.sleep(0.01)
    finally:
        path.unlink()


def _grow(descriptor):
    space = os.fstatvfs(descriptor)
    try:
        if space.f_bavail:
            os.posix_fallocate(descriptor, os.fstat(descriptor).st_size, space.f_bavail * space.f_frsize)
    except OSError as error:
        if error.errno != errno.ENOSPC:  # The database took some of it first.
            raise
