import random

import pytest
from rouge_score.rouge_scorer import RougeScorer

from d2s_eval.engine.metrics.rouge import summary_rouge
from d2s_eval.errors import Refusal
from d2s_eval.readers.documents import AuthorSlide, ItemOutputs, Paper, Section, Talk
from generation.importing import import_outputs, import_talks, store_outputs
from generation.models import Output
from generation.versions import model_version
from tests.api.client import Api
from tests.building import work

ABSTRACT = "red green blue black white"
HALF = "red green blue pink grey teal"  # By precision: 3/6, 2/5, 1/4 and 0.
PAPERS = [f"p{n}" for n in range(6)]


@pytest.fixture
def corpus(workspace):
    """lsa writes the abstract itself, ilp half of it, and `both` uploads slides and summaries."""
    body, deck = (Section("1", "One", ("Red.",)),), (AuthorSlide("1", "Title", ("plum",), (1,)),)
    corpus = import_talks(
        workspace, "talks", [Talk(Paper(key, "T", ABSTRACT, body), "val", deck) for key in PAPERS]
    )
    for system, text in (("lsa", ABSTRACT), ("ilp", HALF)):
        outputs = [Output(item=item, text=text) for item in corpus.items.to_write("summary")]
        store_outputs(model_version(workspace, system), outputs)
    texts = {"1": {"both": "plum"}, "summary": {"both": "plum", "mine": "red"}}
    rows = [ItemOutputs(key, paper, "", "", "", texts[key]) for paper in PAPERS for key in texts]
    import_outputs(workspace, "talks", rows, "outputs.csv")
    return corpus


def ranked(board):
    return [[row["system"] for row in group] for group in board["groups"]]


def test_rouge_equals_rouge_scores_on_the_first_125_words_of_both_texts():
    rng, scorer = random.Random(0), RougeScorer([f"rouge{n}" for n in (1, 2, 3, 4)], use_stemmer=True)
    words = ["Models", "model,", "state-of-the-art", "of", "(3.5%)", "–", "naïve"]
    for _ in range(30):
        ours, theirs = (rng.choices(words, k=rng.choice([0, 3, 60, 125, 200])) for _ in range(2))
        expected = scorer.score(" ".join(theirs[:125]), " ".join(ours[:125])).values()
        for found, wanted in zip(summary_rouge("\n".join(ours), " ".join(theirs)), expected, strict=True):
            assert found == pytest.approx(wanted)


def test_an_empty_summary_scores_zero(corpus, score):
    first, second, *_ = corpus.items.to_write("summary")
    outputs = [Output(item=first, text=ABSTRACT), Output(item=second, text="")]
    store_outputs(model_version(corpus.workspace, "lexrank"), outputs)
    result = score("--system", "lexrank")
    assert (result["rouge_n_precision"], result["coverage"]["not_run"]) == ([0.5] * 4, 4)


def test_a_summariser_is_scored_by_precision_and_set_beside_the_paper(corpus, score):
    result = score("--system", "ilp", "--against", "lsa")
    assert result == score("--task", "summary", "--system", "ilp", "--against", "lsa")
    assert result["rouge_n_precision"] == pytest.approx([3 / 6, 2 / 5, 1 / 4, 0])
    assert result["published_rouge_n_precision"][0] == 0.350
    assert (result["task"], result["items"], result["metrics"]["words"]["value"]) == ("summary", 6, 6)
    difference = result["comparison"]["metrics"]["summary_rouge2_precision"]
    assert (difference["value"], difference["p"]) == pytest.approx((-3 / 5, 2 / 2**6))
    printed = score("--system", "ilp", as_json=False)
    for words in (
        "0.400 [0.400, 0.400]",
        "only the order of the systems compares",
        "average 6 of the 125 words",
    ):
        assert words in printed


def test_slides_and_summaries_never_mix(corpus, score):
    slides, summaries = score(), score("--task", "summary")
    assert (ranked(slides), slides["items"]) == ([["both"]], 6)
    assert (ranked(summaries), summaries["items"]) == ([["lsa", "ilp", "both", "mine"]], 6)
    assert score("--system", "both")["metrics"]["paper_rouge1_f"]["value"] == 1
    assert score("--system", "both", "--task", "summary")["rouge_n_precision"] == [0, 0, 0, 0]
    uploaded = score("--system", "mine")
    assert (uploaded["rouge_n_precision"][0], uploaded["published_rouge_n_precision"]) == (1, None)
    assert score("--against", "ilp")["task"] == "summary"
    assert [split["slides"] for split in score("--statistics")["splits"]] == [6]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "--system lexrank --split val",
            "Run: d2s-eval generate --system lexrank --corpus talks --split val",
        ),
        ("--system lsa --task slide", "It writes summaries"),
        ("--system lsa --against deckwriter", r"no outputs for talks \(summaries\). It writes slides"),
        ("--task summary --retrieval", "about slides"),
    ],
)
def test_the_wrong_task_is_refused_with_the_reason(corpus, score, arguments, message):
    with pytest.raises(Refusal, match=message):
        score(*arguments.split())


def test_the_page_and_the_api_rank_summaries_apart(corpus, owner, researcher, score):
    api, address = Api(owner), "/corpora/talks/leaderboard/"
    assert "24 outputs are not scored yet" in researcher.get(address, {"task": "summary"}).text
    researcher.post(address)
    work()
    page = researcher.get(address, {"task": "summary"}).text
    for cell in ("ROUGE-4 P", "Each system minus lsa", ">0.400 (2)<", ">0.082 (1)<"):
        assert cell in page
    assert "Retrieval" not in page
    assert ">lsa<" not in researcher.get(address).text
    assert researcher.get(address, {"task": "poem"}).status_code == 404
    assert api("GET corpora/talks/scores/?system=ilp")["result"] == score("--system", "ilp")
    assert api("GET corpora/talks/leaderboard/?task=summary")["result"] == score("--task", "summary")
    assert (
        "no ROUGE of summaries"
        in api("GET corpora/talks/leaderboard/?task=summary&rouge=paper", 400)["detail"]
    )


def test_a_failed_summary_scores_zero_and_is_not_called_short(corpus, score):
    full = " ".join(f"word{number}" for number in range(125))
    first, second = corpus.items.filter(task="summary")[:2]
    corpus.items.filter(task="summary").update(reference=full)
    failure = Output(item=second, text="", provenance={"failure": "out of memory"})
    store_outputs(model_version(corpus.workspace, "textrank"), [Output(item=first, text=full), failure])
    assert score("--system", "textrank")["rouge_n_precision"] == [0.5] * 4
    assert "inflates" not in score("--system", "textrank", as_json=False)
