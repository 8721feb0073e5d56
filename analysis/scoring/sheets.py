"""A system's stored scores, summed up and compared. It loads NumPy, so pages import it late."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from analysis.scoring.published import TABLE_1
from analysis.scoring.scope import Scope
from d2s_eval.corpus.models import Task
from d2s_eval.engine.metrics.intervals import Floats, differences, means
from d2s_eval.engine.metrics.names import SUMMARY_ROUGE, WORDS, metrics_of
from generation.models import SystemVersion

Result = dict[str, Any]


def as_row(values: dict[str, float], names: Iterable[str]) -> list[float]:
    return [values.get(name, np.nan) for name in names]


def cluster(paper: Hashable | None, item: int) -> Hashable:
    """Return the unit that is resampled as one: a paper or, where there is none, an item."""
    return ("item", item) if paper is None else paper


class Sheet:
    """A system's scores, with a row for each item that it was run on, empty and failed ones too.

    Where several people wrote an item, its row holds the mean of their scores.
    """

    def __init__(self, version: SystemVersion, scope: Scope, *, items: int, is_current: bool) -> None:
        self.version, self._is_current = version, is_current
        self._task, self._names = scope.task, metrics_of(scope.task)
        self.sees_reference = version.settings.get("retriever", {}).get("method") == "oracle"
        outputs = version.outputs.filter(item__in=scope.items)
        fields = ("item", "item__paper__key", "writer", "score__values")
        rows = list(outputs.order_by("item", "writer").values_list(*fields))
        scored = [row for row in rows if row[-1] is not None]
        self._values = np.array([as_row(row[-1], self._names) for row in scored]).reshape(
            -1, len(self._names)
        )
        self._decks = [(paper, writer) for _, paper, writer, _ in scored]
        self.papers = {item: cluster(paper, item) for item, paper, *_ in scored}
        self.table = means_by((item for item, *_ in scored), self._values)
        self.coverage = {
            "items": len(self.papers),
            "papers": len({paper for paper, _ in self._decks} - {None}),
            "outputs": len(scored),
            "empty": sum(values[WORDS] == 0 for *_, values in scored),
            "failed": version.failures().filter(item__in=scope.items).count(),
            "not_run": items - len({item for item, *_ in rows}),
            "unscored": len(rows) - len(scored),
        }

    def identify(self) -> Result:
        version = self.version
        label = str(version) if self._is_current else f"{version}, version {version.number}"
        return {
            "system": version.system.name,
            "label": f"{label}, which sees the reference" if self.sees_reference else label,
            "version": version.number,
            "fine_tuned": version.fine_tuned,
            "credit": version.settings.get("credit"),
        }

    def summarise(self) -> Result:
        metrics = self._named(means(self.table, list(self.papers.values())))
        result = self.identify() | {"coverage": self.coverage, "metrics": metrics}
        if self._task == Task.SUMMARY:
            result["rouge_n_precision"] = [metrics[name]["value"] for name in SUMMARY_ROUGE.headlines]
            result["published_rouge_n_precision"] = TABLE_1.get(self.version.settings.get("system"))
        return result

    def compare(self, other: "Sheet") -> Result:
        """Subtract another system's scores from these, on the items that both have."""
        ours, theirs = (
            np.isin(list(self.papers), list(other.papers)),
            np.isin(list(other.papers), list(self.papers)),
        )
        papers = [paper for item, paper in self.papers.items() if item in other.papers]
        result = {"against": other.identify(), "items": len(papers), "metrics": {}}
        if papers:
            own, rival = self.table[ours], other.table[theirs]
            paired = zip(_mean(own), _mean(rival), differences(own, rival, papers), strict=True)
            result["metrics"] = self._named(
                {"ours": _number(mean), "theirs": _number(rival_mean), **difference}
                for mean, rival_mean, difference in paired
            )
        return result

    def by_deck(self) -> Result:
        """Average as Tables 4 and 6 of the D2S paper do: each writer's slides for each paper count once."""
        table = means_by(self._decks, self._values)
        mean = _mean(table)
        return {
            "decks": [
                {"paper": paper, "writer": writer, "items": size, "metrics": self._named(map(_number, row))}
                for ((paper, writer), size), row in zip(Counter(self._decks).items(), table, strict=True)
            ],
            "mean": self._named(map(_number, mean)),
            "sd": self._named(map(_number, np.sqrt(_mean((table - mean) ** 2)))),
        }

    def _named(self, values: Iterable[Any]) -> Result:
        return dict(zip(self._names, values, strict=True))


def means_by(keys: Iterable[Hashable], values: Floats) -> Floats:
    """Average the rows of each distinct key, in order of appearance. NaN is left out."""
    numbers: dict[Hashable, int] = {}
    groups = np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=int)
    totals, counts = np.zeros((2, len(numbers), values.shape[1]))
    np.add.at(totals, groups, np.nan_to_num(values))
    np.add.at(counts, groups, ~np.isnan(values))
    return np.where(counts > 0, totals / np.maximum(counts, 1), np.nan)


def _mean(values: Floats) -> Floats:
    return np.asarray(np.ma.masked_invalid(values).mean(axis=0).filled(np.nan))


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
