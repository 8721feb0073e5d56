import json
import re

from playwright.sync_api import expect

from d2s_eval.design.presets import D2S_MODELS
from d2s_eval.engine.systems import default_settings
from tests.browser.actions import (
    PHONE,
    answer_background,
    assert_usable,
    consent,
    do_rounds,
    follow,
    heading,
    press,
    received,
)
from tests.installation import ROOT

IDENTITY = re.compile(
    r"bart|bert|model.?written|fine.?tuned|\bhuman\b|facebook|output_id|version", re.IGNORECASE
)


def test_the_demo_from_consent_to_results_with_no_trace_of_any_system(installation, new_page):
    installation.environment |= {"HF_HOME": str(installation.folder / "no-models"), "HF_HUB_OFFLINE": "1"}
    server = installation.serve("demo", "--raters", 3)
    texts, sizes = [], []

    for number, options in enumerate([{}, PHONE, {"color_scheme": "dark"}]):
        recording = installation.folder / f"rater-{number}.har"
        page = new_page(record_har_path=recording, **options)
        consent(page, server.link("Rater"))
        answer_background(page)
        expect(heading(page)).to_have_text("Round 1 of 8")
        assert_usable(page)
        with page.expect_popup() as paper:
            page.get_by_role("link", name="Read the paper").click()
        expect(paper.value.get_by_role("heading", name="Abstract")).to_be_visible()
        paper.value.close()
        do_rounds(
            page,
            8,
            before=lambda page=page: sizes.append(page.locator(".panel").count()),
            choose=lambda panel, question, number=number: (panel * number + question) % 6,
        )
        page.context.close()
        texts += received(recording)

    assert sorted(sizes) == [3] * 12 + [4] * 12
    assert sum("Rate each slide" in text for text in texts) == 24
    assert all(text.startswith(server.url) for text in texts)
    assert not [match for text in texts for match in IDENTITY.findall(text.replace("several versions", ""))]

    page = new_page()
    page.goto(server.link("Researcher"))
    press(page, "Sign in")
    page.get_by_role("row", name="demo").get_by_role("link", name="Results").click()
    expect(page.get_by_text("3 raters gave 252 ratings to 4 systems").first).to_be_visible()
    expect(page.get_by_text("bartkeyword", exact=True).first).to_be_visible()
    assert page.locator("figure img").first.evaluate("image => image.naturalWidth") > 0
    assert_usable(page)
    follow(page, "Error analysis")
    assert_usable(page)
    assert "Traceback" not in server.log.read_text()


def test_the_results_page_can_be_previewed_on_simulated_raters(installation, new_page):
    server = installation.serve("demo")
    page = new_page(**PHONE)
    page.goto(server.link("Researcher"))
    press(page, "Sign in")
    page.get_by_role("row", name="demo").get_by_role("link", name="Results").click()
    press(page, "Preview with simulated raters")
    expect(page.get_by_text("These raters are simulated").first).to_be_visible(timeout=120_000)
    expect(page.get_by_text("23 raters gave").first).to_be_visible()
    assert_usable(page)


def test_the_demos_outputs_are_those_of_todays_systems():
    records = list(
        map(json.loads, (ROOT / "fixtures" / "demo" / "generated.jsonl").read_bytes().splitlines())
    )
    assert len(records) == 24 * len(D2S_MODELS)
    assert all(record["settings"] == default_settings(record["system"]) for record in records), (
        "make demo-outputs"
    )
