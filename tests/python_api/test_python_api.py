import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from lxml import html

import d2s_eval
from tests.installation import ROOT

MARKUP = "<b>$a$ & b</b>"
MEANS = {"elm": 2.0, MARKUP: 3.0, "oak": 4.0}
SCRIPT = """
import sys
import analysis, stats, d2s_eval
assert not {"pandas", "numpy", "django"} & set(sys.modules)
print(analysis.OWNER, stats.OWNER, *d2s_eval.analyze("ratings.csv").standings.system[:1])
assert "<img" in d2s_eval.plan_power(pilot="ratings.csv")._repr_html_()
assert "django" not in sys.modules
"""


@pytest.fixture(scope="module")
def ratings():
    names = {"rater": [f"r{n}" for n in range(6)], "item": range(5), "system": MEANS}
    frame = pd.MultiIndex.from_product(map(list, names.values()), names=list(names)).to_frame(index=False)
    noise = np.random.default_rng(0).choice([-1, 0, 0, 1], len(frame))
    return frame.assign(score=frame.system.map(MEANS) + noise, browser="firefox")


@pytest.fixture(scope="module")
def result(ratings):
    return d2s_eval.analyze(ratings)


@pytest.fixture
def file(ratings, tmp_path):
    ratings.to_csv(tmp_path / "ratings.csv", index=False)
    return tmp_path / "ratings.csv"


def test_it_works_beside_a_users_own_modules_and_without_django(file):
    for name in ("analysis", "stats"):
        file.with_name(f"{name}.py").write_text("OWNER = 'mine'")
    environment = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        cwd=file.parent,
        env=environment | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
    )
    assert done.stdout == "mine mine oak\n", done.stderr
    assert done.returncode == 0, done.stderr


def test_standings_and_verdicts_are_data_frames(ratings, result):
    means = ratings.groupby("system").score.mean()
    assert result.standings.system.tolist() == ["oak", MARKUP, "elm"]
    assert result.standings.raw.tolist() == pytest.approx(means[result.standings.system].tolist())
    verdict = result.verdicts.set_index(["a", "b"]).loc["elm", "oak"]
    assert (verdict.outcome, verdict.estimate) == ("holds", pytest.approx(means["elm"] - means["oak"]))
    assert verdict.ci_low < verdict.estimate < verdict.ci_high < 0
    assert result.reading.left_out == ["browser"]


def test_a_frame_in_any_shape_and_a_file_give_the_same(ratings, result, file):
    wide = ratings.pivot(index=["rater", "item"], columns="system", values="score")
    typed = ratings.astype({"system": "category", "score": "Int64"}).set_axis([0] * len(ratings))
    for data in (file, str(file), wide, typed):
        pd.testing.assert_frame_equal(d2s_eval.analyze(data).standings, result.standings)


def test_it_takes_the_commands_options_and_gives_its_json(ratings, file, capsys):
    coded = ratings.rename(columns={"rater": "who"}).replace({"score": {1: -99}})
    coded.to_csv(file, index=False, encoding="utf-16")
    options = ["--column", "rater=who", "--missing", "-99", "--scale", "1,5", "--encoding", "utf-16"]
    call_command("analyze", str(file), *options, "--no-mixed", "--json")
    result = d2s_eval.analyze(
        file, columns={"rater": "who"}, missing=-99, scale=(1, 5), encoding="utf-16", mixed=False
    )
    assert json.loads(capsys.readouterr().out) == json.loads(result.to_json())
    assert result.json["n_without_score"] == ratings.score.eq(1).sum() > 0


def test_each_interface_gives_advice_in_its_own_words(ratings, file, researcher):
    coded = ratings.copy()
    coded.loc[7, "score"] = 99
    coded.to_csv(file, index=False)
    with pytest.raises(d2s_eval.InputError, match=r"the data frame, row 7: .* with missing='99'"):
        d2s_eval.analyze(coded[3:])
    with pytest.raises(d2s_eval.InputError, match=r"ratings.csv, row 9: .* --missing 99"):
        call_command("analyze", str(file))
    page = researcher.post(reverse("analyse"), {"file": SimpleUploadedFile("r.csv", file.read_bytes())}).text
    assert "with the field “Codes for no answer”, as 99" in page


def test_a_notebook_shows_the_report_with_names_as_text(result):
    page = html.fromstring(result._repr_html_())
    assert not page.findall(".//b")
    assert MARKUP in [cell.text for cell in page.iter("td")]
    assert "Columns left out: “browser”." in page.text_content()
    assert len(page.findall(".//img")) == len(result.figures) > 0


def test_files_are_written_but_never_over_the_input(file, tmp_path):
    result = d2s_eval.analyze(file, mixed=False)
    assert result.to_latex(tmp_path / "t.tex") == (tmp_path / "t.tex").read_text(encoding="utf-8")
    assert r"\toprule" in result.to_latex()
    result.figures["means"].save(tmp_path / "means.pdf")
    assert (tmp_path / "means.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(ValueError, match="is the input"):
        result.to_json(file)


def test_trial_answers_are_marked_in_the_frames(ratings):
    result = d2s_eval.analyze(ratings.assign(data="pilot"), mixed=False)
    assert set(result.standings.trial) == set(result.verdicts.trial) == {"pilot"}


def test_labels_give_agreement_and_no_standings():
    labels = pd.DataFrame({"annotator": [*"abab"], "item": [1, 1, 2, 2], "label": [1, 1.0, 0, 0.0]})
    result = d2s_eval.analyze(labels)
    assert (result.json["krippendorff"]["alpha"], result.standings.empty) == (1, True)


def test_plan_power_agrees_with_the_command_and_learns_from_a_pilot(result, capsys):
    call_command("power", "--difference", "0.4", "--json")
    plan = d2s_eval.plan_power(0.4)
    assert json.loads(capsys.readouterr().out) == json.loads(plan.to_json())
    assert plan.curve.set_index("raters").power[plan.needed.raters] >= 0.8
    piloted = d2s_eval.plan_power(0.4, pilot=result)
    assert piloted.plan.variances != plan.plan.variances
    assert piloted.json["reading"]["left_out"] == ["browser"]


def test_plan_power_takes_a_type_of_question_that_fits_its_pilot(result, capsys):
    call_command("power", "--question", "preference", "--difference", "0.2", "--json")
    planned = json.loads(capsys.readouterr().out)
    assert (planned["question"], planned["systems_per_round"]) == ("preference", 2)
    with pytest.raises(ValueError, match="is a scale, so it says nothing about a preference"):
        d2s_eval.plan_power(0.2, question="preference", pilot=result)
