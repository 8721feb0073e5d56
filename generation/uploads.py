"""Reading files of outputs, for a command, a page or the API."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from pathlib import Path, PurePath
from typing import cast

from django.core.files.uploadedfile import UploadedFile
from django.utils.text import slugify

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Item
from d2s_eval.identifiers.names import make_name
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import OPTION_NAMES
from d2s_eval.readers.errors import InputError, advice_naming
from d2s_eval.readers.outputs import File, Files, Outputs, Release, files_at, files_from
from d2s_eval.readers.outputs.files import MAX_FILES, is_picture
from d2s_eval.web.pages import uploaded_bytes
from generation.importing import import_outputs
from generation.imports.background import start_import
from generation.imports.reports import Report, report_of
from generation.models import Upload

Sent = UploadedFile[bytes]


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
    questions: Path | None = None,
) -> tuple[Outputs, Report]:
    """Import files, folders or zips for a command, and wait for any decks to be rendered."""
    release = Release(
        files_at(paths),
        source=_source_at(source) if source else None,
        reference=File.at(reference) if reference else None,
        questions=File.at(questions) if questions else None,
        encoding=encoding,
        expected=columns.values(),
        known_items=known_items(workspace, corpus),
    )
    outputs = release.read(columns)
    name, rows = corpus_name(corpus, release.name), outputs.checked()
    if outputs.attachments:
        return outputs, seen_through(queue_import(workspace, name, release, outputs))
    return outputs, report_of(import_outputs(workspace, name, rows, release.name), rows, outputs.failures)


def queue_import(workspace: Workspace, corpus: str, release: Release, outputs: Outputs) -> Upload:
    return start_import(
        workspace, corpus, outputs.checked(), release.name, outputs.attachments, outputs.failures
    )


def seen_through(upload: Upload) -> Report:
    """Show an upload's progress in the terminal, and return its report."""
    while upload.job and upload.report is None:
        see_through(upload.job)
        upload = Upload.objects.get(pk=upload.pk)
    return cast(Report, upload.report)


def uploaded_release(
    files: Sequence[Sent],
    *,
    source: Sent | None,
    reference: Sent | None,
    encoding: str,
    questions: Sent | None = None,
    paths: Sequence[str] = (),
    expected: Sequence[str] = (),
    known: Sequence[str] = (),
) -> Release:
    """Parse uploaded files. Django keeps only a file's name, so `paths` gives their places in a folder."""
    names = paths if len(paths) == len(files) else [""] * len(files)
    return Release(
        files_from([_file(file, name) for file, name in zip(files, names, strict=True)]),
        source=_source_from(_file(source)) if source else None,
        reference=_file(reference) if reference else None,
        questions=_file(questions) if questions else None,
        encoding=encoding or None,
        expected=expected,
        known_items=set(known),
    )


def known_items(workspace: Workspace, corpus: str) -> list[str]:
    """List keys of the corpus that an upload is for, which tell an item's name from a system's."""
    items = Item.objects.filter(corpus__workspace=workspace, corpus__name=make_name(corpus), paper=None)
    return list(items.values_list("key", flat=True)[:MAX_FILES]) if corpus else []


def _file(upload: Sent, path: str = "") -> File:
    return File(path or str(upload.name), uploaded_bytes(upload))


def _source_at(path: Path) -> File | Files:
    return _papers(files_at([path])) if path.is_dir() else _source_from(File.at(path))


def _source_from(file: File) -> File | Files:
    return (
        _papers(files_from([file])) if is_picture(file.name) or file.name.lower().endswith(".zip") else file
    )


def _papers(files: Files) -> Files:
    if not files.pictures:
        raise InputError(
            files.name, "has no PDF; give sources that are texts as one table, or a line for each"
        )
    return files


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
