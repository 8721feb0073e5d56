import csv

from playwright.sync_api import expect

from tests.browser.actions import (
    assert_usable,
    consent,
    create_account,
    do_rounds,
    follow,
    heading,
    press,
)
from tests.installation import SUMMARIES


def test_a_spreadsheet_becomes_a_finished_exported_study_without_a_terminal(installation, new_page):
    server = installation.serve()
    page = new_page()
    create_account(page, server)

    follow(page, "Upload a spreadsheet")
    page.get_by_label("Your files").set_input_files(SUMMARIES)
    expect(page.get_by_text("8 items, from 3 systems")).to_be_visible()
    page.get_by_label("Reference", exact=True).select_option("")
    expect(page.get_by_role("term").filter(has_text="Reference")).to_have_count(0)
    assert_usable(page)
    press(page, "Store these outputs")
    press(page, "Create draft")
    expect(page.get_by_text("No item has a reference")).to_be_visible()
    assert_usable(page)

    follow(page, "Design")
    page.get_by_label("Rounds a rater").fill("2")
    page.get_by_label("Places", exact=True).fill("2")
    press(page, "Add a screening question")
    screening = page.locator("[data-entries=screening]")
    screening.get_by_label("Question").fill("Do you read the news?")
    screening.get_by_label("Options", exact=True).fill("Yes\nNo")
    screening.get_by_label("Accepted options").fill("Yes")
    assert_usable(page)
    press(page, "Save the design")
    press(page, "Open the study")
    expect(page.get_by_text("Only this machine can open these links")).to_be_visible()
    link = page.get_by_label("The link").input_value()
    assert_usable(page)

    follow(page, "Overview")
    for _ in range(2):
        rater = new_page()
        consent(rater, link)
        assert_usable(rater)
        rater.get_by_label("Yes").check()
        press(rater, "Continue")
        do_rounds(rater, 2)
    expect(page.locator(".figures dd").first).to_have_text("2 of 2")  # Without a reload.
    assert_usable(page)
    rater = new_page()
    rater.goto(link)
    expect(heading(rater)).to_have_text("This study is full")

    for tab in ("Raters", "Export"):
        follow(page, tab)
        assert_usable(page)
    with page.expect_download() as download:
        follow(page, "Ratings as CSV")
    with download.value.path().open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2 * 2 * 3 * 2
    assert {row["dimension"] for row in rows} == {"readability", "informativeness"}
