import json

import numpy as np
import pytest

from benchmarks.replay.__main__ import main
from benchmarks.replay.resampling import draw
from benchmarks.replay.studies import plan_for
from benchmarks.simulated_studies import simulate
from d2s_eval.stats.frames import read_scores
from d2s_eval.stats.power import Variances

PANEL = {"raters": 3, "papers": 40, "items_per_paper": 1, "papers_per_rater": 40, "items_per_rater": 40}


def replayed(capsys, path, *options):
    main([str(path), "--json", *map(str, options)])
    return json.loads(capsys.readouterr().out)


def test_a_draw_gives_each_item_to_one_rater_and_a_share_to_two():
    drawn = draw(read_scores(simulate(0, **PANEL), "score", "ratings"), 100, np.random.default_rng(0))
    scores = drawn.scores.where(drawn.rated(50, 2, 0.1))
    assert set(np.bincount(scores.rounds)) == {4}
    assert sorted(np.bincount(scores.item.codes) // 4) == [1] * 45 + [2] * 5
    assert drawn.rated(50, 3).sum() == 50 * 4 * 3


@pytest.mark.parametrize("shape", [PANEL, {"raters": 12, "papers": 8, "items_per_paper": 4, "team": 3}])
def test_stages_read_less_and_find_as_much(tmp_path, capsys, shape):
    ratings = simulate(
        0, **shape, means=(1.8, 0.9, 0, -0.9, -1.8), variances=Variances(0, 0, 0.8, 0.1), likert=False
    )
    ratings.to_csv(tmp_path / "ratings.csv", index=False)
    result = replayed(capsys, tmp_path / "ratings.csv", "--difference", 0.4, "--studies", 4)
    assert result["fixed"]["outputs_read"] > 3 * result["staged"]["outputs_read"]
    assert min(result["fixed"]["found"], result["staged"]["found"]) > 0.9


def test_a_table_of_single_ratings_earns_no_saving_from_repeats_that_it_lacks(tmp_path, capsys):
    simulate(0, papers=24, team=1).drop(columns="paper").to_csv(tmp_path / "ratings.csv", index=False)
    result = replayed(capsys, tmp_path / "ratings.csv", "--difference", 0.6, "--studies", 2, "--stages", 1)
    assert result["saving"] == pytest.approx(1, abs=0.1)
    assert result["staged"]["found"] is None


def test_a_table_that_cannot_be_replayed_says_why(tmp_path):
    (tmp_path / "votes.csv").write_text("rater,item,system_a,system_b,choice\nr,i,x,y,a\n")
    with pytest.raises(SystemExit, match="has no scores to replay"):
        main([str(tmp_path / "votes.csv"), "--difference", "0.3"])


def test_squality_is_replayed_at_a_saving(shared, capsys):
    result = replayed(capsys, shared / "statistics" / "real_squality.csv", "--difference", 8, "--studies", 18)
    assert result["saving"] > 2
    assert set(result["questions"]) == {"correctness", "selection", "overall"}


def test_a_system_that_lacks_items_makes_the_plan_larger():
    ratings = simulate(0, **PANEL)
    gappy = ratings[(ratings.system != "s01") | (ratings.paper.rank(method="dense") <= 10)]
    whole, part = (
        plan_for(read_scores(each, "score", "ratings"), 0.5, 2).needed for each in (ratings, gappy)
    )
    assert part.papers > 3 * whole.papers


def test_columns_can_be_named(tmp_path, capsys):
    simulate(0, **PANEL).rename(columns={"rater": "Who"}).to_csv(path := tmp_path / "odd.csv", index=False)
    with pytest.raises(SystemExit, match="--column rater="):
        main([str(path), "--difference", "1"])
    assert replayed(capsys, path, "--difference", 1, "--studies", 1, "--column", "rater=Who")["studies"] == 1
