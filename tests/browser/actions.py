"""What people do in a browser."""

import json
import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.building import PASSWORD

SUBMITTED_TO = re.compile(r"/rate/[^/]+/$")
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def type_keys(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def heading(page):
    return page.get_by_role("heading", level=1)


def create_account(page, server):
    page.goto(server.link("first researcher"))
    page.get_by_label("Email").fill("first@example.org")
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    double_click = "button => { button.click(); setTimeout(() => button.click(), 100); }"
    page.get_by_role("button", name="Create account").evaluate(double_click)
    expect(heading(page)).to_have_text("Studies")


def consent(page, url):
    page.goto(url)
    press(page, "I agree to take part")
    page.wait_for_url("**/rate/**")


def fill_round(page, choose=lambda panel, question: (2 * panel + question) % 6):
    for panel_index, panel in enumerate(page.locator(".panel").all()):
        for question_index, question in enumerate(panel.get_by_role("group").all()):
            question.get_by_role("radio").nth(choose(panel_index, question_index)).check()
    page.get_by_label("This order is my ranking").check()


def do_rounds(page, total, *, first=1, before=lambda: None, **how):
    for number in range(first, total + 1):
        expect(heading(page)).to_have_text(f"Round {number} of {total}")
        page.wait_for_load_state()
        before()
        fill_round(page, **how)
        press(page, "Finish" if number == total else "Next round")
    expect(heading(page)).to_have_text("Thank you, you have finished")


def answer_background(page):
    expect(heading(page)).to_have_text("About you")
    for question in page.get_by_role("group").all():
        question.get_by_role("radio").last.check()
    press(page, "Continue")


def record_submits(context, recording):
    """Keep the replies to submits beside the HAR file, which misses those whose page is replaced at once."""

    submits = recording.with_suffix(".submits")
    submits.touch()

    def relay(route):
        if route.request.method != "POST":
            route.continue_()
            return
        reply = route.fetch(max_redirects=0)
        with submits.open("a") as file:
            print(json.dumps(f"{reply.url}\n{reply.headers}\n{reply.text()}"), file=file)
        route.fulfill(response=reply)

    context.route(SUBMITTED_TO, relay)


def received(recording):
    """List the address, headers and text of each response that a closed page got."""
    submits = recording.with_suffix(".submits").read_text().splitlines()
    return list(map(json.loads, submits)) + [
        f"{entry['request']['url']}\n{entry['response']['headers']}\n{entry['response']['content'].get('text')}"
        for entry in json.loads(recording.read_bytes())["log"]["entries"]
        if not (entry["request"]["method"] == "POST" and SUBMITTED_TO.search(entry["request"]["url"]))
    ]


def assert_usable(page):
    """Check that axe finds no WCAG 2.2 AA violation, and that nothing is wider than the screen."""
    results = Axe().run(page, options={"runOnly": WCAG, "resultTypes": ["violations"]})
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
