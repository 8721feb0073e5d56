from playwright.sync_api import expect

from tests.browser.actions import press

ARABIC_TWO = (
    "document.body.dispatchEvent(new KeyboardEvent('keydown', {key: '٢', code: 'Digit2', bubbles: true}))"
)


def test_a_round_in_arabic_on_a_phone(site, new_page):
    page = new_page(viewport={"width": 360, "height": 640})
    page.goto(site["ask-arabic"])
    with page.expect_navigation():
        press(page, "أوافق على المشاركة")

    press(page, "الجولة التالية")
    expect(page.locator("#problem")).to_contain_text("هذه الجولة غير مكتملة")
    page.evaluate(ARABIC_TWO)
    expect(page.get_by_label("لا", exact=True).first).to_be_checked()
    expect(page.locator("#saved")).to_have_text("تم الحفظ")

    slider = page.locator(".slider").first
    slider.locator("[type=range]").click(position={"x": 2, "y": 20})
    expect(slider.locator("[type=number]")).to_have_value("50")

    page.get_by_label("نقل النموذج 2 إلى الأعلى").click()
    expect(page.locator(".ranking + [aria-live]")).to_have_text("النموذج 2 الآن في المرتبة 1 من 2.")
    expect(page.locator(".text-output .text").first).to_have_css("direction", "ltr")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
