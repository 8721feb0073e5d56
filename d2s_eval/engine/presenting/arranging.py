"""Sharing a slide's room between its bullets and its figure, over as many pages as that takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from d2s_eval.engine.presenting.measuring import Box, TextStyle
from d2s_eval.engine.presenting.slides import Bullet

MAX_ZOOM = 2.3  # Of a figure's size in the paper. Past it, the crop's pixels show.
GOOD_ZOOM = 1.6
MIN_ZOOM = 1.3  # Below it, a room could not read the figure's labels, so it gets a page of its own.
TEXT_SHARES = (0.56, 0.48, 0.4)  # Of the width, beside a figure.
STANDARD_HEIGHT = 540  # Of a slide. The lengths below are for this one.
LEAST_SIZE, CAPTION_SIZE, GUTTER = 18, 13, 22


@dataclass(frozen=True)
class Text:
    box: Box
    size: float


@dataclass(frozen=True)
class Picture:
    box: Box
    caption: Text
    zoom: float


@dataclass(frozen=True)
class Arrangement:
    bullets: tuple[Bullet, ...] = ()
    text: Text | None = None
    picture: Picture | None = None


@dataclass(frozen=True)
class Illustration:
    """A figure, at its size in the paper."""

    width: float
    height: float
    caption: str


class Arranger:
    def __init__(self, room: Box, style: TextStyle, slide_height: float) -> None:
        self._room, self._style = room, style
        self._scale = slide_height / STANDARD_HEIGHT
        self._least = min(style.size, round(LEAST_SIZE * self._scale))
        self._gutter = GUTTER * self._scale

    def pages(self, bullets: Sequence[Bullet], figure: Illustration | None) -> list[Arrangement]:
        if figure is None:
            return list(self._text_pages(bullets)) or [Arrangement()]
        alone = self._picture(figure, self._room)
        shared = [
            page
            for page in self._shared_pages(tuple(bullets), figure)
            if page.picture and page.picture.zoom >= min(MIN_ZOOM, 0.9 * alone.zoom)
        ]
        if bullets and shared:
            return [max(shared, key=self._merit)]
        return [*self._text_pages(bullets), Arrangement(picture=alone)]

    def _merit(self, page: Arrangement) -> float:
        assert page.text
        assert page.picture
        zoom = page.picture.zoom
        return min(zoom / GOOD_ZOOM, 1) + 0.1 * zoom + 0.6 * page.text.size / self._style.size

    def _shared_pages(self, bullets: tuple[Bullet, ...], figure: Illustration) -> Iterator[Arrangement]:
        """Yield every way to set the figure beside the text, or below it."""
        room, lines = self._room, [bullet.text for bullet in bullets]
        for share in TEXT_SHARES:
            left = replace(room, width=room.width * share)
            if style := self._style.shrunk(lines, left, self._least):
                taken = left.width + self._gutter
                right = replace(room, left=room.left + taken, width=room.width - taken)
                yield Arrangement(bullets, Text(left, style.size), self._picture(figure, right))
        for size in (self._style.size, (self._style.size + self._least) // 2, self._least):
            above = replace(room, height=self._style.at(size).height(lines, room.width))
            taken = above.height + self._gutter / 3
            if taken < 0.7 * room.height:
                below = replace(room, top=room.top + taken, height=room.height - taken)
                yield Arrangement(bullets, Text(above, size), self._picture(figure, below))

    def _picture(self, figure: Illustration, room: Box) -> Picture:
        """Centre a figure in the given space, with its caption under it."""
        style = TextStyle(max(round(CAPTION_SIZE * self._scale), 1), gap=3)
        while (caption := style.height([figure.caption], room.width)) > room.height / 2 and style.size > 1:
            style = style.at(style.size - 1)
        free = max(room.height - caption, 1)
        scale = min(room.width / figure.width, free / figure.height, MAX_ZOOM * self._scale)
        width, height = figure.width * scale, figure.height * scale
        box = Box(room.left + (room.width - width) / 2, room.top + (free - height) * 0.35, width, height)
        below = Box(room.left, box.top + height, room.width, caption)
        return Picture(box, Text(below, style.size), scale / self._scale)

    def _text_pages(self, bullets: Sequence[Bullet]) -> Iterator[Arrangement]:
        """Spread bullets evenly over as few pages as the smallest type allows, all in one size."""
        pieces = [piece for bullet in bullets for piece in self._pieces(bullet)]
        fewest = len(self._filled(pieces, len(pieces)))
        for most in range(1, len(pieces) + 1):
            if len(groups := self._filled(pieces, most)) == fewest:
                styles = [self._style.shrunk(_texts(group), self._room, self._least) for group in groups]
                size = min(style.size if style else self._least for style in styles)
                yield from (Arrangement(tuple(group), Text(self._room, size)) for group in groups)
                return

    def _filled(self, bullets: Sequence[Bullet], most: int) -> list[list[Bullet]]:
        groups: list[list[Bullet]] = []
        for bullet in bullets:
            if groups and len(groups[-1]) < most and self._fits([*groups[-1], bullet]):
                groups[-1].append(bullet)
            else:
                groups.append([bullet])
        return groups

    def _pieces(self, bullet: Bullet) -> list[Bullet]:
        """Cut a bullet that is longer than a page in two, at a space if it has one."""
        text = bullet.text
        if len(text) < 2 or self._fits([bullet]):
            return [bullet]
        cut = text.rfind(" ", 1, len(text) // 2) + 1 or len(text) // 2
        halves = (text[:cut].strip(), text[cut:])
        return [piece for half in halves for piece in self._pieces(replace(bullet, text=half))]

    def _fits(self, bullets: Sequence[Bullet]) -> bool:
        return self._style.at(self._least).fits(_texts(bullets), self._room)


def _texts(bullets: Sequence[Bullet]) -> list[str]:
    return [bullet.text for bullet in bullets]
