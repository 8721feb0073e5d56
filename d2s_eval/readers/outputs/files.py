"""Gathering the files of a folder, a zip or an upload, within limits. Nothing is unpacked to disk."""

import gzip
import io
import lzma
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Self

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.filenames import ABOUT_A_FOLDER
from d2s_eval.readers.limits import MAX_BYTES, MAX_UNPACKED_BYTES

MAX_FILES = 20_000
MAX_DEPTH = 12
MAX_TOTAL_BYTES = 500_000_000
HIDDEN = re.compile(r"\..*|~\$.*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini", re.IGNORECASE)
# Plain text goes by any suffix, such as .hyp or a language's code, so only the other kinds can be listed.
OTHER_SUFFIX = re.compile(
    r"\.(py|pyc|ipynb|sh|js|r|ya?ml|toml|cfg|ini|lock|log|err|html?|xml|sgm|tex|bib|rst|pdf|docx?|pptx?|xls|ods"
    r"|png|jpe?g|gif|svg|webp|wav|mp[34]|zip|tar|tgz|bz2|xz|7z|zst|parquet|arrow|pkl|pickle|np[yz]|bin|pth"
    r"|safetensors|ckpt|eval|db|sqlite3?|score|docs|bak)",
    re.IGNORECASE,
)
NOT_OUTPUTS = re.compile(
    r"(.*[._-])?(annotations?|judge?ments?|scores?|metrics|leaderboard)|review|logs?|requirements|notes",
    re.IGNORECASE,
)
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, NotImplementedError, ValueError)
PICTURE_SUFFIXES = (".pptx", ".pdf", ".png", ".jpg", ".jpeg", ".webp")
OTHER_DECKS = (".ppt", ".pptm", ".pps", ".ppsx", ".odp", ".key")
OTHER_IMAGES = (".gif", ".svg", ".bmp", ".tif", ".tiff", ".heic", ".avif")

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class File:
    name: str  # Its path within the folder or the zip.
    content: bytes = field(repr=False)

    @classmethod
    def at(cls, path: Path) -> Self:
        return cls(path.name, _read(path.name, lambda: path.open("rb")))


@dataclass
class Files:
    """The files that may hold outputs, and why each of the others was left out."""

    name: str
    found: dict[str, File] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    # Decks and images are read only if they turn out to be outputs. Until then, they count as left out.
    pictures: dict[str, Opener] = field(default_factory=dict)
    size: int = 0
    root: Path | None = None  # The folder that a table's paths start from. An upload or a zip has none.

    def add(self, name: str, opener: Opener) -> None:
        name = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
        parts = PurePosixPath(name).parts
        if len(self.found) + len(self.left_out) >= MAX_FILES:
            raise InputError(self.name, f"has more than the limit of {MAX_FILES:,} files")
        if hidden := next((place for place, part in enumerate(parts, 1) if HIDDEN.fullmatch(part)), 0):
            self.left_out["/".join(parts[:hidden])] = "hidden"
        elif reason := _why_not(PurePosixPath(name.removesuffix(".gz"))):
            self.left_out[name] = reason
            if is_picture(name):
                self.left_out[name] = "a deck or a picture that no table names"
                if self.pictures.setdefault(name, opener) is not opener:
                    raise _twice(name)
        elif (content := _read(name, opener)).startswith(b"PK\x03\x04") and _conversion(name):
            self.left_out[name] = _conversion(name)  # Keynote's suffix is also that of some plain text.
        else:
            self.keep(File(name, content))

    def keep(self, file: File) -> None:
        file = unpacked(file)
        if file.name in self.found:
            raise _twice(file.name)
        if file.name.count("/") > MAX_DEPTH:
            raise InputError(file.name, f"is deeper than the limit of {MAX_DEPTH} folders")
        self.size += len(file.content)
        if self.size > MAX_TOTAL_BYTES:
            raise InputError(self.name, f"holds more than the limit of {MAX_TOTAL_BYTES // 10**6} MB")
        self.found[file.name] = file

    def add_zip(self, file: File, folder: str) -> None:
        _check_size(file)
        try:
            archive = zipfile.ZipFile(io.BytesIO(file.content))
        except DAMAGE as error:
            raise InputError(file.name, "is damaged, or is not a zip") from error
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith(("/", "\\"))]
        if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
            raise InputError(file.name, f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
        for entry in entries:
            name = folder + _inside(file.name, entry.filename)
            if entry.flag_bits & 1:
                raise InputError(file.name, "is locked with a password; zip the files without one")
            if stat.S_ISLNK(entry.external_attr >> 16):
                self.left_out[name] = "a link"
            else:
                self.add(name, partial(archive.open, entry))


def files_at(paths: Sequence[Path]) -> Files:
    """Gather files, zips and folders from disk."""
    if len(paths) == 1 and not paths[0].is_dir():
        files = files_from([File.at(paths[0])])
        files.root = None if _is_zip(paths[0].name) else paths[0].parent
        return files
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100, since a link keeps its own name.
    root = Path(os.path.commonpath(whole))
    files = Files(root.name, root=None if any(_is_zip(path.name) for path in whole) else root)
    for path in dict.fromkeys(whole):
        name = path.relative_to(root).as_posix()
        if not path.exists():
            raise InputError(path, "does not exist")
        if path.is_file() and _is_zip(name):
            files.add_zip(File.at(path), f"{name[:-4]}/")
        else:
            _walk(files, root, path)
    return files


def files_from(sent: Sequence[File]) -> Files:
    """Gather files that were uploaded. A zip is opened, unless it came in a folder."""
    folders = {file.name.partition("/")[0] for file in sent}
    files = Files(folders.pop() if len(folders) == 1 else "outputs")
    for file in sent:
        if _is_zip(file.name) and "/" not in file.name:
            files.add_zip(file, f"{file.name[:-4]}/" if len(sent) > 1 else "")
        elif len(sent) == 1 and not OTHER_SUFFIX.fullmatch(PurePosixPath(file.name).suffix):
            files.keep(file)
        else:
            files.add(_inside(files.name, file.name), partial(io.BytesIO, file.content))
    return files


def unpacked(file: File) -> File:
    """Open a gzipped file, and refuse one that is too large."""
    if file.name.endswith(".gz"):
        opener = partial(gzip.GzipFile, fileobj=io.BytesIO(file.content))
        file = File(file.name.removesuffix(".gz"), _read(file.name, opener))
    return _check_size(file)


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_SUFFIXES)


