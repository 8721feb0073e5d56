"""Rendering an upload's decks and papers, each once for its corpus, and storing their pages out of sight."""

from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from django.core.files.base import ContentFile
from django.db.models import Q, QuerySet

from d2s_eval.corpus.models import Rendering
from d2s_eval.identifiers.codes import new_code
from d2s_eval.readers.documents import Pictures
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.pictures import RenderedPage, Request, render_isolated
from generation.imports.batches import delete_in_batches
from generation.imports.staging import PAGES_AT_ONCE, working_on
from generation.imports.storing import load_part
from generation.models import Upload

MAX_TEXT = 1_000_000  # Characters kept of one deck or paper.


class Renderer:
    def __init__(self, upload: Upload) -> None:
        self._upload = upload
        self._causes: dict[str, str] = {}  # Why a file failed, by its checksum.
        self.notes: list[str] = []

    def render(self, pictures: Pictures) -> None:
        """Store the pages, unless they are there. If the files cannot be rendered, `text` will say why."""
        if rendering := _renderings(self._upload, pictures).first():
            self.notes += [f"{pictures.path} {note}." for note in rendering.notes]
            return
        with TemporaryDirectory(prefix="d2s-pages-") as scratch:
            try:
                rendered = render_isolated(self._request(pictures, Path(scratch)))
            except InputError as error:
                self._causes[pictures.checksum] = str(error).removeprefix(f"{_file_name(pictures.path)}: ")
                return
            self._store(pictures, rendered.pages, rendered.notes)
        self.notes += [f"{pictures.path} {note}." for note in rendered.notes]

    def text(self, pictures: Pictures) -> str:
        """Return the text of the pages, or raise `InputError`."""
        if cause := self._causes.get(pictures.checksum):
            raise InputError(pictures.path, cause)
        texts = _renderings(self._upload, pictures)[0].pages.exclude(text="").values_list("text", flat=True)
        return "\n\n".join(texts)[:MAX_TEXT]

    def _request(self, pictures: Pictures, scratch: Path) -> Request:
        paths = []
        for place, name in enumerate(pictures.files):
            (folder := scratch / str(place)).mkdir()
            paths.append(folder / _file_name(name))
            paths[-1].write_bytes(load_part(self._upload, f"{pictures.checksum}/{place}"))
        (folder := scratch / "pages").mkdir()
        return Request(_file_name(pictures.path), paths, folder)

    def _store(self, pictures: Pictures, pages: list[RenderedPage], notes: list[str]) -> None:
        with working_on(self._upload):
            rendering, _ = self._upload.staged_corpus().renderings.get_or_create(checksum=pictures.checksum)
        delete_in_batches(rendering.pages.all(), PAGES_AT_ONCE)  # A worker was killed while it stored them.
        for first in range(0, len(pages), PAGES_AT_ONCE):
            with working_on(self._upload):
                for number, page in enumerate(pages[first : first + PAGES_AT_ONCE], first + 1):
                    files = {
                        size: ContentFile(path.read_bytes(), f"{new_code()}.webp")
                        for size, path in page.files.items()
                    }
                    rendering.pages.create(
                        number=number, width=page.width, height=page.height, text=page.text, **files
                    )
        rendering.page_count, rendering.notes = len(pages), notes
        rendering.save(update_fields=["page_count", "notes"])


def is_rendered(upload: Upload, pictures: Pictures) -> bool:
    return _renderings(upload, pictures).exists()


def _renderings(upload: Upload, pictures: Pictures) -> QuerySet[Rendering]:
    is_ours = Q(corpus__workspace=upload.staging_id) | Q(corpus__workspace=upload.workspace_id)
    return Rendering.objects.filter(
        is_ours, corpus__name=upload.corpus, checksum=pictures.checksum, page_count__gt=0
    )


def _file_name(path: str) -> str:
    """Return a path's last part, short enough for any file system."""
    return PurePosixPath(path).name[-60:]
