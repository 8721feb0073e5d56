import json
import re

import pytest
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
from tests.installation import ROOT, Installation

IDENTITY = re.compile(
    r"bart|bert|model.?written|fine.?tuned|\bhuman\b|facebook|output_id|version", re.IGNORECASE
)

SUMMARISERS = re.compile(
    r"attention|extractor|topicsum|\blsa\b|lexrank|textrank|freqsum|submodular|\bilp\b|provenance|\d\.\d{4}",
    re.IGNORECASE,
)


def without_models(installation):
    installation.environment |= {"HF_HOME": str(installation.folder / "no-models"), "HF_HUB_OFFLINE": "1"}
    return installation


@pytest.fixture(scope="module")
def demo(tmp_path_factory, browser):
    """Run the demo as it comes, and keep its researcher's cookies, since the link signs in only once."""
    with Installation(tmp_path_factory.mktemp("demo")) as installation, browser.new_context() as context:
        server, page = without_models(installation).serve("demo"), context.new_page()
        page.goto(server.link("Researcher"))
        press(page, "Sign in")
        expect(heading(page)).to_have_text("Studies")
        server.cookies = context.storage_state()
        yield server


def test_the_demo_from_consent_to_results_with_no_trace_of_any_system(installation, new_page):
    server = without_models(installation).serve("demo", "--raters", 3)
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


def test_the_results_page_can_be_previewed_on_simulated_raters(demo, new_page):
    page = new_page(storage_state=demo.cookies, **PHONE)
    page.goto(f"{demo.url}/studies/demo/results/")
    press(page, "Preview with simulated raters")
    expect(page.get_by_text("These raters are simulated").first).to_be_visible(timeout=120_000)
    expect(page.get_by_text("23 raters gave").first).to_be_visible()
    assert_usable(page)


def test_summaries_are_generated_rated_blind_and_compared_within_rounds(demo, new_page, tmp_path):
    page = new_page(storage_state=demo.cookies)
    page.goto(demo.url)
    follow(page, "New study")
    page.get_by_label("Name").fill("summaries")
    page.get_by_label("Summaries of whole papers").check()
    press(page, "Create draft")
    follow(page, "Design")
    # The faithful form records its attention too, and has no encoder to download.
    page.locator("[name=systems][value=attention-extractor]").uncheck()
    page.locator("[name=systems][value=attention-extractor-faithful]").check()
    page.get_by_label("Places", exact=True).fill("2")
    press(page, "Save the design")
    press(page, "Generate the missing summaries")
    page.get_by_role("button", name="Open the study").click(timeout=120_000)
    link = page.get_by_label("The link").input_value()

    texts = []
    for number, options in enumerate([{}, PHONE], start=1):
        recording = tmp_path / f"rater-{number}.har"
        rater = new_page(record_har_path=recording, **options)
        consent(rater, link)
        expect(rater.get_by_role("heading", name="The paper's abstract")).to_be_visible()
        expect(rater.locator(".panel .text-output p")).to_have_count(4)
        if options:
            assert_usable(rater)
        press(rater, "Abstract")
        expect(rater.locator("dialog > div")).to_be_focused()  # Or it would open scrolled to its end.
        press(rater, "Close")
        with rater.expect_popup() as paper:
            rater.get_by_role("link", name="Read the paper").click()
        expect(paper.value.get_by_role("heading", name="Introduction")).to_be_visible()
        paper.value.close()
        do_rounds(rater, 3, choose=lambda panel, question, number=number: (panel * number + question) % 6)
        rater.context.close()
        texts += received(recording)

    assert sum("Rate each summary" in text for text in texts) == 6
    assert not [match for text in texts for match in SUMMARISERS.findall(text)]

    follow(page, "Results")
    expect(page.get_by_text("2 raters gave 72 ratings to 8 systems").first).to_be_visible()
    folded = page.get_by_role("heading", name="On these papers: within rounds", include_hidden=True)
    expect(folded).to_have_count(3)
    expect(page.get_by_text("lexrank", exact=True).first).to_be_visible()
    expect(page.get_by_role("main")).not_to_contain_text("slide", ignore_case=True)
    assert "Traceback" not in demo.log.read_text()


def test_the_demos_outputs_are_those_of_todays_systems():
    records = list(
        map(json.loads, (ROOT / "fixtures" / "demo" / "generated.jsonl").read_bytes().splitlines())
    )
    assert len(records) == 24 * len(D2S_MODELS)
    assert all(record["settings"] == default_settings(record["system"]) for record in records), (
        "make demo-outputs"
    )
