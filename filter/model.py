"""A trained filter: applying it, saving it and loading it. Not for web processes: skops imports torch."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from zipfile import ZIP_DEFLATED, BadZipFile

import skops.io
from skops.io.exceptions import UntrustedTypesFoundException

from engine.embedder import Embedder
from filter.features import FEATURES, default_features, paper_features
from filter.forest import Forest, Rows
from filter.matching import match_sentences
from readers.documents import Paper

# Beyond the plain types, arrays and estimators that skops itself trusts.
TRUSTED_TYPES = ["sklearn.tree._tree.Tree"]


@dataclass(frozen=True)
class Filter:
    forest: Forest
    rows: Rows  # What it learned from, so that a comparison can refit it without some papers.
    embedder: Embedder | None  # None with the paper's features, which need none.
    seed: int
    versions: dict[str, str]  # Of the libraries that trained it.

    def score(self, paper: Paper, lines: Sequence[str]) -> list[float]:
        """Each line's probability of being derivable from the paper."""
        return self.score_matched(lines, match_sentences(paper, lines))

    def score_matched(self, lines: Sequence[str], sentences: Sequence[Sequence[str]]) -> list[float]:
        """The same, for lines of any papers whose `match_sentences` are known."""
        if not lines:
            return []
        features = (
            default_features(lines, sentences, self.embedder)
            if self.embedder
            else paper_features(lines, sentences)
        )
        return list(self.forest.predict(features).tolist())

    def to_bytes(self) -> bytes:
        state = {
            "forest": vars(self.forest),
            "rows": vars(self.rows),
            "feature_names": list(FEATURES[self.rows.feature_set]),
            "embedder": self.embedder and asdict(self.embedder),
            "seed": self.seed,
            "versions": self.versions,
        }
        return bytes(skops.io.dumps(state, compression=ZIP_DEFLATED))


def load(content: bytes) -> Filter:
    """Undo `Filter.to_bytes`. Anything else is a ValueError."""
    try:
        state = skops.io.loads(content, trusted=TRUSTED_TYPES)
        forest, rows = Forest(**state["forest"]), Rows(**state["rows"])
        embedder = state["embedder"] and Embedder(**state["embedder"])
        current = state["feature_names"] == list(FEATURES[rows.feature_set])
    except (BadZipFile, UntrustedTypesFoundException, LookupError, TypeError) as error:
        raise ValueError(f"This is not a saved filter ({error}).") from error
    if not current:
        raise ValueError("This filter uses the features of another version of d2s-eval; train it again.")
    return Filter(forest, rows, embedder, state["seed"], state["versions"])
