from playwright.sync_api import expect

from tests.browser.actions import assert_usable, follow, press


def test_a_token_from_the_account_page_works_in_the_reference_which_asks_no_other_site(site, new_page):
    page, requested = new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    site.sign_in(page)
    follow(page, "Account")
    page.get_by_label("What it is for").fill("Trying it out")
    press(page, "Make a token")
    token = page.get_by_label("Token", exact=True).input_value()
    assert_usable(page)
    follow(page, "Back to Account")
    assert_usable(page)

    follow(page, "The API's reference")
    press(page, "Authorize")
    page.locator(".auth-container input").fill(token)
    page.locator(".auth-container .authorize").click()
    page.locator(".auth-container .btn-done").click()
    page.locator('.opblock-tag[data-tag="Studies"]').click()
    page.get_by_text("Create study", exact=True).click()
    expect(page.locator(".opblock.is-open")).to_contain_text("min_items_per_paper")
    page.get_by_text("Create study", exact=True).click()
    page.locator('.opblock-tag[data-tag="People and tokens"]').click()
    page.get_by_text("Read own account").click()
    page.locator("[id$=read_own_account] .try-out__btn").click()
    press(page, "Execute")
    expect(page.locator(".live-responses-table")).to_contain_text("first@example.org")
    expect(page.locator(".errors-wrapper")).to_have_count(0)
    assert all(url.startswith((site.url, "data:")) for url in requested)
