"""Finding installed fonts for the characters that matplotlib's own font lacks."""

import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

MAIN = "DejaVu Sans"
OWN_FOLDER = "mpl-data"  # Matplotlib's other fonts are for mathematics, or draw a box for every character.


@dataclass(frozen=True)
class Fonts:
    fallbacks: list[str]
    missing: set[str]  # The characters that no font has.
    pdf_type: int

    @property
    def families(self) -> list[str]:
        return [MAIN, *self.fallbacks]


def fonts_for(text: str) -> Fonts:
    main = _characters(font_manager.findfont(MAIN))
    missing = {each for each in set(text) - main if unicodedata.category(each)[0] not in "CZ"}
    chosen: dict[str, str] = {}
    for family, path in _installed() if missing else ():
        if found := {each for each in missing if each in _characters(path)}:
            chosen[family] = path
            if not (missing := missing - found):
                break
    # A PDF's Type 42 font can hold only TrueType outlines.
    has_postscript = any(Path(path).read_bytes().find(b"CFF ", 0, 1024) > 0 for path in chosen.values())
    return Fonts(list(chosen), missing, 3 if has_postscript else 42)


@lru_cache(8)
def _characters(path: str) -> frozenset[str]:
    return frozenset(map(chr, FT2Font(path).get_charmap()))


@cache
def _installed() -> list[tuple[str, str]]:
    """List each family with the file of its regular face, sans serifs first."""
    manager = font_manager.fontManager
    # Matplotlib keeps its list on disk, and never adds the fonts that were installed since.
    for path in sorted(set(font_manager.findSystemFonts()) - {each.fname for each in manager.ttflist}):
        try:
            manager.addfont(path)
        except (OSError, RuntimeError):  # Fonts of coloured emoji, for one, cannot be drawn.
            continue
    families = {
        each.name: each.fname
        for each in sorted(manager.ttflist, key=lambda each: each.fname)
        if (each.style, each.weight) == ("normal", 400)
        and OWN_FOLDER not in each.fname
        and Path(each.fname).exists()
    }
    return sorted(
        families.items(), key=lambda each: ("Sans" not in each[0], not each[0].endswith("CJK SC"), each[0])
    )
