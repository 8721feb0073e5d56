"""A report as HTML, without Django. It is built as a tree, so every text in it is escaped."""

import base64
from collections.abc import Mapping
from typing import assert_never
from xml.etree.ElementTree import Element, SubElement, tostring

from d2s_eval.stats.blocks import Block, Figure, Heading, Notice, Paragraph, Quote, Report, Table, Verdicts

# Colours and type are the notebook's own, so that its light and dark themes both work.
STYLE = """
.d2s-report { max-width: 56rem; line-height: 1.5; overflow-wrap: break-word; }
.d2s-report summary { cursor: pointer; font-weight: bold; margin: 0.75em 0; }
.d2s-report .table { overflow-x: auto; margin: 1em 0; }
.d2s-report table { border-collapse: collapse; table-layout: auto; margin: 0; min-width: min(100%, 28rem); }
.d2s-report th, .d2s-report td { padding: 0.25em 0.75em; border-bottom: 1px solid #8884; }
.d2s-report figure { margin: 1em 0; }
.d2s-report img { max-width: 100%; background: white; }
.d2s-report blockquote { white-space: pre-wrap; }
"""
# The last two stop Jupyter from setting a name that holds dollar signs as mathematics.
CLASSES = "d2s-report tex2jax_ignore mathjax_ignore"


def report_fragment(report: Report, figures: Mapping[str, bytes]) -> str:
    """Lay a report out for a notebook's cell, with its details folded. `figures` are SVG, by name."""
    return tostring(_report(report, figures, unfolded=False), encoding="unicode", method="html")


def report_page(title: str, report: Report, figures: Mapping[str, bytes]) -> str:
    """Lay a report out as one page, which asks the network for nothing."""
    page = Element("html", lang="en")
    head, body = (
        SubElement(page, "head"),
        SubElement(page, "body", style="font-family: system-ui, sans-serif"),
    )
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    _add(head, "title", title)
    _add(body, "h1", title)
    body.append(_report(report, figures, unfolded=True))
    return "<!doctype html>\n" + tostring(page, encoding="unicode", method="html")


def _report(report: Report, figures: Mapping[str, bytes], *, unfolded: bool) -> Element:
    root = Element("div", {"class": CLASSES})
    _add(root, "style", STYLE)
    for section in report.sections:
        is_folded = section.long or (section.detail and not unfolded)
        box, title = ("details", "summary") if is_folded else ("section", "h2")
        parent = SubElement(root, box)
        _add(parent, title, section.title)
        for block in section.blocks:
            _add_block(parent, block, figures)
    return root


def _add_block(parent: Element, block: Block, figures: Mapping[str, bytes]) -> None:
    match block:
        case Heading():
            _add(parent, "h3", block.text)
        case Notice():
            _add(parent, "p", block.text, style="border-left: 4px solid #d97706; padding-left: 0.75em")
        case Paragraph():
            _add(parent, "p", block.text)
        case Quote():
            _add(parent, "h3", block.title)
            _add(parent, "blockquote", block.text)
        case Verdicts():
            entries = SubElement(parent, "ul")
            for verdict in block.items:
                _add(SubElement(entries, "li"), "strong", verdict.headline).tail = f" {verdict.detail}"
        case Table():
            _add_table(SubElement(parent, "div", {"class": "table"}), block)
        case Figure():
            figure = SubElement(parent, "figure")
            source = f"data:image/svg+xml;base64,{base64.b64encode(figures[block.name]).decode()}"
            SubElement(figure, "img", src=source, alt=block.alt)
            _add(figure, "figcaption", block.caption)
        case _:
            assert_never(block)


def _add_table(parent: Element, block: Table) -> None:
    table = SubElement(parent, "table")
    _add(table, "caption", block.caption, style="caption-side: top; text-align: left; font-style: italic")
    for part, tag, rows in (("thead", "th", [block.header]), ("tbody", "td", block.rows)):
        group = SubElement(table, part)
        for row in rows:
            line = SubElement(group, "tr")
            for place, cell in enumerate(row):
                _add(
                    line, tag, cell, style=f"text-align: {'left' if place < block.text_columns else 'right'}"
                )


def _add(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    element.text = text
    return element
