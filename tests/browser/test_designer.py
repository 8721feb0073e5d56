"""Editing a design's questions, beside its live preview."""

import json
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, press


@pytest.fixture
def design(site, request):
    """Make a pairwise draft of the test's own, and return a function that reads its questions."""
    headers = {"Authorization": f"Bearer {site.token}", "Content-Type": "application/json"}
    name = request.node.name[-12:].replace("_", "")
    sent = json.dumps({"name": name, "corpus": "draft", "preset": "pairwise"}).encode()
    urlopen(Request(f"{site.url}/api/studies/", sent, headers)).close()

    def questions():
        with urlopen(Request(f"{site.url}/api/studies/{name}/design/", headers=headers)) as response:
            return [(each["type"], each["name"]) for each in json.load(response)["questions"]]

    questions.url = f"{site.url}/studies/{name}/design/"
    return questions


def preview(page):
    return page.frame_locator("#preview iframe:not(.loading)")


def test_the_list_is_edited_by_keyboard_and_the_preview_follows(site, design, new_page):
    page = site.sign_in(new_page(), design.url)
    expect(preview(page).get_by_text("Which text is better?")).to_be_visible()
    steps, keys = page.evaluate("history.length"), page.keyboard

    page.get_by_role("button", name="Add a question").press("Enter")
    expect(page.locator("#preview-problem")).to_contain_text("Question 2, Name: This cannot be empty.")
    keys.press("Tab")
    keys.type("true")
    keys.press("Tab")
    keys.type("Is it true?")
    page.locator("[name=q1-type]").press("End")  # The last type is "Yes or no".
    expect(preview(page).get_by_text("Is it true?")).to_have_count(2)
    expect(preview(page).get_by_text("Is it true?").first).to_be_in_viewport()
    expect(page.locator("[name=q1-type]")).to_be_focused()

    page.get_by_role("button", name="Move true up").press("Enter")
    expect(page.get_by_role("button", name="Move true up")).to_be_focused()
    page.get_by_role("button", name="Remove preference").press("Enter")
    expect(preview(page).get_by_text("Which text is better?")).to_have_count(0)
    keys.press("Enter")  # The focus is on the button that undoes it.
    expect(preview(page).get_by_text("Which text is better?")).to_be_visible()
    assert_usable(page)
    assert (design(), page.evaluate("history.length")) == ([("preference", "preference")], steps)

    press(page, "Save the design")
    expect(page.get_by_text("The design is saved.")).to_be_visible()
    assert design() == [("yes_no", "true"), ("preference", "preference")]


def test_a_phone_keeps_its_changes_through_lost_replies(site, design, new_page):
    page = site.sign_in(new_page(**PHONE), design.url)
    page.route("**/preview/", lambda route: route.abort(), times=1)
    page.get_by_label("Strengths").fill("far better")
    expect(page.locator("#preview-problem")).to_contain_text("The server gave no preview.")
    for chosen in ("spans", "preference"):
        page.get_by_label("Type", exact=True).select_option(chosen)
    expect(preview(page).get_by_text("Model 2 is far better")).to_be_attached()
    assert_usable(page)

    page.get_by_label("Name", exact=True).fill("liked")
    page.route(design.url, lambda route: (route.fetch(max_redirects=0), route.fulfill(status=204)), times=1)
    with page.expect_response(design.url):
        press(page, "Save the design")
    press(page, "Save the design")
    expect(page.get_by_text("The design is saved.")).to_be_visible()
    assert design() == [("preference", "liked")]
