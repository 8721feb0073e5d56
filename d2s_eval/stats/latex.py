"""A report's tables as LaTeX. They need only the booktabs package, and compile with pdflatex."""

import re
import unicodedata

from d2s_eval.stats.blocks import Report, Table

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
_LONGEST_CELL = 200  # TeX cannot measure a box wider than about five metres.


def latex_tables(report: Report, *, details: bool = False) -> str:
    """Typeset the tables. Those of many systems' single pairs would overflow a page, and need `details`."""
    report = report if details else report.abridged()
    tables = [block for section in report.sections for block in section.blocks if isinstance(block, Table)]
    # LaTeX can hold only so many floats that wait for a page.
    batches = ["\n\n".join(map(_table, tables[start : start + 10])) for start in range(0, len(tables), 10)]
    return "% Needs \\usepackage{booktabs}\n\n" + "\n\n\\clearpage\n\n".join(batches) + "\n"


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
    return re.sub("-(?=-)", "-{}", "".join(map(_character, text)))  # Or "--" would become a dash.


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
