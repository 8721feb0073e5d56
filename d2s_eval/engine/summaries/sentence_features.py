"""Features that relate a sentence to the rest of its paper. The default extractor adds them to the paper's model.

With thousands of papers an LSTM can learn what matters from the words alone. With a hundred it learns
little more than cue phrases, so a pretrained encoder says what is on topic.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from d2s_eval.engine.encoder import load_encoder
from d2s_eval.engine.runtime import Runtime
from d2s_eval.engine.settings import EncoderSettings
from d2s_eval.engine.summaries.body import Sentence
from d2s_eval.engine.summaries.text import Text
from d2s_eval.engine.words import content_words

FEATURES = 8

_CLOSING = re.compile("conclu|summary", re.IGNORECASE)


class SentenceFeatures:
    def __init__(self, settings: EncoderSettings, runtime: Runtime, cache_dir: Path) -> None:
        self._encoder, self._cache_dir = load_encoder(settings, runtime), cache_dir

    def measure(self, body: Sequence[Sentence], title: str) -> Tensor:
        """Return a row of features for each sentence."""
        texts, headings = [each.text for each in body], [each.heading for each in body]
        embedded = normalize(self._encoder.encode_once([title, *texts], self._cache_dir)).numpy()
        title_vector, vectors = embedded[0], embedded[1:]
        sections = np.unique(headings, return_inverse=True)[1]
        opening = next(filter(None, headings), "")
        text, title_words = Text(texts), content_words(title)
        centre = text.vectors.mean(axis=0)
        columns = {
            "likeness to the title": vectors @ title_vector,
            "share of the title's words": [
                len(title_words & content_words(each)) / (len(title_words) or 1) for each in texts
            ],
            "likeness to the whole": text.vectors @ centre / (np.linalg.norm(centre) or 1),
            "closest echo in another section": (vectors @ vectors.T * (sections[:, None] != sections)).max(
                axis=1
            ),
            "in the opening section": [heading in ("", opening) for heading in headings],
            "in the closing section": [bool(_CLOSING.search(heading)) for heading in headings],
            "place in the paper": np.linspace(0, 1, len(body)),
            "length": np.log(text.lengths),
        }
        return torch.tensor(np.column_stack(list(columns.values())), dtype=torch.float32)
