"""What a browser draws of awkward outputs."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, consent
from tests.browser.site_data import AS_WRITTEN, CODE

LEFT_EDGE = """(element, word) => {
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
    while (!nodes.nextNode().data.includes(word));
    const start = nodes.currentNode.data.indexOf(word);
    range.setStart(nodes.currentNode, start);
    range.setEnd(nodes.currentNode, start + word.length);
    return range.getBoundingClientRect().left;
}"""


@pytest.mark.parametrize("unit", ["text", "slide"])
def test_code_numbers_signs_abbreviations_and_right_to_left_text_are_drawn_as_written(site, new_page, unit):
    page = new_page(**PHONE)
    consent(page, site[unit])
    outputs = page.locator(f".{unit}-output")
    if unit == "text":
        drawn = outputs.locator(".text").all_inner_texts()
    else:  # An indent is a box of its own, which the browser reports as a line.
        lines = [output.locator("li").all_inner_texts() for output in outputs.all()]
        drawn = ["\n".join(line.replace("\n", "") for line in own) for own in lines]
    assert sorted(drawn) == sorted(AS_WRITTEN)
    assert page.locator("section:has(> h2:text('Source')) p").inner_text() == CODE
    expect(page.get_by_text(f"This {unit} is empty.")).to_be_visible()

    def left(word):
        return outputs.filter(has_text=word).evaluate(LEFT_EDGE, word)

    assert left("total") > left("for") + 10
    assert left("!") < left("עולם") < left("שלום")
    assert_usable(page)
