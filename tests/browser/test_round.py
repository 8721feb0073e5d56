"""The rating page, by mouse, keyboard and finger."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, consent, do_rounds, fill_round, heading, press
from tests.browser.site_data import AWKWARD


@pytest.fixture
def start(site, new_page):
    def open_round(**options):
        page = new_page(**options)
        consent(page, site["awkward"])
        return page

    return open_round


def order(page):
    return "".join(name[-1] for name in page.locator(".ranking strong").all_inner_texts())


def test_users_text_is_shown_as_text_and_the_page_is_light(start):
    page = start()
    assert sorted(page.locator(".panel li").all_inner_texts()) == sorted(AWKWARD)
    assert page.get_by_text("שלום").first.evaluate("line => getComputedStyle(line).direction") == "rtl"
    sizes = page.evaluate("performance.getEntries().map(entry => entry.decodedBodySize ?? 0)")
    assert 30_000 < sum(sizes) <= 55_000


def test_the_deck_turns_returns_and_enlarges(start):
    page = start()
    shown = page.locator("#deck .slide:visible > p")
    title = page.locator(".panel .slide > p").first.inner_text()
    turn = "Next" if "Slide 1 of" in page.locator("#deck").inner_text() else "Previous"
    press(page, turn)
    expect(shown).not_to_have_text(title)
    press(page, "Enlarge")
    page.get_by_role("dialog").get_by_role("button", name="Current").click()
    expect(shown).to_have_text(title)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Enlarge")).to_be_focused()


def test_ranking_by_drag_buttons_and_keys_must_be_confirmed_again(start, site):
    page = start()
    fill_round(page)
    rows = page.locator(".ranking li")
    rows.first.drag_to(rows.last, steps=5)
    assert order(page) == "2341"
    expect(page.get_by_label("This order is my ranking")).not_to_be_checked()
    press(page, "Move Model 4 up")
    assert order(page) == "2431"
    page.keyboard.press("ArrowUp")
    expect(page.locator(".ranking + [aria-live]")).to_have_text("Model 4 is now number 1 of 4.")

    press(page, "Next round")
    expect(page.get_by_text("Confirm your ranking.")).to_be_visible()
    page.get_by_label("This order is my ranking").check()
    press(page, "Next round")
    expect(heading(page)).to_have_text("Round 2 of 2")
    assert [(row["rank"], row["position"]) for row in site.last_raters_rows("awkward", "rankings")] == list(
        zip("1234", "4231", strict=True)
    )


def test_a_finger_drags_by_the_grip(start):
    page = start(**PHONE)
    page.locator(".ranking").scroll_into_view_if_needed()
    first, third = (page.locator(".grip").nth(index).bounding_box() for index in (0, 2))
    touch = page.context.new_cdp_session(page)
    for kind, box in (("touchStart", first), ("touchMove", third), ("touchEnd", None)):
        points = [{"x": box["x"] + 20, "y": box["y"] + 20}] if box else []
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(page.locator(".ranking strong")).to_have_text([f"Model {n}" for n in "2314"])


def test_a_whole_round_by_keyboard_alone(start, site):
    page = start()
    keys = page.keyboard

    def tab_to(selector):
        for _ in range(30):
            keys.press("Tab")
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reaches {selector}")

    for _ in range(12):
        tab_to("[type=radio]")
        keys.press("ArrowRight")
    tab_to("[data-move='1']")
    keys.press("Enter")
    tab_to("[type=checkbox]")
    keys.press("Space")
    tab_to(".primary")
    keys.press("Enter")
    expect(heading(page)).to_have_text("Round 2 of 2")
    assert [row["score"] for row in site.last_raters_rows("awkward", "ratings")] == ["2"] * 12


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_an_incomplete_round_is_not_sent_and_points_at_the_gap(start, device):
    page = start(**device)
    page.get_by_role("radio").first.check()
    press(page, "Next round")
    expect(page.locator(".question:has([name=model-1-2])")).to_be_focused()
    expect(page.get_by_role("radio").first).to_be_checked()
    expect(page.locator(".reminder:visible")).to_have_count(12)
    assert_usable(page)


def test_a_draft_is_saved_and_resumes_on_another_device(start, new_page):
    page = start()
    page.get_by_role("radio").nth(4).check()
    press(page, "Move Model 1 down")
    expect(page.locator("#saved")).to_have_text("Saved")

    phone = new_page(**PHONE)
    phone.goto(page.url)
    expect(phone.get_by_role("radio").nth(4)).to_be_checked()
    assert order(phone) == "2134"
    do_rounds(phone, 2)

    page.get_by_role("radio").nth(5).check()  # The forgotten tab catches up.
    expect(heading(page)).to_have_text("Thank you, you have finished")


def test_a_dropped_connection_loses_nothing(start, site):
    page = start()
    page.context.set_offline(True)
    fill_round(page)
    press(page, "Move Model 1 down")
    expect(page.locator("#saved")).to_contain_text("Not saved yet")

    url, context = page.url, page.context
    page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(url)
    expect(page.get_by_role("radio", checked=True)).to_have_count(12)
    assert order(page) == "2134"

    context.set_offline(True)
    page.get_by_label("This order is my ranking").check()
    press(page, "Next round")
    expect(page.locator("#saved")).to_contain_text("Not saved yet")
    context.set_offline(False)
    expect(heading(page)).to_have_text("Round 2 of 2")
    assert len(site.last_raters_rows("awkward", "ratings")) == 12


def test_double_clicking_going_back_and_reloading_duplicate_nothing(start, site):
    page = start()
    fill_round(page)
    page.get_by_role("button", name="Next round").dblclick()
    expect(heading(page)).to_have_text("Round 2 of 2")
    page.go_back()
    expect(heading(page)).to_have_text("Round 2 of 2")
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    fill_round(page)
    page.reload()
    expect(page.get_by_role("radio", checked=True)).to_have_count(12)
    press(page, "Finish")
    expect(heading(page)).to_have_text("Thank you, you have finished")
    assert len(site.last_raters_rows("awkward", "ratings")) == 24
