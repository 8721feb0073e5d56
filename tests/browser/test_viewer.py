"""The viewer of decks and posters, as a rater uses it."""

import base64
import io
import json

from PIL import Image
from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, consent, heading, press, type_keys
from tests.browser.deck_data import NAMED
from tests.services import require

FIRST_PAGES_BYTES = 500_000
ALL_SEEN = "You have seen every page."


def start(page, url):
    consent(page, url)
    expect(page.locator("#round[data-loaded]")).to_be_attached()
    return page.locator(".panel")


def look_at(panel):
    panel.locator(".frame").evaluate("frame => frame.scrollIntoView({ block: 'center' })")


def test_four_long_decks_show_soon_and_turn_without_a_request(site, new_page):
    page, sizes = new_page(), []
    page.goto(site["long-decks"])
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.on("requestfinished", sizes.append)
    press(page, "I agree to take part")
    expect(page.locator("#round[data-loaded]")).to_be_attached()

    firsts = [each for each in sizes if each.url.endswith("/1/image")]
    shown_at = max(each.timing["startTime"] + each.timing["responseEnd"] for each in firsts)
    early = [each.sizes() for each in sizes if each in firsts or each.timing["startTime"] < shown_at - 2]
    assert len(firsts) == 4
    assert sum(each["responseBodySize"] + each["responseHeadersSize"] for each in early) < FIRST_PAGES_BYTES
    assert sum(each.url.endswith("/image") for each in sizes) == 80

    requests, panels = [], page.locator(".panel")
    page.on("request", lambda request: requests.append(request.url))
    page.get_by_label("Turn all pages together").check()
    look_at(panels.first)
    panels.first.locator(".frame").focus()
    type_keys(page, "ArrowRight " * 19)
    expect(panels.last.locator(".place")).to_have_text("20 / 20")
    expect(panels.first).to_contain_text(ALL_SEEN)
    expect(panels.last).to_contain_text("Seen 0 of 20")  # It was below the screen.
    page.wait_for_timeout(600)  # A draft would have been sent by now.
    assert [url for url in requests if "heartbeat" not in url] == []


def test_questions_open_once_pages_are_seen_and_a_reload_forgets_none(site, new_page):
    page = new_page()
    first, second = start(page, site["decks"]).all()
    assert_usable(page)
    look_at(first)
    type_keys(page, "ArrowRight 3")
    expect(first).to_contain_text("Seen 2 of 3")
    expect(first.get_by_role("radio").first).to_be_disabled()
    press(page, "Finish")
    expect(first).to_contain_text("You have not seen page 3.")

    page.reload()
    expect(page.locator("#saved")).to_have_text("Saved")
    elsewhere = new_page(color_scheme="dark")
    elsewhere.goto(page.url)
    page.close()
    first, second = (page := elsewhere).locator(".panel").all()
    expect(first).to_contain_text("Seen 2 of 3")
    look_at(first)
    first.get_by_role("button", name="Page 3 of 3, not seen yet").click()
    page.wait_for_timeout(700)
    expect(first.get_by_role("radio").first).to_be_enabled()
    expect(page.get_by_label("This order is my ranking")).to_be_disabled()

    page.locator("header.status").get_by_role("button", name="The paper").click()
    expect(page.get_by_role("dialog").get_by_alt_text("Page 1 of 2")).to_be_visible()
    assert_usable(page)
    press(page, "Close")

    second.get_by_role("button", name="Full screen").click()
    expect(page.get_by_role("dialog").locator(".frame")).to_be_focused()
    type_keys(page, "Home ArrowRight ArrowRight f")
    expect(second).to_contain_text(ALL_SEEN)
    expect(second.get_by_role("button", name="Full screen")).to_be_focused()
    type_keys(page, "1 2 3 4 5 6")
    page.get_by_label("This order is my ranking").check()
    press(page, "Finish")
    expect(heading(page)).to_have_text("Thank you, you have finished")
    assert [row["score"] for row in site.last_raters_rows("decks", "ratings")] == list("123456")
    times = {
        (row["position"], row["page"]): row["seconds"] for row in site.last_raters_rows("decks", "pages")
    }
    assert len(times) == 6
    assert float(times["1", "3"]) >= 0.7


def test_a_phone_with_a_poor_connection_swipes_and_pinches(site, new_page):
    page = new_page(**PHONE)
    for lost in ("1/1", "1/2"):
        page.route(f"**/{lost}/image", lambda route: route.abort(), times=1)
    panel = start(page, site["decks"]).first
    assert_usable(page)
    look_at(panel)
    box, screen = panel.locator(".frame").bounding_box(), page.context.new_cdp_session(page)

    def touch(*moves):
        for kind, across in zip(["touchStart", *["touchMove"] * (len(moves) - 1)], moves, strict=True):
            points = [{"x": x, "y": box["y"] + 80, "id": n} for n, x in enumerate(across)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    touch([280], [200], [100])
    expect(panel.locator(".place")).to_have_text("2 / 3")
    touch([150, 210], [130, 230], [90, 270])
    expect(panel.locator(".frame.zoomed")).to_be_visible()
    assert panel.get_by_alt_text("Page 2 of 3").first.bounding_box()["width"] > 1.5 * box["width"]
    touch([280], [200], [100])
    expect(panel.locator(".place")).to_have_text("2 / 3")


def test_nothing_that_a_browser_receives_names_a_system(site, new_page, tmp_path):
    require("soffice")
    page = new_page(record_har_path=tmp_path / "all.har")
    start(page, site["named"])
    frames = [each.bounding_box() for each in page.locator(".frame").all()]
    page.context.close()
    assert min(each["width"] for each in frames) > 700  # Posters get a row each, so that they can be read.

    pictures = []
    for entry in json.loads((tmp_path / "all.har").read_bytes())["log"]["entries"]:
        content = entry["response"]["content"]
        text = content.get("text", "")
        body = base64.b64decode(text) if content.get("encoding") == "base64" else text.encode()
        received = f"{entry['request']['url']} {entry['response']['headers']}".encode() + body
        for word in (*NAMED, ".pdf", ".png", ".jpg", ".pptx"):
            assert not any(word.encode(each) in received.lower() for each in ("utf-8", "utf-16-le")), word
        if "/pages/" in entry["request"]["url"] and entry["request"]["url"].endswith("/image"):
            pictures.append(Image.open(io.BytesIO(body)))
    assert len(pictures) == len(NAMED)
    assert len({(each.format, each.mode, each.width, *each.info) for each in pictures}) == 1
    assert not pictures[0].info.keys() & {"exif", "xmp", "icc_profile"}
