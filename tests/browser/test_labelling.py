import json
import os
import shutil

from playwright.sync_api import expect

from tests.browser.actions import PHONE, assert_usable, consent, create_account, follow, heading, press
from tests.installation import ROOT

# Every Python process of the installation loads this first, so the command runs unchanged, with no download.
SITECUSTOMIZE = """
import d2s_eval.engine.embedder, tests.word_vectors
d2s_eval.engine.embedder.Embedder.embed = tests.word_vectors.embed
"""


def annotate(page, first_key):
    """By keyboard alone: against common sense, so that the filter has something new to learn."""
    keys, labelled = page.keyboard, 0
    while "Thank you" not in heading(page).inner_text():
        page.wait_for_selector(".judged:focus")
        for card in page.locator("[data-line]").all():
            shared = card.locator("[data-open]").first.locator("mark").count()
            keys.press(first_key if not labelled else "d" if shared <= 4 else "n")
            labelled += 1
        expect(heading(page)).to_have_text("All labelled")
        with page.expect_navigation():
            keys.press("Enter")
    return labelled


def test_labels_by_keyboard_a_tie_adjudicated_and_a_retrained_filter_changes_the_training_set(
    installation, new_page
):
    corpus = shutil.copytree(ROOT / "fixtures" / "demo", installation.folder / "corpus")
    splits = corpus / "SciDuet-ACL" / "train-test-split"
    (splits / "train.txt").write_text((splits / "test.txt").read_text())
    (splits / "test.txt").write_text("")
    (installation.folder / "sitecustomize.py").write_text(SITECUSTOMIZE)
    installation.environment["PYTHONPATH"] = os.pathsep.join(map(str, (installation.folder, ROOT)))
    server = installation.serve()
    installation.run("corpus", "import", corpus)
    (before,) = json.loads(installation.run("filter", "apply", "--json").stdout)

    page = new_page()
    create_account(page, server)
    follow(page, "Labelling")
    page.get_by_label("Name").fill("lines")
    press(page, "Create draft")
    press(page, "Open the project")
    link = page.get_by_label("The link").input_value()

    annotator = new_page()
    consent(annotator, link)
    keys = annotator.keyboard
    annotator.wait_for_selector(".judged:focus")
    assert_usable(annotator)
    keys.press("2")
    expect(annotator.locator("#paper .support")).to_have_text(
        annotator.locator("[data-open]").nth(1).text_content()
    )
    keys.press("u")
    expect(heading(annotator)).to_have_text("Line 2 of 20")
    keys.press("/")
    keys.type("and")  # Typing a search answers nothing.
    expect(annotator.locator("#paper .found")).to_contain_text("and")
    keys.press("Escape")
    expect(annotator.locator("#saved")).to_have_text("Saved")
    annotator.reload()
    expect(heading(annotator)).to_have_text("Line 2 of 20")
    keys.press("Backspace")
    expect(annotator.get_by_role("button", name="Unsure")).to_have_attribute("aria-pressed", "true")
    lines = annotate(annotator, "d")

    for key, device in (("n", PHONE), ("u", {"color_scheme": "dark"})):
        annotator = new_page(**device)
        consent(annotator, link)
        annotator.wait_for_selector(".judged:focus")
        assert_usable(annotator)
        assert annotate(annotator, key) == lines

    follow(page, "Annotators")
    expect(page.get_by_text("Fleiss").first).to_be_visible()
    assert_usable(page)
    follow(page, "Overview")
    follow(page, "1 tie to adjudicate")
    assert_usable(page)
    press(page, "Not derivable")
    expect(page.get_by_text("No ties to adjudicate")).to_be_visible()

    follow(page, "Labelling")
    follow(page, "The filter")
    press(page, "Train")
    expect(page.get_by_text(f"The filter learned from {lines} lines")).to_be_visible(timeout=180_000)
    expect(page.get_by_text("So it took over")).to_be_visible()
    assert_usable(page)
    follow(page, "All versions")
    page.get_by_role("link", name="Filter version 1 keeps").click()
    expect(heading(page)).to_have_text("Kept and dropped lines")
    page.wait_for_load_state()
    assert before["filter"] == "the shipped filter"
    assert page.get_by_text("Kept", exact=True).count() not in (0, before["kept"])
    assert_usable(page)
