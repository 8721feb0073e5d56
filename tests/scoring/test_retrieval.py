"""The jobs that measure a whole split. Retrieval runs for real, with a tiny embedder."""

from dataclasses import replace

import pytest

from analysis.scoring.models import Measurement
from d2s_eval.readers.documents import AuthorSlide, Figure, Paper, Section, Talk
from generation.importing import import_talks
from tests.api.client import Api
from tests.building import work

FILLER = [Section(str(n), "Other", (f"A longer sentence of filler number {n}",)) for n in range(2, 14)]
FIGURES = tuple(Figure(name, f"Of {name}") for name in ("ants", "bees", "cats", "dogs"))
PAPER = Paper("p", "Animals", "", (Section("1", "Cats", ("cats purr",)), *FILLER), FIGURES)
DECK = (
    AuthorSlide("1", "Cats", ("cats purr",), (1,), ("cats",)),
    AuthorSlide("2", "Cats", ("purr loudly",), (2,), ("ants", "bees")),
    AuthorSlide("3", "Pictures only", (), (3,), ("dogs",)),
)


@pytest.fixture
def corpus(workspace):
    talks = [Talk(PAPER, "test", DECK), Talk(replace(PAPER, key="q"), "train", DECK[:1])]
    return import_talks(workspace, "talks", talks)


def values(row, *names):
    return [row["metrics"][name]["value"] for name in names]


def test_retrieval_is_scored_beside_its_bounds_and_figures_beside_chance(
    corpus, tiny_systems, score, monkeypatch
):
    monkeypatch.setattr("d2s_eval.engine.retrieval.Retriever.rank_figures", lambda *_: FIGURES)
    result = score("--retrieval")
    methods = {row["method"]: row for row in result["methods"]}
    assert (result["split"], result["items"], result["unscored"]) == ("test", 2, [])
    assert list(methods) == ["dense-mix", "dense-text", "dense-keyword", "bm25", "longest", "oracle"]
    assert values(methods["bm25"], "idf_recall") == [0.75]
    assert values(methods["dense-mix"], "p_at_1", "p_at_3", "p_at_5") == pytest.approx([1 / 3, 2 / 3, 1])
    assert values(methods["longest"], "idf_recall", "words", "p_at_1") == [0, 70, None]
    assert values(methods["oracle"], "idf_recall", "words") == [0.75, 2]
    assert methods["longest"]["idf_recall_over_bm25"]["value"] == -0.75
    chance = values(methods["dense-mix"], "chance_at_1", "chance_at_3", "chance_at_5")
    assert chance == pytest.approx([(1 / 4 + 2 / 4 + 1 / 4) / 3, (3 / 4 + 1 + 3 / 4) / 3, 1])
    assert [job.queue for job in corpus.workspace.jobs.all()] == ["gpu"]


def test_only_a_method_that_has_changed_is_scored_again(corpus, tiny_systems, owner, researcher):
    api, address = Api(owner), "/corpora/talks/leaderboard/"
    researcher.post(address, {"retrieval": ""})
    work()
    assert "Figure recommendation" in researcher.get(address).text
    assert "Figure recommendation" not in researcher.get(address, {"split": "train"}).text
    assert api("POST corpora/talks/retrieval/", split="test") == {"jobs": []}

    record = {"settings": {"weights_sha256": None}}  # Any change of settings stands for retraining.
    corpus.workspace.trainings.create(model="retriever", seed=0, record=record, is_in_use=True)
    assert api("GET corpora/talks/retrieval/?split=test")["result"]["unscored"] == [
        "dense-mix",
        "dense-text",
        "dense-keyword",
    ]
    api("POST corpora/talks/retrieval/", 202, split="test")
    work()
    assert Measurement.objects.count() == 6 + 3


def test_statistics_count_the_slides_with_text_in_each_split(corpus, score):
    train, test = score("--statistics")["splits"]
    assert [(each["split"], each["papers"], each["slides"]) for each in (train, test)] == [
        ("train", 1, 1),
        ("test", 1, 2),
    ]
    assert test["content"] == {
        "words": 2,
        "tokens": 2,
        "novel_1grams": 0.25,
        "novel_2grams": 0.5,
        "novel_3grams": None,
    }
    assert "25.0" in score("--statistics", "--split", "test", as_json=False)
    assert corpus.workspace.jobs.count() == 1


def test_the_page_and_the_api_measure_the_corpus_on_request(corpus, owner, researcher, score):
    api, address = Api(owner), "/corpora/talks/statistics/"
    assert "Measure now" in researcher.get(address).text
    assert api("GET corpora/talks/statistics/")["result"]["unmeasured"]
    assert not corpus.workspace.jobs.exists()
    researcher.post(address)
    work()
    page = researcher.get(address).text
    assert ">25.0<" in page
    assert "Measure now" not in page
    assert api("GET corpora/talks/statistics/")["result"] == score("--statistics")
    assert api("POST corpora/talks/statistics/") == {"jobs": []}
