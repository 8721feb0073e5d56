"""Training a filter, and deciding whether it may replace another."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

from d2s_eval.engine.embedder import MINILM, Embedder
from d2s_eval.engine.metrics.pairwise import Floats
from d2s_eval.filter.evaluation import evaluate, importance, learning_curve
from d2s_eval.filter.examples import FEATURE_SETS, THRESHOLD, Example, check_trainable
from d2s_eval.filter.features import default_features, paper_features
from d2s_eval.filter.forest import Rows, draw_folds, fit, out_of_fold
from d2s_eval.filter.model import Filter
from d2s_eval.stats.results import finish


@dataclass(frozen=True)
class Trained:
    model: bytes  # The saved filter, which `d2s_eval.filter.model.load` takes.
    evaluation: dict[str, Any]  # Strict JSON, with none of the examples' text.


def train(
    examples: Sequence[Example], *, feature_set: str = "default", seed: int = 0, embedder: Embedder = MINILM
) -> Trained:
    """Evaluate, then fit on every example. What cannot be trained on is a ValueError in plain words."""
    if feature_set not in FEATURE_SETS:
        raise ValueError(f"The features can be {' or '.join(FEATURE_SETS)}, not {feature_set!r}.")
    check_trainable(examples)
    used_embedder = embedder if feature_set == "default" else None
    rows = _rows(examples, used_embedder)
    random = np.array([example.random for example in examples])
    forest = fit(rows, seed)

    others = {"paper": _rows(examples, None)} if used_embedder else {}
    if all(example.rouge for example in examples):
        others["given"] = _with_features(examples, "paper", np.array([example.rouge for example in examples]))
    evaluation = finish(
        {
            "kind": "filter",
            "feature_set": feature_set,
            "embedder": used_embedder and asdict(used_embedder),
            "seed": seed,
            "threshold": THRESHOLD,
            "n_lines": len(examples),
            "n_derivable": rows.labels.sum(),
            "n_papers": len(set(rows.papers)),
            "n_evaluated": random.sum(),
            "n_evaluated_papers": len(set(rows.papers[random])),
            **evaluate(rows, random, seed),
            "other_features": {name: evaluate(other, random, seed) for name, other in others.items()},
            "learning_curve": learning_curve(rows, random, seed),
            "importance": importance(forest, rows, seed),
        }
    )
    libraries = ("scikit-learn", "nltk", "snowballstemmer", "sentencex")
    evaluation["versions"] |= {
        name: version(name) for name in libraries + (("torch", "transformers") if used_embedder else ())
    }
    return Trained(Filter(forest, rows, used_embedder, seed, evaluation["versions"]).to_bytes(), evaluation)


def no_worse(new: Filter, current: Filter, examples: Sequence[Example]) -> tuple[bool, str]:
    """Tell whether `new` is at least as good as `current` on the randomly drawn `examples`, and say why.

    Their own evaluations are on different lines, and either may have learned these. So both are refitted,
    each on its own labels less the papers under test, and predict the same lines in the same folds.
    """
    check_trainable(examples)
    evaluated = [example for example in examples if example.random]
    if current.embedder and not all(example.sentences for example in evaluated):
        return False, "The current filter cannot score lines that have no sentences, so nothing was compared."
    tested = {embedder: _rows(evaluated, embedder) for embedder in {new.embedder, current.embedder}}
    folds = draw_folds(tested[new.embedder], new.seed)

    def measure(model: Filter) -> tuple[float, float]:
        labels = tested[model.embedder].labels
        probabilities = out_of_fold(model.rows, tested[model.embedder], folds, model.seed)
        auc = np.mean([roc_auc_score(labels, repeat) for repeat in probabilities])
        return float(auc), float(np.mean((probabilities - labels) ** 2))

    (new_auc, new_brier), (auc, brier) = measure(new), measure(current)
    good = new_auc >= auc and new_brier <= brier
    return good, (
        f"The new filter is {'no worse than' if good else 'behind'} the current one on {len(evaluated):,} "
        f"lines, each predicted without its paper: AUC {new_auc:.3f} against {auc:.3f}, and Brier score "
        f"(lower is better) {new_brier:.3f} against {brier:.3f}."
    )


def _rows(examples: Sequence[Example], embedder: Embedder | None) -> Rows:
    """Compute the examples' default features or, with no embedder, the paper's."""
    for example in examples:
        if not example.sentences and (embedder or not example.rouge):
            advice = ", or train on the paper's features" if example.rouge else ""
            raise ValueError(
                f"The line {example.line[:60]!r} of paper {example.group!r} has no matching sentences. "
                f"Import its paper, or give them in the column 'sentences'{advice}."
            )
    lines, sentences = [example.line for example in examples], [example.sentences for example in examples]
    if embedder:
        return _with_features(examples, "default", default_features(lines, sentences, embedder))
    features = paper_features(lines, sentences)
    # Given features may come from another tokenizer, as the D2S authors' do: they are the last resort.
    for row, example in zip(features, examples, strict=True):
        if not example.sentences:
            row[:] = example.rouge
    return _with_features(examples, "paper", features)


def _with_features(examples: Sequence[Example], feature_set: str, features: Floats) -> Rows:
    labels = np.array([example.label for example in examples], dtype=bool)
    return Rows(feature_set, features, labels, np.array([example.group for example in examples]))
