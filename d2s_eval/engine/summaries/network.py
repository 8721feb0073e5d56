"""The extractor's network, as in section 2 of the paper. Comments give its letters for each part."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from d2s_eval.engine.summaries.body import MOST_WORDS
from d2s_eval.engine.summaries.inputs import Input
from d2s_eval.engine.summaries.sentence_features import FEATURES

WORD_WIDTH = 100  # D
CONTEXT_WIDTH = 10  # C
SENTENCE_WIDTH = 200  # U
HIDDEN_WIDTH = 100  # Q
DROPOUT = 0.2


class Judgement(NamedTuple):
    logits: Tensor  # That each sentence belongs in the abstract.
    attention: Tensor  # A row for each sentence, with 0 past its end.


class AttentionNetwork(nn.Module):
    def __init__(self, words: int, topics: int) -> None:
        super().__init__()
        self.embed_words = nn.Embedding(words, WORD_WIDTH)  # E
        self.embed_topics = nn.Linear(topics, CONTEXT_WIDTH, bias=False)  # F
        self.read = nn.LSTM(WORD_WIDTH, SENTENCE_WIDTH, batch_first=True)
        self.attend = nn.Linear(SENTENCE_WIDTH + CONTEXT_WIDTH, MOST_WORDS)  # Z
        self.drop = nn.Dropout(DROPOUT)
        self.classify = nn.Sequential(
            nn.Linear(SENTENCE_WIDTH + CONTEXT_WIDTH, HIDDEN_WIDTH),  # H
            nn.Tanh(),  # The paper names none, but without one its two layers would be one.
            nn.Dropout(DROPOUT),
            nn.Linear(HIDDEN_WIDTH, 1),  # O
        )
        self.centre, self.scale = nn.Buffer(torch.zeros(FEATURES)), nn.Buffer(torch.ones(FEATURES))
        self.weigh_standing = nn.Parameter(torch.zeros(FEATURES))  # Stored weights have this name.
        for matrix in (weight for weight in self.parameters() if weight.dim() > 1):
            nn.init.xavier_normal_(matrix)

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> Self:
        network = cls(len(weights["embed_words.weight"]), weights["embed_topics.weight"].shape[1])
        network.load_state_dict({name: weights[name] for name in network.state_dict()})
        return network.eval().requires_grad_(False)

    def forward(self, sentences: Sequence[Input]) -> Judgement:
        device = self.attend.weight.device
        rows = [torch.tensor(sentence.words) for sentence in sentences]
        topics = torch.stack([sentence.topics for sentence in sentences]).to(device)
        features = torch.stack([sentence.features for sentence in sentences]).to(device)
        lengths = torch.tensor([len(row) for row in rows], device=device)
        words = pad_sequence(rows, batch_first=True).to(device)

        states, _ = self.read(self.drop(self.embed_words(words)))  # Y
        last_states = states[torch.arange(len(rows)), lengths - 1]  # s
        context = self.embed_topics(topics)  # c
        scores = self.attend(self.drop(torch.cat([last_states, context], 1)))[:, : words.shape[1]]
        is_padding = torch.arange(words.shape[1], device=device) >= lengths[:, None]
        attention = scores.masked_fill(is_padding, -torch.inf).softmax(1)  # w
        attended = torch.einsum("sw,swu->su", attention, states)  # a
        logits = self.classify(self.drop(torch.cat([attended, context], 1)))[:, 0]
        return Judgement(logits + (features - self.centre) * self.scale @ self.weigh_standing, attention)
