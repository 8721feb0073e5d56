from playwright.sync_api import expect

from tests.browser.actions import assert_usable, create_account, follow, press
from tests.readers.test_releases import QUESTIONS, lines


def test_a_folder_is_uploaded_with_its_sources_and_then_corrected(installation, new_page, tmp_path):
    for system in ("elm", "fir"):
        (tmp_path / "ferry" / system).mkdir(parents=True)
        (tmp_path / "ferry" / system / "out.txt").write_text(lines(system))
    (tmp_path / "in.txt").write_text(QUESTIONS)
    (tmp_path / "fix.csv").write_text("item,system,text\n1,elm,It is better.\n01,elm,It is a slip.\n")
    page = new_page()
    create_account(page, installation.serve())

    follow(page, "Upload a spreadsheet")
    address = page.url
    page.get_by_label("Or, a folder").set_input_files(tmp_path / "ferry")
    expect(page.get_by_text("3 items, from 2 systems: elm, fir")).to_be_visible()
    page.get_by_label("Sources or prompts").set_input_files(tmp_path / "in.txt")
    expect(page.get_by_text("Where is the pier?")).to_be_visible()
    assert_usable(page)
    press(page, "Store these outputs")
    expect(page.get_by_text("Imported 3 items into the corpus ferry")).to_be_visible()

    page.goto(address)
    page.get_by_label("Your files").set_input_files(tmp_path / "fix.csv")
    page.get_by_label("Name for these items").fill("ferry")
    expect(page.get_by_text("replaces 1 earlier output, and adds 1 new item (01)")).to_be_visible()

    (tmp_path / "ferry.csv").write_text("item,system,text,source\n1,oak,It is new.,Who rows?\n")
    page.goto(address)
    page.get_by_label("Your files").set_input_files(tmp_path / "ferry.csv")
    name = page.get_by_label("Name for these items")
    expect(name).to_have_value("ferry-2")
    name.fill("ferry")
    expect(page.get_by_text("already has item 1, with another source")).to_be_visible()
    press(page, "Store these outputs")
    expect(name).to_be_focused()
    name.fill("rowing")
    page.context.set_offline(True)
    press(page, "Store these outputs")
    expect(page.get_by_text("The server did not confirm")).to_be_visible()
    page.context.set_offline(False)
    press(page, "Store these outputs")
    expect(page.get_by_text("Imported 1 item into the corpus rowing")).to_be_visible()
