"""Studies of summaries, in which rounds show subsets of the systems."""

import io
import re
from collections import Counter
from dataclasses import replace
from zipfile import ZipFile

import pytest
from django.core.management import call_command
from django.test import Client
from django.urls import reverse

from analysis.analyses import analyse_study
from analysis.models import Analysis
from annotation import lifecycle
from annotation.models import Kind, Study
from annotation.rating import monitoring
from annotation.rating.checks import check_design
from annotation.rating.demo import FOLDER
from annotation.rating.lifecycle import add_places
from annotation.rating.models import Slot
from annotation.rating.planning import DraftPlan
from annotation.rating.presets import suggest_design
from d2s_eval.design.errors import DesignError
from d2s_eval.design.files import from_toml, revised, to_toml
from d2s_eval.errors import Refusal
from d2s_eval.readers.sciduet import read_sciduet
from generation.importing import import_talks, store_outputs
from generation.models import Output
from tests.annotation.test_lifecycle import FormValues
from tests.building import finish, join, link_of, make_rows, make_study, work

EIGHT = {"attention-extractor", "topicsum", "lsa", "lexrank", "textrank", "freqsum", "submodular", "ilp"}
WEIGHT = 0.987654


def import_papers(workspace, splits=("", "", "")):
    talks = [replace(talk, split=split) for talk, split in zip(read_sciduet(FOLDER), splits, strict=True)]
    return import_talks(workspace, "papers", talks)


@pytest.fixture
def corpus(workspace):
    return import_papers(workspace)


def draft(corpus, **changes):
    return lifecycle.create_study(
        corpus.workspace, "brief", revised(suggest_design(corpus, "summary"), changes)
    )


def write(draft_plan):
    """What the plan lacks, in place of the real systems."""
    for system, items in draft_plan.unwritten.items():
        text = f"We study topic {draft_plan.design.systems.index(system)}.\nIt works."
        outputs = [Output(item_id=item, text=text, provenance={"attention": [WEIGHT]}) for item in items]
        store_outputs(draft_plan.versions[system], outputs)


def findings(study):
    return "\n".join(map(str, check_design(study).findings))


def test_the_page_the_command_and_a_file_give_the_same_preset_on_the_test_split(workspace, researcher):
    corpus = import_papers(workspace, ("train", "test", "test"))
    researcher.post(reverse("new-study"), {"name": "page", "corpus": "papers", "preset": "summary"})
    call_command("study", "create", "command", "--corpus", "papers", "--summary")
    design = Study.objects.get(name="page").design

    assert design == Study.objects.get(name="command").design == from_toml("file", to_toml(design).encode())
    assert design == from_toml("file", b"seed = 0", suggest_design(corpus, "summary"))
    assert (set(design.systems), design.round_size, design.split, design.rounds) == (EIGHT, 4, "test", 2)


def test_neither_task_takes_the_others_systems_or_items(corpus, researcher):
    summaries = draft(corpus)
    write(DraftPlan.of(summaries))
    slides = lifecycle.create_study(corpus.workspace, "slides", suggest_design(corpus))

    assert {item.key for item in DraftPlan.of(summaries).frame.candidates} == {"summary"}
    assert "summary" not in {item.key for item in DraftPlan.of(slides).frame.candidates}
    for study, foreign in ((summaries, "bartsumm"), (slides, "lexrank")):
        assert foreign not in researcher.get(reverse("design", args=[study.name])).text
        with pytest.raises(Refusal, match=f"from {foreign}"):
            lifecycle.redesign(study, revised(study.design, {"systems": [study.design.systems[0], foreign]}))
    with pytest.raises(DesignError, match="go only with each other"):
        revised(summaries.design, {"unit": "slide"})


def test_a_corpus_without_abstracts_has_no_such_study(workspace):
    make_study(workspace, open=False)
    with pytest.raises(Refusal, match="needs whole papers with abstracts"):
        suggest_design(workspace.corpora.get(), "summary")


def test_saving_the_design_page_unchanged_changes_nothing(corpus, researcher):
    study = draft(corpus)
    before, page = study.design, reverse("design", args=[study.name])
    assert researcher.post(page, FormValues(researcher.get(page).text).values).status_code == 302
    study.refresh_from_db()
    assert study.design == before


