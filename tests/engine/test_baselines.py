import random
from collections import Counter
from itertools import combinations, pairwise
from math import log, sqrt

import networkx
import numpy as np
import pytest
from scipy.stats import chi2_contingency

from d2s_eval.engine.summaries.baselines import METHODS, Baseline, covering, ranking
from d2s_eval.engine.summaries.baselines.background import Background, background, count_background
from d2s_eval.engine.summaries.text import Text
from d2s_eval.engine.systems import Request, default_settings
from d2s_eval.readers.documents import Paper, Section
from d2s_eval.readers.sciduet import read_sciduet

# Each is its own stem, so that the expected values need no more than `str.split`.
WORDS = ["cat", "dog", "bird", "fish", "frog", "wolf", "bear", "duck", "goat", "lamb", "moth", "crab"]


def drawn(seed, number=10, words=WORDS, lengths=(3, 9)):
    rng = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [" ".join(rng.choices(words, weights, k=rng.randint(*lengths))) for _ in range(number)]


def cosines(sentences):
    bags = [Counter(sentence.split()) for sentence in sentences]
    idf = {word: 1 + log((1 + len(bags)) / (1 + sum(word in bag for bag in bags))) for word in WORDS}
    vectors = np.array([[bag[word] * idf[word] for word in WORDS] for bag in bags])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors @ vectors.T


def pagerank(size, weight):
    graph = networkx.empty_graph(size)
    graph.add_weighted_edges_from((*pair, weight(*pair)) for pair in combinations(range(size), 2))
    return pytest.approx(list(networkx.pagerank(graph, tol=1e-12, max_iter=1000).values()), abs=1e-6)


def summarise(name, sentences):
    paper = Paper("p", "Title", "", (Section("1", "Introduction", tuple(sentences)),))
    ((_, draft),) = Baseline(default_settings(name), None, None).write([Request(paper, "")])
    return [sentence["text"] for sentence in draft.provenance["sentences"]]


def test_freqsum_is_the_mean_probability_of_the_stems_that_are_no_stop_words():
    text = Text(["The cats chase a cat.", "Dogs chase 2 cats!", "It is so."])  # cat 3, chase 2, dog 1.
    assert ranking.freqsum(text) == pytest.approx([(3 + 2 + 3) / 6 / 3, (1 + 2 + 3) / 6 / 3, 0])


def test_the_log_likelihood_ratio_is_the_g_test():
    here, elsewhere = np.array([30, 1, 4]), np.array([10, 900, 0])
    tables = [[[a, 200 - a], [b, 5000 - b]] for a, b in zip(here, elsewhere, strict=True)]
    expected = [chi2_contingency(table, False, "log-likelihood").statistic for table in tables]
    assert ranking.log_likelihood_ratio(here, 200, elsewhere, 5000) == pytest.approx(expected)


def test_topicsum_counts_only_terms_that_are_surely_more_common_here(monkeypatch):
    monkeypatch.setattr(ranking, "background", lambda: Background({"dog": 900, "bird": 20}, 1000))
    # By the G-test, cat is far more common here, dog far less, and bird not surely more.
    text = Text(["cat cat cat cat cat cat", "cat cat dog", "cat dog bird", "dog bird"])
    assert ranking.topicsum(text) == pytest.approx([1, 1 / 2, 1 / 3, 0])


