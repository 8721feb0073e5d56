from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from django.db.models import Avg
from scipy import stats

from analysis.answer_tables import answer_table
from annotation import lifecycle
from annotation.cohorts import find_cohort
from annotation.models import Kind
from annotation.rating.models import Rating, Submission
from benchmarks.scoring import with_rouge_score
from d2s_eval.corpus.models import Item, Task
from d2s_eval.errors import Refusal
from tests.api.client import Api
from tests.building import SYSTEMS, finish, join, make_rows, make_study, work
from tests.questions.asking import question

WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
ROWS = [
    replace(
        row,
        reference=" ".join(WORDS),
        outputs={system: " ".join(WORDS[: 1 + (item + 3 * n) % 10]) for n, system in enumerate(SYSTEMS)},
    )
    for item, row in enumerate(make_rows())
]


def expected_correlation(study, raters, dimension, measure=lambda rouges: rouges[0][2]):
    """From the exported table, with SciPy and rouge-score."""
    header, rows = answer_table(find_cohort(study), "ratings")
    names = set(map(str, raters))
    scores = defaultdict(list)
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        if row["dimension"] == dimension and row["rater"] in names:
            scores[row["item"], row["system"]].append(row["score"])
    texts = {(row.key, system): text for row in ROWS for system, text in row.outputs.items()}
    rouges = [measure(with_rouge_score(texts[key], " ".join(WORDS))) for key in scores]
    return stats.spearmanr(rouges, [np.mean(each) for each in scores.values()]).statistic


def test_only_the_real_raters_who_are_kept_are_correlated(workspace, score, researcher):
    study = make_study(workspace, rows=ROWS, rounds=4)
    finish(join(study, Kind.SIMULATED))
    *kept, excluded = (finish(join(study)) for _ in range(3))
    study.raters.filter(pk=excluded.pk).update(exclusion="Too fast")

    result = score("--study", "trial")
    assert (result["trial"], result["n_raters"]) == (None, 2)
    assert result["dimensions"]
    for name, dimension in result["dimensions"].items():
        expected = expected_correlation(study, kept, name)
        assert dimension["judges"]["google_rouge1_f"]["output_level"]["spearman"] == pytest.approx(expected)
    assert f"{expected:.2f}" in researcher.get("/studies/trial/judges/").text
    researcher.get("/studies/trial/judges/?data=simulated")
    work()
    assert "Simulated data. " in researcher.get("/studies/trial/judges/?data=simulated").text


def test_systems_are_correlated_by_their_standings_whatever_rivals_they_met(workspace, score):
    # Each word more earns a point more, but the rounds that show the shortest text are all rated kindly.
    lengths = {f"system{length}": length for length in range(1, 5)}
    outputs = {system: " ".join(WORDS[:length]) for system, length in lengths.items()}
    study = make_study(
        workspace,
        rows=[replace(row, outputs=outputs) for row in ROWS],
        rounds=4,
        systems=list(lengths),
        systems_per_round=2,
    )
    for _ in range(3):
        finish(join(study))
    for submission in Submission.objects.all():
        own = {
            r.pk: lengths[r.slot.output.version.system.name]
            for r in Rating.objects.filter(submission=submission)
        }
        shift = 2 if min(own.values()) == 1 else 1 - min(own.values())
        for pk, length in own.items():
            Rating.objects.filter(pk=pk).update(score=length + shift)
    plain = Rating.objects.values("slot__output__version__system__name").annotate(mean=Avg("score"))
    assert plain.order_by("mean")[0]["slot__output__version__system__name"] != "system1"

    dimension, *_ = score("--study", "trial")["dimensions"].values()

    assert dimension["judges"]["google_rouge1_f"]["system_level"]["spearman"] == pytest.approx(1)


def test_ratings_of_summaries_meet_the_metrics_of_summaries(workspace, score, researcher):
    study = make_study(workspace, rows=ROWS, rounds=4)
    for _ in range(3):
        finish(join(study))
    Item.objects.update(task=Task.SUMMARY)

    (name, dimension), *_ = score("--study", "trial")["dimensions"].items()
    expected = expected_correlation(study, study.raters.all(), name, lambda rouges: rouges[1][0])
    assert dimension["judges"]["summary_rouge2_precision"]["output_level"]["spearman"] == pytest.approx(
        expected
    )
    page = researcher.get("/studies/trial/judges/").text
    assert "ROUGE-4 P (125 words)" in page
    assert "(D2S)" not in page


def test_nothing_is_shown_while_answers_are_coming_in(workspace, score, owner, researcher):
    study, api = make_study(workspace, rows=ROWS), Api(owner)
    finish(join(study))
    assert "Score now" in researcher.get("/studies/trial/judges/").text
    api("POST studies/trial/metrics/", 202)
    with pytest.raises(Refusal, match="still coming in"):
        score("--study", "trial")
    assert "still coming in" in api("GET studies/trial/judges/report/", 400)["detail"]
    assert "ROUGE" not in researcher.get("/studies/trial/judges/").text

    lifecycle.close_study(study)
    assert api("GET studies/trial/judges/report/", 202)["result"] is None
    work()
    assert api("GET studies/trial/judges/report/")["result"] == score("--study", "trial")
    for page in ("judges", "results"):
        assert "ROUGE-1 F (D2S), a metric" in researcher.get(f"/studies/trial/{page}/").text


@pytest.mark.parametrize("shown", [{}, {"systems_per_round": 1}, {"systems": ["yak"]}], ids=str)
def test_a_slider_is_correlated_and_a_scale_of_faults_is_reversed_first(workspace, score, researcher, shown):
    faults = question("scale", name="faults", points=list("01234"), lower_is_better=True)
    study = make_study(
        workspace, rows=ROWS, rounds=4, questions=[question("slider"), faults, question("yes_no")], **shown
    )
    raters = [finish(join(study)) for _ in range(3)]

    result = score("--study", "trial")
    found = {
        name: each["judges"]["google_rouge1_f"]["output_level"]["spearman"]
        for name, each in result["dimensions"].items()
    }
    expected = {name: expected_correlation(study, raters, name) for name in ("slider", "faults")}
    assert found.pop("yes_no") is not None
    assert found == pytest.approx(expected | {"faults": -expected["faults"]})
    assert "the metrics are reversed" in researcher.get("/studies/trial/judges/").text
