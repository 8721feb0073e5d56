"""Every form that saves as it goes, on two devices and over a connection that drops."""

import itertools
import time
from urllib.parse import urlencode, urlparse

import pytest
from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, consent, fill_round, follow, heading, press

DAY = 24 * 60 * 60
SLIDE_NUMBERS = itertools.count(1)


@pytest.fixture
def devices(site, new_page):
    """Open a form as one person on a laptop, whose clock is a day fast, and on a phone."""

    def open_form(name):
        laptop, phone = new_page(), new_page(**PHONE)
        laptop.clock.set_system_time(time.time() + DAY)
        if name == "writer":
            laptop.goto(f"{site[name]}{next(SLIDE_NUMBERS)}/")
        else:
            consent(laptop, site[name])
        laptop.wait_for_load_state()
        phone.goto(laptop.url)
        return laptop, phone

    return open_form


@pytest.fixture
def tabs(site, new_page):
    """Open a researcher's page in two tabs."""

    def open_tabs(name):
        first = site.sign_in(new_page(), site[name])
        second = first.context.new_page()
        second.goto(site[name])
        return first, second

    return open_tabs


def status(page):
    return page.locator("#saved")


def saved(page):
    expect(status(page)).to_have_text("Saved")


def unsaved(page):
    expect(status(page)).to_contain_text("Not saved")


def lose_replies(page):
    """Deliver every POST to the server, and drop its reply."""

    def deliver(route):
        if route.request.method != "POST":
            return route.continue_()
        route.fetch(max_redirects=0)
        return route.abort()

    page.route("**/*", deliver)


def press_and_lose_the_reply(page, button):
    """Send an ordinary form, whose reply never comes. The browser stays on the page, as after Stop."""

    def deliver(route):
        if not route.request.is_navigation_request():
            return route.fallback()
        route.fetch(max_redirects=0)
        return route.fulfill(status=204)

    page.route("**/*", deliver)
    with page.expect_response(lambda response: response.status == 204):
        button.click()
    page.unroute("**/*", deliver)
    page.context.clear_cookies(name="messages")  # Playwright keeps the cookies of a reply that it intercepts.


def reconnect(page):
    page.unroute_all(behavior="wait")
    page.context.set_offline(False)
    page.evaluate("dispatchEvent(new Event('online'))")


def reopen(page):
    """Close a page that is offline, and open its address again online."""
    url, context = page.url, page.context
    page.close()
    context.set_offline(False)
    page = context.new_page()
    page.goto(url)
    return page


def score(page, **scores):
    for name, value in scores.items():
        page.locator(f"[name={name.replace('_', '-')}][value='{value}']").check()


def entered(page):
    """Return the form's answers, as it would send them."""
    fields = page.evaluate("Object.fromEntries(new FormData(document.querySelector('[data-draft]')))")
    return {name.replace("-", "_"): value for name, value in fields.items() if value and name != "step"}


def assert_status_is_compact(page):
    assert status(page).bounding_box()["height"] < 70
    assert page.locator(".status").bounding_box()["height"] < page.viewport_size["height"] / 6


# Rounds and questions


@pytest.mark.parametrize("reopens", [False, True], ids=["reconnecting", "reopening"])
def test_a_round_on_two_devices_keeps_the_newer_answer_to_each_question(devices, reopens):
    laptop, phone = devices("round")
    laptop.context.set_offline(True)
    score(laptop, model_1_1=1, model_1_2=1)
    laptop.get_by_label("This order is my ranking").check()
    score(phone, model_1_2=5, model_1_3=5, model_2_1=5)
    press(phone, "Move Model 1 down")
    saved(phone)
    score(laptop, model_1_3=2)
    unsaved(laptop)

    if reopens:
        laptop = reopen(laptop)
    else:
        reconnect(laptop)
    saved(laptop)
    # The laptop confirmed another order, so the phone's is not confirmed.
    merged = {"model_1_1": "1", "model_1_2": "5", "model_1_3": "2", "model_2_1": "5", "ranking": "2,1,3"}
    assert entered(laptop) == merged
    expect(laptop.locator(".ranking strong")).to_have_text(["Model 2", "Model 1", "Model 3"])
    phone.reload()
    assert entered(phone) == merged


