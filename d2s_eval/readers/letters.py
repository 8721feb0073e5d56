"""Letters that a PDF holds as one glyph for several, or as several glyphs for one."""

import unicodedata

LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# Each accent that stands alone, with its combining form.
ACCENTS = dict(
    zip(
        "´`¨ˆ˜¸ˇ˘˙˚˝¯",
        "\u0301\u0300\u0308\u0302\u0303\u0327\u030c\u0306\u0307\u030a\u030b\u0304",
        strict=True,
    )
)


def accented(letter: str, accent: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i") + ACCENTS[accent])
