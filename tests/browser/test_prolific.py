from playwright.sync_api import expect

from tests.browser.actions import assert_usable, create_account, do_rounds, follow, heading, press
from tests.installation import SUMMARIES, Installation
from tests.prolific import stand_in


def arrive(page, prolific):
    page.goto(prolific.url)
    follow(page, "Take part as someone new")
    press(page, "I agree to take part")


def test_a_spreadsheet_becomes_a_published_and_paid_study_without_a_terminal(tmp_path, new_page):
    with (
        stand_in.running() as prolific,
        Installation(
            tmp_path, D2S_PROLIFIC_URL=prolific.url, D2S_PROLIFIC_TOKEN=stand_in.TOKEN
        ) as installation,
    ):
        page, rater = new_page(), new_page()
        create_account(page, installation.serve())
        follow(page, "Upload a spreadsheet")
        page.get_by_label("Your files").set_input_files(SUMMARIES)
        press(page, "Store these outputs")
        press(page, "Create draft")
        follow(page, "Design")
        page.get_by_label("Rounds a rater").fill("2")
        page.get_by_label("Places", exact=True).fill("1")
        press(page, "Save the design")

        follow(page, "Recruit")
        page.get_by_label("Reward").fill("0.90")
        page.get_by_label("Minutes").fill("5")
        press(page, "Recruit on Prolific")
        expect(page.get_by_text("10.80 GBP an hour")).to_be_visible()
        press(page, "Open the study")
        press(page, "Create it on Prolific")
        press(page, "Publish…")
        press(page, "Spend 1.20 GBP")
        expect(page.get_by_text("0 of 1 place taken")).to_be_visible()

        arrive(rater, prolific)
        rater.goto(prolific.url)
        follow(rater, "Return")
        arrive(rater, prolific)
        do_rounds(rater, 2)
        follow(rater, "Return to Prolific")
        expect(heading(rater)).to_have_text("A stand-in for Prolific")

        press(page, "Read Prolific now")
        page.get_by_label("Extra bonus for each").fill("0.30")
        assert_usable(page)
        press(page, "Pay everyone…")
        press(page, "Spend 1.30 GBP")
        expect(page.get_by_text("0.30 GBP (0.40 GBP with the fee): paid")).to_be_visible()
        assert [transfer[1:] for transfer in prolific.paid] == [("reward", 90), ("bonus", 30)]
