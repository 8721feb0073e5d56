"""What the extractor learns from papers without labels: their words and their topics."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from scipy.sparse import csr_matrix
from scipy.special import digamma
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from torch import Tensor

from d2s_eval.engine.words import STOP_WORDS

UNKNOWN = 0
MAX_WORDS = 50_000

_EDGES = re.compile(r"^\W+|\W+$")
_DIGITS = re.compile(r"\d+")


def tokens_of(text: str) -> list[str]:
    """Return one token for each word between spaces, so that attention can be mapped back to the text."""
    return [_DIGITS.sub("0", _EDGES.sub("", word) or word[0]) for word in text.casefold().split()]


@dataclass(frozen=True)
class Lexicon:
    words: list[str]  # The first stands for every unknown word.
    topics: Tensor  # LDA's pseudo-counts: a row for each topic, and a column for each word.

    @classmethod
    def learn(cls, papers: Sequence[str], topics: int, seed: int) -> Self:
        """Learn the words and topics of some papers. A word that only one paper has counts as unknown."""
        counter = CountVectorizer(analyzer=tokens_of, min_df=min(2, len(papers)), max_features=MAX_WORDS)
        words = ["", *counter.fit(papers).get_feature_names_out()]
        counts = cls(words, torch.empty(0))._content_counts(papers)
        lda = LatentDirichletAllocation(topics, random_state=seed).fit(counts)
        return cls(words, torch.from_numpy(lda.components_).float())

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> Self:
        return cls(weights["words"].numpy().tobytes().decode().split("\n"), weights["topics"])

    def weights(self) -> dict[str, Tensor]:
        return {"words": torch.tensor(list("\n".join(self.words).encode())).byte(), "topics": self.topics}

    def ids(self, text: str) -> list[int]:
        return [self._ids.get(token, UNKNOWN) for token in tokens_of(text)]

    def topic_weights(self, paper: str) -> Tensor:
        """Return a text's topic weights, which sum to one."""
        return torch.from_numpy(self._lda.transform(self._content_counts([paper]))[0]).float()

    def _content_counts(self, papers: Sequence[str]) -> csr_matrix:
        counter = CountVectorizer(analyzer=_content_tokens, vocabulary=self._ids)
        return counter.transform(papers)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def _lda(self) -> LatentDirichletAllocation:
        """Rebuild the LDA model by setting its fitted attributes, so that no pickle is needed."""
        counts = self.topics.double().numpy()
        lda = LatentDirichletAllocation(len(counts))
        lda.components_, lda.doc_topic_prior_ = counts, 1 / len(counts)
        lda.exp_dirichlet_component_ = np.exp(digamma(counts) - digamma(counts.sum(1, keepdims=True)))
        return lda


def _content_tokens(text: str) -> list[str]:
    return [token for token in tokens_of(text) if token.isalpha() and token not in STOP_WORDS]
