"""A slide's lines are made once, by the writer of the system."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from d2s_eval.engine.chat_answers import slide_in
from d2s_eval.engine.lines import as_lines, unindented
from d2s_eval.engine.presenting.evidence import bullets_of
from d2s_eval.engine.systems import Draft
from tests.installation import ROOT

SCORES = "Avg. F1 of 0.9; std. dev. 0.1"


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Cats sleep a lot. Dogs bark. 4% of fish swim", "Cats sleep a lot.\nDogs bark.\n4% of fish swim"),
        ("Cats sleep. Dogs bark .<n>Fish swim .", "Cats sleep. Dogs bark .\nFish swim ."),
        ("- Cats sleep. Dogs bark.", "Cats sleep. Dogs bark."),
        (f"- {SCORES}\n\n- 94% of pairs\n  - Even socks", f"{SCORES}\n94% of pairs\n  Even socks"),
        ("• 4 degrees\r\n* -1 is  less", "4 degrees\n-1 is  less"),
        (f"We get an {SCORES.lower()}. That is good.", f"We get an {SCORES.lower()}.\nThat is good."),
        (" \n", ""),
    ],
)
def test_only_prose_on_one_line_is_cut_and_only_bullets_are_dropped(written, stored):
    assert as_lines(written) == stored


@pytest.mark.parametrize(
    "text",
    [
        SCORES,
        f"{SCORES} on the test set",
        "42. That is six times seven.",
        "- 4 degrees",
        "- 4 degrees\n- x + 1",
        "+ Fast\n- Costly",
        "1. Mix. Then stir.\n2. Bake",
        "See Fig. 2 of Sun et al. (2021) for 5 N•m",
    ],
)
def test_numbers_signs_and_abbreviations_stay(text):
    assert as_lines(text) == slide_in(text, "Title") == text


@given(
    st.text(
        st.sampled_from('aB1 .?!"()\n\u00a0\t')
        | st.characters(exclude_characters="-–*+•‣◦▪●<", codec="utf-8")
    )
)
def test_no_word_is_lost_or_changed(text):
    assert as_lines(text).split() == text.split()


def test_the_demos_slides_are_lines_that_our_writers_would_leave_alone():
    for record in (ROOT / "fixtures" / "demo" / "generated.jsonl").read_bytes().splitlines():
        text = json.loads(record)["text"]
        assert as_lines(unindented(text)) == text


@pytest.mark.parametrize(
    "answer",
    [
        "<think>\nPlan:\n- Fish\n\n- Owls\n</think>\n\n- Cats sleep\n- Dogs bark",
        "Plan:\n- Fish\n- Owls\n</think>\n- Cats sleep\n- Dogs bark",
        "- Cats sleep\n- Dogs bark\n<THINKING>Did I miss\n- Fish",
        "[THINK]Fish?[/THINK]Cats sleep\nDogs bark",
        "Sure! Here are the points for your slide:\n\n- **Cats** sleep\n- Dogs bark\n\nWant it shorter?",
        "Of course.\nHere's a slide on pets.\nCats sleep\nDogs bark\nI hope this helps! Let me know.\nGood luck!",
        "Gern, hier sind die Punkte.\n\n* Cats sleep\n* Dogs bark\n\nViel Erfolg beim Vortrag!",
        "Based on the passages, I suggest:\n- Cats sleep\n- Dogs bark\nLet me know if you need more.",
        "## **Our Pets**\n- Cats sleep\n- Dogs bark\n---\nThese points cover the passages.",
        "Slide title: Pets\nCats sleep\nDogs bark\nWould you like me to add more?",
        "Okay, done.\n```markdown\n- Cats sleep\n- Dogs bark\n```\nEnjoy!",
    ],
)
def test_reasoning_greeting_and_sign_off_never_reach_a_slide(answer):
    assert slide_in(answer, "Our pets") == "Cats sleep\nDogs bark"


def test_a_chat_model_that_writes_prose_is_cut_without_its_chatter():
    answer = "Certainly! Here is the slide: Cats sleep. Dogs bark. Hope this helps!"
    assert slide_in(answer, "Pets") == "Cats sleep.\nDogs bark."


@pytest.mark.parametrize(
    "answer", ["<think>Perhaps\n- Fish\n- Owls", "<think>Fish</think>", "Sure! Here is the slide:"]
)
def test_an_answer_may_hold_no_slide(answer):
    assert slide_in(answer, "Pets") == ""


@pytest.mark.parametrize(
    ("answer", "slide"),
    [
        ("- Plans go in `<think>` and `</think>`\n- A <think> tag helps", None),
        ("- Cost is 2**8 or n**2\n- Feel free to use our code", None),
        ("Hi-res images help\nOK-VQA is hard\nHere we show that it works", None),
        ("Pros:\n- Fast\nCons:\n- Costly", None),
        ("Here are two faults. Both are rare\nOne is new", None),
        (
            "Sure!\n\n**Data**\n\n- Ten cats\n\n### Model\n\n- One dog\n\nBye.",
            "Data\nTen cats\nModel\nOne dog",
        ),
    ],
)
def test_what_only_resembles_chatter_stays(answer, slide):
    assert slide_in(answer, "Pets") == (slide or answer.replace("- ", ""))


@pytest.mark.parametrize(
    ("text", "bullets"),
    [
        ("- 4 degrees\n42. That is six times seven.", ["- 4 degrees", "42. That is six times seven."]),
        ("1. Mix it\n2. Bake it", ["Mix it", "Bake it"]),
        ("- Mix it\n- Bake it", ["Mix it", "Bake it"]),
    ],
)
def test_a_decks_bullets_lose_list_marks_but_no_sign_or_number(paper, text, bullets):
    assert [each.text for each in bullets_of(Draft(text, {}), paper)] == bullets
