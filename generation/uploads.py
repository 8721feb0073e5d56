"""Reading files of outputs, for a command, a page or the API."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from pathlib import Path, PurePath

from django.core.files.uploadedfile import UploadedFile
from django.utils.text import slugify

from d2s_eval.accounts.models import Workspace
from d2s_eval.identifiers.names import make_name
from d2s_eval.management.common import OPTION_NAMES
from d2s_eval.readers.errors import advice_naming
from d2s_eval.readers.outputs import File, Outputs, Release, files_at, files_from
from d2s_eval.web.pages import uploaded_bytes
from generation.importing import Imported, import_outputs

Upload = UploadedFile[bytes]


@advice_naming(OPTION_NAMES | {"source": "--source"})
def import_paths(
    workspace: Workspace,
    paths: Sequence[Path],
    corpus: str,
    *,
    columns: Mapping[str, str],
    encoding: str | None,
    source: Path | None,
    reference: Path | None,
) -> tuple[Outputs, Imported]:
    """Import files, folders or zips for a command."""
    release = Release(
        files_at(paths),
        source=File.at(source) if source else None,
        reference=File.at(reference) if reference else None,
        encoding=encoding,
        expected=columns.values(),
    )
    outputs = release.read(columns)
    name = corpus_name(corpus, release.name)
    return outputs, import_outputs(workspace, name, outputs.checked(), release.name)


def uploaded_release(
    files: Sequence[Upload],
    *,
    source: Upload | None,
    reference: Upload | None,
    encoding: str,
    paths: Sequence[str] = (),
    expected: Sequence[str] = (),
) -> Release:
    """Parse uploaded files. Django keeps only a file's name, so `paths` gives their places in a folder."""
    names = paths if len(paths) == len(files) else [""] * len(files)
    return Release(
        files_from([_file(file, name) for file, name in zip(files, names, strict=True)]),
        source=_file(source) if source else None,
        reference=_file(reference) if reference else None,
        encoding=encoding or None,
        expected=expected,
    )


def _file(upload: Upload, path: str = "") -> File:
    return File(path or str(upload.name), uploaded_bytes(upload))


def corpus_name(words: str, file: str) -> str:
    """Make a name of the user's words or, without any, of the file's or the folder's name."""
    if words:
        return make_name(words) or words  # Storing refuses these, and says why.
    return slugify(PurePath(file.removesuffix(".gz")).stem)[:50].strip("-_") or "outputs"


def unused_corpus_name(workspace: Workspace, file: str) -> str:
    """Name a new corpus for the file or the folder: "outputs" or, if that is taken, "outputs-2"."""
    name, taken = corpus_name("", file), set(workspace.corpora.values_list("name", flat=True))
    numbered = (f"{name[:45]}-{number}" for number in count(2))
    return next(each for each in chain([name], numbered) if each not in taken)
