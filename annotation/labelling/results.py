"""What a project has found so far, and a researcher's verdicts on its lines."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, F, Q, QuerySet

from annotation.labelling.models import Assignment, Label, Line
from annotation.labelling.projects import lines_of
from annotation.models import Kind, Study
from annotation.places import release_silent
from d2s_eval.accounts.models import User
from d2s_eval.design.labelling import Labelling
from d2s_eval.errors import Refusal
from d2s_eval.stats.schema import LabelsResult

FILTERS = {
    "ties": Q(decision="", wanted=0),
    "decided": ~Q(decision=""),
    "waiting": Q(decision="", wanted__gt=0),
    "gold": Q(is_gold=True),
    "all": Q(),
}
LOW_GOLD_ACCURACY = 0.7


@dataclass(frozen=True)
class Source:
    """How much of what one system, or the authors, wrote is not in the paper, among lines drawn at random."""

    name: str
    lines: int
    not_derivable: int

    @property
    def share(self) -> float:
        return self.not_derivable / self.lines


@dataclass(frozen=True)
class Progress:
    lines: int
    labels: int
    decided: int
    derivable: int
    ties: int
    gold: int
    sources: list[Source]


def voted_lines(study: Study, show: str = "all") -> QuerySet[Any]:
    return lines_of(study).with_votes(study.design_as(Labelling).labels_per_line).filter(FILTERS[show])


def counted_labels(study: Study) -> QuerySet[Assignment]:
    return Assignment.objects.filter(rater__study=study, rater__kind=Kind.REAL, rater__exclusion="").exclude(
        label=""
    )


def progress(study: Study) -> Progress:
    rows = list(
        voted_lines(study).values_list("decision", "wanted", "is_gold", "is_random", "sources", named=True)
    )
    decided = [row for row in rows if row.decision and not row.is_gold]
    tally = Counter((name, row.decision) for row in decided if row.is_random for name in row.sources)
    return Progress(
        lines=sum(not row.is_gold for row in rows),
        labels=counted_labels(study).count(),
        decided=len(decided),
        derivable=sum(row.decision == Label.DERIVABLE for row in decided),
        ties=sum(not row.decision and not row.wanted for row in rows),
        gold=sum(row.is_gold for row in rows),
        sources=[
            Source(
                name,
                tally[name, Label.DERIVABLE] + tally[name, Label.NOT_DERIVABLE],
                tally[name, Label.NOT_DERIVABLE],
            )
            for name in sorted({name for name, _ in tally})
        ],
    )


def annotators(study: Study) -> QuerySet[Any]:
    if study.plan:
        release_silent(study.plan)
    return with_labels(study.raters.filter(kind=Kind.REAL))


def with_labels(raters: QuerySet[Any]) -> QuerySet[Any]:
    """Annotate annotators with `lines`, `unsure`, and `gold_right` of `gold_answered`, where unsure is no answer."""
    took_a_side = Q(assignments__label__in=[Label.DERIVABLE, Label.NOT_DERIVABLE])
    gold = Q(assignments__line__is_gold=True)
    labelled: QuerySet[Any] = raters.annotate(
        lines=Count("assignments", ~Q(assignments__label="")),
        unsure=Count("assignments", Q(assignments__label=Label.UNSURE)),
        gold_answered=Count("assignments", gold & took_a_side),
        gold_right=Count("assignments", gold & Q(assignments__label=F("assignments__line__verdict"))),
    )
    return labelled.order_by("number")


def seconds_a_line(annotator: Any) -> float | None:
    return float(annotator.seconds_worked / annotator.lines) if annotator.lines else None


def flags(annotator: Any) -> list[str]:
    misses_gold = (
        annotator.gold_answered > 1 and annotator.gold_right < LOW_GOLD_ACCURACY * annotator.gold_answered
    )
    return ["misses gold lines", *annotator.general_flags] if misses_gold else list(annotator.general_flags)


def agreement(study: Study) -> LabelsResult:
    """Measure agreement, without abstentions, and without gold lines, which were picked for being clear."""
    # Imported here, since pandas is slow to load.
    import pandas as pd

    from d2s_eval.stats.agreement import analyze_labels

    labels = counted_labels(study).exclude(label=Label.UNSURE).filter(line__is_gold=False)
    names = {rater.pk: str(rater) for rater in study.raters.all()}
    rows = [
        (names[rater], line, label) for rater, line, label in labels.values_list("rater", "line", "label")
    ]
    return analyze_labels(pd.DataFrame(rows, columns=["annotator", "item", "label"]))


def give_verdict(
    study: Study, line: Line, verdict: str, *, gold: bool = False, by: User | None = None
) -> None:
    """Settle a line, or with an empty verdict hand it back to its annotators. Their labels all stay."""
    if verdict not in ("", Label.DERIVABLE, Label.NOT_DERIVABLE):
        raise Refusal("A verdict is derivable, not derivable, or empty to take one back.")
    Line.objects.filter(pk=line.pk).update(verdict=verdict, is_gold=gold and bool(verdict))
    action = (
        "Took back the verdict on"
        if not verdict
        else f"{'Made gold' if gold else 'Adjudicated'}, as {verdict}:"
    )
    study.log("verdict", f"{action} “{line.text[:80]}”", by)
