"""LaTeX formulas as MathML, which browsers draw with no script, font or style from elsewhere."""

import re
import unicodedata
from collections import Counter
from html import escape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

MAX_FORMULA = 2_000  # Characters.
MAX_DEPTH = 40  # Elements within elements.

ELEMENTS = {
    *(
        "mi",
        "mn",
        "mo",
        "mtext",
        "mspace",
        "mrow",
        "mstyle",
        "mpadded",
        "menclose",
        "mfrac",
        "msqrt",
        "mroot",
    ),
    *("msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"),
}
# No attribute may colour, hide, enlarge or move a part, so the others are left off.
ATTRIBUTES = {
    **dict.fromkeys(
        ("accent", "accentunder", "displaystyle", "fence", "movablelimits", "stretchy"), "true|false"
    ),
    **dict.fromkeys(("columnalign", "form", "mathvariant", "notation"), "[a-z -]+"),
    **dict.fromkeys(("linethickness", "maxsize", "minsize", "width"), r"0|[0-2](\.\d+)?em"),
    "scriptlevel": "[01]",
}
# Macros can grow without bound, and the laps print one part over another.
REFUSED = re.compile(
    r"\\(?:(?:re)?new[a-z]+|providecommand|def|DeclareMathOperator|(?:math)?[clr]lap)(?![a-zA-Z])"
)
# What the converter needs to be told otherwise.
REWRITES = (
    (r"(?<!\\)%", r"\\%"),  # A system means "per cent" by it, and a comment would vanish.
    (r"\\(begin|end)\{(?:align|aligned|eqnarray)\*?\}", r"\\\1{align*}"),
    (r"\\(begin|end)\{(?:gather|gathered|multline)\*?\}", r"\\\1{matrix}"),
    (r"\\\\\[[\d.]+(?:pt|em|ex|mm)\]", r"\\\\"),
    (r"\\hspace\{[\d.]+(?:pt|em|ex|mm|cm)\}", r"\\quad "),
    (r"\\not\s*=", r"\\neq "),
)
BREAKS = set("=+−<>≤≥≈≠→×,")
SIGNS = set("±∓·:;")  # The converter takes these for letters, which get no space around them.
COMMANDS = re.compile(r"\\begin\{array\}\{[lcr| ]*\}|\\(?:begin|end)\{[a-zA-Z]+\*?\}|\\[a-zA-Z]+|\\.")


class _Undrawable(Exception):
    """The formula would not be drawn faithfully."""


def to_mathml(latex: str, *, is_block: bool) -> str | None:
    """Convert a formula. Return None if it is too large, is not understood, or would lose a letter, digit or sign."""
    if len(latex) > MAX_FORMULA or REFUSED.search(latex):
        return None
    for pattern, replacement in REWRITES:
        latex = re.sub(pattern, replacement, latex)
    if r"\\" in latex and not re.search(r"\\begin|\\substack", latex):  # Browsers break lines only in tables.
        latex = (
            rf"\begin{{align*}}{latex}\end{{align*}}"
            if "&" in latex
            else rf"\begin{{matrix}}{latex}\end{{matrix}}"
        )
    display = "block" if is_block else "inline"
    try:
        (row,) = convert_to_element(latex, display=display)
        markup = "".join(_markup(part, depth=1) for part in ([row] if is_block else _breakable_parts(row)))
        drawn = "".join(_text(element) for element in row.iter())
    except Exception:  # On bad LaTeX, the converter raises errors of every type.
        return None
    if not drawn.strip() or _symbols(COMMANDS.sub(" ", latex)) - _symbols(drawn):
        return None
    return f'<math display="{display}">{markup}</math>'


def _breakable_parts(row: Element) -> list[Element]:
    """Cut a formula after its outermost signs, where the style sheet lets a line break."""
    parts = [Element("mrow")]
    for element in row:
        if len(parts[-1]) > 1 and _text(parts[-1][-1]) in BREAKS:
            parts.append(Element("mrow"))
        parts[-1].append(element)
    return parts


def _markup(element: Element, depth: int) -> str:
    """Write an element out. The converter's own writer does not escape text."""
    text = _text(element)
    is_unknown_command = re.search(r"\\[a-zA-Z]", text)
    if element.tag not in ELEMENTS or depth > MAX_DEPTH or is_unknown_command or element.get("linebreak"):
        raise _Undrawable
    attributes = "".join(
        f' {name}="{value}"'
        for name, value in element.attrib.items()
        if name in ATTRIBUTES and re.fullmatch(ATTRIBUTES[name], value)
    )
    tag = "mo" if element.tag == "mi" and text in SIGNS else element.tag
    if tag == "mi" and len(text) > 1:
        attributes += ' class="function"'
    if tag == "mo" and text in ("|", "‖"):
        attributes += ' lspace="0" rspace="0"'
    if tag == "mo" and text == "\u2015":  # The converter's bar does not stretch over what it covers.
        text = "\u203e"
    children = "".join(_markup(child, depth + 1) for child in element)
    return f"<{tag}{attributes}>{escape(text)}{children}</{tag}>"


def _text(element: Element) -> str:
    text = re.sub(r"\\([$%&#_])", r"\1", element.text or "")
    return re.sub(r"&#x([0-9A-Fa-f]{4,5});", lambda code: chr(int(code[1], 16)), text).encode().decode()


def _symbols(text: str) -> Counter[str]:
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    return Counter(character for character in plain if character.isalnum() or character in "+-=<>")
