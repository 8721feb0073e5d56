"""Training deckwriter to predict the sentences and the terms of an author's slide."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid, normalize

from d2s_eval.engine.deckwriter.ranker import Query, Ranker
from d2s_eval.engine.deckwriter.reading import Reading
from d2s_eval.engine.deckwriter.selection import AUTHORS_LENGTH
from d2s_eval.engine.encoder import load_encoder
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import DeckWriterSettings
from d2s_eval.engine.training.loop import Trainer
from d2s_eval.engine.training.recipes import Recipe
from d2s_eval.readers.documents import Talk

TARGET_SHARPNESS = 3
WEIGHT_OF_TERMS = 0.05  # Their loss is a sum over thousands.
MOST_REPEATS = 6


@dataclass(frozen=True)
class Example:
    query: Query
    deck: Tensor
    wanted_sentences: Tensor  # A probability for each.
    wanted_terms: Tensor  # A count for each.
    weight: float


class DeckWriterTrainer(Trainer[Example]):
    def __init__(
        self, settings: DeckWriterSettings, recipe: Recipe, runtime: Runtime, cache_dir: Path, folder: Path
    ) -> None:
        encoder = load_encoder(settings, runtime)
        self._encode = partial(encoder.encode_once, cache_dir=cache_dir)
        self._ranker = Ranker(encoder.model.config.hidden_size)
        self._own_usage: dict[Reading, Tensor] = {}
        self.model = self._ranker

    def examples(self, talk: Talk) -> list[Example]:
        reading = Reading(talk.paper, self._encode)
        titles = normalize(self._encode([slide.title for slide in talk.deck]))
        examples = []
        for place, slide in enumerate(talk.deck):
            query, text = Query.of(reading, slide.title, titles[place]), "\n".join(slide.lines)
            terms = reading.vocabulary.counts(text)
            # A word of a long slide adds less to an F score than a word of a short one.
            weight = 2 * AUTHORS_LENGTH / (AUTHORS_LENGTH + len(text.split()))
            deck = reading.deck_features(titles, place)
            examples.append(Example(query, deck, _wanted_sentences(query, terms), terms, weight))
        return examples

    def start(self, train: Sequence[Example]) -> None:
        features = torch.cat([example.query.features for example in train])
        self._ranker.sentences.centre.copy_(features.mean(0))
        self._ranker.sentences.spread.copy_(features.std(0, correction=0).clamp_min(0.05))
        decks: dict[Reading, list[Tensor]] = {}
        for example in train:
            decks.setdefault(example.query.reading, []).append(example.wanted_terms.clamp_max(1))
        for reading, slides in decks.items():
            shares = torch.stack(slides).mean(0)
            self._own_usage[reading] = torch.stack([torch.ones_like(shares), shares], 1)
            self._ranker.usage.index_add_(0, reading.vocabulary.buckets, self._own_usage[reading])

    def loss(self, batch: Sequence[Example]) -> Tensor:
        return torch.stack([example.weight * self._loss(example) for example in batch]).mean()

    def weights(self) -> dict[str, Tensor]:
        return self._ranker.state_dict()

    def _loss(self, example: Example) -> Tensor:
        # One set of weights serves both modes. The val loss is that of the title alone.
        sees_deck = self._ranker.training and bool(torch.rand(()) < 0.5)
        own_usage = self._own_usage.get(example.query.reading, 0.0)
        forecast = self._ranker.forward(example.query, example.deck if sees_deck else None, own_usage)
        present = example.wanted_terms.clamp_max(1)
        repeats = (example.wanted_terms - present).clamp_max(MOST_REPEATS)
        terms = binary_cross_entropy_with_logits(forecast.present, present, reduction="sum")
        terms -= repeats @ logsigmoid(forecast.again) + present @ logsigmoid(-forecast.again)
        return WEIGHT_OF_TERMS * terms - example.wanted_sentences @ forecast.relevance


def _wanted_sentences(query: Query, wanted_terms: Tensor) -> Tensor:
    """Weigh sentences by the slide's terms in them. Rare terms and pairs count more, and the title's less."""
    vocabulary, (sentences, terms) = query.reading.vocabulary, query.reading.mentions
    spread = torch.bincount(terms, minlength=len(vocabulary)).clamp_min(1)
    worth = wanted_terms.clamp_max(1) * (1 - query.in_title / 2) / spread**0.7
    worth[len(vocabulary.words) :] *= 2
    held = torch.zeros(len(query.features)).index_add(0, sentences, worth[terms])
    return normalize(held**TARGET_SHARPNESS + 1e-6, p=1, dim=0)
