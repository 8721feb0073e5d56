"""Choosing the items that are scored."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Count, Max
from django.template.defaultfilters import pluralize

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Item, ItemQuerySet, Split, Task
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import digest
from d2s_eval.identifiers.names import find
from d2s_eval.readers import documents


@dataclass(frozen=True)
class Scope:
    corpus: Corpus
    split: str = ""  # Empty for every split.
    papers: Sequence[str] = ()  # Empty for every paper.
    task: Task = Task.SLIDE

    def __str__(self) -> str:
        return place(self.describe())

    def whole(self) -> "Scope":
        return Scope(self.corpus, task=self.task)

    @property
    def items(self) -> ItemQuerySet:
        """List the chosen items that have a reference, since the others have nothing to be compared with."""
        items = self.corpus.items.all().filter(task=self.task).exclude(reference="")
        if self.split:
            items = items.filter(paper__split=self.split)
        return items.filter(paper__key__in=self.papers) if self.papers else items

    def talks(self, *, with_figures: bool = False) -> Iterator[tuple[documents.Paper, list[Item]]]:
        """Yield each paper whose text is known, with its slides. One paper is loaded at a time.

        `with_figures` adds the slides that have no text but show one of the paper's figures.
        """
        for pk in list(
            self.items.with_document().order_by("paper").values_list("paper", flat=True).distinct()
        ):
            paper = self.corpus.papers.get(pk=pk)
            yield (
                paper.document,
                [one for one in paper.items.slides() if one.reference or (with_figures and one.figures)],
            )

    def check(self) -> None:
        found = set(self.items.order_by().values_list("paper__key", flat=True).distinct())
        if not found:
            raise Refusal(f"Scores compare with a reference, and no item of {self} has one.")
        if unknown := [paper for paper in self.papers if paper not in found]:
            raise Refusal(
                f"Scores compare with a reference, and no item of {replace(self, papers=unknown)} has one."
            )

    def describe(self) -> dict[str, Any]:
        return {
            "corpus": self.corpus.name,
            "task": self.task.value,
            "split": self.split or None,
            "papers": list(self.papers) or None,
        }

    def fingerprint(self, *settings: object) -> str:
        """Hash the items and settings. Items never change and ids only rise, so the count and last id stand for all."""
        items = self.items.aggregate(count=Count("pk"), last=Max("pk"))
        return digest([self.split, list(self.papers), items, settings])

    def stored(self, fingerprint: str) -> dict[str, Any] | None:
        return (
            self.corpus.measurements.filter(fingerprint=fingerprint).values_list("result", flat=True).first()
        )

    def store(self, name: str, fingerprint: str, result: dict[str, Any]) -> None:
        details = {"split": self.split, "name": name, "result": result}
        self.corpus.measurements.get_or_create(fingerprint=fingerprint, defaults=details)


def place(scope: Mapping[str, Any]) -> str:
    """Put a scope into words, given its `Scope.describe`."""
    where = f"the {scope['split']} split of {scope['corpus']}" if scope["split"] else scope["corpus"]
    if papers := scope["papers"]:
        where = f"paper{pluralize(len(papers))} {', '.join(papers)} in {where}"
    return f"{where} (summaries)" if scope["task"] == Task.SUMMARY else str(where)


def splits_of(corpus: Corpus) -> list[str]:
    present = set(corpus.papers.order_by().values_list("split", flat=True).distinct())
    return [split for split in Split.values if split in present]


def usual_split(corpus: Corpus) -> str:
    return Split.TEST.value if Split.TEST in splits_of(corpus) else ""


def written_split(corpus: Corpus, task: str) -> str:
    """Choose a split that has outputs, preferring test, then val. With none, choose the usual split."""
    items = corpus.items.filter(task=task, outputs__isnull=False).order_by()
    written = set(items.values_list("paper__split", flat=True).distinct())
    return next((split.value for split in reversed(Split) if split in written), "") or usual_split(corpus)


def choose_scope(workspace: Workspace, corpus: str, system: str, **choice: Any) -> Scope:
    """Make a scope in the named corpus, or else in the only corpus that fits the rest of the choice."""
    if corpus:
        return Scope(find(workspace.corpora.all(), corpus), **choice)
    scopes = (Scope(each, **choice) for each in workspace.corpora.all())
    fitting = [scope for scope in scopes if scope.items.exists()]
    written = [
        scope
        for scope in fitting
        if scope.whole().items.filter(outputs__version__system__name=system).exists()
    ]
    match written or fitting:
        case [scope]:
            return scope
        case []:
            raise Refusal(
                "Scores compare with a reference, and no item that fits the choice has one. "
                "`d2s-eval corpus import` and `d2s-eval outputs import` bring items."
            )
        case several:
            raise Refusal(f"Choose one with --corpus: {', '.join(str(scope.corpus) for scope in several)}.")