def test_only_the_drawn_summaries_are_written_and_added_places_continue_the_plan(corpus):
    study = draft(corpus, places=3, rounds=1, systems_per_round=6)
    whole = replace(DraftPlan.of(study), numbers=range(7))
    write(DraftPlan.of(study))
    assert Output.objects.count() == 18
    lifecycle.open_study(study)

    jobs = add_places(study, 4)
    assert sum(len(job.arguments["item_ids"]) for job in jobs) == 24 - 18
    write(DraftPlan.extending(study.plan, 4))
    assert not add_places(study, 4)
    slots = Slot.objects.order_by("round__place__number", "position")
    assert list(slots.values_list("output__version__system__name", flat=True)) == [
        system for place in whole.places for each in place for system, _ in each.outputs
    ]


def test_raters_get_prose_beside_the_abstract_and_no_page_says_slide(corpus, researcher):
    study = draft(corpus, places=4, practice=True, rounds=2, scale=["Bad & worse", "Fair", "Good"])
    pages = [researcher.get(study.get_absolute_url()).text]
    assert "Generate the missing summaries" in pages[0]
    write(DraftPlan.of(study))
    lifecycle.open_study(study)

    rater = join(study)
    urls = (link_of(study), rater.get_absolute_url(), reverse("source", args=[rater.code, 1]))
    consent, round_, paper = (Client().get(url).text for url in urls)
    assert len(re.findall(r'<p class="text" dir="auto">We study topic \d\.\nIt works\.</p>', round_)) == 4
    assert "The paper's abstract" in round_
    assert rater.place.rounds.get(number=1).item.paper.title in paper
    assert not re.search("|".join([*EIGHT, "attention", str(WEIGHT)]), consent + round_)

    for each in (rater, *(join(study) for _ in range(3))):
        finish(each)
    analyse_study(study, Kind.REAL)
    work()
    tabs = ("study", "design", "recruit", "raters", "results", "exports")
    pages += [researcher.get(reverse(tab, args=[study.name])).text for tab in tabs]
    bundle = researcher.get(reverse("analysis-file", args=[Analysis.objects.get().pk, "bundle.zip"]))
    datasheet = ZipFile(io.BytesIO(bundle.getvalue())).read("datasheet.md").decode()

    assert "compared within rounds" in pages[-2]
    assert "from 4 of the 8 systems" in datasheet
    assert "Bad & worse" in datasheet
    for text in (consent, round_, datasheet, *(page[page.index("<main") :] for page in pages)):
        assert not re.search("slide(?!r)", re.sub(r'src="data:[^"]*"', "", text).lower())
    ratings = Counter(Slot.objects.filter(round__number__gt=0).values_list("output", flat=True))
    assert dict(monitoring.progress(study.plan, Kind.REAL).coverage) == Counter(ratings.values())


@pytest.mark.parametrize(
    ("places", "rounds", "said"),
    [
        (1, 1, "Error: No round shows 4 systems"),
        (1, 2, "Error: The systems fall into 2 groups that never meet"),
        (3, 2, "Warning: The design is thin"),
        (3, 2, "compared only through other systems"),
        (3, 2, "No output is rated twice"),
    ],
)
def test_the_check_says_when_subsets_are_too_thin(workspace, places, rounds, said):
    rows = make_rows(12, [f"system{n}" for n in range(8)])
    study = make_study(workspace, rows=rows, open=False, systems_per_round=4, places=places, rounds=rounds)
    assert said in findings(study)
    lifecycle.redesign(study, revised(study.design, {"places": None, "rounds": 6}))
    assert {finding.level for finding in check_design(study).findings} == {"note"}


def test_many_identical_outputs_make_few_warnings(workspace):
    rows = [replace(row, outputs=dict.fromkeys(row.outputs, "The same.")) for row in make_rows(4, "abcdefgh")]
    said = findings(make_study(workspace, rows=rows, open=False, systems_per_round=4))
    assert said.count("are identical on") == 3
    assert "25 more pairs" in said


def test_a_draft_from_before_there_were_tasks_can_be_previewed(workspace, client):
    study = make_study(workspace, open=False)
    del study.settings["task"], study.settings["systems_per_round"]
    study.save()
    assert "I agree" in client.get(lifecycle.prepare_preview(study).get_absolute_url()).text
