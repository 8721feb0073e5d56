"""A project's labels as tables. `labels` and `lines` can both be imported again to train the filter."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from functools import lru_cache

from annotation.labelling import results
from annotation.labelling.models import Assignment
from annotation.models import Kind, Study
from annotation.payment import payment_sheet
from d2s_eval.corpus.models import Paper
from d2s_eval.engine.words import paper_sentences
from d2s_eval.web.downloads import Cell, Export, in_batches

ABOUT_LINE = ("paper__key", "item__key", "text", "is_random", "is_gold", "sources", "matches")
HEADER = ("paper", "slide", "line", "random", "gold", "written_by", "sentences")


class LabelTable(StrEnum):
    LABELS = "labels"
    LINES = "lines"
    PAYMENT = "payment"


def export_labels(study: Study, table: LabelTable) -> Export:
    name = f"{study}-{table}"
    match table:
        case LabelTable.LABELS:
            return Export(name, ("annotator", "label", "excluded", "support", *HEADER), _labels(study))
        case LabelTable.LINES:
            return Export(
                name,
                ("label", "adjudicated", "derivable_votes", "not_derivable_votes", "unsure_votes", *HEADER),
                _lines(study),
            )
        case LabelTable.PAYMENT:
            return Export(
                name,
                *payment_sheet(results.annotators(study), "lines", lambda each: each.lines, results.flags),
            )


def _labels(study: Study) -> Iterator[Sequence[Cell]]:
    annotators = {rater.pk: rater for rater in study.raters.filter(kind=Kind.REAL)}
    sentences = lru_cache(32)(lambda paper: paper_sentences(Paper.objects.get(pk=paper).document))
    labelled = Assignment.objects.filter(rater__in=annotators).exclude(label="")
    fields = ("rater", "label", "sentence", "line__paper", *(f"line__{field}" for field in ABOUT_LINE))
    for rater, label, index, paper, *line in in_batches(labelled, *fields):
        support = "" if index is None else sentences(paper)[index]
        yield str(annotators[rater]), label, bool(annotators[rater].exclusion), support, *_about(*line)


def _lines(study: Study) -> Iterator[Sequence[Cell]]:
    fields = ("decision", "verdict", "yes", "no", "unsure", *ABOUT_LINE)
    for decision, verdict, yes, no, unsure, *line in in_batches(
        results.voted_lines(study, "decided"), *fields
    ):
        yield decision, bool(verdict), yes, no, unsure, *_about(*line)


def _about(
    paper: str, slide: str, text: str, is_random: bool, is_gold: bool, sources: list[str], matches: list[str]
) -> Sequence[Cell]:
    return paper, slide, text, is_random and not is_gold, is_gold, "; ".join(sources), "\n".join(matches)
