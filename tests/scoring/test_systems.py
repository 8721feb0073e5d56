import pytest

from analysis.scoring.models import Score
from annotation.corpora import delete_corpus
from d2s_eval.errors import Refusal
from d2s_eval.jobs.queueing import cancel
from d2s_eval.readers.documents import AuthorSlide, ExpertSlide, ItemOutputs, Paper, Section, Talk
from d2s_eval.readers.sciduet import read_sciduet
from generation.importing import import_outputs, import_talks, store_outputs
from generation.models import Output, SystemVersion
from generation.runs import start_generation
from generation.versions import version_of
from tests.api.client import Api
from tests.building import work

REFERENCE = "red green blue black"
# By ROUGE-1 F: 1, 0.5 and 0.
WHOLE, HALF, NONE = REFERENCE, "red green pink grey", "pink grey teal plum"


def upload(workspace, corpus="news", **texts):
    """Upload each system's texts, for as many items as it has. Each item has a paper of its own."""
    rows = [
        ItemOutputs(
            f"i{n}",
            f"p{n}",
            "",
            "red pink",
            REFERENCE,
            {name: own[n] for name, own in texts.items() if n < len(own)},
        )
        for n in range(max(map(len, texts.values())))
    ]
    return import_outputs(workspace, corpus, rows, "outputs.csv").corpus


def f1(result):
    return result["metrics"]["paper_rouge1_f"]


def test_a_system_is_scored_once_and_says_what_it_covers(workspace, score):
    upload(workspace, ours=[WHOLE, HALF, NONE, HALF, HALF], theirs=[NONE] * 8)
    result = score("--system", "ours")
    assert f1(result)["low"] < f1(result)["value"] == 0.5 < f1(result)["high"]
    assert result["metrics"]["novel_1grams"]["value"] == pytest.approx(0.6)
    assert (result["coverage"]["items"], result["items"], Score.objects.count()) == (5, 8, 5)
    assert "scored on 5 of the 8 items" in score("--system", "ours", as_json=False)
    assert workspace.jobs.count() == 1
    assert f1(score("--system", "ours", "--paper", "p0", "--paper", "p1"))["value"] == 0.75
    alone, both = (score("--paper", "p0", *more, as_json=False) for more in ([], ["--paper", "p1"]))
    assert ("p = .500" in both, "p =" in alone or "p >" in alone) == (True, False)


def test_only_the_newest_version_counts_and_a_scored_upload_can_be_deleted(workspace, score):
    upload(workspace, ours=[NONE, NONE])
    score("--system", "ours")
    corpus = upload(workspace, ours=[WHOLE])  # The new version keeps the output that the file lacks.
    result = score("--system", "ours")
    assert (result["version"], result["coverage"]["items"], f1(result)["value"]) == (2, 2, 0.5)
    delete_corpus(corpus)
    assert not Score.objects.exists()


def test_earlier_versions_are_ranked_on_request(workspace, score, owner, researcher):
    for text in (NONE, WHOLE, HALF):
        upload(workspace, ours=[text, text])

    def labels(board):
        return [row["label"] for row in board["groups"][0]]

    assert labels(score()) == ["ours"]
    assert labels(score("--against", "ours@1")) == ["ours", "ours, version 1"]
    board = score("--all-versions")
    assert labels(board) == ["ours, version 2", "ours", "ours, version 1"]
    assert Api(owner)("GET corpora/news/leaderboard/?all_versions=true")["result"] == board
    for query, rival in (({"all_versions": "on"}, 2), ({"against": "ours@1"}, 1)):
        assert f"minus ours, version {rival}" in researcher.get("/corpora/news/leaderboard/", query).text


def test_empty_and_failed_outputs_score_zero_and_items_never_run_are_left_out(
    workspace, score, owner, researcher
):
    items = list(upload(workspace, other=[HALF] * 6).items.all())
    model = version_of(workspace, "model", SystemVersion.Kind.MODEL, {}, fine_tuned=False)
    failure = Output(item=items[3], text="", provenance={"failure": "out of memory"})
    written = [Output(item=item, text=text) for item, text in zip(items, [WHOLE, "", " \n"], strict=False)]
    store_outputs(model, [*written, failure])

    result = score("--system", "model", "--against", "other")

    assert {found["value"] for name, found in result["metrics"].items() if "rouge" in name} == {0.25}
    assert [result["metrics"][name]["value"] for name in ("words", "novel_1grams")] == [1, 0.75]
    counts = {"items": 4, "empty": 3, "failed": 1, "not_run": 2}
    assert {name: result["coverage"][name] for name in counts} == counts
    assert (result["comparison"]["items"], f1(result["comparison"])["value"]) == (4, -0.25)
    assert f1(Api(owner)("GET corpora/news/scores/?system=model")["result"])["value"] == 0.25
    for shown in (score(as_json=False), researcher.get("/corpora/news/leaderboard/").text):
        words = " ".join(shown.split())
        assert "model (not fine-tuned) has 3 empty outputs, scored as 0. It failed on 1 item" in words
        assert "never run on are left out of its means: 2 for model" in words


def test_a_failure_that_is_written_later_is_scored_as_written(workspace, score):
    item = upload(workspace, other=[HALF]).items.get()
    model = version_of(workspace, "model", SystemVersion.Kind.MODEL, {})
    store_outputs(model, [Output(item=item, text="", provenance={"failure": "out of memory"})])
    assert f1(score("--system", "model"))["value"] == 0

    cancel(start_generation(model, [item.pk]))
    store_outputs(model, [Output(item=item, text=WHOLE)])
    result = score("--system", "model")
    assert (f1(result)["value"], result["coverage"]["failed"]) == (1, 0)


