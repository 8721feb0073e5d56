"""The reference files that were once misread in silence, each with its right result."""

import pytest

import d2s_eval
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs import EXPECTED_COLUMNS, guess_mapping, read_outputs
from d2s_eval.readers.tables import read_table


@pytest.fixture
def cases(shared):
    return shared / "cases"


@pytest.mark.parametrize(
    ("name", "refusal", "options", "ratings"),
    [
        ("missing_code.csv", "rows 2, 32 and 59: the score 99", {"missing": 99}, 141),
        ("skipped_cells.csv", "row 2: the score 'skip' in column 'oak'", {"missing": "skip"}, 114),
    ],
)
def test_doubtful_ratings_are_refused_until_the_user_explains(cases, name, refusal, options, ratings):
    with pytest.raises(InputError, match=refusal):
        d2s_eval.analyze(cases / "ratings" / name)
    result = d2s_eval.analyze(cases / "ratings" / name, mixed=False, **options)
    assert (result.standings.system.tolist(), result.json["n_ratings"]) == (["oak", "fir", "elm"], ratings)


@pytest.mark.parametrize(("name", "alpha"), [("labels_1_and_1.0.csv", 1), ("labels_by_paper.csv", 0.686)])
def test_labels(cases, name, alpha):
    found = d2s_eval.analyze(cases / "ratings" / name).json["krippendorff"]["alpha"]
    assert found == pytest.approx(alpha, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "columns", "items", "systems", "has_title"),
    [
        ("wide_names.csv", {}, 4, 5, False),
        ("question.csv", {}, 4, 2, True),
        ("generator.jsonl", {}, 3, 2, True),
        ("target.csv", {"item": "seg", "text": "target"}, 2, 2, False),
        ("no_id.csv", {}, 2, 2, True),
        ("array.json", {}, 3, 2, False),
    ],
)
def test_outputs(cases, name, columns, items, systems, has_title):
    table = read_table(cases / "outputs" / name, expected=EXPECTED_COLUMNS)
    found = read_outputs(table, guess_mapping(table, columns))
    assert [(len(item.outputs), bool(item.title)) for item in found] == [(systems, has_title)] * items
