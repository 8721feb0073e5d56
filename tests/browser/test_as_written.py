"""What a browser draws of awkward outputs, and the design page in two tabs."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, consent, create_account, press
from tests.installation import Installation

CODE = "for n in ns:\n    total += n\n\n\tprint(2**3)  # Done."
TEXTS = [
    CODE,
    "17. That is prime.",
    "- 9 degrees",
    "Avg. gain of 0.4; std. dev. 0.2",
    "Hello\nשלום, עולם!",
    "",
]
LEFT_EDGE = """(element, word) => {
    const nodes = document.createTreeWalker(element, NodeFilter.SHOW_TEXT), range = new Range();
    while (!nodes.nextNode().data.includes(word));
    const start = nodes.currentNode.data.indexOf(word);
    range.setStart(nodes.currentNode, start);
    range.setEnd(nodes.currentNode, start + word.length);
    return range.getBoundingClientRect().left;
}"""


@pytest.fixture(scope="module")
def platform(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("written")) as installation:
        rows = [{"item": 1, "system": f"s{n}", "source": CODE, "text": text} for n, text in enumerate(TEXTS)]
        (installation.folder / "outputs.jsonl").write_text("\n".join(map(json.dumps, rows)))
        (installation.folder / "slide.toml").write_text('unit = "slide"')
        installation.server = installation.serve()
        installation.run("study", "create", "text", "--outputs", "outputs.jsonl")
        installation.run("study", "create", "slide", "--corpus", "text", "--config", "slide.toml")
        installation.run("study", "clone", "text", "draft")
        yield installation


@pytest.mark.parametrize("unit", ["text", "slide"])
def test_code_numbers_signs_abbreviations_and_right_to_left_text_are_drawn_as_written(
    platform, new_page, unit
):
    page = new_page(**PHONE)
    consent(page, platform.run("study", "open", unit).stdout.split()[-1])
    outputs = page.locator(f".{unit}-output")
    if unit == "text":
        drawn = outputs.locator(".text").all_inner_texts()
    else:  # An indent is a box of its own, which the browser reports as a line.
        lines = [output.locator("li").all_inner_texts() for output in outputs.all()]
        drawn = ["\n".join(line.replace("\n", "") for line in own) for own in lines]
    assert sorted(drawn) == sorted(TEXTS)
    assert page.locator("section:has(> h2:text('Source')) p").inner_text() == CODE
    expect(page.get_by_text(f"This {unit} is empty.")).to_be_visible()

    def left(word):
        return outputs.filter(has_text=word).evaluate(LEFT_EDGE, word)

    assert left("total") > left("for") + 10
    assert left("!") < left("עולם") < left("שלום")
    assert_usable(page)


def test_two_tabs_on_one_design_keep_both_changes_or_show_the_conflict(platform, new_page):
    first = new_page()
    create_account(first, platform.server)
    tabs = [first, first.context.new_page(), first.context.new_page()]
    for tab in tabs:
        tab.goto(f"{platform.server.url}/studies/draft/design/")
    for tab, label, value in zip(
        tabs, ["Consent text", "Seed", "Consent text"], ["First.", "7", "Third."], strict=True
    ):
        tab.get_by_label(label).fill(value)
        press(tab, "Save the design")
        tab.wait_for_load_state()
    expect(tabs[2].get_by_text("It is now: “First.”")).to_be_visible()
    press(tabs[2], "Save the design")
    expect(tabs[2].get_by_text("The design is saved.")).to_be_visible()
    design = platform.run("study", "design", "draft").stdout
    assert 'consent = "Third."' in design
    assert "seed = 7" in design
