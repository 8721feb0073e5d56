"""A report's tables as LaTeX. They need only the booktabs package, and LuaLaTeX for names in other scripts."""

import re
import unicodedata
from itertools import groupby

from d2s_eval.stats.blocks import Report, Table
from d2s_eval.stats.scripts import JOINERS, SCRIPTS, is_right_to_left, script_of

_COMMANDS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    # A bracket or star that opens a row would be read as an argument of the line break before it.
    **{character: f"{{{character}}}" for character in "[]*"},
    **{character: f"${character}$" for character in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': "''",
    "`": "{`}",
    "−": "$-$",
    "×": r"$\times$",
    "α": r"$\alpha$",
    "ε": r"$\varepsilon$",
    "κ": r"$\kappa$",
    "ρ": r"$\rho$",
}
# What LaTeX's default font encoding can set beyond ASCII.
_LETTERS = set("–—‘’“”…ßæÆøØœŒłŁ")
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_NEGATIVE = re.compile(r"(?<![\w-])-(?=\.?\d)")
_REST_OF_NAME = re.compile(r"\S*( \d\S*)*")  # The end of its last word, and any number after that.
_LONGEST_CELL = 200  # TeX cannot measure a box wider than about five metres.
_NEEDS = "% Needs \\usepackage{booktabs}"
# It gives its first argument, the text, where the engine knows Unicode, and otherwise the second.
_OTHER_SCRIPT = (
    r"\ProvideDocumentCommand{\otherscript}{mm}{\ifdefined\Umathcode#1\else"
    r"\PackageWarning{d2s-eval}{A name needs LuaLaTeX: see the top of the tables}#2\fi}"
)


def latex_tables(report: Report, *, details: bool = False) -> str:
    """Typeset the tables. Those of many systems' single pairs would overflow a page, and need `details`."""
    report = report if details else report.abridged()
    tables = [block for section in report.sections for block in section.blocks if isinstance(block, Table)]
    # LaTeX can hold only so many floats that wait for a page.
    batches = ["\n\n".join(map(_table, tables[start : start + 10])) for start in range(0, len(tables), 10)]
    body = "\n\n\\clearpage\n\n".join(batches)
    return f"{_head(body)}\n\n{body}\n"


def _head(body: str) -> str:
    """Say what the preamble needs. With these lines, babel chooses the font and the direction of each script."""
    if r"\otherscript{" not in body:
        return _NEEDS
    preamble = [r"\usepackage[english,bidi=basic]{babel}", r"\tracinglostchars=3"]
    for language, font in sorted({SCRIPTS[name] for name in map(script_of, set(body)) if name in SCRIPTS}):
        preamble += [
            rf"\babelprovide[onchar=ids fonts]{{{language}}}",
            rf"\babelfont[{language}]{{rm}}[Renderer=HarfBuzz]{{{font}}}",
        ]
    advice = (
        "% Some names are in other scripts. Compile with LuaLaTeX, and put these lines in the preamble too:"
    )
    return "\n".join([_NEEDS, advice, *(f"%   {line}" for line in preamble), _OTHER_SCRIPT])


def _table(table: Table) -> str:
    alignment = "l" * table.text_columns + "r" * (len(table.header) - table.text_columns)
    if "r" not in alignment:  # A table of sentences has to wrap to fit the page.
        lengths = [
            min(40, max(map(len, column))) + 4 for column in zip(table.header, *table.rows, strict=True)
        ]
        alignment = "".join(rf"p{{{0.88 * length / sum(lengths):.3f}\linewidth}}" for length in lengths)

    def line(cells: list[str]) -> str:
        return " & ".join(_escape(cell) for cell in cells) + r" \\"

    words = table.text_columns
    rows = [[*row[:words], *(_NEGATIVE.sub("−", cell) for cell in row[words:])] for row in table.rows]
    return "\n".join(
        [
            r"\begin{table}[htbp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{_escape(table.caption)}}}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            line(list(table.header)),
            r"\midrule",
            *map(line, rows),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _escape(text: str) -> str:
    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if len(text) > _LONGEST_CELL:
        text = text[:_LONGEST_CELL] + "…"
    escaped = "".join(_run("".join(run)) for _, run in groupby(text, _is_wording))
    return re.sub("-(?=-)", "-{}", escaped)  # Or "--" would become a dash.


def _is_wording(character: str) -> bool:
    """Tell whether a character can be part of a word or phrase that is set as it is, with no command in it."""
    if character.isascii():
        return character.isalnum() or character in " -.,:"
    return character in JOINERS or unicodedata.category(character)[0] in "LMNP"


def _run(text: str) -> str:
    """Escape some words. Any that pdflatex cannot set are kept whole, beside what it will print in their place."""
    plain = "".join(map(_character, text))
    unknown = [place for place, character in enumerate(text) if _is_unknown(character)]
    if not unknown or not _is_wording(text[0]):
        return plain
    start = text.rfind(" ", 0, unknown[0]) + 1
    end = len(text) - len(_REST_OF_NAME.sub("", text[unknown[-1] :], count=1))
    before, words, after = (
        "".join(map(_character, part)) for part in (text[:start], text[start:end], text[end:])
    )
    kept = text[start:end]
    if is_right_to_left(kept):  # In a box, it cannot change places with its neighbours.
        kept = rf"\mbox{{{kept}}}"
    return rf"{before}\otherscript{{{kept}}}{{{words}}}{after}"


def _is_unknown(character: str) -> bool:
    return _character(character).startswith("{[}U+")


def _character(character: str) -> str:
    if character in _COMMANDS:
        return _COMMANDS[character]
    if " " <= character <= "~" or character in _LETTERS:
        return character
    parts = unicodedata.normalize("NFD", character)
    base, accent = parts[0], parts[1:]
    if base.isascii() and base.isalpha() and accent in _ACCENTS:
        return f"\\{_ACCENTS[accent]}{{{base}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"
