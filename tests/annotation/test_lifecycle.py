from dataclasses import replace
from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotation import lifecycle
from annotation.cohorts import find_cohort
from annotation.corpora import delete_corpus
from annotation.models import Kind
from annotation.rating import monitoring
from annotation.rating.checks import check_design
from annotation.rating.lifecycle import add_places, start_pilot
from annotation.rating.models import Slot, Submission
from d2s_eval.design.files import revised
from d2s_eval.errors import Refusal
from generation.importing import import_outputs
from tests.building import finish, join, link_of, make_rows, make_study, send

QUESTION = {"text": "Which?", "options": ["This, <one>", "That"], "accepted": ["That"]}
EVERYTHING = {
    "screening": [QUESTION],
    "background": [{"text": "Why?"}, {"text": "Where?", "options": ["Here", "There"]}],
    "comprehension": [QUESTION],
    "items": ["i0", "i1", "i2"],
    "scale": ["Bad", "Fair", "Good"],
    "ranking": False,
    "comment": True,
    "practice": True,
    "attention_checks": 1,
    "recruitment": "prolific",
    "completion_codes": {"complete": "ABC"},
}


class FormValues(HTMLParser):
    """What a browser would send for a page's fields, untouched."""

    def __init__(self, html):
        super().__init__()
        self.values, self.open = {}, None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        field = dict(attributes)
        if tag in ("textarea", "select"):
            self.open = tag, field["name"]
        elif tag == "option" and "selected" in field:
            self.values[self.open[1]] = [field["value"]]
        elif tag == "input" and (field.get("type") != "checkbox" or "checked" in field):
            default = "on" if field.get("type") == "checkbox" else ""
            self.values.setdefault(field["name"], []).append(field.get("value", default))

    def handle_data(self, text):
        if self.open and self.open[0] == "textarea":
            self.values[self.open[1]] = [text.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag in ("textarea", "select"):
            self.open = None


def test_a_design_round_trips_between_the_page_and_toml(workspace, researcher):
    study = make_study(workspace, open=False, **EVERYTHING)
    original = study.design
    page = reverse("design", args=[study.name])
    assert researcher.post(page, FormValues(researcher.get(page).text).values).status_code == 302

    toml = researcher.get(reverse("design-file", args=[study.name])).getvalue()
    config = SimpleUploadedFile("design.toml", toml)
    researcher.post(
        reverse("new-study"), {"name": "copy", "corpus": "trial", "preset": "default", "config": config}
    )
    assert [each.design for each in workspace.studies.all()] == [original, original]


@pytest.mark.parametrize(
    ("change", "field", "message"),
    [
        ({"systems": []}, "id_systems_error", "Give at least 1."),
        ({"q0-points": "Only"}, "id_q0-points_error", "Give at least 2."),
        (
            {"screening-0-accepted": "Neither"},
            "id_screening-0-accepted_error",
            "“Neither” is not one of the options.",
        ),
        ({"code-complete": "a b"}, "id_code-complete_error", "Use up to 40 letters and digits."),
    ],
)
def test_a_mistake_in_the_design_is_shown_beside_its_field(workspace, researcher, change, field, message):
    page = reverse("design", args=[make_study(workspace, open=False, **EVERYTHING).name])
    response = researcher.post(page, FormValues(researcher.get(page).text).values | change)
    assert f'id="{field}"><li>{message}</li>' in response.text


def test_opening_freezes_the_design_and_what_raters_see(workspace, client):
    study = make_study(workspace, places=1)
    with pytest.raises(Refusal, match="clone it"):
        lifecycle.redesign(study, revised(study.design, {"rounds": 3}))

    later = [replace(row, outputs=dict.fromkeys(row.outputs, "Rewritten")) for row in make_rows(12)]
    import_outputs(workspace, "trial", later, "again.csv")
    add_places(study, 8)
    assert set(Slot.objects.values_list("round__item__key", flat=True)) == {f"i{n}" for n in range(6)}
    assert "Rewritten" not in str(list(Slot.objects.values_list("lines")))

    clone = lifecycle.clone_study(study, "clone")
    lifecycle.open_study(clone)
    assert "Rewritten" in client.get(join(clone).get_absolute_url()).text


def test_a_redesign_ends_a_pilot_and_keeps_its_answers_apart(workspace, client):
    study = make_study(workspace, open=False)
    assert "not open" in client.get(link_of(study, Kind.PILOT)).text
    start_pilot(study)
    assert "not open" in client.get(link_of(study)).text
    finish(join(study, Kind.PILOT))

    lifecycle.redesign(study, revised(study.design, {"rounds": 3}))
    lifecycle.open_study(study)
    finish(join(study))
    rounds = {
        kind: monitoring.progress(find_cohort(study, kind).plan, kind).rounds for kind in ("pilot", "real")
    }
    assert rounds == {"pilot": 2, "real": 3}


def test_a_preview_is_exactly_what_the_first_rater_sees(workspace, researcher, client):
    study = make_study(workspace, open=False)
    researcher.post(reverse("study-action", args=[study.name, "preview"]))
    previewer = join(study, Kind.PREVIEW)
    preview = client.get(previewer.get_absolute_url()).text.replace(previewer.code, "")
    lifecycle.open_study(study)
    rater = join(study)
    real = client.get(rater.get_absolute_url()).text.replace(rater.code, "")
    assert preview.split("<main")[1] == real.split("<main")[1]
    assert "This is a preview" in preview


def test_a_study_that_people_took_cannot_be_deleted(workspace):
    piloted, taken = make_study(workspace, "piloted"), make_study(workspace, "taken")
    finish(join(piloted, Kind.PILOT))
    finish(join(taken))
    lifecycle.delete_study(piloted)
    with pytest.raises(Refusal, match="cannot be deleted"):
        lifecycle.delete_study(taken)
    assert (workspace.studies.get(), Submission.objects.count()) == (taken, 2)


def test_the_design_check_names_each_weakness(workspace):
    rows = make_rows(12, papers=3)
    rows[0].outputs["yak"] = " "
    del rows[3].outputs["yak"]
    rows[1].outputs["zebra"] = f"• {rows[1].outputs['yak']}"
    rows[4].outputs["zebra"] = "As Zebra, I think so."
    rows[6].outputs["zebra"] = rows[6].reference
    for row in rows[2::3]:
        del row.outputs["xerus"]
    report = "\n".join(map(str, check_design(make_study(workspace, rows=rows, open=False)).findings))
    for expected in (
        "yak has an empty output for 1 item (p0/i0)",
        "yak was never run on 1 item (p0/i3)",
        "yak and zebra are identical on 1 item (p1/i1)",
        "zebra contains its own name on 1 item (p1/i4)",
        "zebra equals the reference on 1 item (p0/i6)",
        "xerus is present on only 2 of 3 papers",
    ):
        assert expected in report


def test_a_sound_design_has_no_warnings(workspace):
    findings = check_design(
        make_study(workspace, rows=make_rows(20), places=None, rounds=5, open=False)
    ).findings
    assert list(map(str, findings)) == [
        "Note: 12 raters, with 5 rounds each, will rate 20 items, each 3 times.",
        "Note: Going by the texts' length and the questions, a rater needs roughly 5 minutes. A pilot measures it.",
    ]


def test_an_error_keeps_a_study_from_opening(workspace):
    with pytest.raises(Refusal, match="completion code"):
        make_study(workspace, recruitment="prolific")


def test_flags_and_exclusions(workspace, researcher):
    study = make_study(workspace)
    flat, contrary = join(study), join(study)
    for _ in range(2):
        send(flat, **{f"model-{p}-{q}": 4 for p in (1, 2, 3) for q in (1, 2, 3)})
        send(contrary, ranking="1,2,3", **{f"model-{p}-{q}": p for p in (1, 2, 3) for q in (1, 2, 3)})
    assert list(map(monitoring.flags, monitoring.with_quality(study.raters.all()))) == [
        ["straight-lining", "speeding"],
        ["speeding", "rankings contradict ratings"],
    ]

    def act(action, **data):
        return researcher.post(
            reverse("rater-action", args=[study.name, flat.pk, action]), data, follow=True
        ).text

    assert "Excluded:" not in act("exclude", reason=" ")
    assert "Excluded: All fours" in act("exclude", reason="All fours")
    assert monitoring.progress(study.plan, "real").coverage == [(0, 4), (1, 2)]
    assert "Excluded:" not in act("include")
    assert flat.submissions.count() == 2
    assert [str(event) for event in study.events.all()[:2]] == ["Put r001 back.", "Excluded r001."]


def test_an_upload_can_be_taken_back_until_a_study_uses_it(workspace):
    study = make_study(workspace, open=False)
    with pytest.raises(Refusal, match="trial uses this corpus"):
        delete_corpus(workspace.corpora.get())
    lifecycle.delete_study(study)
    delete_corpus(workspace.corpora.get())
    assert [
        each.number for each in import_outputs(workspace, "other", make_rows(), "again.csv").versions
    ] == [1] * 3


def test_papers_of_very_unequal_sizes_get_a_warning_and_can_be_ignored(workspace):
    rows = [replace(row, paper="long" if number else "short") for number, row in enumerate(make_rows(10))]
    study = make_study(workspace, rows=rows, places=None, open=False)
    assert "papers_per_rater) to 0" in str(check_design(study).findings)
    lifecycle.redesign(study, revised(study.design, {"papers_per_rater": 0}))
    assert "15 raters, with 2 rounds each, will rate 10 items from 2 papers, each 3 times." in str(
        check_design(study).findings
    )
