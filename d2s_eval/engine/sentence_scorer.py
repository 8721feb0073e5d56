"""The trained part of bertsummext: a head that scores each retrieved sentence for a title."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity
from torch.nn.utils.rnn import pad_sequence

from d2s_eval.engine.retrieval import Context

WIDTH = 64
CUES = 10


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def texts_to_encode(contexts: Sequence[Context]) -> list[str]:
    sentences = {text for context in contexts for hit in context.hits for text in hit.passage.sentences}
    return sorted(sentences | {context.title for context in contexts})


@dataclass(frozen=True)
class Candidates:
    """The retrieved sentences in the paper's order, as the head sees them."""

    sentences: list[str]
    vectors: Tensor  # (sentences, BERT's width)
    title: Tensor  # (BERT's width)
    cues: Tensor  # (sentences, CUES): what BERT cannot tell from a sentence alone.

    @classmethod
    def of(cls, context: Context, vectors: Mapping[str, Tensor]) -> Self:
        title_words = set(words(context.title))

        def share_of_title(text: str) -> float:
            return len(title_words.intersection(words(text))) / max(1, len(title_words))

        sentences, cues = [], []
        for rank, hit in sorted(enumerate(context.hits), key=lambda ranked: ranked[1].position):
            for place, sentence in enumerate(hit.passage.sentences):
                sentences.append(sentence)
                cues.append(
                    [
                        1 / (1 + rank),  # Not the score, whose scale depends on the retriever.
                        math.log1p(hit.position) / 2,
                        1 / (1 + place),
                        math.log1p(len(words(sentence))) - 3,
                        share_of_title(sentence),
                        share_of_title(hit.passage.heading),
                        hit.passage.heading in context.keywords,
                        not hit.passage.heading,
                    ]
                )
        states, title = torch.stack([vectors[sentence] for sentence in sentences]), vectors[context.title]
        likeness = [cosine_similarity(states, other[None]) for other in (title, states.mean(dim=0))]
        return cls(sentences, states, title, torch.column_stack([torch.tensor(cues), *likeness]))


class SentenceScorer(nn.Module):
    """A head in which, as in BertSumExt, a transformer layer lets sentences see one another before scoring."""

    def __init__(self, bert_width: int) -> None:
        super().__init__()
        self.sentence = nn.Sequential(nn.Dropout(0.3), nn.Linear(bert_width, WIDTH))
        self.title = nn.Sequential(nn.Dropout(0.3), nn.Linear(bert_width, WIDTH), nn.Tanh())
        self.cues = nn.Linear(CUES, WIDTH)
        self.compare = nn.TransformerEncoderLayer(WIDTH, nhead=4, dim_feedforward=2 * WIDTH, batch_first=True)
        self.score = nn.Linear(WIDTH, 1)

    @classmethod
    def from_weights(cls, weights: Mapping[str, Tensor]) -> Self:
        scorer = cls(bert_width=weights["sentence.1.weight"].shape[1])
        scorer.load_state_dict(weights)
        return scorer.eval().requires_grad_(False)

    def forward(self, slides: Sequence[Candidates]) -> Tensor:
        """Return the logit of every sentence, one slide after another."""
        lengths = torch.tensor([len(slide.sentences) for slide in slides])
        padding = torch.arange(int(lengths.max())) >= lengths[:, None]
        sentences = self.sentence(pad_sequence([slide.vectors for slide in slides], batch_first=True))
        titles = self.title(torch.stack([slide.title for slide in slides]))[:, None]
        cues = self.cues(pad_sequence([slide.cues for slide in slides], batch_first=True))
        states = self.compare(sentences * (1 + titles) + cues, src_key_padding_mask=padding)
        logits: Tensor = self.score(states)[~padding, 0]
        return logits
