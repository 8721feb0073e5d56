import pytest

from d2s_eval.design.scales import scale_values
from d2s_eval.design.slides import lay_out, split_lines, statements
from d2s_eval.design.style import find_giveaways


def drawn(text):
    """The slide as a rater sees it, with @ for our own bullet."""
    return "\n".join(
        f"{line.indent}{'@ ' if line.has_bullet else ''}{line.text}" for line in lay_out(split_lines(text))
    )


@pytest.mark.parametrize("mark", ["", "- ", "* ", "– ", "•", "• ", "\uf0b7\t", "·  "])
def test_a_lists_marks_are_drawn_as_our_bullet(mark):
    assert drawn(f"{mark}Cats purr.\r\n{mark}A bird sings") == "@ Cats purr.\n@ A bird sings"


def test_each_level_of_a_list_keeps_its_indent():
    assert drawn("Pets\n* Cats\n    - purr\n\n* Dogs") == "@ Pets\n@ Cats\n    @ purr\n\n@ Dogs"


@pytest.mark.parametrize(
    "line",
    [
        "Avg. F1 of 0.9; std. dev. 0.1",
        "-5 degrees",
        "5 N•m of torque",
        "**Bold** ( and ) spaced .",
        "a <n> b",
        "●●○ stars",
    ],
)
def test_a_line_stays_one_line_with_all_its_characters(line):
    assert drawn(line) == f"@ {line}"


@pytest.mark.parametrize(
    "text",
    [
        "- 4 degrees",
        "- log p",
        "- 4 degrees\n- 7 degrees",
        "- Cold nights\n- 4 degrees",
        "- $3 a share\n- costs",
        "- .5 points\n- losses",
        "- x + y\n- losses",
        "− loss\n− cost",
        "+ quick\n+ small",
        "+ quick\n- costly",
        "■ done\n□ to do",
        "42. That is six times seven.",
        "1. Heat oil.\n2) Add water.",
        "```diff\n- old line\n- older line\n  kept\n```",
    ],
)
def test_a_mark_that_could_be_a_sign_or_a_number_is_left_as_written(text):
    assert drawn(text) == text


def test_statements_are_the_lines_that_hold_something():
    assert statements("- Et al. agree.\n\n  - So do we") == ["Et al. agree.", "So do we"]
    assert statements(" \n") == []


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (["0", "1", "2"], (0, 1, 2)),
        (["−1", "0", "+1"], (-1, 0, 1)),
        (["0", "0.5", "1"], (0, 0.5, 1)),
        (["Bad", "5", "Good"], (1, 2, 3)),
        (["1", "1.0"], (1, 2)),
    ],
)
def test_a_scale_of_numbers_stands_for_those_numbers(labels, values):
    assert scale_values(labels) == values


def test_only_a_habit_that_raters_can_see_gives_a_system_away():
    texts = {"dashes": ["- Cats purr\n- Dogs bark"] * 3, "bare": ["Cats purr\nDogs bark"] * 3}
    assert not list(find_giveaways(texts, "slide"))
    (found,) = find_giveaways(texts, "text")
    assert (found.habit, found.usually, found.rarely) == ("marks before lines", ["dashes"], ["bare"])
