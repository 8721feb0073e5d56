import json
import random
from collections import Counter
from dataclasses import asdict, replace

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from d2s_eval.engine.embedder import MINILM
from d2s_eval.filter.examples import THRESHOLD, Example
from d2s_eval.filter.figures import render_filter_figure
from d2s_eval.filter.forest import Rows, draw_folds, fit, out_of_fold
from d2s_eval.filter.model import load
from d2s_eval.filter.report import filter_report
from d2s_eval.filter.shipped import shipped_evaluation, shipped_model
from d2s_eval.filter.training import no_worse, train
from d2s_eval.readers.sciduet import read_sciduet


def on_rouge(examples):
    return train(examples, feature_set="paper")


def flipped(examples):
    return [replace(example, label=not example.label) for example in examples]


def shuffled(examples):
    labels = random.Random(0).sample([example.label for example in examples], len(examples))
    return [replace(example, label=label) for example, label in zip(examples, labels, strict=True)]


@pytest.fixture(scope="module")
def trained(examples, embedder):
    return train(examples, embedder=embedder)


def test_a_saved_filter_tells_apart_the_lines_of_a_new_paper(trained, invent, embedder):
    model = load(trained.model)
    paper, unseen = invent("new")
    probabilities = model.score(paper, [example.line for example in unseen])
    assert [p >= THRESHOLD for p in probabilities] == [example.label for example in unseen]
    assert model.score(paper, []) == []
    assert model.embedder == embedder
    assert "scikit-learn" in model.versions


def test_the_evaluation_is_strict_json_without_text_and_repeats(trained, examples, embedder):
    text = json.dumps(trained.evaluation, allow_nan=False)
    assert examples[0].line not in text
    assert json.loads(text) == train(examples, embedder=embedder).evaluation
    assert trained.evaluation["cross_validated"]["auc"] > 0.95
    assert trained.evaluation["other_features"]["paper"]["cross_validated"]["auc"] > 0.95


def test_figures_equal_scikit_learns_and_random_labels_score_as_chance(examples):
    result = on_rouge(shuffled(examples))
    rows, measured = load(result.model).rows, result.evaluation["cross_validated"]
    probabilities = out_of_fold(rows, rows, draw_folds(rows, 0), 0)
    assert measured["auc"] == pytest.approx(np.mean([roc_auc_score(rows.labels, p) for p in probabilities]))
    assert measured["accuracy"] == pytest.approx(np.mean((probabilities >= 0.5) == rows.labels))
    assert measured["auc_ci"][0] < measured["auc"] < measured["auc_ci"][1]
    assert measured["auc_ci"][0] < 0.5
    first = fit(rows.where(np.arange(60) < 50), 0)
    assert result.evaluation["paper_protocol"] == {
        "accuracy": np.mean((first.predict(rows.features[50:]) >= 0.5) == rows.labels[50:]),
        "always_no_accuracy": np.mean(~rows.labels[50:]),
        "n_train": 50,
        "n_test": 10,
    }


def test_no_label_of_a_paper_reaches_its_own_predictions(trained):
    rows = load(trained.model).rows
    folds, own = draw_folds(rows, 0), rows.papers == "a"
    before, after = (
        out_of_fold(known, rows, folds, 0) for known in (rows, replace(rows, labels=rows.labels ^ own))
    )
    np.testing.assert_array_equal(before[:, own], after[:, own])
    assert (before != after).any()


def test_lines_picked_by_active_learning_are_learned_and_never_evaluated(examples, invent):
    picked = [replace(example, random=False) for example in invent("g")[1] if example.label]
    result = on_rouge([*examples, *picked])
    assert len(load(result.model).rows.labels) == 65
    assert result.evaluation["cross_validated"]["always_no_accuracy"] == 0.5
    assert result.evaluation["paper_protocol"]["n_test"] == 10
    assert sum(row["lines"] for row in result.evaluation["calibration"]) == 60


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda all: [], "Too few labels.* has 0"),
        (lambda all: [replace(e, random=e.group == "a") for e in all], "20 labelled lines that were drawn"),
        (lambda all: [e for e in all if e.label], "Only one class.*30 derivable and 0 not"),
        (lambda all: [e for e in all if e.label] + all[:1], "Too few of one class"),
        (lambda all: all[:20], "Too few papers.* from 2"),
        (lambda all: [replace(e, sentences=()) for e in all], "paper 'a' has no matching sentences"),
        (lambda all: all * 1000, "the limit is 50,000"),
    ],
)
def test_what_cannot_be_trained_on_is_refused(examples, change, message):
    with pytest.raises(ValueError, match=message):
        on_rouge(change(examples))


