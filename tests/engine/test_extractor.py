"""attention-extractor, and what it shares with the baselines."""

import random
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer

from d2s_eval.engine.summaries.body import body_of
from d2s_eval.engine.summaries.inputs import Input
from d2s_eval.engine.summaries.lexicon import UNKNOWN, Lexicon
from d2s_eval.engine.summaries.network import AttentionNetwork
from d2s_eval.engine.summaries.sentence_features import FEATURES
from d2s_eval.engine.systems import EXTRACTOR, SYSTEMS, Request, Unavailable, default_settings, load_writer
from d2s_eval.engine.training import run
from d2s_eval.engine.training.pseudo_labels import PseudoLabeller
from d2s_eval.engine.training.recipes import recipe_for
from d2s_eval.readers.documents import Paper, Section, Talk
from tests.engine.marks import needs_gensim

FAITHFUL = f"{EXTRACTOR}-faithful"
SUMMARISERS = [name for name, spec in SYSTEMS.items() if spec.task == "summary"]
WORDS = [first + second + "o" for first in "bcdfghklmn" for second in "aeiu"]


def talks(seed, count):
    """Papers whose abstracts repeat the two sentences that say "we propose"."""
    rng = random.Random(seed)
    for key in range(count):
        sentences = [" ".join(rng.choices(WORDS, k=rng.randint(6, 10))).capitalize() + "." for _ in range(30)]
        for place in rng.sample(range(30), 2):
            sentences[place] = f"We propose {sentences[place].lower()}"
        abstract = " ".join(each.replace("We propose", "Here is") for each in sentences if "propose" in each)
        yield Talk(Paper(str(key), "A title", abstract, (Section("1", "All", tuple(sentences)),)), "", ())


@pytest.fixture
def train(tmp_path):
    def train(model, splits, name="light", folder="run", epochs=6, **options):
        settings, recipe = default_settings(model), replace(recipe_for(model, name), epochs=epochs)
        record = run.train(settings, recipe, *splits, folder=tmp_path / folder, cache_dir=tmp_path, **options)
        return settings | record["settings"], record

    return train


def summarise(settings, paper, cache_dir):
    [(_, draft)] = load_writer(settings, cache_dir=cache_dir).write([Request(paper, paper.title)])
    return draft


@pytest.mark.parametrize("seed", range(3))
def test_attention_sums_to_one_over_real_words_and_padding_changes_nothing(seed):
    torch.manual_seed(seed)
    network, rng = AttentionNetwork(50, 3).eval(), random.Random(seed)
    sentences = [
        Input(rng.choices(range(50), k=length), torch.rand(3), torch.rand(FEATURES))
        for length in (1, 70, rng.randint(2, 69))
    ]

    together = network(sentences)

    for sentence, logit, attention in zip(sentences, *together, strict=True):
        real, padding = attention[: len(sentence.words)], attention[len(sentence.words) :]
        assert real.sum().item() == pytest.approx(1)
        assert real.all()
        assert not padding.any()
        alone = network([sentence])
        torch.testing.assert_close((logit, real), (alone.logits[0], alone.attention[0]))


def test_attention_depends_on_the_papers_topics():
    network = AttentionNetwork(9, 2).eval()
    first, second = network(
        [Input([1, 2, 3], topics, torch.zeros(FEATURES)) for topics in torch.eye(2)]
    ).attention
    assert not first.allclose(second)


def test_a_stored_lexicon_gives_the_topics_that_scikit_learn_does():
    papers = [" ".join(random.Random(seed).choices(WORDS[seed % 2 :: 2], k=80)) for seed in range(8)]
    counts = CountVectorizer(vocabulary=["", *sorted(WORDS)]).transform(papers)
    expected = LatentDirichletAllocation(2, random_state=0).fit(counts).transform(counts)

    lexicon = Lexicon.from_weights(Lexicon.learn(papers, topics=2, seed=0).weights())

    np.testing.assert_allclose([lexicon.topic_weights(paper) for paper in papers], expected, atol=1e-4)
    assert lexicon.ids("(Bao), é ...") == [1, UNKNOWN, UNKNOWN]