def test_a_rounds_lost_reply_undoes_no_later_answer_and_sends_the_round_once(devices):
    laptop, phone = devices("round")
    lose_replies(phone)
    score(phone, model_1_1=1, model_1_2=1)
    unsaved(phone)
    assert_status_is_compact(phone)
    score(laptop, model_1_1=6)
    saved(laptop)
    reconnect(phone)
    saved(phone)
    assert entered(phone) == {"model_1_1": "6", "model_1_2": "1", "ranking": "1,2,3"}

    fill_round(phone)
    phone.route(phone.url, lambda route: (route.fetch(max_redirects=0), route.abort()), times=1)
    press(phone, "Next round")
    unsaved(phone)
    reconnect(phone)
    expect(heading(phone)).to_have_text("Round 2 of 2")
    expect(phone.locator(".notice")).to_have_count(0)
    assert entered(phone) == {"ranking": "1,2,3"}


@pytest.mark.parametrize("elsewhere", [False, True], ids=["here", "elsewhere"])
def test_a_round_that_changes_after_next_was_pressed_offline_is_not_sent(devices, elsewhere):
    laptop, phone = devices("round")
    fill_round(laptop)
    laptop.context.set_offline(True)
    press(laptop, "Next round")
    unsaved(laptop)
    (phone if elsewhere else laptop).get_by_label("Anything to add?").fill("Half a tho")
    if elsewhere:
        saved(phone)
    reconnect(laptop)
    expect(status(laptop)).to_contain_text("Saved, but not sent")
    expect(laptop.get_by_label("Anything to add?")).to_have_value("Half a tho")
    press(laptop, "Next round")
    expect(heading(laptop)).to_have_text("Round 2 of 2")


def test_answers_that_the_last_release_kept_in_the_browser_fill_the_gaps(devices):
    laptop, phone = devices("round")
    score(phone, model_1_1=5)
    saved(phone)
    old = "step=0-0&model-1-1=1&model-1-2=2&ranking=3%2C2%2C1&ranked=on&comment="
    laptop.evaluate("old => localStorage.setItem(`${location.pathname}draft/0-0`, old)", old)
    laptop.reload()
    saved(laptop)
    assert entered(laptop) == {"model_1_1": "5", "model_1_2": "2", "ranking": "3,2,1", "ranked": "on"}
    assert laptop.evaluate("localStorage.length") == 0


def test_a_tunnel_that_is_down_and_answers_404_loses_no_answer(devices):
    laptop, phone = devices("round")
    laptop.route("**/draft/", lambda route: route.fulfill(status=404))
    score(laptop, model_1_1=3)
    unsaved(laptop)
    reconnect(laptop)
    saved(laptop)
    phone.reload()
    assert entered(phone)["model_1_1"] == "3"


def test_questions_on_two_devices_with_a_lost_reply(devices):
    laptop, phone = devices("questions")
    lose_replies(laptop)
    laptop.get_by_label("NLP").check()
    laptop.get_by_label("Your town?").fill("Ly")
    unsaved(laptop)
    phone.get_by_label("Vision").check()
    saved(phone)
    laptop.get_by_label("Your town?").fill("Lyon")
    reconnect(laptop)
    saved(laptop)
    assert entered(laptop) == {"question_1": "Vision", "question_2": "Lyon"}
    press(phone, "Continue")  # It has not seen the town yet.
    expect(phone.get_by_label("Your town?")).to_have_value("Lyon")
    press(phone, "Continue")
    expect(heading(phone)).to_have_text("Round 1 of 2")


# Labelling


def test_a_batch_on_two_devices_with_a_lost_reply(devices):
    laptop, phone = devices("batch")
    lose_replies(laptop)
    laptop.keyboard.type("dd")
    unsaved(laptop)
    phone.context.set_offline(True)
    for _ in range(4):
        phone.get_by_role("button", name="Not derivable").click()
    unsaved(phone)
    assert_status_is_compact(phone)
    laptop.keyboard.press("Backspace")
    laptop.keyboard.press("u")
    reconnect(phone)
    saved(phone)

    reconnect(laptop)
    saved(laptop)
    assert list(entered(laptop).values()) == ["not derivable", "unsure", "not derivable", "not derivable"]
    expect(heading(laptop)).to_contain_text("Line 5 of")
    phone.reload()
    assert entered(phone) == entered(laptop)


