"""Writing a page in its sizes. Only its pixels are kept, so that no property of the file can name a system."""

import io

from PIL import Image

WIDTH = 1280
THUMBNAIL_WIDTH = 160
LARGE_WIDTH = 3200
POSTER_PAGES = 3  # Anything this short may be a poster, and gets the large size too.
MOST_PIXELS_HIGH = 16_383  # WebP allows no more.
# Four first pages and 80 thumbnails of these sizes leave room for the round itself within 500 kB.
FIRST_PAGE_BYTES = 70_000
THUMBNAIL_BYTES = 1_800
QUALITIES = (80, 65, 50, 35, 20, 10, 3)


def height_at(width: int, size: tuple[float, float]) -> int:
    return max(1, round(width * size[1] / size[0]))


def widest(size: tuple[float, float], *, is_poster: bool) -> int:
    """Return the width of the largest picture that a page of this shape gets."""
    return LARGE_WIDTH if is_poster and height_at(LARGE_WIDTH, size) <= MOST_PIXELS_HIGH else WIDTH


def encode_page(page: Image.Image, *, is_poster: bool, is_first: bool) -> dict[str, bytes]:
    """Return an RGB page as WebP, by size."""
    usual = _resized(page, WIDTH)
    # A page that is taller than a slide has as many bytes for each of its pixels.
    slides_high = max(1, usual.height / height_at(WIDTH, (4, 3)))
    budget = FIRST_PAGE_BYTES * slides_high if is_first and not is_poster else None
    sizes = {
        "image": _webp(usual, budget),
        "thumbnail": _webp(_resized(usual, THUMBNAIL_WIDTH), THUMBNAIL_BYTES * slides_high**2),
    }
    if widest(page.size, is_poster=is_poster) == LARGE_WIDTH:
        sizes["large"] = _webp(_resized(page, LARGE_WIDTH), None)
    return sizes


def _resized(page: Image.Image, width: int) -> Image.Image:
    resized = page.resize((width, height_at(width, page.size)), Image.Resampling.LANCZOS, reducing_gap=3)
    resized.info = {}
    return resized


def _webp(image: Image.Image, budget: float | None) -> bytes:
    """Encode at the best quality that fits the budget, or else at the lowest."""
    for quality in QUALITIES:
        image.save(file := io.BytesIO(), "WEBP", quality=quality, method=2 if budget is None else 4)
        if budget is None or file.tell() <= budget:
            break
    return file.getvalue()
