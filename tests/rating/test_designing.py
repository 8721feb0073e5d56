"""Creating a study and changing its design, on the pages."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from lxml import html

from annotation.models import Study
from annotation.rating.checks import check_design
from annotation.rating.presets import suggest_design
from d2s_eval.design.files import revised, to_toml
from d2s_eval.readers.sciduet import read_sciduet
from generation.importing import import_outputs, import_talks
from tests.building import make_rows, make_study
from tests.installation import ROOT

DESIGN = "/studies/trial/design/"


def fields(response):
    """What a browser would send for the page's design form, untouched."""
    page = html.fromstring(response.text)
    for template in page.xpath("//template"):
        template.drop_tree()
    sent = {}
    for name, value in page.xpath("//form[@novalidate]")[0].form_values():
        sent.setdefault(name, []).append(value)
    return sent


def toml(text):
    return SimpleUploadedFile("design.toml", text.encode())


def findings(study):
    return "\n".join(map(str, check_design(study).findings))


def test_two_tabs_keep_each_others_changes(workspace, researcher):
    make_study(workspace, open=False)
    first, second = fields(researcher.get(DESIGN)), fields(researcher.get(DESIGN))
    researcher.post(DESIGN, first | {"consent": "New consent.", "questions": ["q0", "q1", "q3"]})
    assert researcher.post(DESIGN, second | {"rounds": 3}).status_code == 302
    design = Study.objects.get().design
    assert (design.consent, len(design.dimensions), design.rounds) == ("New consent.", 2, 3)


def test_two_tabs_that_change_one_setting_are_shown_the_conflict(workspace, researcher):
    make_study(workspace, open=False)
    first, second = fields(researcher.get(DESIGN)), fields(researcher.get(DESIGN))
    researcher.post(DESIGN, first | {"consent": "From the first.", "title": "Kept"})
    conflict = researcher.post(DESIGN, second | {"consent": "From the second."})
    assert "It is now: “From the first.”" in conflict.text
    assert Study.objects.get().design.consent == "From the first."

    assert researcher.post(DESIGN, fields(conflict)).status_code == 302
    design = Study.objects.get().design
    assert (design.consent, design.title) == ("From the second.", "Kept")


def test_changes_that_are_valid_only_apart_are_not_merged(workspace, researcher):
    make_study(workspace, open=False)
    first, second = fields(researcher.get(DESIGN)), fields(researcher.get(DESIGN))
    researcher.post(DESIGN, first | {"rounds": 1})
    assert "more checks than rounds" in researcher.post(DESIGN, second | {"attention_checks": 2}).text
    assert Study.objects.get().design.attention_checks == 0


def test_the_design_page_takes_a_file_back(workspace, researcher):
    wanted = revised(make_study(workspace, open=False).design, {"rounds": 4, "title": "From a file"})
    address = reverse("design-file", args=["trial"])
    assert (
        "round: there is no such setting"
        in researcher.post(address, {"config": toml(f"round = 1\n{to_toml(wanted)}")}).text
    )
    assert researcher.post(address, {"config": toml(to_toml(wanted))}).status_code == 302
    assert Study.objects.get().design == wanted


@pytest.mark.parametrize(("named", "rated"), [("second", "second"), ("elsewhere", "first")])
def test_a_new_study_rates_the_corpus_that_its_file_names(workspace, researcher, named, rated):
    for name in ("first", "second"):
        import_outputs(workspace, name, make_rows(), "outputs.csv")
    sent = {"name": "My study", "corpus": "first", "preset": "default", "config": toml(f'corpus = "{named}"')}
    page = researcher.post(reverse("new-study"), sent, follow=True)
    assert Study.objects.get(name="my-study").design.corpus == rated
    assert ("which its design file names" in page.text) == (rated == "second")


def test_a_new_study_has_systems_without_outputs_only_when_asked(workspace, researcher):
    import_talks(workspace, "papers", read_sciduet(ROOT / "fixtures" / "demo"))
    sent = {"name": "new", "corpus": "papers"}
    assert (
        "let our models write some"
        in researcher.post(reverse("new-study"), sent | {"preset": "default"}).text
    )
    page = researcher.post(reverse("new-study"), sent | {"preset": "models"}, follow=True)
    assert "Generate the missing slides" in page.text
    assert "bartsumm: no outputs yet" in researcher.get(reverse("design", args=["new"])).text


@pytest.mark.parametrize("count", [11, 30, 32])
def test_many_systems_are_all_rated_in_subsets(workspace, count):
    rows = make_rows(items=8, systems=[f"s{number:02}" for number in range(count)])
    import_outputs(workspace, "many", rows, "outputs.csv")
    design = suggest_design(workspace.corpora.get())
    assert (len(design.systems), design.systems_per_round) == (min(count, 30), 4)
    study = workspace.studies.create(name="many", task="rating", settings=design.model_dump(mode="json"))
    assert ("leaves out 2 systems (s30, s31)" in findings(study)) == (count == 32)
    assert not check_design(study).errors


@pytest.mark.parametrize(
    ("checks", "allowed", "warns"), [(0, 1, False), (1, 1, True), (2, 1, False), (1, 0, False)]
)
def test_attention_checks_that_can_exclude_nobody_are_pointed_out(workspace, checks, allowed, warns):
    study = make_study(workspace, open=False, attention_checks=checks, attention_failures_allowed=allowed)
    assert ("can never exclude anyone" in findings(study)) == warns
