"""Raters see what the system wrote."""

import re
from dataclasses import replace

import pytest
from django.db import transaction
from django.test import Client
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import html

from analysis.answer_tables import answer_table
from annotation.cohorts import find_cohort
from annotation.models import Plan
from annotation.rating.checks import check_design
from annotation.rating.lifecycle import add_places
from annotation.rating.models import Slot
from annotation.rating.rounds import load_round
from annotation.rating.shown import altered_outputs
from generation.models import Output
from tests.building import finish, join, make_rows, make_study

PIECES = [
    "\n",
    "\r\n",
    "  ",
    "\t",
    "- ",
    "* ",
    "•",
    "+ ",
    "4",
    "42. ",
    "Avg. ",
    "**",
    "<b>",
    "&amp;",
    "```",
    "שלום",
    "\u200b",
]
# An HTML parser may refuse or replace the other control characters.
characters = st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"])
texts = st.lists(st.sampled_from(PIECES) | st.text(characters, max_size=4), max_size=12).map("".join)
examples = settings(
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def round_page(workspace, text, unit):
    """The page of a study in which the text is an output, the source and the reference. Nothing of it is kept."""
    (row,) = make_rows(items=1)
    row = replace(row, source=f"{text}.", reference=f"{text}.", outputs={"one": text, "two": text})
    with transaction.atomic():
        study = make_study(workspace, rows=[row], unit=unit, rounds=1, places=1)
        page = Client().get(join(study).get_absolute_url()).text
        transaction.set_rollback(True)
    Plan.design.fget.cache_clear()
    load_round.cache_clear()
    return html.fromstring(page.replace("\r\n", "\n"))


@examples
@given(texts)
def test_any_text_is_on_the_page_as_it_was_stored(workspace, text):
    page, text = round_page(workspace, text, "text"), text.replace("\r\n", "\n")
    assert [each.text_content() for each in page.xpath("//div[@class='text-output']/p[1]")] == [text, text]
    for name in ("Source", "Reference"):
        assert page.xpath(f"//section[h2='{name}']/p")[0].text_content() == f"{text}."


@examples
@given(texts)
def test_any_slide_is_on_the_page_as_it_was_stored_apart_from_list_marks(workspace, text):
    page = round_page(workspace, text, "slide")
    shown = page.xpath("(//div[@class='slide-output'])[1]//li")
    written = text.replace("\r\n", "\n").split("\n") if text else []
    for item, line in zip(shown, written, strict=True):
        if item.text_content() != line:
            indent, mark, rest = re.fullmatch(r"([ \t]*)([^\w\s+−])[ \t]*(.*)", line, re.DOTALL).groups()
            assert (item.text_content(), item[-1].get("class")) == (indent + rest, "bullet")
            assert not (mark == "-" and rest[0].isdigit())


def test_a_lists_marks_are_nowhere_on_a_page_of_slides(workspace):
    assert "▪" not in round_page(workspace, "▪ Cats\n▪ Dogs", "slide").xpath("//form")[0].text_content()


def test_an_empty_output_is_shown_and_rated_and_one_never_made_sits_out(workspace):
    rows = make_rows(items=2)
    rows[0].outputs["yak"] = " "
    del rows[1].outputs["xerus"]
    study = make_study(workspace, rows=rows, places=1)
    findings = "\n".join(map(str, check_design(study).findings))
    assert "yak has an empty output for 1 item (i0). Raters are shown" in findings
    assert "xerus was never run on 1 item (i1)" in findings

    rater = join(study)
    pages = [load_round(rater.plan, rater.place_id, number).blind for number in (1, 2)]
    assert sorted([panel.is_empty for panel in page.panels].count(True) for page in pages) == [0, 1]
    finish(rater)
    rated = {(row[2], row[3]) for row in answer_table(find_cohort(study), "ratings")[1]}
    assert rated == {("i0", "zebra"), ("i0", "yak"), ("i0", "xerus"), ("i1", "zebra"), ("i1", "yak")}


def test_the_design_check_warns_of_a_style_that_gives_a_system_away(workspace):
    def warnings(study):
        return [each.text for each in check_design(study).findings if each.text.startswith("Style")]

    assert not warnings(make_study(workspace, "alike", open=False))
    rows = make_rows()
    for row in rows:
        row.outputs["yak"] = f"**Answer**: {row.outputs['yak']}"
    (warning,) = warnings(make_study(workspace, "bold", rows=rows, open=False))
    assert "Outputs of yak usually have Markdown, unlike those of zebra and xerus." in warning


@pytest.mark.parametrize("unit", ["text", "slide"])
def test_an_open_study_keeps_what_it_froze_and_lists_what_was_altered(workspace, unit):
    rows = make_rows(items=2)
    rows[0].outputs["yak"] = "42. That is all"
    rows[1].outputs["yak"] = "- Cats\n- Dogs\n"
    study = make_study(workspace, rows=rows, unit=unit)
    assert not list(altered_outputs(study.plan))

    # As release 0.1.0 froze them.
    numbered, listed = Output.objects.filter(version__system__name="yak").order_by("item__key")
    Slot.objects.filter(output=numbered).update(lines=["That is all"])
    Slot.objects.filter(output=listed).update(lines=["Cats", "Dogs"])
    add_places(study, 2)
    assert [slot.lines for slot in Slot.objects.filter(output=numbered)] == [["That is all"]] * 5

    altered = [(each.item, each.system, each.shown) for each in altered_outputs(study.plan)]
    expected = [("i0", "yak", "That is all"), ("i1", "yak", "Cats\nDogs")]
    assert sorted(altered) == (expected if unit == "text" else expected[:1])