def test_systems_are_ranked_only_on_equal_items_and_compared_on_shared_ones(workspace, score):
    # The sample has the best mean, and is behind on its own two items.
    upload(workspace, weak=[NONE] * 6, strong=[WHOLE, WHOLE, *[NONE] * 4], sample=[HALF, HALF])
    board = score()
    assert [[row["system"] for row in group] for group in board["groups"]] == [["strong", "weak"], ["sample"]]
    comparison = board["groups"][1][0]["comparison"]
    assert (comparison["against"]["system"], comparison["items"]) == ("strong", 2)
    assert f1(comparison) == {"ours": 0.5, "theirs": 1, "value": -0.5, "low": None, "high": None, "p": 0.5}
    assert score("--system", "sample", "--against", "strong")["comparison"] == comparison


def test_a_system_that_sees_the_reference_says_so_and_is_not_the_leader(workspace, score):
    item = upload(workspace, fair=[HALF]).items.get()
    oracle = version_of(workspace, "peek", SystemVersion.Kind.MODEL, {"retriever": {"method": "oracle"}})
    store_outputs(oracle, [Output(item=item, text=WHOLE)])
    board = score()
    assert board["groups"][0][0]["label"] == "peek, which sees the reference"
    assert board["against"]["system"] == "fair"


def test_writers_are_averaged_within_an_item_and_listed_by_paper(workspace, score):
    paper = Paper("p", "Colours", "", (Section("1", "One", ("Red.",)),))
    deck = tuple(AuthorSlide(key, "Title", (REFERENCE,), (1,)) for key in "12")
    written = (ExpertSlide("1", "S1", WHOLE), ExpertSlide("1", "S2", NONE), ExpertSlide("2", "S1", WHOLE))
    import_talks(workspace, "talks", [Talk(paper, "val", deck, written)])
    result = score("--system", "human", "--split", "val")
    assert f1(result)["value"] == 0.75
    assert [(deck["writer"], f1(deck)) for deck in result["by_deck"]["decks"]] == [("S1", 1), ("S2", 0)]
    assert [result["by_deck"][part]["paper_rouge1_f"] for part in ("mean", "sd")] == [0.5, 0.5]
    with pytest.raises(Refusal, match="Run: d2s-eval generate --system bartsumm --corpus talks --split val"):
        score("--system", "bartsumm", "--split", "val")


def test_the_imported_slides_of_sciduet_give_its_check_values(workspace, score, shared):
    import_talks(
        workspace, "sciduet", [talk for talk in read_sciduet(shared / "sciduet") if talk.expert_slides]
    )
    for system, paper, expected in (
        ("bartkeyword-authors", "960", [29.90, 8.08, 25.72]),
        ("human", "1051", [31.91, 11.76, 26.98]),
    ):
        metrics = score("--system", system, "--paper", paper)["metrics"]
        assert [round(100 * metrics[f"paper_rouge{kind}_f"]["value"], 2) for kind in "12L"] == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--system ours", "Choose one with --corpus: more, news"),
        (
            "--system nobody --corpus news",
            "“nobody” has no outputs for news. Systems with outputs in news: ours",
        ),
        ("--corpus news --against nobody", "“nobody” has no outputs"),
        ("--corpus news --paper p0 --paper p9", "no item of paper p9 in news has one"),
        ("--corpus news --split test", "no item of the test split of news has one"),
        ("--corpus bare", "no item of bare has one"),
        ("--corpus news --retrieval", "needs whole papers"),
        ("--corpus news --statistics", "has no whole papers"),
        ("--system ours --retrieval", "Choose one of"),
        ("--study none", "There is no study named"),
    ],
)
def test_a_choice_that_cannot_be_scored_is_refused_with_the_reason(workspace, score, arguments, message):
    for corpus in ("news", "more"):
        upload(workspace, corpus, ours=[HALF])
    import_outputs(
        workspace, "bare", [ItemOutputs("i", "", "", "Source.", "", {"ours": HALF})], "outputs.csv"
    )
    with pytest.raises(Refusal, match=message):
        score(*arguments.split())


def test_the_page_and_the_api_score_on_request_and_keep_names_as_text(workspace, owner, researcher, score):
    upload(workspace, **{"<b>ours</b>": ["Modelled cats"] * 2, "theirs": ["red. green, blue"] * 2})
    api, address = Api(owner), "/corpora/news/leaderboard/"
    assert "4 outputs are not scored yet" in researcher.get(address).text
    assert api("GET corpora/news/leaderboard/")["result"]["unscored"] == 4
    assert not workspace.jobs.exists()

    assert "Score outputs in news" in researcher.post(address, follow=True).text
    work()
    page = researcher.get(address).text
    assert "&lt;b&gt;ours" in page
    assert "<b>" not in page
    assert ">75.00<" in page
    other = researcher.get(address, {"rouge": "google", "against": "<b>ours</b>"}).text
    assert ">85.71<" in other
    assert "Each system minus &lt;b&gt;ours" in other
    assert api("GET corpora/news/scores/?system=theirs")["result"] == score("--system", "theirs")
    assert api("POST corpora/news/leaderboard/") == {"jobs": []}
