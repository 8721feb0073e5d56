from playwright.sync_api import expect

from tests.browser.actions import (
    PHONE,
    assert_usable,
    consent,
    create_account,
    do_rounds,
    follow,
    press,
)
from tests.tiny_documents import pair, paper_pdf

TOPICS = ("Parsing", "Tagging")
OUTPUTS = "paper,item,system,text\n" + "".join(
    f"{topic.lower()},{slide},{system},Text {slide}-{number} on {topic}\n"
    for topic in TOPICS
    for slide in (1, 2)
    for number, system in enumerate(("yak", "emu"))
)


def as_upload(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def test_two_pdf_pairs_become_a_study_with_results(installation, new_page):
    server = installation.serve()
    page = new_page()
    create_account(page, server)

    follow(page, "Outputs")
    follow(page, "Upload papers")
    files = [as_upload(*file) for topic in TOPICS for file in pair(topic)]
    page.get_by_label("Papers and decks").set_input_files(files)
    press(page, "Upload and read")
    expect(page.get_by_text("2 slides")).to_have_count(2, timeout=90_000)  # Without a reload.
    assert_usable(page)

    follow(page, "Check and correct")
    page.get_by_role("group", name="The slide on page 4").get_by_label("Title").fill("Findings")
    assert_usable(page)
    press(page, "Save corrections")
    expect(page.get_by_role("status")).to_have_text("Saved in papers.")

    follow(page, "Outputs")
    follow(page, "Upload outputs")
    page.get_by_label("Your files").set_input_files(as_upload("papers.csv", OUTPUTS.encode()))
    page.get_by_label("Name for these items").fill("papers")
    press(page, "Store these outputs")
    press(page, "Create draft")
    follow(page, "Design")
    page.get_by_label("Rounds a rater").fill("2")
    page.get_by_label("Places", exact=True).fill("2")
    press(page, "Save the design")
    press(page, "Open the study")
    link = page.get_by_label("The link").input_value()

    seen = set()

    def look_at_the_material():
        shown = rater.locator(".viewer img:visible")
        expect(shown).to_have_js_property("naturalWidth", 1280)
        topic = rater.locator(".panel li").first.inner_text().split()[-1]
        seen.add((topic, shown.get_attribute("alt")))
        pdf = rater.request.get(
            server.url + rater.get_by_role("link", name="Open the PDF").get_attribute("href")
        )
        assert pdf.body() == paper_pdf(topic)

    for options in ({}, PHONE):
        rater = new_page(**options)
        consent(rater, link)
        press(rater, "Previous")
        expect(rater.locator(".viewer img:visible")).to_have_js_property("naturalWidth", 1280)
        press(rater, "Current")
        if options:
            assert_usable(rater)
        do_rounds(rater, 2, before=look_at_the_material)
    assert seen == {
        ("Parsing", "Page 3. Motivation"),
        ("Parsing", "Page 4. Findings"),
        ("Tagging", "Page 3. Motivation"),
        ("Tagging", "Page 4. Results"),
    }

    follow(page, "Results")
    overview = page.get_by_text("2 raters gave 24 ratings to 2 systems on 4 items from 2 papers.")
    expect(overview.first).to_be_visible(timeout=90_000)
