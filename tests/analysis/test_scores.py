"""A scale whose labels are numbers exports and reports those numbers."""

import pytest

from annotation.rating.models import Rating
from tests.analysis.reading import bundle, command, csv_rows, download
from tests.building import finish, join, make_study

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.mark.parametrize(
    ("scale", "lowest", "third"),
    [("0 1 2 3 4 5 6", 0, 2), ("−1 -0.5 +0.5 1", -1, 0.5), ("10 20 50 100", 10, 50), ("0 1 2 many", 1, 3)],
)
def test_every_table_and_report_has_the_scales_numbers(
    workspace, researcher, api, capsys, scale, lowest, third
):
    study = make_study(workspace, scale=scale.split(), places=2)
    finish(join(study))
    finish(join(study))
    Rating.objects.update(score=3)
    Rating.objects.filter(slot__output__version__system__name="yak").update(score=1)
    expected = {"yak": lowest, "zebra": third, "xerus": third}

    files = bundle(researcher, study)
    for rows in (
        *(download(researcher, study, "ratings", suffix) for suffix in ("csv", "xlsx", "jsonl")),
        csv_rows(api("GET studies/trial/export/")),
        csv_rows(command(capsys, "export", "trial").out.encode()),
        csv_rows(files["ratings.csv"].encode()),
    ):
        assert {(row["system"], float(row["score"])) for row in rows} == set(expected.items())
    assert f"Raters scored each output from {lowest} to " in files["datasheet.md"]

    analysis = api("GET studies/trial/results/")
    standings = analysis["result"]["dimensions"]["readability"]["standings"]
    assert {each["system"]: each["raw"] for each in standings} == pytest.approx(expected)
    cases = api(f"GET analyses/{analysis['id']}/errors/")["results"]
    assert {score for case in cases for scores in case["scores"].values() for score in scores} == {lowest}
