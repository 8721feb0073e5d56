"""The power planner's page and API, for each type of question."""

import json
from urllib.parse import urlencode

import pytest
from django.core.management import call_command
from django.urls import reverse

import d2s_eval
from analysis.models import Analysis
from analysis.power import DEFAULTS
from tests.analysis.mixed import taken
from tests.analysis.reading import results
from tests.questions.asking import question

pytestmark = pytest.mark.usefixtures("no_figures")


def pilot_of(researcher, study):
    results(researcher, study)
    pilot = Analysis.objects.get()
    return pilot, researcher.get(reverse("power-from", args=[pilot.pk])).text


@pytest.mark.parametrize(
    ("kind", "difference"),
    [("scale", 0.5), ("slider", 10), ("preference", 0.2), ("ranking", 0.2), ("options", 0.15)],
)
def test_each_type_has_a_difference_of_its_own_by_default(api, kind, difference):
    needed = d2s_eval.plan_power(difference, question=kind).json["needed"]
    assert api(f"GET power/?question={kind}")["result"]["needed"] == needed


def test_a_pilot_offers_only_the_questions_that_can_be_planned(workspace, researcher, api):
    asked = (question("yes_no"), question("slider", max=40), question("preference"))
    pilot, page = pilot_of(researcher, taken(workspace, *asked, systems_per_round=2, places=6))
    assert "which leaves out “yes_no”" in page
    assert '<option value="yes_no"' not in page
    assert "a true difference of 4 points" in page
    assert 'name="systems_per_round" value="2"' in page

    planned = api(f"GET power/?pilot={pilot.pk}&dimension=preference")["result"]
    assert (planned["question"], planned["difference"]) == ("preference", 0.2)
    assert "give variances" in api(f"GET power/?pilot={pilot.pk}&dimension=yes_no", 400)["detail"]


def test_a_pilot_of_single_outputs_plans_single_outputs(workspace, researcher):
    _, page = pilot_of(researcher, taken(workspace, question("slider"), systems_per_round=1, places=9))
    assert 'name="systems_per_round" value="1"' in page


@pytest.mark.parametrize(
    ("asked", "systems", "said"),
    [
        ("yes_no", ["yak", "zebra"], "this pilot has answers to none"),
        ("slider", ["yak"], "gives no variances"),
    ],
)
def test_a_pilot_that_cannot_be_used_says_why(workspace, researcher, asked, systems, said):
    assert said in pilot_of(researcher, taken(workspace, question(asked), systems=systems, places=3))[1]


def test_a_pilot_of_error_spans_is_planned_in_points_of_penalty(workspace, researcher):
    _, page = pilot_of(researcher, taken(workspace, question("spans"), systems=["yak", "zebra"], places=3))
    assert "a true difference of 0.5 points" in page


def test_the_page_the_command_and_the_api_plan_the_same_stages(researcher, api, capsys):
    asked = {"difference": 0.3, "panel": 3, "stages": 4, "repeated_share": 0.2}
    staged = d2s_eval.plan_power(**asked).staged
    assert (len(staged.ends), staged.greatest.raters, round(staged.repeated_share, 1)) == (4, 3, 0.2)
    call_command("power", *(f"--{name.replace('_', '-')}={value}" for name, value in asked.items()), "--json")
    printed = json.loads(capsys.readouterr().out)["staged"]
    assert printed["ends"] == list(staged.ends)
    assert api(f"GET power/?{urlencode(asked)}")["result"]["staged"] == printed
    page = researcher.get(
        reverse("power"), {name: value for name, value in DEFAULTS.items() if value} | asked
    ).text
    assert f"Rate {staged.items_once} items once" in page
    assert "is shown for this panel on new items" in page
