"""Designs and studies that ask given questions, and reading a page's form as a browser would."""

from html.parser import HTMLParser

from django.test import Client

from annotation import lifecycle, survey
from annotation.cohorts import find_cohort
from annotation.models import Kind
from annotation.rating.tables import long_table
from d2s_eval.design.files import from_settings
from d2s_eval.questions.base import Shown
from d2s_eval.questions.prompts import prompts_of
from generation.importing import import_outputs
from tests.building import SYSTEMS, make_rows

REQUIRED = {
    "scale": {"points": ["Poor", "Fair", "Good", "Perfect"]},
    "one_of": {"options": ["Formal", "Casual", "Rude"]},
    "several_of": {"options": ["Dates", "Names", "Sums"]},
}


def question(kind, **settings):
    return {"type": kind, "name": kind, "text": f"A {kind} question?"} | REQUIRED.get(kind, {}) | settings


def design_asking(*questions, systems=SYSTEMS, **settings):
    return from_settings({"corpus": "trial", "systems": systems, "questions": questions} | settings)


def prompt_of(settings, *texts):
    """Return the first prompt of a question, in a round of these texts."""
    design = design_asking(settings, systems=SYSTEMS[: len(texts)])
    return prompts_of(design.asked, [Shown(position, text) for position, text in enumerate(texts, 1)])[0]


def study_asking(workspace, *questions, rows=None, **settings):
    rows = rows or make_rows(3)
    import_outputs(workspace, "trial", rows, "outputs.csv")
    design = design_asking(
        *questions, **{"systems": list(rows[0].outputs), "rounds": 2, "places": 2} | settings
    )
    study = lifecycle.create_study(workspace, "trial", design)
    lifecycle.open_study(study)
    return study


def post(rater, fields):
    response = Client().post(rater.get_absolute_url(), fields | {"step": survey.step_key(rater)})
    rater.refresh_from_db()
    return response


def exported(study, name, **narrowing):
    header, rows = long_table(find_cohort(study, Kind.REAL, None), name, **narrowing)
    return [dict(zip(header, row, strict=True)) for row in rows]


class Form(HTMLParser):
    """A page's fields: the `names` of all, and those that would be `sent` as it stands."""

    def __init__(self, page):
        super().__init__()
        self.names, self.sent, self.area = set(), {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag not in ("input", "textarea") or given.get("name", "step") == "step":
            return
        self.names.add(given["name"])
        if tag == "textarea":
            self.area = given["name"]
        elif given.get("type") in ("radio", "checkbox"):
            if "checked" in given:
                self.sent[given["name"]] = given.get("value", "on")
        elif given.get("value"):
            self.sent[given["name"]] = given["value"]

    def handle_data(self, text):
        if self.area and text.removeprefix("\n"):
            self.sent[self.area] = text.removeprefix("\n")

    def handle_endtag(self, tag):
        self.area = None


def table_names(design):
    """Name the tables that a design's questions fill."""
    return list(dict.fromkeys(question.table.name for question in design.asked))
