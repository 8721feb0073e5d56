"""The trained part: which sentences a title draws on, and so which terms its slide is likely to have."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from d2s_eval.engine.deckwriter.reading import DECK_FEATURES, SENTENCE_FEATURES, TERM_FEATURES, Reading
from d2s_eval.engine.deckwriter.terms import BUCKETS

TOPICS = 16
HEADS = 4  # Ways of sharing attention among the sentences. The first is trained as relevance.
SENTENCE_WIDTH, WORD_WIDTH, PAIR_WIDTH = 64, 32, 16
DROPOUT = 0.75  # High, since the network soon overfits the embeddings of a few thousand slides.


@dataclass(frozen=True)
class Query:
    """A slide's title, with its features against one paper."""

    reading: Reading
    vector: Tensor
    features: Tensor  # A row for each sentence.
    in_title: Tensor  # For each term, whether the title has it.

    @classmethod
    def of(cls, reading: Reading, title: str, vector: Tensor) -> Self:
        in_title = reading.vocabulary.counts(title).clamp_max(1)
        return cls(reading, vector, reading.sentence_features(title, vector), in_title)


class Forecast(NamedTuple):
    relevance: Tensor  # For each sentence, a log-probability.
    present: Tensor  # For each term, the logit of its being on the slide.
    again: Tensor  # For each term, the logit of its being repeated after each use.


class SentenceRanker(nn.Module):
    """A network that scores sentences by their match with a title, and by where such titles draw from."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.centre = nn.Buffer(torch.zeros(SENTENCE_FEATURES))
        self.spread = nn.Buffer(torch.ones(SENTENCE_FEATURES))
        self.title, self.sentence, self.heading = (
            nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(width, TOPICS)) for _ in range(3)
        )
        self.kind = nn.Linear(SENTENCE_FEATURES, TOPICS)
        self.scores = nn.Sequential(
            nn.Linear(SENTENCE_FEATURES + DECK_FEATURES + 2 * TOPICS, SENTENCE_WIDTH),
            nn.SiLU(),
            nn.Linear(SENTENCE_WIDTH, HEADS),
        )

    def forward(self, query: Query, deck: Tensor | None) -> tuple[Tensor, Tensor]:
        """Return log-probabilities, with a column for each head, and a vector for the kind of slide."""
        reading, features = query.reading, (query.features - self.centre) / self.spread
        title, sentences = self.title(query.vector), self.sentence(reading.vectors)
        headings = self.heading(reading.heading_vectors)
        above = headings[reading.heading_of] + headings[reading.top_heading_of]
        affinity = title * (sentences + above + self.kind(features))
        deck = torch.zeros(len(features), DECK_FEATURES) if deck is None else 3 * deck
        scores = self.scores(torch.cat([features, deck, affinity, sentences], 1))
        attention = (scores + affinity.sum(1, keepdim=True) / 4).log_softmax(0)
        return attention, torch.cat([title, attention[:, 0].exp() @ features])


class Ranker(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        # For each term: how many training papers have it, and the sum of its shares of their slides.
        self.usage = nn.Buffer(torch.zeros(BUCKETS, 2))
        self.sentences = SentenceRanker(width)
        self.kind = nn.Sequential(
            nn.Dropout(0.3), nn.Linear(TOPICS + SENTENCE_FEATURES, WORD_WIDTH + PAIR_WIDTH)
        )
        inputs = TERM_FEATURES + HEADS + 5
        self.word, self.word_odds = nn.Linear(inputs, WORD_WIDTH), nn.Linear(WORD_WIDTH, 2)
        self.pair, self.pair_odds = nn.Linear(inputs, PAIR_WIDTH), nn.Linear(PAIR_WIDTH, 2)
        self.first, self.second = (nn.Linear(WORD_WIDTH, PAIR_WIDTH) for _ in range(2))

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> Self:
        ranker = cls(weights["sentences.title.1.weight"].shape[1])
        ranker.load_state_dict(weights)
        return ranker.eval().requires_grad_(False)

    def forward(self, query: Query, deck: Tensor | None = None, own_usage: Tensor | float = 0.0) -> Forecast:
        """Predict a slide's sentences and terms. `own_usage`, a training paper's part of `usage`, is left out."""
        vocabulary = query.reading.vocabulary
        attention, kind = self.sentences.forward(query, deck)
        features = self._term_features(query, attention.exp(), own_usage)
        of_words, of_pairs = torch.split(features, [len(vocabulary.words), len(vocabulary.pairs)])
        for_words, for_pairs = self.kind(kind).split([WORD_WIDTH, PAIR_WIDTH])
        words = silu(self.word(of_words) + for_words)
        firsts, seconds = vocabulary.pairs.T
        members = self.first(words).index_select(0, firsts) + self.second(words).index_select(0, seconds)
        pairs = silu(self.pair(of_pairs) + for_pairs + members)
        # The offsets start training near the true rates: few of a paper's terms are on any one slide.
        return Forecast(attention[:, 0], *torch.cat([self.word_odds(words) - 3, self.pair_odds(pairs) - 5]).T)

    def _term_features(self, query: Query, shares: Tensor, own_usage: Tensor | float) -> Tensor:
        """Compute each term's features, scaled to a mean near 0 and a spread near 1."""
        reading, size = query.reading, len(query.reading.vocabulary)
        in_sentences = _gathered(shares, reading.mentions, size)
        of_headings = torch.zeros(len(reading.heading_vectors), 1).index_add(
            0, reading.heading_of, shares[:, :1]
        )
        papers, slides = (self.usage[reading.vocabulary.buckets] - own_usage).clamp_min(0).T
        rate = (slides + 0.06) / (papers + 3)
        return torch.column_stack(
            [
                reading.term_features,
                (in_sentences + 1e-4).log() / 2 + 2,
                in_sentences[:, 0],
                _gathered(of_headings, reading.heading_mentions, size),
                query.in_title,
                papers.log1p() / 3,
                rate.log() / 2 + 2,
            ]
        )


def _gathered(values: Tensor, mentions: Tensor, terms: int) -> Tensor:
    """Sum, for each term, the values of the texts that mention it."""
    return values.new_zeros(terms, values.shape[1]).index_add(
        0, mentions[1], values.index_select(0, mentions[0])
    )