def test_the_annotators_keys_work_wherever_they_clicked_and_mark_the_sentence_found(devices):
    page, _ = devices("batch")
    suggested = page.locator("[data-line]:visible [data-open]").first.get_attribute("data-open")
    wanted = page.locator(f"#paper [data-place]:not([data-place='{suggested}'])").nth(7)
    page.locator("details p").click()
    page.keyboard.press("/")
    page.keyboard.insert_text(wanted.text_content())
    page.keyboard.press("Escape")
    page.keyboard.press("s")
    page.mouse.click(2, 300)
    page.keyboard.press("d")
    saved(page)
    page.get_by_label("Answer with single keys").uncheck()
    page.keyboard.press("n")
    expect(heading(page)).to_contain_text("Line 2 of")
    page.reload()
    assert entered(page) == {"label_1": "derivable", "support_1": wanted.get_attribute("data-place")}


# Writing


def text(page):
    return page.get_by_label("Your slide")


@pytest.mark.parametrize("reopens", [False, True], ids=["reconnecting", "reopening"])
def test_a_slide_written_on_two_devices_offers_both_texts(devices, reopens):
    laptop, phone = devices("writer")
    phone.context.set_offline(True)
    text(phone).fill("From the train")
    unsaved(phone)
    assert_status_is_compact(phone)
    text(laptop).fill("From the desk")
    saved(laptop)

    if reopens:
        phone = reopen(phone)
    else:
        reconnect(phone)
    expect(phone.get_by_role("blockquote")).to_have_text("From the train")
    expect(text(phone)).to_have_value("From the desk")
    assert_usable(phone)
    press(phone, "Use this text instead")
    expect(text(phone)).to_have_value("From the train")
    expect(phone.get_by_role("blockquote")).to_have_text("From the desk")
    press(phone, "Discard this text")
    expect(phone.get_by_role("blockquote")).to_have_count(0)
    reconnect(laptop)
    expect(text(laptop)).to_have_value("From the train")


def test_text_typed_offline_is_shown_even_if_the_slide_was_finished_elsewhere(devices):
    laptop, phone = devices("writer")
    laptop.context.set_offline(True)
    text(laptop).fill("From the train")
    text(phone).fill("Done")
    phone.get_by_label("This is final").check()
    press(phone, "Finish this slide")
    expect(phone.locator(".slide li")).to_have_text("Done")
    laptop = reopen(laptop)
    expect(laptop.get_by_role("blockquote")).to_have_text("From the train")
    expect(laptop.locator(".slide li")).to_have_text("Done")


def test_text_that_the_last_release_kept_in_the_browser_is_saved_or_offered(devices):
    laptop, phone = devices("writer")
    for page, typed in ((laptop, "Kept on the laptop"), (phone, "Kept on the phone")):
        old = urlencode(
            {name: page.locator(f"[name={name}]").input_value() for name in ("step", "opened_at")}
        )
        key = f"{urlparse(page.url).path}draft/{page.locator('[name=step]').input_value()}"
        page.evaluate("pair => localStorage.setItem(...pair)", [key, f"{old}&{urlencode({'text': typed})}"])
    laptop.reload()
    saved(laptop)
    phone.reload()
    expect(phone.get_by_role("blockquote")).to_have_text("Kept on the phone")
    expect(text(phone)).to_have_value("Kept on the laptop")


def test_a_writers_lost_reply_is_no_conflict_and_typing_on_cancels_finish(devices):
    page, _ = devices("writer")
    lines = ["  Avg. F1 of 0.9; std. dev. 0.1", "- 4 degrees", "42. That is **it**."]
    lose_replies(page)
    text(page).fill(lines[0])
    page.get_by_label("This is final").check()
    press(page, "Finish this slide")
    unsaved(page)
    text(page).fill("\n".join(lines))
    reconnect(page)
    expect(status(page)).to_contain_text("Saved, but not sent")

    page.route(page.url, lambda route: (route.fetch(max_redirects=0), route.abort()), times=1)
    press(page, "Finish this slide")
    unsaved(page)
    reconnect(page)
    expect(page.locator(".notice")).to_have_text("This slide is finished and stored.")
    assert page.locator(".slide li").all_text_contents() == lines
    expect(page.get_by_role("blockquote")).to_have_count(0)


