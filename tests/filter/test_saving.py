"""Forests as plain arrays: their predictions, their files, and the files of the last release."""

import json
import re
from dataclasses import replace
from importlib import import_module
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pytest
import safetensors.numpy
from django.apps import apps
from django.core.files.base import ContentFile
from django.db import connection
from sklearn.ensemble import RandomForestClassifier

from analysis.filtering.in_use import load_filter
from d2s_eval.errors import Refusal
from d2s_eval.filter.model import load
from d2s_eval.filter.shipped import shipped_model
from d2s_eval.filter.trees import Trees
from tests.installation import ROOT

migration = import_module("analysis.filtering.migrations.0002_plain_forests")


@pytest.mark.parametrize("seed", range(8))
def test_predictions_equal_scikit_learns_to_the_last_bit(seed):
    draw = np.random.default_rng(seed)
    rows = draw.normal(size=(draw.integers(5, 400), 4)).round(draw.integers(1, 12))
    labels = np.full(len(rows), seed == 1) if seed < 2 else rows[:, 0] + draw.normal(size=len(rows)) > 0
    constraints = [1] * 4 if seed % 2 else None
    forest = RandomForestClassifier(20, min_samples_leaf=3, monotonic_cst=constraints, random_state=seed)
    trees = Trees.from_fitted(forest.fit(rows, labels))
    trees.check(columns=4)

    at_thresholds = draw.choice(trees.threshold, (300, 4))
    for tested in (rows, rows[:1], at_thresholds, np.nextafter(at_thresholds, np.inf)):
        np.testing.assert_array_equal(trees.predict(tested), forest.predict_proba(tested) @ forest.classes_)


def test_the_shipped_filter_gives_the_probabilities_that_scikit_learn_gave():
    model = load(shipped_model())
    expected = [0.24156702219461335, 0.8371275063086207, 0.3718670327033162]  # From scikit-learn 1.9.1.
    assert model.forest.predict(model.rows.features[:3]).tolist() == expected
    assert model.to_bytes() == shipped_model()


def test_a_saved_filter_names_no_python_module_or_class():
    details = json.loads(safetensors.numpy.load(shipped_model())["details"].tobytes())
    assert set(details) == {"feature_set", "feature_names", "papers", "embedder", "seed", "versions"}
    assert set(details["embedder"]) == {"model", "revision"}
    assert not re.search(rb"d2s_eval|sklearn|\b(engine|filter|numpy)\.", shipped_model())


def test_a_feature_that_is_no_number_gets_no_probability():
    with pytest.raises(ValueError, match="not a finite number"):
        load(shipped_model()).forest.predict(np.full((1, 19), np.nan))


def first_set_to(value):
    return lambda array: np.append(value, array[1:]).astype(array.dtype)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("left", first_set_to(0), "does not come after it"),
        ("right", first_set_to(-1), "outside its tree"),
        ("right", first_set_to(100), "outside its tree"),
        ("right", first_set_to(1), "no parent, or two"),
        ("left", lambda array: array.astype(float), "integers"),
        ("column", first_set_to(50), "column that does not exist"),
        ("column", first_set_to(-2), "column that does not exist"),
        ("threshold", first_set_to(np.nan), "out of range"),
        ("probability", first_set_to(1.5), "out of range"),
        ("probability", lambda array: array[1:], "differ in length"),
        ("sizes", first_set_to(2**62), "differ in length"),
        ("sizes", lambda array: array[:0], "no trees"),
        ("weights", lambda array: array[1:], "weights do not match"),
        ("labels", lambda array: array[1:], "training rows do not match"),
        ("details", lambda array: array[1:], "not a saved filter"),
    ],
)
def test_a_damaged_filter_is_refused(name, damage, message):
    arrays = safetensors.numpy.load(shipped_model())
    with pytest.raises(ValueError, match=message):
        load(safetensors.numpy.save(arrays | {name: damage(arrays[name])}))


@pytest.mark.parametrize(
    "content",
    [b"", b"\x80\x04N.", shipped_model()[:-1], safetensors.numpy.save({"left": np.zeros(1)})],
    ids=["empty", "pickle", "cut short", "other arrays"],
)
def test_other_files_are_not_loaded(content):
    with pytest.raises(ValueError, match="not a saved filter"):
        load(content)


def test_a_filter_that_lacks_its_embedder_is_refused():
    with pytest.raises(ValueError, match="embedder does not match"):
        load(replace(load(shipped_model()), embedder=None).to_bytes())


def with_pickles(content):
    """Replace each array of a skops file by one that only unpickling could read."""
    np.save(pickled := BytesIO(), np.array([{}]), allow_pickle=True)
    with ZipFile(BytesIO(content)) as old, ZipFile(changed := BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, pickled.getvalue() if name.endswith(".npy") else old.read(name))
    return changed.getvalue()


def test_a_skops_file_is_migrated_and_a_bad_one_holds_nothing_up(workspace, caplog):
    with ZipFile(ROOT / "tests" / "operations" / "releases" / "0.1.0.zip") as backup:
        old = backup.read("files/filters/qqq-1.skops")
    for number, content in enumerate([old, old[:500], with_pickles(old), old], start=1):
        version = workspace.filter_versions.create(
            number=number, seed=0, examples=[], sources=[], model=ContentFile(content, f"{number}.skops")
        )
    version.model.storage.delete(version.model.name)

    migration.convert_filters(apps, connection.schema_editor())
    good, *bad = workspace.filter_versions.order_by("number")
    model = load_filter(good)
    expected = [0.0, 0.0, 0.0, 0.0, 0.3333333333333333, 1.0, 1.0, 1.0, 1.0]  # From scikit-learn 1.9.1.
    assert model.forest.predict(np.linspace(*model.rows.features[:2], 9)).tolist() == expected
    assert (caplog.text.count("was not converted"), "allow_pickle=False" in caplog.text) == (3, True)
    for version in bad:
        with pytest.raises(Refusal, match=f"Filter version {version.number} cannot be used"):
            load_filter(version)
