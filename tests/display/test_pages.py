"""A design's way of showing texts, on raters' pages and in the design check."""

from dataclasses import replace

import pytest
from django.test import Client
from lxml import html
from pydantic import ValidationError

from annotation import lifecycle
from annotation.rating.blinding import INLINE_SOURCE_LIMIT
from annotation.rating.checks import check_design
from d2s_eval.design.presets import default_design
from d2s_eval.design.protocol import Design
from d2s_eval.display.texts import MAX_MARKDOWN
from generation.models import Output
from tests.building import join, link_of, make_rows, make_study

SPANS = {"type": "spans", "name": "errors", "text": "Mark the errors.", "categories": ["Wrong"]}


def one_item(workspace, *, outputs=None, title="", source="", reference="", **design):
    (row,) = make_rows(items=1)
    row = replace(row, title=title, source=source, reference=reference, outputs=outputs or row.outputs)
    return make_study(workspace, rows=[row], rounds=1, places=1, **design)


def page_at(address):
    return html.fromstring(Client().get(address).text)


def round_of(study):
    return page_at(join(study).get_absolute_url())


def findings(study, about):
    return [each.text for each in check_design(study).findings if about in each.text]


@pytest.mark.parametrize("display", ["written", "markdown"])
def test_outputs_prompts_sources_and_references_follow_the_design(workspace, display):
    texts = {"title": "Is `prompt` odd?", "source": "A `source`.", "reference": "A `reference`."}
    page = round_of(one_item(workspace, outputs={"a": "`one`", "b": "`two`"}, display=display, **texts))
    words = {"prompt", "source", "reference", "one", "two"}
    is_drawn = display == "markdown"
    assert set(page.xpath("//main//code/text()")) == (words if is_drawn else set())
    assert is_drawn or all(f"`{word}`" in page.text_content() for word in words)
    assert page.xpath("//link[contains(@href, 'display.css')]")


def test_a_source_on_a_page_of_its_own_follows_the_design(workspace):
    rater = join(one_item(workspace, source="`long` " + "x" * INLINE_SOURCE_LIMIT, display="markdown"))
    (address,) = page_at(rater.get_absolute_url()).xpath("//a[contains(., 'Read the source')]/@href")
    assert page_at(address).xpath("//code/text()") == ["long"]


@pytest.mark.parametrize("unit", ["text", "slide"])
@pytest.mark.parametrize("prompt", ["Why? " * 60 + "Say.", "Sort these:\npear\napple"])
def test_a_long_prompt_is_shown_whole_once_and_not_as_a_heading(workspace, prompt, unit):
    page = round_of(one_item(workspace, title=prompt, unit=unit))
    assert [each.tag for each in page.xpath("//main//*[text() = $text]", text=prompt)] == ["p"]


def test_a_conversation_is_frozen_and_shown_as_turns_after_its_prompt(workspace):
    study = one_item(workspace, title="Hello?", display="markdown", open=False)
    said = [("user", "Hello?"), ("assistant", "**Hi**"), ("user", "More?"), ("assistant", "")]
    Output.objects.update(turns=[{"role": role, "text": text, "model": "zebra"} for role, text in said])
    lifecycle.open_study(study)
    Output.objects.update(turns=[])
    page = round_of(study)
    turns = [" ".join(each.text_content().split()) for each in page.xpath("//*[@class='turn']")]
    assert turns == ["Assistant Hi", "User More?", "Assistant This turn is empty."] * 3
    assert page.text_content().count("Hello?") == 1
    assert "zebra" not in html.tostring(page, encoding="unicode")


def test_a_round_of_slides_loads_nothing_for_markdown(workspace):
    assert not round_of(one_item(workspace, unit="slide")).xpath("//link[contains(@href, 'display.css')]")


