"""Finding a paper's figures on slides, by template matching at many scales.

Every scale is tried on thumbnails. Only the best places are looked at again, larger and at finer scales.
"""

import io
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Gray = NDArray[Any]

PAGE_HEIGHT = 360  # Pixels.
BORDER = 12  # Lets a figure reach over the edge of the page.
SLACK = 6  # How far from a place the next level looks.
WHITE = 240


class Level(NamedTuple):
    shrink: int  # How many times smaller than `PAGE_HEIGHT` the page is.
    least_score: float  # The correlation that a place needs to reach the next level.
    scales: tuple[float, ...]  # At first of the size that would fill the page, and then of the best so far.


COARSE = Level(6, 0.5, tuple(np.geomspace(0.25, 1.04, 14)))
FINER = (Level(3, 0.55, (0.94, 0.97, 1, 1.03, 1.06)), Level(1, 0.6, (0.98, 0.99, 1, 1.01, 1.02)))
Scenes = dict[Level, Gray]


class Place(NamedTuple):
    score: float
    width: float  # The width and the centre are in pixels of the full-sized page.
    x: float = 0
    y: float = 0


class Template:
    def __init__(self, image: Gray) -> None:
        self._image = image
        self._prepared: dict[tuple[Level, int], Gray] = {}

    def score(self, scenes: Scenes) -> float:
        height, width = self._image.shape
        full = min(scenes[FINER[-1]].shape[1] - 2 * BORDER, PAGE_HEIGHT * width / height)
        coarse = [self._best(scenes, COARSE, full * scale) for scale in COARSE.scales]
        # A small template fits many things by chance, so a larger one is preferred.
        coarse.sort(key=lambda place: place.score + 0.2 * place.width / full, reverse=True)
        places = [place for place in coarse[:2] if place.score >= COARSE.least_score]
        for level in FINER:
            tried = [
                self._best(scenes, level, near.width * scale, near)
                for near in places
                for scale in level.scales
            ]
            places = sorted(place for place in tried if place.score >= level.least_score)[-1:]
        return places[0].score if places else 0

    def _best(self, scenes: Scenes, level: Level, width: float, near: Place | None = None) -> Place:
        scene, template = scenes[level], self._at(level, round(width / level.shrink))
        rows, columns = template.shape
        left = top = 0
        if near:
            left = max(round(near.x / level.shrink - columns / 2) - SLACK, 0)
            top = max(round(near.y / level.shrink - rows / 2) - SLACK, 0)
            scene = scene[top : top + rows + 2 * SLACK, left : left + columns + 2 * SLACK]
        if (
            rows > scene.shape[0]
            or columns > scene.shape[1]
            or min(rows, columns) < 4
            or np.ptp(template) < 4
        ):
            return Place(0, width)
        _, score, _, (x, y) = cv2.minMaxLoc(cv2.matchTemplate(scene, template, cv2.TM_CCOEFF_NORMED))
        return Place(
            score, width, (left + x + columns / 2) * level.shrink, (top + y + rows / 2) * level.shrink
        )

    def _at(self, level: Level, width: int) -> Gray:
        if (level, width) not in self._prepared:
            self._prepared[level, width] = _prepare(_resize(self._image, width), level)
        return self._prepared[level, width]


class FigureFinder:
    def __init__(self, images: Mapping[str, bytes]) -> None:
        self._templates = {
            name: list(map(Template, _with_panels(np.asarray(Image.open(io.BytesIO(png)).convert("L")))))
            for name, png in images.items()
        }

    def figures_on(self, pages: Iterable[Image.Image]) -> tuple[str, ...]:
        """Name the figures that are on any of a slide's pages, in the paper's order."""
        missing = self._templates
        for scenes in filter(None, map(_scenes, pages)):
            missing = {
                name: parts for name, parts in missing.items() if not any(p.score(scenes) for p in parts)
            }
        return tuple(name for name in self._templates if name not in missing)


def _scenes(page: Image.Image) -> Scenes:
    """Prepare the page for matching at each level. A blank page gives nothing."""
    gray = _resize(np.asarray(page.convert("L")), round(PAGE_HEIGHT * min(page.width / page.height, 4)))
    if gray.std() < 1:
        return {}
    gray = cv2.copyMakeBorder(gray, BORDER, BORDER, BORDER, BORDER, cv2.BORDER_REPLICATE)
    return {
        level: _prepare(_resize(gray, gray.shape[1] // level.shrink), level) for level in (COARSE, *FINER)
    }


def _with_panels(figure: Gray) -> Iterator[Gray]:
    """Yield the figure, and its halves where a gutter parts them, since a slide often shows only one."""
    whole = _trimmed(figure)
    if not whole.size:
        return
    yield whole
    axis = int(whole.shape[1] > whole.shape[0])
    length = whole.shape[axis]
    gutters = np.flatnonzero(whole.min(axis=1 - axis) >= WHITE)
    cut = min(gutters, key=lambda gutter: abs(gutter - length / 2), default=0)
    if abs(cut - length / 2) < length / 6:
        halves = map(_trimmed, np.split(whole, [cut], axis))
        yield from (half for half in halves if max(half.shape) < 2 * min(half.shape))


def _trimmed(image: Gray) -> Gray:
    left, top, width, height = cv2.boundingRect((image < WHITE).astype(np.uint8))
    return image[top : top + height, left : left + width]


def _resize(image: Gray, width: int) -> Gray:
    height = round(image.shape[0] * width / image.shape[1])
    return cv2.resize(image, (max(width, 1), max(height, 1)), interpolation=cv2.INTER_AREA)


def _prepare(image: Gray, level: Level) -> Gray:
    """Blur an image so that thin lines overlap. The last level keeps only detail, since outlines often look alike."""
    blurred = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 0.9)
    return blurred - cv2.GaussianBlur(blurred, (0, 0), 4) if level == FINER[-1] else blurred
