"""Parsed Markdown as HTML. Every tag and attribute is written here, and all text is escaped."""

from collections.abc import Iterator
from html import escape

from markdown_it.tree import SyntaxTreeNode

from d2s_eval.display.mathml import to_mathml

SCROLLS = 'tabindex="0"'  # So that the keyboard can scroll what is too wide.
PLAIN_TAGS = {"em", "strong", "s", "thead", "tbody", "tr"}


class Writer:
    """Writes HTML for what a system wrote, where a link leads nowhere."""

    heading = "h3"  # All levels share a tag, and so cannot upset the page's own outline.

    def children(self, node: SyntaxTreeNode) -> str:
        return "".join(map(self.write, node.children))

    def write(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "text" | "text_special":
                return escape(node.content)
            case "inline":
                return self.children(node)
            case "paragraph":
                return f'<p class="text" dir="auto">{self.children(node)}</p>\n'
            case "heading":
                return (
                    f'<{self.heading} class="{node.tag}" dir="auto">{self.children(node)}</{self.heading}>\n'
                )
            case "blockquote":
                return f'<blockquote dir="auto">{self.children(node)}</blockquote>\n'
            case "hr":
                return "<hr>\n"
            case "bullet_list" | "ordered_list":
                return f'<{node.tag} dir="auto">{"".join(self._items(node))}</{node.tag}>\n'
            case "code_inline":
                return f"<code>{escape(node.content)}</code>"
            case "fence":
                return _code(node.content, node.info.strip())
            case "code_block":  # Its indent may be that of code whose first lines stand in a paragraph.
                return _code("".join(f"    {line}" for line in node.content.splitlines(keepends=True)), "")
            case "table":
                return f'<div class="table" {SCROLLS}><table dir="auto">{self.children(node)}</table></div>\n'
            case "th" | "td":
                alignment = str(node.attrs.get("style", "start")).removeprefix("text-align:")
                return f'<{node.tag} class="{alignment}">{self.children(node)}</{node.tag}>\n'
            case "formula":
                return _formula(node)
            case "link":
                return self.link(node)
            case "image":
                return f'<span class="link">Image: {self.children(node)}</span>{_address(node, "src")}'
            case kind if kind in PLAIN_TAGS:
                return f"<{kind}>{self.children(node)}</{kind}>"
        raise ValueError(f"Markdown's “{node.type}” has no HTML.")

    def link(self, node: SyntaxTreeNode) -> str:
        address = "" if node.markup == "autolink" else _address(node, "href")
        return f'<span class="link">{self.children(node)}</span>{address}'

    def _items(self, node: SyntaxTreeNode) -> Iterator[str]:
        """Write each item's own number or sign. Only the marks of what is surely a list become bullets."""
        texts = (
            next((each.content for each in item.walk() if each.type == "inline"), "")
            for item in node.children
        )
        may_be_signs = node.markup == "+" or (
            node.markup == "-" and any(text[:1].isdigit() for text in texts)
        )
        has_bullets = (
            node.type == "bullet_list" and not may_be_signs and (len(node.children) > 1 or node.level > 0)
        )
        for item in node.children:
            mark = "•" if has_bullets else item.info + item.markup
            yield f'<li><span class="mark">{escape(mark)} </span><div>{self.children(item)}</div></li>\n'


class BriefingWriter(Writer):
    """Writes HTML for what a researcher wrote, where a link opens in a new tab."""

    heading = "h2"

    def link(self, node: SyntaxTreeNode) -> str:
        if not node.children:
            return super().link(node)
        # The page's own address is the rater's credential, so it is not passed on.
        address = escape(str(node.attrs["href"]))
        return f'<a href="{address}" target="_blank" rel="noreferrer">{self.children(node)}</a>{_title(node)}'


def _code(code: str, label: str) -> str:
    caption = f"<small>{escape(label)}</small>\n" if label else ""
    return f'<div class="code">{caption}<pre {SCROLLS}><code>{escape(code)}</code></pre></div>\n'


def _formula(node: SyntaxTreeNode) -> str:
    is_block = node.meta["is_block"]
    drawn = to_mathml(node.content, is_block=is_block) or f'<code class="latex">{escape(node.markup)}</code>'
    return f'<span class="formula" {SCROLLS}>{drawn}</span>' if is_block else drawn


def _address(node: SyntaxTreeNode, attribute: str) -> str:
    return f' <span class="address">({escape(str(node.attrs[attribute]))})</span>{_title(node)}'


def _title(node: SyntaxTreeNode) -> str:
    return f" “{escape(str(node.attrs['title']))}”" if "title" in node.attrs else ""