def _conversion(name: str) -> str:
    """Say how to convert a deck or an image of a format that is not read. Return "" for any other file."""
    if name.lower().endswith(OTHER_DECKS):
        return "a deck in another format; save it as PPTX or PDF"
    return "an image in another format; save it as PNG or JPEG" if name.lower().endswith(OTHER_IMAGES) else ""


def read_file(name: str, opener: Opener) -> bytes:
    return _check_size(File(name, _read(name, opener))).content


def _check_size(file: File) -> File:
    if len(file.content) > MAX_BYTES:
        raise InputError(file.name, f"is larger than the limit of {MAX_BYTES // 10**6} MB")
    return file


def _twice(name: str) -> InputError:
    return InputError(name, "is there twice; put each system's files in a folder, and zip them")


def _walk(files: Files, root: Path, path: Path) -> None:
    name = path.relative_to(root).as_posix()
    if path.is_dir() and (path == root or not HIDDEN.fullmatch(path.name)):
        if name.count("/") >= MAX_DEPTH:
            raise InputError(name, f"is deeper than the limit of {MAX_DEPTH} folders")
        try:
            children = sorted(path.iterdir())
        except OSError as error:
            raise InputError(name, f"cannot be opened ({error.strerror})") from error
        for child in children:
            _walk(files, root, child)
    elif path.is_file() or path.is_dir():
        files.add(name, lambda: path.open("rb"))
    else:
        files.left_out[name] = "a broken link, or not a file"


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _inside(archive: str, name: str) -> str:
    path = PurePosixPath(name.replace("\\", "/"))
    if not path.parts or path.is_absolute() or ".." in path.parts or re.match(r"[A-Za-z]:/", path.as_posix()):
        raise InputError(archive, f"has a path that leads outside it: {name!r}")
    return path.as_posix()


def _why_not(path: PurePosixPath) -> str:
    if path.suffix.lower() != ".key" and (advice := _conversion(path.name)):
        return advice
    if OTHER_SUFFIX.fullmatch(path.suffix):
        return "not a table, JSON or plain text"
    if ABOUT_A_FOLDER.fullmatch(path.stem) or NOT_OUTPUTS.fullmatch(path.stem):
        return "named as notes, scores or judgements"
    is_in_such_a_folder = any(NOT_OUTPUTS.fullmatch(part) and "log" not in part for part in path.parent.parts)
    return "named as notes, scores or judgements" if is_in_such_a_folder else ""


def _read(name: str, opener: Callable[[], IO[bytes] | gzip.GzipFile]) -> bytes:
    """Read up to one byte more than the limit, so that a larger file can be refused unread."""
    try:
        with opener() as file:
            return file.read(MAX_BYTES + 1)
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or packed in an unusual way"
        raise InputError(name, f"cannot be opened ({cause})") from error
