"""Error analysis, as in section 9 of the D2S paper: the outputs that scored low, and why."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from django.db import transaction
from django.db.models import Count, Max, Min, Sum

from analysis.models import Analysis, ErrorTag
from analysis.scores import Range, plain, score_ranges, stored_scores
from annotation.lifecycle import lock
from annotation.models import Study
from annotation.rating.models import Slot
from d2s_eval.design.protocol import Design
from d2s_eval.errors import Refusal
from generation.models import Output

NO_SCORES = "Error analysis lists the outputs that got low scores, and this study has no scale or slider."
MAX_TAGS = 10
SUGGESTED_TAGS = ("off topic", "made up", "incomplete", "repetitive", "ungrammatical")


@dataclass(frozen=True)
class Case:
    output: Output
    scores: dict[str, list[float]]  # The scores are grouped by dimension.
    tags: list[str]


def shared_range(ranges: dict[str, Range]) -> Range | None:
    """Return the range that all the questions have, if they have one."""
    distinct = set(ranges.values())
    return distinct.pop() if len(distinct) == 1 else None


def low_scoring(
    analysis: Analysis, *, under: float | None = None, system: str = "", question: str = ""
) -> list[int]:
    """List the ids of the outputs with any score worse than the limit, worst mean first."""
    design = analysis.design
    ranges = _chosen_ranges(design, question)
    if under is not None and not shared_range(ranges):
        raise Refusal("The questions have different scales, so choose the one that the limit is for.")
    low = set()
    merits: dict[int, list[tuple[float, int]]] = defaultdict(list)  # A mean for each question, and its count.
    for scores in stored_scores(design, analysis.counted_submissions):
        chosen = scores.filter(
            name__in=ranges, **({"slot__output__version__system__name": system} if system else {})
        )
        summaries = chosen.values_list("slot__output", "name").annotate(
            Min("number"), Max("number"), Sum("number"), Count("pk")
        )
        for output, name, lowest, highest, total, count in summaries:
            own = ranges[name]
            limit = own.limit if under is None else under
            if highest > limit if own.lower_is_better else lowest < limit:
                low.add(output)
            merits[output].append((own.merit(total / count), count))
    # Rounding keeps equal means tied.
    return sorted(low, key=lambda output: (round(fmean(*zip(*merits[output], strict=True)), 9), output))


def cases(analysis: Analysis, study: Study, output_ids: Sequence[int]) -> list[Case]:
    outputs = (
        Output.objects.select_related("item__paper", "version__system")
        .defer("item__paper__content")
        .in_bulk(output_ids)
    )
    found = {pk: Case(outputs[pk], {}, []) for pk in output_ids}
    for scores in stored_scores(analysis.design, analysis.counted_submissions):
        given = scores.filter(slot__output__in=output_ids).order_by("pk")
        for output, dimension, score in given.values_list("slot__output", "name", "number"):
            found[output].scores.setdefault(dimension, []).append(plain(score))
    for output, tag in study.error_tags.filter(output__in=output_ids).values_list("output", "tag"):
        found[output].tags.append(tag)
    return list(found.values())


@transaction.atomic
def change_tags(study: Study, output_id: int, seen: Iterable[str], tags: Iterable[str]) -> None:
    """Add and remove the tags that differ from those seen, and keep whatever others have changed since."""
    before, after = _tidied(seen), _tidied(tags)
    if before != after:
        lock(study)
        stored = set(study.error_tags.filter(output=output_id).values_list("tag", flat=True))
        set_tags(study, output_id, (stored - (before - after)) | (after - before))


@transaction.atomic
def set_tags(study: Study, output_id: int, tags: Iterable[str]) -> None:
    wanted = _tidied(tags)
    if len(wanted) > MAX_TAGS or any(len(tag) > 50 for tag in wanted):
        raise Refusal(f"An output can have {MAX_TAGS} tags, of at most 50 characters each.")
    if not Slot.objects.filter(output=output_id, round__submissions__rater__study=study).exists():
        raise Refusal("That output was not rated in this study.")
    study.error_tags.filter(output=output_id).exclude(tag__in=wanted).delete()
    rows = [ErrorTag(study=study, output_id=output_id, tag=tag) for tag in wanted]
    ErrorTag.objects.bulk_create(rows, ignore_conflicts=True)


def tag_counts(analysis: Analysis, study: Study) -> list[tuple[str, str, int]]:
    """Count the outputs of each system that have each tag."""
    tags = study.error_tags.filter(output__in=analysis.counted_submissions.values("round__slots__output"))
    counts = (
        tags.values_list("tag", "output__version__system__name")
        .annotate(count=Count("pk"))
        .order_by("-count", "tag")
    )
    return [(tag, analysis.labels.get(system, system), count) for tag, system, count in counts]


def _tidied(tags: Iterable[str]) -> set[str]:
    return {" ".join(tag.replace("\x00", "").lower().split()) for tag in tags} - {""}


def _chosen_ranges(design: Design, question: str) -> dict[str, Range]:
    if not (ranges := score_ranges(design)):
        raise Refusal(NO_SCORES)
    if question and question not in ranges:
        raise Refusal(f"“{question}” is no scale or slider of this study. Choose from: {', '.join(ranges)}.")
    return {question: ranges[question]} if question else ranges
