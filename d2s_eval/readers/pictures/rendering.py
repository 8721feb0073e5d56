"""Rendering files to pages, with no limits. Only the child process imports this module."""

from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL.Image import Image
from pypdfium2 import PdfPage

from d2s_eval.readers.errors import InputError
from d2s_eval.readers.isolation import answer_parent
from d2s_eval.readers.pdfs import MAX_PAGES, open_pdf
from d2s_eval.readers.pictures import ANSWER, REQUEST, Rendered, RenderedPage, Request, encoding
from d2s_eval.readers.pictures.images import open_image
from d2s_eval.readers.pictures.libreoffice import convert_to_pdf

MAX_TEXT = 20_000  # Characters kept of one page.
UNPRINTABLE = dict.fromkeys([*range(9), *range(11, 32), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF])


def render(request: Request) -> Rendered:
    with ExitStack() as stack:
        paths, notes = [], []
        for path in request.paths:
            if path.suffix.lower() == ".pptx":
                scratch = stack.enter_context(TemporaryDirectory(dir=request.folder))
                path, lacks = convert_to_pdf(path, Path(scratch))
                notes += lacks
            paths.append(path)
        count = sum(map(_page_count, paths))
        if not 0 < count <= MAX_PAGES:
            raise InputError(request.name, f"has {count:,} pages; it may have from 1 to {MAX_PAGES}")
        is_poster = count <= encoding.POSTER_PAGES
        pages = (page for path in paths for page in _pages(path, is_poster=is_poster))
        return Rendered(
            [_written(request.folder, number, *page, is_poster) for number, page in enumerate(pages, 1)],
            notes,
        )


def _is_pdf(path: Path) -> bool:
    return path.suffix.lower() == ".pdf"


def _page_count(path: Path) -> int:
    if not _is_pdf(path):
        return 1
    with open_pdf(path) as pdf:
        return len(pdf)


def _pages(path: Path, *, is_poster: bool) -> Iterator[tuple[Image, str]]:
    if not _is_pdf(path):
        image = open_image(path, encoding.LARGE_WIDTH if is_poster else encoding.WIDTH)
        _check_shape(path, image.size)
        yield image, ""
        return
    with open_pdf(path) as pdf:
        for page in pdf:
            with closing(page):
                _check_shape(path, page.get_size())
                yield _drawn(page, is_poster=is_poster), page.get_textpage().get_text_bounded()


def _drawn(page: PdfPage, *, is_poster: bool) -> Image:
    width = encoding.widest(page.get_size(), is_poster=is_poster)
    # PDFium rounds sizes up, so a hair less keeps the page from gaining a pixel.
    image: Image = page.render(scale=(width - 0.01) / page.get_width(), rev_byteorder=True).to_pil()
    return image.convert("RGB")


def _check_shape(path: Path, size: tuple[float, float]) -> None:
    most = encoding.MOST_PIXELS_HIGH // encoding.WIDTH
    if min(size) <= 0 or size[1] > most * size[0]:
        raise InputError(path.name, f"has a page more than {most} times as tall as it is wide; split it up")


def _written(folder: Path, number: int, image: Image, text: str, is_poster: bool) -> RenderedPage:
    files = {}
    for size, content in encoding.encode_page(image, is_poster=is_poster, is_first=number == 1).items():
        files[size] = folder / f"{number}-{size}.webp"
        files[size].write_bytes(content)
    text = text.translate(UNPRINTABLE).strip() or _recognised(image)
    return RenderedPage(
        encoding.WIDTH, encoding.height_at(encoding.WIDTH, image.size), text[:MAX_TEXT], files
    )


def _recognised(image: Image) -> str:
    """Read the text of a page that has none of its own, where Tesseract is installed."""
    from d2s_eval.readers.decks import ocr  # Imported here, since the deck readers are slow to load.

    if not ocr.is_installed():
        return ""
    grey = image.convert("L")
    grey.thumbnail((ocr.WIDTH, 2 * ocr.WIDTH))
    return "\n".join(row.text for row in ocr.recognise(grey))


if __name__ == "__main__":
    answer_parent(REQUEST, render, ANSWER)
