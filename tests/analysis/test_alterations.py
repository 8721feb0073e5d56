"""A study that an earlier release froze says which outputs were not shown as written."""

import pytest
from django.urls import reverse

from annotation.rating.models import Slot
from tests.analysis.reading import bundle, command, csv_rows, download, results
from tests.building import finish, join, make_rows, make_study

pytestmark = pytest.mark.usefixtures("no_figures")
WRITTEN, SHOWN = "42. That is six times seven.", "That is six times seven."


@pytest.fixture
def study(workspace):
    rows = make_rows(items=2)
    rows[0].outputs["yak"] = WRITTEN
    study = make_study(workspace, rows=rows, places=2)
    finish(join(study))
    finish(join(study))
    return study


def test_an_altered_output_is_listed_once_and_the_datasheet_says_so(study, researcher, api, capsys):
    Slot.objects.filter(output__text=WRITTEN).update(lines=[SHOWN])  # As release 0.1.0 froze it.
    expected = [
        {"paper": "", "item": "i0", "system": "yak", "writer": "", "written": WRITTEN, "shown": SHOWN}
    ]
    assert download(researcher, study, "altered") == expected
    assert csv_rows(api("GET studies/trial/export/?table=altered")) == expected
    assert csv_rows(command(capsys, "export", "trial", "--table", "altered").out.encode()) == expected

    assert "1 output was not shown as written" in bundle(researcher, study)["datasheet.md"]
    assert "1 output was not shown as written" in results(researcher, study)
    assert "Altered as CSV" in researcher.get(reverse("exports", args=["trial"])).text
    assert api("GET studies/trial/results/")["altered_outputs"] == 1


def test_a_study_of_this_release_alters_nothing(study, researcher):
    datasheet = bundle(researcher, study)["datasheet.md"]
    assert "Outputs were shown as written." in datasheet
    assert "evened" not in datasheet
    assert download(researcher, study, "altered") == []
    assert "Altered as CSV" not in researcher.get(reverse("exports", args=["trial"])).text
