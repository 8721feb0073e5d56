"""Writing systems: which one a character is in, and how a name in it is typeset."""

import unicodedata
from typing import NamedTuple

JOINERS = "\u200c\u200d"  # They are invisible, but Persian and Indian scripts spell with them.


class Typesetting(NamedTuple):
    language: str  # A language of the script, as babel names it.
    font: str


SCRIPTS = {
    "ARABIC": Typesetting("arabic", "Noto Naskh Arabic"),
    "ARMENIAN": Typesetting("armenian", "Noto Serif Armenian"),
    "BENGALI": Typesetting("bengali", "Noto Serif Bengali"),
    "CJK": Typesetting("chinese", "Noto Serif CJK SC"),
    "CYRILLIC": Typesetting("russian", "Noto Serif"),
    "DEVANAGARI": Typesetting("hindi", "Noto Serif Devanagari"),
    "ETHIOPIC": Typesetting("amharic", "Noto Serif Ethiopic"),
    "GEORGIAN": Typesetting("georgian", "Noto Serif Georgian"),
    "GREEK": Typesetting("greek", "Noto Serif"),
    "GUJARATI": Typesetting("gujarati", "Noto Serif Gujarati"),
    "HANGUL": Typesetting("korean", "Noto Serif CJK KR"),
    "HEBREW": Typesetting("hebrew", "Noto Serif Hebrew"),
    "HIRAGANA": Typesetting("japanese", "Noto Serif CJK JP"),
    "KANNADA": Typesetting("kannada", "Noto Serif Kannada"),
    "KATAKANA": Typesetting("japanese", "Noto Serif CJK JP"),
    "MALAYALAM": Typesetting("malayalam", "Noto Serif Malayalam"),
    "TAMIL": Typesetting("tamil", "Noto Serif Tamil"),
    "TELUGU": Typesetting("telugu", "Noto Serif Telugu"),
    "THAI": Typesetting("thai", "Noto Serif Thai"),
}


def script_of(character: str) -> str:
    """Return the first word of a character's Unicode name, which for a letter is its script."""
    return unicodedata.name(character, "").partition(" ")[0]


def is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)