def test_consent_and_instructions_take_markdown(workspace):
    study = one_item(workspace, unit="slide", consent="You may **stop**.", instructions="Be **fair**.")
    for page, word in ((page_at(link_of(study)), "stop"), (round_of(study), "fair")):
        assert page.xpath("//*[@class='markdown']//strong/text()") == [word]
        assert page.xpath("//link[contains(@href, 'display.css')]")


@pytest.mark.parametrize(
    ("setting", "reason"),
    [({"unit": "slide"}, "a layout of their own"), ({"questions": [SPANS]}, "as written")],
)
def test_markdown_is_refused_for_slides_and_for_error_spans(setting, reason):
    settings = default_design("corpus", ["a", "b"]).model_dump(exclude={"dimensions", "scale", "ranking"})
    settings |= {"questions": [{"type": "yes_no", "name": "true", "text": "Is it true?"}]} | setting
    Design.model_validate(settings)
    with pytest.raises(ValidationError, match=reason):
        Design.model_validate(settings | {"display": "markdown"})


def test_the_design_check_suggests_markdown_where_it_sees_some_undrawn(workspace):
    outputs = {"a": "```\nx\n```\nSo $x^2$.", "b": "$5 and $6, or 2**3 + 4**2\n- a\n- b"}
    (note,) = findings(one_item(workspace, outputs=outputs, open=False), "hold Markdown")
    assert note.startswith("Outputs of 1 system (a) hold Markdown (code and mathematics)")
    assert 'display = "markdown"' in note
    drawn = one_item(workspace, name="drawn", outputs=outputs, display="markdown", open=False)
    assert not findings(drawn, "Markdown")


def test_the_design_check_suggests_code_which_is_then_shown_as_written(workspace):
    outputs = {"a": "\ndef f(x):\n\treturn **x** < 1\n", "b": "Steps:\n  - count\n  - print"}
    (note,) = findings(one_item(workspace, outputs=outputs, open=False), "Draw texts")
    assert note.startswith("Most outputs of 1 system (a) look like code")
    study = one_item(workspace, name="drawn", outputs=outputs, display="code")
    assert not findings(study, "Draw texts")
    assert set(round_of(study).xpath("//pre/code/text()")) == set(outputs.values())


def test_the_design_check_warns_of_an_output_too_long_to_draw(workspace):
    study = one_item(workspace, display="markdown", open=False)
    Output.objects.filter(version__system__name="yak").update(text="x" * (MAX_MARKDOWN + 1))
    (warning,) = findings(study, "shown as written")
    assert warning.startswith("yak has over 100,000 characters for 1 item (i0).")


def test_the_style_warning_says_what_raters_will_see_of_the_systems_own_turns(workspace):
    study = make_study(workspace, display="markdown", open=False)
    for output in Output.objects.all():
        reply = f"**{output.text}**" if output.version.system.name == "yak" else output.text
        output.text = f"User: **Go**\n\nAssistant: {reply}"
        output.turns = [{"role": "user", "text": "**Go**"}, {"role": "assistant", "text": reply}]
        output.save()
    (warning,) = findings(study, "Style")
    assert "yak usually have bold, headings or blocks of code, unlike those of zebra and xerus." in warning
    assert "as written" not in warning


@pytest.mark.parametrize(("shown", "headings"), [(1, ["Output"]), (2, ["Model 1", "Model 2"])])
def test_only_several_outputs_are_numbered(workspace, shown, headings):
    study = one_item(workspace, outputs=dict(list({"a": "One.", "b": "Two."}.items())[:shown]))
    assert round_of(study).xpath("//section[contains(@class, 'panel')]/h3/text()") == headings


def test_the_instructions_are_open_for_a_rater_and_closed_in_the_designs_preview(workspace, researcher):
    study = one_item(workspace, instructions="Read twice.")
    preview = html.fromstring(researcher.get(f"/studies/{study.name}/design/preview/").json()["page"])
    pages = [page.xpath("//details[summary='Instructions']")[0] for page in (round_of(study), preview)]
    assert ["open" in each.attrib for each in pages] == [True, False]