def test_the_shipped_background_is_that_of_the_train_split(shared):
    papers = (talk.paper for talk in read_sciduet(shared / "sciduet") if talk.split == "train")
    counted = count_background(papers)
    assert background().size == pytest.approx(counted.size, rel=0.02)
    for term, count in Counter(counted.counts).most_common(100):
        assert background().counts[term] == pytest.approx(count, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_lsa_is_the_length_along_the_strong_eigenvectors(seed):
    sentences = drawn(seed, lengths=(1, 3))
    present = np.array([[word in each.split() for word in WORDS] for each in sentences], dtype=float)
    squares, topics = np.linalg.eigh(present.T @ present)
    strong = topics[:, squares >= squares.max() / 4]
    assert 1 < strong.shape[1] < np.linalg.matrix_rank(present)
    assert ranking.lsa(Text(sentences)) == pytest.approx(np.linalg.norm(present @ strong, axis=1))


@pytest.mark.parametrize("seed", range(3))
def test_lexrank_and_textrank_are_the_pagerank_of_networkx(seed):
    sentences = [*drawn(seed, words=WORDS[:-1]), "crab crab"]  # The last has no link.
    similar, words = cosines(sentences), [each.split() for each in sentences]

    def overlap(a, b):
        return len(set(words[a]) & set(words[b])) / (log(len(words[a])) + log(len(words[b])))

    assert ranking.lexrank(Text(sentences)) == pagerank(11, lambda a, b: int(similar[a, b] > 0.1))
    assert ranking.textrank(Text(sentences)) == pagerank(11, overlap)


def test_a_repeat_of_a_chosen_sentence_is_taken_last():
    choose = ranking.by_score(lambda _: np.array([0.3, 0.2, 0.1]))
    text = Text(["cat dog bird", "cat dog bird fish", "wolf bear duck goat"])
    assert (choose(text, 7), choose(text, 11)) == ([0, 2], [0, 1, 2])


@pytest.mark.parametrize("seed", range(5))
def test_submodular_is_greedy_on_the_objective_as_lin_and_bilmes_write_it(seed):
    sentences = drawn(seed, 20)
    w, clusters, everything = cosines(sentences), covering.cluster(Text(sentences)), range(20)
    costs = [len(each.split()) for each in sentences]

    def value(chosen):
        coverage = sum(min(sum(w[i, j] for j in chosen), 6 / 20 * w[i].sum()) for i in everything)
        rewards = (sum(w[j].mean() for j in chosen if clusters[j] == k) for k in set(clusters))
        return coverage + 6 * sum(map(sqrt, rewards))

    chosen = []
    while fitting := [j for j in everything if j not in chosen and sum(costs[i] for i in [*chosen, j]) <= 45]:
        chosen.append(max(fitting, key=lambda j: (value([*chosen, j]) - value(chosen)) / costs[j] ** 0.3))
    assert len(set(clusters)) > 1
    assert covering.submodular(Text(sentences), 45) == sorted(chosen)


@pytest.mark.parametrize("seed", range(10))
def test_the_ilp_covers_as_much_as_the_best_of_all_subsets(seed):
    sentences = drawn(seed, 12, WORDS[:5])
    bigrams = [set(pairwise(each.split())) for each in sentences]
    mentions = Counter(bigram for each in bigrams for bigram in each)

    def value(chosen):
        covered = set().union(*(bigrams[at] for at in chosen))
        fits = sum(len(sentences[at].split()) for at in chosen) <= 14
        return sum(mentions[each] for each in covered if mentions[each] >= 3) if fits else -1

    best = max(value(subset) for size in range(5) for subset in combinations(range(12), size))
    assert value(covering.ilp(Text(sentences), 14)) == best > 0


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.filterwarnings("error")
def test_any_paper_gets_the_same_full_summary_in_its_own_order(name):
    languages = [
        WORDS,
        ["the", "of", "it", "is"],
        ["кот", "пёс", "猫", "犬が", "قطة"],
        ["=", "1", "x"],
        ["cat"],
    ]
    for seed in range(20):
        rng = random.Random(seed)
        sentences = list(dict.fromkeys(drawn(seed, rng.choice([1, 2, 7, 40]), languages[seed % 5], (6, 70))))
        lines = summarise(name, sentences)
        room = 125 - sum(len(line.split()) for line in lines)
        assert lines == [each for each in sentences if each in lines] == summarise(name, sentences)
        assert 0 <= room < min((len(each.split()) for each in sentences if each not in lines), default=125)


def test_a_body_past_the_limit_is_thinned_evenly(monkeypatch):
    monkeypatch.setattr("d2s_eval.engine.summaries.body.MOST_SENTENCES", 4)
    sentences = drawn(0, 11, lengths=(6, 9))
    assert summarise("lexrank", sentences) == sentences[::3]
