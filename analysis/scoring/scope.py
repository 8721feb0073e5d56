"""Which items are scored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Max

from corpus.models import Corpus, Item, ItemQuerySet, Split
from d2s_eval.accounts.models import Workspace
from d2s_eval.codes import digest
from d2s_eval.errors import Refusal
from d2s_eval.names import find
from readers import documents


@dataclass(frozen=True)
class Scope:
    corpus: Corpus
    split: str = ""  # Empty for all.
    papers: Sequence[str] = ()  # Likewise.

    def __str__(self) -> str:
        where = f"the {self.split} split of {self.corpus}" if self.split else str(self.corpus)
        return (
            f"paper{'s' * (len(self.papers) > 1)} {', '.join(self.papers)} in {where}"
            if self.papers
            else where
        )

    @property
    def items(self) -> ItemQuerySet:
        """Those with a reference, since the others have nothing to be compared with."""
        items = self.corpus.items.all().exclude(reference="")
        if self.split:
            items = items.filter(paper__split=self.split)
        return items.filter(paper__key__in=self.papers) if self.papers else items

    def talks(self, *, with_figures: bool = False) -> Iterator[tuple[documents.Paper, list[Item]]]:
        """Each paper whose text is known, with its items. One is loaded at a time.

        `with_figures` adds the slides that have no text but show one of the paper's figures.
        """
        for pk in list(
            self.items.with_document().order_by("paper").values_list("paper", flat=True).distinct()
        ):
            paper = self.corpus.papers.get(pk=pk)
            yield (
                paper.document,
                [one for one in paper.items.all() if one.reference or (with_figures and one.figures)],
            )

    def check(self) -> None:
        found = set(self.items.order_by().values_list("paper__key", flat=True).distinct())
        if not found:
            raise Refusal(f"Scores compare with a reference, and no item of {self} has one.")
        if unknown := [paper for paper in self.papers if paper not in found]:
            raise Refusal(
                f"Scores compare with a reference, and no item of {Scope(self.corpus, self.split, unknown)} has one."
            )

    def describe(self) -> dict[str, Any]:
        return {"corpus": self.corpus.name, "split": self.split or None, "papers": list(self.papers) or None}

    def fingerprint(self, *settings: object) -> str:
        """An item never changes and a new one has a higher id, so their number and the last id stand for all."""
        items = self.items.aggregate(count=Count("pk"), last=Max("pk"))
        return digest([self.split, list(self.papers), items, settings])

    def stored(self, fingerprint: str) -> dict[str, Any] | None:
        return (
            self.corpus.measurements.filter(fingerprint=fingerprint).values_list("result", flat=True).first()
        )

    def store(self, name: str, fingerprint: str, result: dict[str, Any]) -> None:
        details = {"split": self.split, "name": name, "result": result}
        self.corpus.measurements.get_or_create(fingerprint=fingerprint, defaults=details)


def splits_of(corpus: Corpus) -> list[str]:
    present = set(corpus.papers.order_by().values_list("split", flat=True).distinct())
    return [split for split in Split.values if split in present]


def usual_split(corpus: Corpus) -> str:
    return Split.TEST.value if Split.TEST in splits_of(corpus) else ""


def choose_corpus(
    workspace: Workspace, name: str, *, split: str = "", papers: Sequence[str] = (), system: str = ""
) -> Corpus:
    """The named one, or else the only one that the rest of the choice can mean."""
    if name:
        return find(workspace.corpora.all(), name)
    fitting = [each for each in workspace.corpora.all() if Scope(each, split, papers).items.exists()]
    written = [each for each in fitting if each.items.filter(outputs__version__system__name=system).exists()]
    match written or fitting:
        case [corpus]:
            return corpus
        case []:
            raise Refusal(
                "Scores compare with a reference, and no item that fits the choice has one. "
                "`d2s-eval corpus import` and `d2s-eval outputs import` bring items."
            )
        case several:
            raise Refusal(f"Choose one with --corpus: {', '.join(map(str, several))}.")