def test_each_abstract_sentence_labels_its_best_match_if_that_is_close_enough():
    filler = [f"moss on wall{number} stone{number}" for number in range(12)]
    body = ["moss loves deep shade", "moss loves deep shade dearly", "rain feeds moss daily", *filler]
    abstract = "Moss loves deep shade. Rain is wall3 stone4 wall5."

    def label(threshold):
        return PseudoLabeller(body, threshold).label(body, abstract, random.Random(0))

    strict, lax = label(0.75), label(0.2)
    assert [place for place, belongs in strict.items() if belongs] == [0]
    assert (len(strict), sum(lax.values()), len(lax)) == (5, 2, 10)


def test_a_sentence_under_the_tf_idf_floor_is_not_learnt_from():
    body = ["moss loves shade", "moss wants rain", "it is what it is"]
    assert PseudoLabeller(body, 0.75).label(body, "Moss loves shade.", random.Random(0)) == {
        0: True,
        1: False,
    }


def test_without_gensim_training_says_which_python_to_use(train, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim", None)
    with pytest.raises(Unavailable, match=r"needs gensim.*Python 3\.11 to 3\.13"):
        train(EXTRACTOR, (list(talks(0, 1)), list(talks(1, 1))))


@needs_gensim
@pytest.mark.parametrize("model", [EXTRACTOR, FAITHFUL])
def test_it_learns_a_cue_phrase_from_abstracts_alone(train, tmp_path, model):
    settings, record = train(model, (list(talks(0, 24)), list(talks(1, 4))))
    [talk] = talks(2, 1)

    sentences = summarise(settings, talk.paper, tmp_path).provenance["sentences"]

    assert (record["positives"], record["train_sentences"]) == (48, 240)
    assert all("propose" in each["text"] for each in sorted(sentences, key=lambda each: -each["score"])[:2])
    assert all(len(each["attention"]) == len(each["text"].split()) for each in sentences)


@needs_gensim
@pytest.mark.parametrize("recipe", ["light", "paper"])
def test_a_stopped_training_ends_as_an_unbroken_one(train, recipe):
    splits = list(talks(0, 3)), list(talks(1, 1))

    def stop(curve):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        train(EXTRACTOR, splits, recipe, epochs=2, checked=stop)
    settings, resumed = train(EXTRACTOR, splits, recipe, epochs=2)

    assert resumed == train(EXTRACTOR, splits, recipe, "unbroken", epochs=2)[1]
    assert settings["reads_standing"] == (recipe == "light")


@needs_gensim
@pytest.mark.parametrize(
    ("abstract", "message"),
    [("", "no papers with an abstract"), ("Unrelated words.", "no sentences that match")],
)
def test_papers_that_give_no_labels_are_refused(train, abstract, message):
    [talk] = talks(0, 1)
    with pytest.raises(ValueError, match=f"The train split has {message}"):
        train(FAITHFUL, ([replace(talk, paper=replace(talk.paper, abstract=abstract))], [talk]))


@pytest.mark.parametrize("name", SUMMARISERS)
def test_a_summary_fills_the_budget_in_order_and_owes_nothing_to_the_abstract(tmp_path, name):
    [talk] = talks(0, 1)
    [body] = talk.paper.sections
    abstract = tuple(f"The abstract says {' '.join(WORDS[start::3])}." for start in range(3))
    misread = Section("", "", (f"Abstract {abstract[0]}", *abstract[1:]))

    text = summarise(default_settings(name), talk.paper, tmp_path).text

    assert text == " ".join(sentence for sentence in body.sentences if sentence in text)
    assert 115 <= len(text.split()) <= 125
    other = replace(talk.paper, abstract=" ".join(abstract), sections=(misread, body))
    assert summarise(default_settings(name), other, tmp_path).text == text


def test_a_sentence_that_the_authors_repeat_from_their_abstract_stays_in_the_body():
    abstract = [f"Sentence {word} of the abstract has eight words." for word in ("one", "two", "three")]
    sections = (
        Section("", "ABSTRACT", ("Something that was read as the abstract.",)),
        Section("5", "End", (abstract[1],)),
    )
    assert [each.text for each in body_of(Paper("p", "", " ".join(abstract), sections))] == [abstract[1]]
