"""Other tools' exports and published judgements, as they were released, against R's and their authors' answers."""

import json

import pytest

import d2s_eval


def only_dimension(path, **options):
    (dimension,) = d2s_eval.analyze(path, mixed=False, **options).json["dimensions"].values()
    return dimension


@pytest.mark.parametrize("name", ["extra_column", "mturk_batch", "qualtrics", "forms_grid", "label_studio"])
def test_each_export_gives_the_same_ratings(shared, name):
    found = only_dimension(shared / "cases" / "ratings" / f"{name}.csv")
    assert (found["n_ratings"], found["anova"]["F"]) == (144, pytest.approx(63.21, abs=0.005))  # R's afex.


def test_raters_means_give_the_anova_and_nothing_holds(shared):
    result = d2s_eval.analyze(shared / "cases" / "ratings" / "rater_means.csv")
    # The file rounds the means of the ratings above.
    assert result.json["dimensions"]["score"]["anova"]["F"] == pytest.approx(63.21, abs=0.3)
    assert set(result.verdicts.outcome) == {"these_only"}


def test_wide_labels(shared):
    result = d2s_eval.analyze(shared / "cases" / "ratings" / "labels_wide.csv")
    assert result.json["krippendorff"]["alpha"] == pytest.approx(0.686, abs=1e-3)


def test_mqm_gives_its_published_scores(shared):
    published = json.loads((shared / "studies" / "published.json").read_text())["mqm_ted_ende"]
    standings = only_dimension(shared / "studies" / "mqm_ted_ende.tsv")["standings"]
    # The authors' own segment scores give 1.9688 for this system, which they published as 1.96.
    assert {row["system"]: round(row["raw"], 2) for row in standings} == published | {"eTranslation": 1.97}


BATCHES = {"columns": {"item": "Input.code[1]"}, "missing": [5, 19]}
IN_BATCHES = {"sys0": "gold", "sys1": "template", "sys2": "ed_cc", "sys3": "hier", "sys4": "macro"}


@pytest.mark.parametrize(
    ("name", "options"), [("reprohum_d2t.csv", {}), ("reprohum_d2t", BATCHES), ("mtbench_votes.csv", {})]
)
def test_votes_give_the_strengths_and_errors_of_r(shared, name, options):
    path = shared / "studies" / name
    expected = json.loads(path.with_suffix(".expected.json").read_text())
    rows = only_dimension(path, **options)["by_system"]
    found = {IN_BATCHES.get(row["system"], row["system"]): row["strength"] for row in rows}
    for row in expected.get("human", expected)["systems"]:
        errors = {key: value for key, value in row.items() if key.startswith("se_") and key != "se_question"}
        ours = found[row["system"]]
        assert ours["estimate"] == pytest.approx(row["strength"], abs=1e-5)
        assert {key: ours[key] for key in errors} == pytest.approx(errors, abs=1e-5)
