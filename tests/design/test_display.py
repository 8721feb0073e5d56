import pytest

from design.display import clean_lines, even_out


@pytest.mark.parametrize(
    "text",
    [
        "Cats purr (often), dogs don't\nBirds sing",
        "Cats purr (often), dogs don't. Birds sing.",
        "- Cats purr (often), dogs don't\r\n\r\n- Birds sing\n",
        "* **Cats** purr (often), dogs don't.\n* Birds sing.",
        "1. Cats purr (often), dogs don't\n2) Birds sing",
        "• Cats purr (often), dogs don't • Birds sing",
        "-Cats purr (often), dogs don't\n-Birds sing",
        "  Cats  purr ( often ) , dogs do n't . <n>Birds\u00a0sing .\u200b",
        "### Cats purr (often), dogs don't\n\t– Birds sing",
    ],
)
def test_every_house_style_looks_the_same(text):
    assert even_out([text], "slide") == [["Cats purr (often), dogs don't", "Birds sing"]]


@pytest.mark.parametrize(
    "line",
    [
        "-5 degrees at night",
        "3.5 million words",
        "2018. A good year",
        "42.",
        "2**10 is 1024 and 2**3 is 8",
        "p < .05 and r = .3",
        "=SUM(A1:A9)",
        "<b>markup</b> & more",
        "#hashtags stay",
        "# of bridges rose",
        "👩‍🔬 שלום עולם می‌خواهم",
    ],
)
def test_content_is_not_taken_for_style(line):
    assert clean_lines(line) == [line]


@pytest.mark.parametrize("text", ["", " \n\t", "-", "• \n•", "\u200b"])
def test_marks_alone_are_an_empty_output(text):
    assert clean_lines(text) == []


def test_prose_stays_prose_unless_another_system_writes_a_list():
    prose = "Li et al. (2007) agree. So do we."
    assert even_out([prose, "One line."], "text") == [[prose], ["One line."]]
    assert even_out([prose, "- One\n- Two"], "text") == [
        ["Li et al. (2007) agree", "So do we"],
        ["One", "Two"],
    ]
