"""The page that comes with a submit's reply."""

from playwright.sync_api import expect

from tests.browser.actions import assert_usable, consent, fill_round, follow, heading, press

BLOCK_STORAGE = "Storage.prototype.setItem = () => { throw new DOMException('', 'SecurityError'); }"


def at_next(page, site):
    consent(page, site["round"])
    page.wait_for_load_state()
    fill_round(page)
    expect(page.locator("#saved")).to_have_text("Saved")
    return page.url


def test_next_takes_one_request_and_leads_to_a_page_like_any_other(site, new_page):
    page, asked = new_page(), []
    address = at_next(page, site)
    entries = page.evaluate("history.length")
    page.on(
        "request", lambda request: "/static/" in request.url or asked.append((request.method, request.url))
    )
    press(page, "Next round")
    expect(heading(page)).to_have_text("Round 2 of 2")
    page.wait_for_load_state()
    assert asked == [("POST", address)]
    assert (page.url, page.evaluate("history.length")) == (address, entries)
    state = "[document.activeElement.tagName, scrollY, document.compatMode, document.documentElement.lang]"
    assert page.evaluate(state) == ["BODY", 0, "CSS1Compat", "en"]
    assert page.title().startswith("Round 2 of 2")
    assert "<" not in page.evaluate("sessionStorage.next")
    assert_usable(page)

    page.keyboard.press("4")
    expect(page.locator("#saved")).to_have_text("Saved")
    follow(page, "withdraw and erase your answers")
    page.go_back()
    expect(page.locator("[name=model-1-1][value='4']")).to_be_checked()
    page.reload()
    expect(heading(page)).to_have_text("Round 2 of 2")
    expect(page.locator("[name=model-1-1][value='4']")).to_be_checked()


def test_a_browser_that_blocks_storage_fetches_the_next_round(site, new_page):
    page = new_page()
    page.add_init_script(BLOCK_STORAGE)
    at_next(page, site)
    press(page, "Next round")
    expect(heading(page)).to_have_text("Round 2 of 2")
    expect(page.locator(".notice")).to_have_count(0)


def test_a_tab_whose_round_was_sent_from_another_says_so(site, new_page):
    page = new_page()
    other = page.context.new_page()
    other.goto(at_next(page, site))
    press(other, "Next round")
    expect(heading(other)).to_have_text("Round 2 of 2")
    press(page, "Next round")
    expect(page.locator(".notice")).to_contain_text("That page had been sent already")
