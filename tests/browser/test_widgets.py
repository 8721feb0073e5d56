"""Every type of question, by keyboard, mouse and finger."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, consent, heading, press, type_keys
from tests.browser.question_data import ASKED

# The keys that answer a round and send it, the table that gets the answer, and some columns of its rows.
BY_KEYS = {
    "scale": ("1 0 3 Enter", "ratings", "position score", ["1 10", "2 3"]),
    "slider": ("- 2 7 Enter", "ratings", "score", ["-27"]),
    "yes_no": ("2 1 Enter", "options", "position option", ["1 No", "2 Yes"]),
    "one_of": ("3 Enter", "options", "option", ["Rude"]),
    "several_of": (
        "1 2 1 Enter 3 Enter 0 Enter",
        "options",
        "position option",
        ["1 Fault A", "1 Fault C", "1 Fault L"],
    ),
    "spans": ("Enter Shift+ArrowRight 3 2 Enter", "spans", "start end category weight", ["0 1 Style 5"]),
    "preference": ("2 Enter", "choices", "choice", ["b"]),
    "best_worst": ("2 2 3 Enter", "picks", "position pick", ["1 ", "2 worst", "3 best"]),
    "ranking": ("3 1 2 Enter", "rankings", "position rank", ["1 2", "2 3", "3 1"]),
    "text": ("Enter 4 2 Control+Enter", "texts", "text", ["42"]),
}


@pytest.fixture
def start(site, new_page):
    def open_round(study, **options):
        page = new_page(**options)
        consent(page, site[study])
        return page

    return open_round


@pytest.mark.parametrize("kind", ASKED)
def test_each_type_says_what_is_missing_and_is_answered_by_keys_alone(start, site, kind):
    keys, table, columns, expected = BY_KEYS[kind]
    page = start(f"ask-{kind}")
    page.locator("#send").press("Enter")
    expect(page.locator(".reminder:visible").first).not_to_be_empty()
    assert_usable(page)
    page.set_viewport_size(PHONE["viewport"])
    page.emulate_media(color_scheme="dark")
    assert_usable(page)

    page.reload()
    type_keys(page, keys)
    expect(heading(page)).to_have_text("Round 2 of 2")
    rows = [row for row in site.last_raters_rows(f"ask-{kind}", table) if row.get("chosen") != "0"]
    assert (
        sorted(" ".join(row[name] for name in columns.split()).removesuffix(".0") for row in rows) == expected
    )


def entered(page):
    fields = page.evaluate("Object.fromEntries(new FormData(document.forms.round))")
    return {name: value for name, value in fields.items() if value and name != "step"}


def test_keys_go_back_never_repeat_leave_scrolling_alone_and_can_be_switched_off(start):
    page = start("ask-yes_no")
    page.keyboard.down("1")
    page.keyboard.down("1")  # It is held down.
    page.keyboard.up("1")
    type_keys(page, "ArrowDown Space")
    assert entered(page) == {"model-1-1": "1"}
    type_keys(page, "Backspace 2")
    assert entered(page) == {"model-1-1": "2"}

    page.get_by_label("Number keys answer").uncheck()
    expect(page.locator("#saved")).to_have_text("Saved")
    page.reload()
    type_keys(page, "1")
    assert entered(page) == {"model-1-1": "2"}


@pytest.mark.parametrize("device", [{}, PHONE], ids=["mouse", "finger"])
def test_a_slider_is_unset_until_it_is_touched_even_in_the_middle(start, device):
    page = start("ask-slider", **device)
    slider = page.get_by_role("slider")
    expect(slider).to_have_attribute("aria-valuetext", "Not set")
    assert entered(page) == {}
    slider.tap() if device else slider.click()
    assert entered(page) == {"model-1-1": "0"}
    slider.press("End")
    assert entered(page) == {"model-1-1": "50"}
    page.get_by_role("spinbutton").fill("51")
    press(page, "Next round")
    expect(page.get_by_text("Choose a value from -50 to 50.")).to_be_visible()


def test_every_type_merges_across_devices_after_a_lost_reply(start, new_page):
    laptop = start("ask-all")
    phone = new_page(**PHONE)
    phone.goto(laptop.url)
    laptop.route("**/draft/", lambda route: (route.fetch(), route.abort()))
    type_keys(laptop, "5 7 Enter 1 2 Enter Shift+ArrowRight 1 1")
    expect(laptop.locator("#saved")).to_contain_text("Not saved")

    phone.get_by_label("None of these").first.check()
    phone.get_by_role("group", name="Best", exact=True).get_by_label("Model 2").check()
    press(phone, "Move Model 2 up")
    expect(phone.locator("#saved")).to_have_text("Saved")
    expect(phone.locator(".passage mark")).to_have_text("T")
    expect(phone.get_by_role("slider").first).to_have_value("7")

    laptop.unroute_all(behavior="wait")
    laptop.reload()
    expect(laptop.locator("#saved")).to_have_text("Saved")
    assert entered(laptop) == entered(phone)
    assert entered(laptop) == {
        "model-1-1": "6",  # The sixth point, which is labelled 5.
        "model-1-2": "7",
        "model-1-3": "1",
        "model-1-5.none": "on",  # It replaces the laptop's option, which belongs to the same question.
        "model-1-6": "[[0,1,1,1]]",
        "round-8.best": "2",
        "round-9": "2,1",
    }


def test_long_outputs_stand_side_by_side_with_the_question_in_view_and_the_source_in_reach(start):
    page = start("long")
    first, second = (panel.bounding_box() for panel in page.locator(".panel").all())
    assert first["y"] == second["y"]
    assert first["width"] + second["width"] > 0.9 * page.viewport_size["width"]
    for size in (page.viewport_size, PHONE["viewport"]):
        page.set_viewport_size(size)
        page.get_by_text("Paragraph 15").first.scroll_into_view_if_needed()
        expect(page.get_by_label("About the same")).to_be_in_viewport()
    press(page, "Source")
    expect(page.get_by_role("dialog")).to_contain_text("Source ")


def test_long_outputs_scroll_above_questions_that_are_too_tall_to_dock(start):
    page = start("tall")
    type_keys(page, "5 7 Enter 1 0 3")
    current = page.locator(".current")
    expect(current).to_be_in_viewport(ratio=1)
    output = page.locator(".text-output").last
    expect(output).to_be_in_viewport(ratio=1)
    assert output.bounding_box()["y"] + output.bounding_box()["height"] <= current.bounding_box()["y"]
    assert_usable(page)


def test_a_round_loads_only_the_widgets_that_it_has(start):
    loaded = start("ask-slider").evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert {name.partition("/widgets/")[2] for name in loaded} == {
        "",
        "options.css",
        "slider.css",
        "slider.js",
    }
