"""Finding the formulas in Markdown, and telling them from prices and escaped brackets."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from d2s_eval.display.mathml import MAX_FORMULA

# The group "latex" is what is converted. None holds its own opening mark, so a search ends at the next one.
DOUBLE_DOLLARS = re.compile(r"(?<!\$)\$\$(?P<latex>(?:\\.|[^\\$`])+)\$\$(?![\d$])", re.DOTALL)
DOLLARS = re.compile(r"(?<![A-Za-z\d$])\$(?P<latex>(?:\\.|[^\\$`\n])+)\$(?=(?:th|s)\b|[^A-Za-z\d$]|$)")
PARENTHESES = re.compile(r"\\\((?P<latex>(?:\\[^()]|[^\\`])+)\\\)")
BRACKETS = re.compile(r"(?<![A-Za-z\d\]])\\\[(?P<latex>(?:\\[^\[\]]|[^\\`])+)\\\]")
ENVIRONMENT = re.compile(
    r"(?P<latex>\\begin\{(?P<name>(?:align|equation|gather|eqnarray|multline)\*?)\}.*?\\end\{(?P=name)\})",
    re.DOTALL,
)
BOXED = re.compile(
    r"(?P<latex>\\boxed\{(?:[^{}]|\{[^{}]*\})+\})"
)  # Answers often have it outside any formula.
CHINESE_OR_JAPANESE = re.compile(r"[\u3000-\u9fff\uff00-\uffef]")  # Their prose has no spaces.
BLOCKS = (DOUBLE_DOLLARS, BRACKETS, ENVIRONMENT)
INLINES = (DOLLARS, PARENTHESES, BOXED)


def formulas(parser: MarkdownIt) -> None:
    """Add the rules that make "formula" tokens, whose `markup` is the whole formula as it was written."""
    parser.inline.ruler.before("escape", "formula", _within_a_line)
    parser.block.ruler.before("table", "formula", _on_its_own_lines, {"alt": ["paragraph"]})


def _within_a_line(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] not in "$\\":
        return False
    found = _find(state.src, state.pos, state.posMax, (*BLOCKS, *INLINES))
    if not found:
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup, token.meta = found["latex"], found[0], {"is_block": found.re in BLOCKS}
    state.pos = found.end()
    return True


def _on_its_own_lines(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Take a formula's lines together, before one that starts with "+" or "-" can be taken for a list."""
    first = state.bMarks[start] + state.tShift[start]
    if state.is_code_block(start) or not (found := _find(state.src, first, len(state.src), BLOCKS)):
        return False
    stop = start + found[0].count("\n") + 1
    if stop > end or any(map(state.isEmpty, range(start, stop))):
        return False
    text = state.getLines(start, stop, state.blkIndent, False).strip()  # Without the marks of a quotation.
    found = _find(text, 0, len(text), BLOCKS)
    if not found or found.end() < len(text):
        return False
    if not silent:
        token = state.push("formula", "math", 0)
        token.content, token.markup, token.meta = found["latex"], found[0], {"is_block": True}
        state.line = stop
    return True


def _find(text: str, start: int, end: int, patterns: tuple[re.Pattern[str], ...]) -> re.Match[str] | None:
    matches = (pattern.match(text, start, min(end, start + MAX_FORMULA)) for pattern in patterns)
    return next((match for match in matches if match and _is_formula(match)), None)


def _is_formula(found: re.Match[str]) -> bool:
    latex = found["latex"]
    has_notation = bool(re.search(r"\\[a-zA-Z]|[\^_=]", latex))
    if found.re is BRACKETS:  # "\[1\]" is a citation with its brackets escaped.
        return has_notation or latex[0].isspace() or "+" in latex
    if found.re is PARENTHESES:
        return has_notation or not _is_prose(latex)
    if found.re is DOLLARS:
        if latex[0].isspace() != latex[-1].isspace():  # "$5 and $ 6"
            return False
        if latex[0].isspace():  # "$ x^2 $" is a formula, but "$ 5 = $ 5" is not.
            is_price = re.match(r" ?\d", found.string[found.end() : found.end() + 2])
            return not is_price and (has_notation or bool(re.fullmatch(r" [a-zA-Z] ", latex)))
        if latex[-1] in "(/=,:-" and "\\" not in latex:  # "$5/$.50"
            return False
    return has_notation or not _is_prose(latex)


def _is_prose(latex: str) -> bool:
    has_words = " " in latex and re.search(r"(?<![^\s(])[^\W\d]{2,}(?!\S)", latex)
    return bool(CHINESE_OR_JAPANESE.search(latex) or (has_words and "+" not in latex))
