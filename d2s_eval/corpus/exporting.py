"""Exporting a corpus in SciDuet's layout."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from django.http import FileResponse

from d2s_eval.corpus.models import Corpus, Paper
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import Talk


def download_corpus(corpus: Corpus) -> FileResponse:
    file = TemporaryFile()  # noqa: SIM115 (the response closes it)
    _zip(corpus, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{corpus}.zip")


def export_corpus(corpus: Corpus, path: Path) -> None:
    """Write a corpus to a new folder, or to a new file whose name ends in .zip."""
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise Refusal(f"{path} already exists, and is not overwritten. Choose another name.")
    try:
        with TemporaryDirectory(prefix=f"{path.name}-", dir=path.parent) as scratch:
            unfinished = Path(scratch) / "export"
            if path.suffix.lower() == ".zip":
                _zip(corpus, unfinished)
            else:
                for name, content in _files(corpus):
                    (unfinished / name).parent.mkdir(parents=True, exist_ok=True)
                    (unfinished / name).write_bytes(content)
            unfinished.replace(path)
    except OSError as error:
        raise Refusal(f"Cannot write {path}: {error.strerror}.") from None


def _zip(corpus: Corpus, file: Path | IO[bytes]) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in _files(corpus):
            archive.writestr(name, content)


def _files(corpus: Corpus) -> Iterator[tuple[str, bytes]]:
    from d2s_eval.readers.sciduet_writing import sciduet_files  # Imported here, since it loads pandas.

    ids = list(corpus.papers.filter(content__isnull=False).values_list("pk", flat=True))
    if not ids:
        raise Refusal(f"{corpus} has no whole papers, so it cannot be laid out as SciDuet is.")
    # One paper at a time: on SQLite, one long read would hold up every rater.
    papers = (paper for pk in ids for paper in Paper.objects.filter(pk=pk))
    return sciduet_files((_talk(paper), paper.figure_images()) for paper in papers)


def _talk(paper: Paper) -> Talk:
    return Talk(paper.document, paper.split, tuple(item.slide for item in paper.items.filter(in_deck=True)))
