"""Marking errors, in a text with an emoji, CR LF, a letter outside the basic plane, and Hebrew."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, consent, heading, press, type_keys
from tests.browser.question_data import AWKWARD

BOX_OF = """(passage, word) => {
    const nodes = document.createTreeWalker(passage, NodeFilter.SHOW_TEXT), range = new Range();
    while (!nodes.nextNode().data.includes(word));
    const start = nodes.currentNode.data.indexOf(word);
    range.setStart(nodes.currentNode, start);
    range.setEnd(nodes.currentNode, start + word.length);
    return range.getBoundingClientRect().toJSON();
}"""


@pytest.fixture
def start(site, new_page):
    def open_round(**options):
        page = new_page(**options)
        consent(page, site["ask-spans"])
        return page

    return open_round


def point(page, word, across=0.5):
    box = page.locator(".passage").evaluate(BOX_OF, word)
    return box["x"] + across * box["width"], box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def choose(page, *options):
    for option in options:
        page.locator(".marker").get_by_text(option, exact=True).click()


def marks(page):
    """List the marks that the form holds, with their words as Python finds them."""
    rows = json.loads(page.locator("[name=model-1-1]").input_value() or "[]")
    return [(None if start is None else AWKWARD[start:end], *kind) for start, end, *kind in rows]


def test_a_mouse_makes_overlapping_marks_changes_and_removes_them(start, site):
    page = start()
    drag(page, point(page, "😀", 0.1), point(page, "cat", 0.98))
    choose(page, "Wrong", "Minor")
    drag(page, point(page, "𝒳", 0.1), point(page, "sat", 0.98))
    choose(page, "Major", "Unclear")
    drag(page, point(page, "עולם", 0.98), point(page, "יפה", 0.02))
    choose(page, "Style", "Minor")
    press(page, "Something is missing")
    choose(page, "Wrong", "Major")
    expect(page.get_by_text("Marked a missing part as Wrong, Major.")).to_be_attached()
    long = "😀 smiled.\r\nThe 𝒳 cat"
    assert marks(page) == [(long, 1, 1), ("𝒳 cat sat", 2, 2), ("עולם יפה", 3, 1), (None, 1, 2)]
    expect(page.locator("mark.overlap")).to_have_text("𝒳 cat")

    page.mouse.click(*point(page, "smiled"))
    choose(page, "Major")
    assert_usable(page)
    press(page, "Done")
    page.get_by_role("button", name="Remove “𝒳 cat sat”").click()
    page.get_by_label("No errors").click(force=True)
    expect(page.get_by_text("Remove your marks first.")).to_be_visible()

    page.mouse.dblclick(*point(page, "שלום"))
    press(page, "Next round")
    expect(page.get_by_text("Finish the mark that you began")).to_be_visible()
    press(page, "Cancel")
    expect(page.locator(".reminder")).to_be_hidden()
    press(page, "Next round")
    expect(heading(page)).to_have_text("Round 2 of 2")
    rows = site.last_raters_rows("ask-spans", "spans")
    stored = [
        (row["start"] and AWKWARD[int(row["start"]) : int(row["end"])], row["severity"]) for row in rows
    ]
    assert stored == [(long, "Major"), ("עולם יפה", "Minor"), ("", "Major")]


def test_a_finger_taps_the_first_word_and_the_last(start):
    page = start(**PHONE)
    page.get_by_label("No errors").tap()
    page.locator(".passage").scroll_into_view_if_needed()
    page.touchscreen.tap(*point(page, "עולם"))
    page.touchscreen.tap(*point(page, "cat"))
    assert_usable(page)
    for option in ("Unclear", "Major"):
        page.locator(".marker").get_by_text(option).tap()
    assert marks(page) == [("cat sat.\r\nשלום עולם", 2, 2)]
    expect(page.get_by_label("No errors")).not_to_be_checked()


def test_keys_mark_the_selection_or_the_word_at_the_caret_once_and_never_change_the_text(start):
    page = start()
    type_keys(page, "Enter x Delete ArrowRight ArrowRight Shift+ArrowRight 1 1")
    type_keys(page, "Shift+ArrowLeft 1 1")  # The same mark again.
    type_keys(page, "Control+Home ArrowDown End ArrowLeft ArrowLeft 2 2")
    type_keys(page, "Control+Home Shift+End Enter Tab Tab Space Escape")  # A mark that is given up.
    assert marks(page) == [("😀", 1, 1), ("sat", 2, 2)]
    assert page.locator(".passage").text_content() == AWKWARD

    page.get_by_role("button", name="Change “sat”").press("Enter")
    type_keys(page, "3 1")
    page.get_by_role("button", name="Change “😀”").press("Enter")
    type_keys(page, "Delete")
    assert marks(page) == [("sat", 3, 1)]
