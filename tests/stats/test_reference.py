"""Equality with R (afex, emmeans, lmerTest, irr) on the reference files."""

import json

import pandas as pd
import pytest

from d2s_eval.stats.agreement import analyze_labels
from d2s_eval.stats.analysis import analyze
from tests.stats.comparing import assert_same

RATINGS = [
    "edge_missing_system",
    "edge_three_raters",
    "edge_two_systems",
    "edge_zero_variance",
    "real_rankme_setup1",
    "real_reprohum_definitions",
    "real_squality",
    "synth_d2s",
    "synth_d2s_nonspherical",
    "synth_d2s_paper_matched",
]


def load(shared, name):
    folder = shared / "statistics"
    expected = json.loads((folder / f"{name}.expected.json").read_text())
    del expected["versions"]
    return pd.read_csv(folder / f"{name}.csv"), expected


@pytest.mark.parametrize("name", RATINGS)
def test_ratings_equal_r(shared, name):
    ratings, expected = load(shared, name)
    for dimension in expected["dimensions"].values():
        del dimension["lmm"], dimension["clmm"]
        if dimension["lmm_interactions"]["status"] == "failed":  # R refuses terms that we drop.
            del dimension["lmm_interactions"]
        if (
            dimension["n_dropped"] > dimension["n"]
        ):  # R gives numbers where we say that the method does not apply.
            dimension |= {"rater_means": {}, "means": [], "friedman": None}
            dimension["anova"] = {"status": "most_raters_dropped"}
    if name == "real_squality":
        # lme4's default optimiser stops just short of a variance of zero here, which moves the df. These are
        # lmerTest's values with optimizer = "bobyqa" and rhoend = 1e-10.
        model = expected["dimensions"]["overall"]["lmm_interactions"]
        model["variances"]["rater"] = 0
        model["omnibus"]["df2"] = model["fixed"][1]["df"] = model["fixed"][2]["df"] = 10.338158
        model["fixed"][1]["p"] = 0.07187028
    assert_same(analyze(ratings), expected)


def test_labels_equal_r(shared):
    labels, expected = load(shared, "labels_xsum_factuality")
    assert_same(analyze_labels(labels), expected)
