"""The two baselines that value a summary as a whole, by how much of the paper it covers."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array, eye_array, hstack
from sklearn.cluster import KMeans

from d2s_eval.engine.summaries.text import Floats, Text, count_table, greedy, term_of
from d2s_eval.engine.words import WORD

SATURATION = 6  # A sentence is fully covered by as much as this many average ones cover of it.
DIVERSITY = 6  # The weight of diversity against coverage.
COST_POWER = 0.3
CLUSTER_SIZE, MOST_CLUSTERS = 5, 100

FEWEST_MENTIONS = 3
# These bound the solver's work. A limit on its time would make the summary depend on the machine's load.
MOST_CANDIDATES, MOST_NODES = 100, 200


def submodular(text: Text, budget: int) -> list[int]:
    """Maximise saturated coverage plus diversity, by cost-scaled greedy search (Lin and Bilmes, 2011)."""
    cosines, clusters = text.cosines(), cluster(text)
    rewards = cosines.mean(axis=0)

    def gains(chosen: list[int]) -> Floats:
        uncovered = np.maximum(SATURATION * rewards - cosines[chosen].sum(axis=0), 0)
        earned = np.bincount(clusters[chosen], rewards[chosen], minlength=MOST_CLUSTERS)[clusters]
        coverage, diversity = (
            np.minimum(cosines, uncovered).sum(axis=1),
            (earned + rewards) ** 0.5 - earned**0.5,
        )
        return np.asarray((coverage + DIVERSITY * diversity) / text.lengths**COST_POWER)

    return greedy(gains, text.lengths, budget)


def cluster(text: Text) -> NDArray[np.int_]:
    distinct = len({frozenset(terms) for terms in text.counts.tolil().rows})
    number = np.clip(distinct // CLUSTER_SIZE, 1, MOST_CLUSTERS)
    return np.asarray(KMeans(number, random_state=0).fit_predict(text.vectors))


def ilp(text: Text, budget: int) -> list[int]:
    """Pick the sentences with the weightiest set of bigrams (Gillick and Favre, 2009), then any that fit."""
    holds, weights = concepts(text)
    worth = holds @ weights / text.lengths
    candidates = np.argsort(-worth, kind="stable")[:MOST_CANDIDATES]
    best = candidates[best_cover(holds[candidates], weights, text.lengths[candidates], budget)]
    return greedy(lambda _: worth, text.lengths, budget, start=best.tolist())


def concepts(text: Text) -> tuple[csr_array, Floats]:
    """Return which sentence holds which bigram, and how many hold each. Rare bigrams weigh nothing."""
    holds = count_table([_bigrams(sentence) for sentence in text.sentences])[0].sign()
    mentions = holds.sum(axis=0)
    return holds, np.where(mentions >= min(FEWEST_MENTIONS, mentions.max()), mentions, 0)


def best_cover(holds: csr_array, weights: Floats, lengths: NDArray[np.int_], budget: int) -> list[int]:
    """Solve the integer program. It has a variable for each sentence and for each concept."""
    wanted = np.flatnonzero(weights * holds.sum(axis=0))
    sentences, no_concepts = len(lengths), np.zeros(len(wanted))
    found = milp(
        -np.r_[np.zeros(sentences), weights[wanted]],
        constraints=[
            LinearConstraint(np.r_[lengths, no_concepts], ub=budget),
            LinearConstraint(hstack([holds[:, wanted].T, -eye_array(len(wanted))]), lb=0),
        ],
        integrality=np.r_[np.ones(sentences), no_concepts],
        bounds=Bounds(0, 1),
        options={"node_limit": MOST_NODES},
    )
    return [] if found.x is None else np.flatnonzero(found.x[:sentences] > 0.5).tolist()


def _bigrams(sentence: str) -> list[str]:
    """List a sentence's bigrams that have a term in them."""
    words = [(term_of(word), word.casefold()) for word in WORD.findall(sentence)]
    return [f"{a or first} {b or second}" for (a, first), (b, second) in pairwise(words) if a or b]