def test_importance_finds_the_one_feature_that_tells(examples):
    noise = np.random.default_rng(0).random((len(examples), 8))
    bare = [replace(e, sentences=(), rouge=(*row, e.label)) for e, row in zip(examples, noise, strict=True)]
    first = on_rouge(bare).evaluation["importance"][0]
    assert first["feature"] == "allsum"


def test_with_many_labels_the_forest_learns_which_feature_matters():
    features = np.random.default_rng(0).normal(size=(3000, 9))
    rows = Rows("paper", features, features[:, 0] > 0, np.repeat(["known", "new"], 1500))
    new = rows.where(rows.papers == "new")
    assert roc_auc_score(new.labels, fit(rows.without(new.papers), 0).predict(new.features)) > 0.98


def test_the_least_that_is_accepted_is_reported(examples):
    one_paper_has_every_yes = [replace(e, label=e.group == "a") for e in examples[:21]]
    evaluation = on_rouge(one_paper_has_every_yes).evaluation
    assert evaluation["paper_protocol"]["accuracy"] is None
    assert "do not show that it is better than guessing" in repr(filter_report(evaluation))


def test_rows_with_only_the_nine_features_train_the_papers_set(trained, examples, embedder):
    bare = [replace(e, sentences=(), rouge=(0.2 + 0.5 * e.label,) * 9) for e in examples]
    result = on_rouge(bare)
    assert result.evaluation["cross_validated"]["auc"] == 1
    assert not no_worse(load(result.model), load(trained.model), bare)[0]
    with pytest.raises(ValueError, match="or train on the paper's features"):
        train(bare, embedder=embedder)


def test_only_a_filter_that_is_no_worse_may_replace_another(trained, examples):
    good, bad = load(trained.model), load(on_rouge(flipped(examples)).model)
    assert no_worse(good, good, examples)[0]
    assert no_worse(good, bad, examples)[0]
    verdict, reason = no_worse(bad, good, examples)
    assert not verdict
    assert "behind the current one on 60 lines" in reason


def test_a_comparison_gives_no_credit_for_having_seen_the_lines(examples):
    new = load(on_rouge(examples).model)
    knows_only_a = replace(new, rows=new.rows.where(new.rows.papers == "a"))
    one_paper_matters = [e for e in examples if e.group == "a" or (e.group in "bc" and not e.label)]
    verdict, reason = no_worse(knows_only_a, new, one_paper_matters)
    assert not verdict
    assert "(lower is better) 0.1" in reason  # Half the lines, those of its one paper, get 0.5.


def test_a_filter_with_other_features_is_not_loaded(trained, monkeypatch):
    monkeypatch.setattr("d2s_eval.filter.model.FEATURES", {"default": {"renamed": None}})
    with pytest.raises(ValueError, match="another version"):
        load(trained.model)


def test_examples_survive_json(examples):
    example = replace(examples[0], rouge=(0.5,) * 9, random=False)
    assert Example.from_dict(json.loads(json.dumps(asdict(example)))) == example


def test_every_figure_of_the_report_is_drawn(trained):
    blocks = [block for section in filter_report(trained.evaluation).sections for block in section.blocks]
    assert Counter(block.kind for block in blocks) == {"paragraph": 2, "table": 2, "figure": 4}
    for name in (block.name for block in blocks if block.kind == "figure"):
        assert b"<svg" in render_filter_figure(trained.evaluation, name, "svg")
    with pytest.raises(ValueError, match="no figure named"):
        render_filter_figure(trained.evaluation, "means", "svg")


def test_the_shipped_filter_fits_its_evaluation():
    model = load(shipped_model())
    assert model.embedder == MINILM
    assert len(model.rows.labels) == shipped_evaluation()["n_lines"]
    assert roc_auc_score(model.rows.labels, model.forest.predict(model.rows.features)) > 0.7


def test_the_shipped_filter_has_seen_no_val_or_test_paper(shared):
    held_out = {talk.paper.key for talk in read_sciduet(shared / "sciduet") if talk.split != "train"}
    assert not held_out & set(load(shipped_model()).rows.papers)
