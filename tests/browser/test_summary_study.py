import re

from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, consent, do_rounds, follow, press, received

IDENTITY = re.compile(
    r"attention|extractor|topicsum|\blsa\b|lexrank|textrank|freqsum|submodular|\bilp\b|provenance|\d\.\d{4}",
    re.IGNORECASE,
)


def test_summaries_are_generated_rated_blind_and_compared_within_rounds(installation, new_page):
    installation.environment |= {"HF_HOME": str(installation.folder / "no-models"), "HF_HUB_OFFLINE": "1"}
    server = installation.serve("demo")
    page = new_page()
    page.goto(server.link("Researcher"))
    press(page, "Sign in")
    follow(page, "New study")
    page.get_by_label("Name").fill("summaries")
    page.get_by_label("Summaries of whole papers").check()
    press(page, "Create draft")
    follow(page, "Design")
    # The faithful form records its attention too, and has no encoder to download.
    page.get_by_label("attention-extractor", exact=True).uncheck()
    page.get_by_label("attention-extractor-faithful").check()
    page.get_by_label("Places", exact=True).fill("2")
    press(page, "Save the design")
    press(page, "Generate the missing summaries")
    page.get_by_role("button", name="Open the study").click(timeout=120_000)
    link = page.get_by_label("The link").input_value()

    texts = []
    for number, options in enumerate([{}, PHONE], start=1):
        recording = installation.folder / f"rater-{number}.har"
        rater = new_page(record_har_path=recording, **options)
        consent(rater, link)
        expect(rater.get_by_role("heading", name="The paper's abstract")).to_be_visible()
        expect(rater.locator(".panel .text-output p")).to_have_count(4)
        if options:
            assert_usable(rater)
        press(rater, "Abstract")
        expect(
            rater.get_by_role("dialog").locator("p")
        ).to_be_focused()  # Or it would open scrolled to its end.
        press(rater, "Close")
        with rater.expect_popup() as paper:
            rater.get_by_role("link", name="Read the paper").click()
        expect(paper.value.get_by_role("heading", name="Introduction")).to_be_visible()
        paper.value.close()
        do_rounds(rater, 3, choose=lambda panel, question, number=number: (panel * number + question) % 6)
        rater.context.close()
        texts += received(recording)

    assert sum("Rate each summary" in text for text in texts) == 6
    assert not [match for text in texts for match in IDENTITY.findall(text)]

    follow(page, "Results")
    expect(page.get_by_text("2 raters gave 72 ratings to 8 systems").first).to_be_visible()
    expect(page.get_by_role("heading", name="On these papers: within rounds")).to_have_count(3)
    expect(page.get_by_text("lexrank", exact=True).first).to_be_visible()
    expect(page.get_by_role("main")).not_to_contain_text("slide", ignore_case=True)
    assert "Traceback" not in server.log.read_text()
