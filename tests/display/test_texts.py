"""Markdown is drawn safely, and loses nothing that was written."""

import re
import time
import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from d2s_eval.display.mathml import ATTRIBUTES, ELEMENTS
from d2s_eval.display.texts import MAX_MARKDOWN, as_briefing, as_markdown, as_written

TAGS = {
    *("div", "p", "span", "h3", "em", "strong", "s", "blockquote", "hr", "ul", "ol", "li", "pre", "code"),
    *("small", "table", "thead", "tbody", "tr", "th", "td", "math"),
}
MARKS = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "    ",
        "\t",
        "- ",
        "* ",
        "+ ",
        "1. ",
        "7) ",
        "> ",
        "# ",
        "---",
        "===",
        "~~",
    ),
    *(
        "*",
        "**",
        "_",
        "`",
        "```",
        "\\",
        "|",
        "\n|-|:-:|\n",
        "[",
        "]",
        "](https://a.test/",
        ")",
        "![",
        "]: ",
        '"',
    ),
    *(
        "<",
        ">",
        "<script>",
        "<img src=x onerror=y>",
        "<!--",
        "&amp;",
        "&#x3C;",
        "](javascript:x)",
        "<https://b.test>",
    ),
    *(
        "$",
        "$$",
        "\\(",
        "\\)",
        "\\[",
        "\\]",
        "{",
        "}",
        "^",
        "%",
        "&",
        "\\\\",
        "\\frac",
        "\\text{",
        "\\phantom{",
    ),
    *("\\href{", "\\color{", "\\label{", "\\style{", "\\begin{aligned}", "\\end{aligned}", "\\boxed{"),
]
characters = st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"])
pieces = st.lists(st.sampled_from(MARKS) | st.none() | st.text(characters, max_size=2), max_size=14)
wrappers = st.sampled_from(
    ["%s", "$%s$", "$$\n%s\n$$", "\\(%s\\)", "|a|b|\n|-|-|\n|%s|", "[%s](https://c.test)", "- %s"]
)


def drawn(text, draw=as_markdown):
    return html.fragment_fromstring(draw(text), create_parent="div")


def texts_of(text, path, draw=as_markdown):
    return [each.text_content() for each in drawn(text, draw).xpath(path)]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.tuples(wrappers, pieces), min_size=1, max_size=3))
def test_any_text_is_drawn_safely_and_keeps_all_its_words(parts):
    numbers = iter(range(100, 200))
    text = "\n".join(
        wrapper % "".join(f" Ж{next(numbers)}ж" if piece is None else piece for piece in part)
        for wrapper, part in parts
    )
    page = drawn(text)
    for element in page.iter():
        assert element.tag in TAGS | ELEMENTS
        assert set(element.attrib) <= {"class", "dir", "tabindex", "display", "lspace", "rspace", *ATTRIBUTES}
    shown = unicodedata.normalize("NFKC", page.text_content())
    words = Counter(re.findall(r"Ж\d+ж", text))
    if not page.xpath("//math"):  # A formula may set a word's letters apart, as an exponent does.
        assert not words - Counter(re.findall(r"Ж\d+ж", shown))
    assert not Counter("".join(words)) - Counter(shown)


@pytest.mark.parametrize(
    "text",
    [
        "It costs $5 and $6, or $5-$10, or US$7 and CA$ 9.",
        "Pay 5$ or 6$. Fares are $3 (or 4$) and $ 5 = $ 5.",
        "3 pears * $4/pear = $<<3*4=12>>12, and $<<2*6=12>>12",
        "一个是$5，另一个是6$。",
        "Copy $HOME/$USER to a place that is $$ or $$$.",
        "2**3 + 4**2, and 3*sqrt(2) or (-1)*(3 - 0) + x*y",
        "Call __init__ on snake_case_name in \\\\host\\share, with src/**/*.py.",
        "<b>Bold</b> <!-- aside --> &amp; &lt; <script>alert(1)</script>",
        "[1]: https://a.test/notes",
        "Use f[i](x) and [this](javascript:alert(1)).",
        "# of errors\n> 3 means good\n>= 4 is better",
        "def f(x):\n    if x:\n        return 1\n  done \\\nnext",
    ],
)
def test_signs_that_mean_something_else_stay_as_written(text):
    assert texts_of(text, "div/*") == [text]
    assert as_briefing(text) == as_written(text)


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("42. That is all", ["42."]),
        ("1) Heat\n3) Stir\n3) Serve", ["1)", "3)", "3)"]),
        ("- 4 degrees\n- 6 degrees", ["-", "-"]),
        ("+ means good\n- means bad", ["+", "-"]),
        ("* required", ["*"]),
        ("- Cats\n- Dogs\n  * Pugs", ["•", "•", "•"]),
    ],
)
def test_a_lists_items_keep_their_own_numbers_and_signs(text, marks):
    assert [mark.strip() for mark in texts_of(text, "//li/span")] == marks


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        ("**A**pple, *very* **5*3** 这是**重点**了", "//strong|//em", ["A", "very", "5*3", "重点"]),
        ("_So._ And __all of it__", "//strong|//em", ["So.", "all of it"]),
        ("## Plan\nTitle\n===", "//h3", ["Plan", "Title"]),
        (
            "```python now\nif a:\n    b = '$x$'\n```",
            "//small|//pre",
            ["python now", "if a:\n    b = '$x$'\n"],
        ),
        ("def f():\n\n    return 1\n", "//pre", ["    return 1\n"]),
        ("| a | b |\n|:-|-:|\n| 1 | 2 |\nAfter", "//td[@class='right']|//p", ["2", "After"]),
        ("| a | b |\n|-|-|\n| 1 | 2 |\n| 3 | 4 | 5 |", "//td|//p", ["1", "2", "| 3 | 4 | 5 |"]),
        ('[Docs](https://a.test/x_y "Read")', "//p", ["Docs (https://a.test/x_y) “Read”"]),
        ("![A cat](https://a.test/c.png)", "//p", ["Image: A cat (https://a.test/c.png)"]),
        ("dp\\[i\\] and \\[1\\], 2 \\* 3", "//p", ["dp[i] and [1], 2 * 3"]),
    ],
)
def test_markdown_is_drawn(text, path, expected):
    assert texts_of(text, path) == expected


