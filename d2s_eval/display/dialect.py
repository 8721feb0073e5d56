"""Markdown as we read it: CommonMark with tables and formulas, less the rules that would swallow what was written.

Raw HTML, entities and link definitions stay text. A sign that can mean something else, as in "5*3 + 2*4" or
"> 3", stays a sign.
"""

import re

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline

from d2s_eval.display.formulas import formulas

MAX_NESTING = 24  # A list counts twice: once for itself, and once for its item.
ADDRESS = re.compile(r"https?://|mailto:", re.IGNORECASE)
LETTER = r"[0-9A-Za-z\u00c0-\u052f]"  # Scripts without spaces are left out: there, emphasis touches its neighbours.
PRODUCT = re.compile(rf"(?:(?<={LETTER})|(?<=[)\]|%]))\*+(?={LETTER}|[(\[|$]|-\d)")
SIGNS = re.compile(
    r"\\\\|\\(?=\n)"  # The backslashes of a path or a command.
    r"|__[a-z]+__"  # A name in Python.
    r"|(?<=[/.\\=^{}])_+"  # Part of an address or a subscript...
    r"(?=\w)"  # ...and not the end of an emphasised sentence.
    r"|\*{4,}|(?<=/)\*+(?=[/.])"  # A masked word, or a pattern of files.
)
INTERRUPTS = ["paragraph", "blockquote"]


class Dialect(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "maxNesting": MAX_NESTING})
        self.enable(["table", "strikethrough"])
        self.disable(
            ["reference", "entity", "newline"]
        )  # Without "newline", lines keep their breaks and indents.
        self.use(formulas)
        self.inline.ruler.before("escape", "signs", _signs)
        self.block.ruler.at("table", _table, {"alt": ["paragraph"]})
        self.block.ruler.at("blockquote", _quotation, {"alt": [*INTERRUPTS, "list"]})
        self.block.ruler.at("heading", _heading, {"alt": INTERRUPTS})
        self.block.ruler.at("lheading", _underlined_heading)
        self.block.ruler.at("paragraph", _paragraph)

    def validateLink(self, url: str) -> bool:
        """Take only whole addresses for links, so that "f[i](x)" stays as it is."""
        return bool(ADDRESS.match(url))

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


def _signs(state: StateInline, silent: bool) -> bool:
    """Keep, as text, marks that CommonMark would take for emphasis or an escape."""
    found = SIGNS.match(state.src, state.pos, state.posMax)
    if not found:
        found = PRODUCT.match(state.src, state.pos, state.posMax)
        if not found or _ends_bold(state, found):
            return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True


def _ends_bold(state: StateInline, stars: re.Match[str]) -> bool:
    """Tell the second pair of stars in "**A**pple" from a power."""
    if stars[0] != "**" or state.src[stars.end()].isdigit() or not state.delimiters:
        return False
    last = state.delimiters[-1]
    return last.marker == ord("*") and last.length == 2 and last.open and not last.close


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """End a table before a row that does not fit it, whose last cells CommonMark would drop."""
    if not rules_block.table(state, start, end, True):
        return False
    columns, stop = _cells(state, start), start + 2
    while stop < end and "|" in getLine(state, stop) and columns / 2 <= _cells(state, stop) <= columns:
        stop += 1
    return rules_block.table(state, start, stop, silent)


def _cells(state: StateBlock, line: int) -> int:
    cells = escapedSplit(getLine(state, line).strip())
    return len(cells) - (not cells[0]) - (not cells[-1])


def _quotation(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_sign = re.match(r">(?:=|>>| ?[-$]?\d(?!\d*[.)] ))", getLine(state, start))
    return not is_sign and rules_block.blockquote(state, start, end, silent)


def _heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    is_sign = re.match(r"# +[a-z]|#+ *$", getLine(state, start))  # "# of errors", or a comment in code.
    return not is_sign and rules_block.heading(state, start, end, silent)


def _underlined_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take only a row of "=" for an underline. A row of "-" is drawn as a rule, as it is under a sum."""
    is_underlined = start + 1 < end and re.fullmatch(r"={3,} *", getLine(state, start + 1))
    return bool(is_underlined) and rules_block.lheading(state, start, start + 2, silent)


def _paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Keep the first line's indent, as the other lines keep theirs."""
    indent = " " * (state.sCount[start] - state.blkIndent)
    rules_block.paragraph(state, start, end, silent)
    inline = state.tokens[-2]
    inline.content = indent + inline.content
    return True
