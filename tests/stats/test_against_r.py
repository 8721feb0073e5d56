"""The ANOVA, mixed model, standings, verdicts and rankings against R's answers, on simulated data."""

import json
import shutil
import subprocess

import pytest

from benchmarks.simulated_studies import rank_by_score, simulate
from d2s_eval.stats.analysis import analyze
from tests.services import missing
from tests.stats import r_questions
from tests.stats.comparing import assert_same
from tests.stats.r_answers import STORED, STUDIES, reproduce_in_r, study


@pytest.fixture(scope="module")
def r():
    check = 'stopifnot(nzchar(find.package(c("afex", "emmeans", "lmerTest", "sandwich", "jsonlite"))))'
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", check], capture_output=True).returncode
    ):
        missing("R with afex, emmeans, lmerTest, sandwich and jsonlite")


@pytest.mark.parametrize("name", STUDIES)
def test_equals_the_stored_answers(name):
    ratings, rankings = study(name)
    assert_same(analyze(ratings, rankings=rankings), json.loads(STORED.read_text())[name])


@pytest.mark.usefixtures("r")
def test_the_bundled_script_agrees_on_more_than_four_systems(tmp_path):
    ratings = simulate(1, raters=12, means=(1, 0, 0.2, 0.8, 0))
    rankings = rank_by_score(ratings)
    assert_same(analyze(ratings, rankings=rankings), reproduce_in_r(tmp_path, ratings, rankings))


@pytest.mark.usefixtures("r")
def test_the_bundled_script_gives_the_same_numbers(tmp_path):
    dimensions = ("readability", "clarté", "constant")
    ratings = simulate(5, raters=14, means=(1, 0, 0.2, 0.8), last_system_papers=5, dimensions=dimensions)
    ratings.loc[ratings.dimension == "constant", "score"] = 4
    ratings["system"] = ratings.system.replace({"s00": 'Zoë\'s "best", v2', "s01": "=1+1", "s02": "NA"})
    ratings["item"] = "i" + (ratings.item.str[1:].astype(int) % 5).astype(str)
    ratings["excluded"] = ratings.rater == "r03"
    rankings = rank_by_score(ratings)
    exported = [frame.replace("=1+1", "'=1+1") for frame in (ratings, rankings)]
    folder = tmp_path / "a folder"
    folder.mkdir()

    answer = reproduce_in_r(folder, *exported)

    assert {"anova", "lmm_interactions", "verdicts", "position"} <= answer["dimensions"]["clarté"].keys()
    assert_same(analyze(ratings, rankings=rankings), answer)


def test_every_type_of_question_equals_the_stored_answers():
    stored = json.loads(r_questions.STORED.read_text())
    dimensions = analyze(**r_questions.tables())["dimensions"]

    assert stored.keys() == dimensions.keys()
    assert all(
        verdict["general"] for name in ("overall", "fluency", "order") for verdict in stored[name]["verdicts"]
    )
    assert_same(dimensions, stored)


@pytest.mark.usefixtures("r")
def test_the_bundled_script_needs_no_ratings(tmp_path):
    tables = {name: table for name, table in r_questions.tables().items() if name not in ("ratings", "spans")}
    answer = r_questions.reproduce_tables_in_r(tmp_path, tables)

    assert answer["dimensions"].keys() == {"overall", "fluency", "order", "faithful", "faults", "clear"}
    assert_same(analyze(**tables), answer)