# Researchers' pages


def titles(page):
    return page.get_by_role("textbox", name="Title")


def test_a_decks_lost_replies_and_two_tabs_double_and_lose_nothing(tabs):
    page, other = tabs("deck")
    lose_replies(page)
    titles(page).first.fill("Our go")
    unsaved(page)
    titles(page).first.fill("Our goal")
    reconnect(page)
    saved(page)

    lose_replies(page)
    press(page, "Add a slide")
    unsaved(page)
    page.unroute_all(behavior="wait")
    press(page, "Add a slide")  # Nothing seemed to happen.
    saved(page)

    titles(page).nth(1).fill("Model")
    saved(page)
    for typed in ("Da", "Data"):  # This tab still shows "Method", and is not redrawn while it is typed in.
        titles(other).nth(1).fill(typed)
        saved(other)
    page.reload()
    assert [title.input_value() for title in titles(page).all()] == ["Our goal", "Data / Model", ""]


def test_a_decks_edit_is_saved_once_its_author_has_signed_in_again(tabs, site):
    page, other = tabs("deck")
    page.context.clear_cookies()
    titles(page).last.fill("Questions")
    unsaved(page)
    site.sign_in(other, site["deck"])
    reconnect(page)
    saved(page)
    other.reload()
    expect(titles(other).last).to_have_value("Questions")


def test_tags_are_kept_for_two_outputs_in_two_tabs_after_a_lost_reply_and_an_exclusion(tabs, site):
    page, other = tabs("tags")
    page.get_by_label("Tags").nth(0).fill("made up")
    page.get_by_label("Tags").nth(1).fill("off topic")
    save = page.get_by_role("button", name="Save tags").first
    press_and_lose_the_reply(page, save)
    with page.expect_navigation():
        save.click()
    expect(page.get_by_text("The tags are saved.")).to_be_visible()
    other.get_by_label("Tags").first.fill("vague")
    other.keyboard.press("Enter")
    expect(other.get_by_label("Tags").nth(0)).to_have_value("made up, vague")
    expect(other.get_by_label("Tags").nth(1)).to_have_value("off topic")
    other.set_viewport_size(PHONE["viewport"])
    assert_usable(other)

    for field in other.get_by_label("Tags").all():
        field.fill("late")
    page.goto(f"{site.url}/studies/rated/raters/")
    page.get_by_text("Exclude…").first.click()
    page.get_by_placeholder("Reason").first.fill("Too fast")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Excluded: Too fast")).to_be_visible()
    follow(page, "Results")
    expect(page.get_by_text("1 rater gave").first).to_be_visible(timeout=90_000)
    other.keyboard.press("Enter")
    expect(other.get_by_text("The tags are saved.")).to_be_visible()
    expect(other.get_by_label("Tags").first).to_have_value("late")


def test_tabs_on_one_design_keep_both_changes_or_show_the_conflict_even_after_a_lost_reply(tabs):
    first, second = tabs("design")
    third = first.context.new_page()
    third.goto(first.url)

    first.get_by_label("Consent text").fill("First.")
    press_and_lose_the_reply(first, first.get_by_role("button", name="Save the design"))
    second.get_by_label("Rounds a rater").fill("3")
    for tab in (second, first):
        press(tab, "Save the design")
        expect(tab.get_by_text("The design is saved.")).to_be_visible()

    third.get_by_label("Consent text").fill("Third.")
    press(third, "Save the design")
    expect(third.get_by_text("It is now: “First.”")).to_be_visible()
    press(third, "Save the design")
    expect(third.get_by_text("The design is saved.")).to_be_visible()
    follow(first, "Design")
    expect(first.get_by_label("Consent text")).to_have_value("Third.")
    expect(first.get_by_label("Rounds a rater")).to_have_value("3")
