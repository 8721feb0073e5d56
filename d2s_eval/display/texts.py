"""A text as the HTML that a page shows."""

from functools import cache, lru_cache
from html import escape

from markdown_it.tree import SyntaxTreeNode

from d2s_eval.display.dialect import MAX_NESTING, Dialect
from d2s_eval.display.markup import SCROLLS, BriefingWriter, Writer

MAX_MARKDOWN = 100_000  # Characters.
MAX_HEADING = 150  # Characters.
PLAIN_PARTS = {"root", "paragraph", "inline", "text"}


def as_written(text: str) -> str:
    return f'<p class="text" dir="auto">{escape(text)}</p>'


def as_code(text: str) -> str:
    return f'<div class="code"><pre {SCROLLS}><code>{escape(text)}</code></pre></div>'


@lru_cache(256)  # Each rater of an item, and each of their reloads, needs it again.
def as_markdown(text: str) -> str:
    """Draw an output, a prompt, a source or a reference. A text beyond the limits is shown as written."""
    tree = _parse(text)
    return f'<div class="markdown">{Writer().children(tree) if tree else as_written(text)}</div>'


@lru_cache(64)
def as_briefing(text: str) -> str:
    """Draw instructions or a consent text. One with no Markdown in it is shown exactly as written."""
    tree = _parse(text)
    if not tree or all(node.type in PLAIN_PARTS for node in tree.walk()):
        return as_written(text)
    return f'<div class="markdown">{BriefingWriter().children(tree)}</div>'


def parts_of(text: str) -> set[str]:
    """Name what Markdown would draw in a text beyond its paragraphs, such as "table", "fence" and "formula"."""
    tree = _parse(text)
    return {node.type for node in tree.walk()} - PLAIN_PARTS if tree else set()


def fits_a_heading(text: str) -> bool:
    return len(text) <= MAX_HEADING and "\n" not in text


def _parse(text: str) -> SyntaxTreeNode | None:
    """Parse a text, unless it is too long, or nests so deeply that the parser would drop the rest of it."""
    if len(text) > MAX_MARKDOWN:
        return None
    tokens = _dialect().parse(text)
    pending = list(tokens)
    while pending:
        token = pending.pop()
        if token.level >= MAX_NESTING - 1:
            return None
        pending += token.children or ()
    return SyntaxTreeNode(tokens)


@cache
def _dialect() -> Dialect:
    parser = Dialect()
    parser.parse("a")  # The parser compiles its rules on first use, which two threads must not do at once.
    return parser
