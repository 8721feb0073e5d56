"""A trained filter: applying it, saving it and loading it.

Its file is safetensors: plain arrays, one of which holds the bytes of some JSON. No library's classes are in it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError

from d2s_eval.engine.embedder import MINILM, QUICK_MINILM, Embedder
from d2s_eval.engine.metrics.pairwise import Floats
from d2s_eval.filter.examples import THRESHOLD
from d2s_eval.filter.features import FEATURES, IS_COSINE, default_features, paper_features
from d2s_eval.filter.forest import Forest, Rows
from d2s_eval.filter.matching import match_sentences
from d2s_eval.filter.trees import Trees
from d2s_eval.readers.documents import Paper

TREE_ARRAYS = [field.name for field in fields(Trees)]
COSINE_MARGIN = 0.04  # About five standard deviations of `QUICK_MINILM`'s error in a cosine.


class Details(BaseModel):
    """The part of a saved filter that is JSON, not arrays."""

    feature_set: str
    feature_names: list[str]
    papers: list[str]
    embedder: Embedder | None
    seed: int
    versions: dict[str, str]


@dataclass(frozen=True)
class Filter:
    forest: Forest
    rows: Rows  # The training rows are kept so that a comparison can refit it without some papers.
    embedder: Embedder | None  # None with the paper's features, which need none.
    seed: int
    versions: dict[str, str]  # The versions of the libraries that trained it.

    def score(self, paper: Paper, lines: Sequence[str]) -> list[float]:
        """Return each line's probability of being derivable from the paper."""
        return self.score_matched(lines, match_sentences(paper, lines))

    def score_matched(self, lines: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[float]:
        """Return the probabilities of lines from any papers, given their matches from `match_sentences`."""
        if not lines:
            return []
        if self.embedder is None:
            features = paper_features(lines, sentences)
        elif self.embedder == MINILM:
            features = self._features_that_decide(lines, sentences)
        else:
            features = default_features(lines, sentences, self.embedder)
        return list(self.forest.predict(features).tolist())

    def _features_that_decide(self, lines: Sequence[str], sentences: Sequence[Sequence[str]]) -> Floats:
        """Estimate the cosines, and compute them exactly for the lines whose verdict an error could change.

        A higher cosine never lowers a probability, so the two ends of the margin bound all that lies between.
        """
        features = default_features(lines, sentences, QUICK_MINILM)
        lowest, highest = (self.forest.predict(features + way * COSINE_MARGIN * IS_COSINE) for way in (-1, 1))
        if close := np.flatnonzero((lowest < THRESHOLD) & (highest >= THRESHOLD)).tolist():
            features[close] = default_features(
                [lines[at] for at in close], [sentences[at] for at in close], MINILM
            )
        return features

    def to_bytes(self) -> bytes:
        details = Details(
            feature_set=self.rows.feature_set,
            feature_names=list(FEATURES[self.rows.feature_set]),
            papers=self.rows.papers.tolist(),
            embedder=self.embedder,
            seed=self.seed,
            versions=self.versions,
        )
        arrays = {name: getattr(self.forest.trees, name) for name in TREE_ARRAYS} | {
            "weights": self.forest.weights,
            "features": self.rows.features,
            "labels": self.rows.labels,
            "details": np.frombuffer(details.model_dump_json().encode(), np.uint8),
        }
        return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def load(content: bytes) -> Filter:
    """Load what `Filter.to_bytes` wrote. Anything else raises a ValueError."""
    try:
        arrays = safetensors.numpy.load(content)
        details = Details.model_validate_json(arrays["details"].tobytes())
        forest = Forest(arrays["weights"], Trees(**{name: arrays[name] for name in TREE_ARRAYS}))
        rows = Rows(details.feature_set, arrays["features"], arrays["labels"], np.array(details.papers))
        _check(forest, rows, details)
    except (SafetensorError, KeyError, ValidationError) as error:
        raise ValueError("This file is not a saved filter, or is damaged.") from error
    except ValueError as error:
        raise ValueError(f"This saved filter is damaged: {error}.") from error
    if details.feature_names != list(FEATURES.get(rows.feature_set, ())):
        raise ValueError("This filter uses the features of another version of d2s-eval; train it again.")
    return Filter(forest, rows, details.embedder, details.seed, details.versions)


def _check(forest: Forest, rows: Rows, details: Details) -> None:
    lines, features = len(details.papers), len(details.feature_names)
    if rows.features.shape != (lines, features) or rows.labels.shape != (lines,) or rows.labels.dtype != bool:
        raise ValueError("its training rows do not match their papers and features")
    if forest.weights.ndim != 2 or len(forest.weights) != features or not np.isfinite(forest.weights).all():
        raise ValueError("its weights do not match its features")
    if (details.embedder is None) != (details.feature_set == "paper"):
        raise ValueError("its embedder does not match its features")
    forest.trees.check(columns=forest.weights.shape[1])
