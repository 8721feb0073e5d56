from playwright.sync_api import expect
from pptx import Presentation

from tests.browser.actions import PHONE, assert_usable, create_account, follow, press
from tests.generation.conftest import tiny_installation  # noqa: F401
from tests.tiny_documents import paper_pdf


def slide(page, title):
    return page.get_by_role("group", name=title, exact=True)


def bullets(page, title):
    return slide(page, title).get_by_role("textbox", name="Bullet")


def test_a_paper_becomes_a_deck_and_no_edit_is_lost(tiny_installation, new_page):  # noqa: F811
    page = new_page()
    create_account(page, tiny_installation.serve())
    for link in ("Slides", "Make a deck", "Upload a paper"):
        follow(page, link)
    file = {"name": "parsing.pdf", "mimeType": "application/pdf", "buffer": paper_pdf()}
    page.get_by_label("Papers and decks").set_input_files(file)
    press(page, "Upload and read")
    page.get_by_role("link", name="Make slides").click(timeout=90_000)
    expect(page.get_by_label("Outline")).to_have_value("Motivation\nResults\nConclusion")
    page.get_by_label("Outline").fill("Motivation\nResults")
    press(page, "Write the slides")
    expect(page.get_by_text("Drafted by deckwriter")).to_have_count(2, timeout=180_000)  # Without a reload.
    assert_usable(page)
    other_tab = page.context.new_page()
    other_tab.goto(page.url)

    bullets(page, "Results").first.fill("Second")
    page.keyboard.press("Enter")
    page.keyboard.type("First")
    page.keyboard.press("Alt+ArrowUp")
    slide(page, "Results").get_by_label("Figure 1").check()
    slide(page, "Results").get_by_role("button", name="Move slide up").click()
    expect(page.get_by_role("textbox", name="Title").first).to_have_value("Results")
    expect(slide(page, "Results").get_by_role("button", name="Move slide up")).to_be_focused()

    other_tab.route("**/change/", lambda route: route.abort())
    slide(other_tab, "Results").get_by_role("button", name="Add a bullet").click()
    other_tab.keyboard.type("Last")
    expect(other_tab.get_by_role("status")).to_contain_text("Not saved")
    other_tab.unroute("**/change/")
    expect(other_tab.get_by_role("status")).to_have_text("Saved")

    slide(page, "Motivation").get_by_role("button", name="Delete slide").click()
    expect(slide(page, "Motivation")).to_have_count(0)
    press(page, "Add a slide")
    expect(page.get_by_role("textbox", name="Title").nth(1)).to_be_focused()
    page.keyboard.type("The answer\n")
    expect(bullets(page, "The answer").first).to_be_visible()
    page.reload()
    page.set_viewport_size(PHONE["viewport"])
    assert_usable(page)

    with page.expect_download() as download:
        press(page, "Download PPTX")
    _, results, *_ = deck = Presentation(str(download.value.path())).slides
    lines = results.placeholders[1].text.splitlines()
    assert (lines[:2], lines[-1]) == (["First", "Second"], "Last")
    assert "Figure 1" in [shape.name for shape in results.shapes]
    assert [each.shapes.title.text for each in deck][1:] == ["Results", "The answer"]