@pytest.mark.parametrize(
    ("text", "path", "expected"),
    [
        ("For $5, $x^2$ and the $n$th", "//math[@display='inline']", ["x2", "n"]),
        ("So \\( a_i * b_i \\) and $ y_1 $.", "//math[@display='inline']", ["ai*bi", "y1"]),
        ("Then $$\\frac{1}{2}$$ is it", "//math[@display='block']//mfrac/*", ["1", "2"]),
        ("Sum:\n\\[\na\n+ b\n\\]\nDone", "//math[@display='block']|//p", ["Sum:", "a+b", "Done"]),
        ("1. Step\n   $$\n   a\n   - b\n   $$", "//li//math", ["a−b"]),
        ("$$\\begin{aligned} a &= 1 \\\\ b &= 2 \\end{aligned}$$", "//mtr", ["a=1", "b=2"]),
        ("$$a = 1 \\\\ b = 2$$", "//mtr", ["a=1", "b=2"]),
        ("$a = -b + \\frac{c+d}{2}$", "//math/mrow", ["a=", "−b+", "c+d2"]),
        ("$p = 50% + q$", "//math", ["p=50%+q"]),
        ("$\\text{<b>x</b>} < 1$", "//mtext", ["<b>x</b>"]),
        ("Answer: \\boxed{280}.", "//menclose", ["280"]),
    ],
)
def test_formulas_are_drawn_as_mathml(text, path, expected):
    assert [each.replace("∗", "*") for each in texts_of(text, path)] == expected


@pytest.mark.parametrize(
    "latex",
    [
        "x^",
        "\\unknown{x}",
        "a\\phantom{b}",
        "\\color{white} x",
        "\\href{https://a.test}{x}",
        "\\rlap{a}b",
        "\\def\\a{xx}\\a\\a",
        "\\sqrt{" * 50 + "x" + "}" * 50,
    ],
)
def test_a_formula_that_cannot_be_drawn_faithfully_is_shown_as_written(latex):
    assert texts_of(f"See ${latex}$.", "//code") == [f"${latex}$"]


@pytest.mark.parametrize(
    "text",
    ["> " * 30 + "deep", "- " * 15 + "deep", "*a " * 40 + "b* " * 40, "**a** " * (MAX_MARKDOWN // 6 + 1)],
    ids=["quotations", "lists", "emphasis", "length"],
)
def test_a_text_beyond_the_limits_is_shown_as_written(text):
    assert texts_of(text, "div/*") == [text]


def test_a_text_that_loops_is_drawn_in_good_time():
    started = time.process_time()
    for piece in ("$a ", "\\(", "$$\n", "[", "*a", "|a|b|\n|-|-|\n|\n", "\\begin{align}\n"):
        as_markdown(piece * (8_000 // len(piece)))
    assert time.process_time() - started < 5


def test_only_a_researchers_links_lead_out_and_they_do_not_tell_the_raters_address():
    text = "See [the notice](https://a.test/n), <mailto:a@b.test> and ![a logo](https://a.test/l.png)."
    assert not drawn(text).xpath("//a|//img")
    page = drawn(text, as_briefing)
    assert [(link.get("href"), link.get("rel")) for link in page.xpath("//a|//img")] == [
        ("https://a.test/n", "noreferrer"),
        ("mailto:a@b.test", "noreferrer"),
    ]


def test_instructions_keep_their_line_breaks_beside_markdown():
    assert texts_of("Be **fair**.\nTake your time.\n  Rest.", "//p", as_briefing) == [
        "Be fair.\nTake your time.\n  Rest."
    ]
