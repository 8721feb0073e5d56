"""Checks that the design suits outputs that are pictures, and that items have the questions that it asks."""

from collections import Counter
from collections.abc import Iterator

from annotation.rating.blinding import hides_source
from annotation.rating.checks.findings import Finding, some_items
from annotation.rating.planning import DraftPlan
from d2s_eval.corpus.models import QuizQuestion
from d2s_eval.design.protocol import PICTURED
from generation.models import Output

FEWEST_QUESTIONS = 8  # Among fewer, the right answers may share a place by chance.
NEARLY_ALL = 0.8


def check_viewing(draft_plan: DraftPlan) -> Iterator[Finding]:
    yield from _pictures(draft_plan)
    if hides_source(draft_plan.design):
        yield from _item_questions(draft_plan)


def page_counts(draft_plan: DraftPlan) -> dict[int, int]:
    """Count the pages of each output that is pictures, by its id, among the items that can be drawn."""
    items = {item.id for item in draft_plan.frame.candidates}
    pictured = Output.objects.filter(
        item__corpus=draft_plan.corpus, version__in=draft_plan.versions.values(), rendering__isnull=False
    )
    rows = pictured.values_list("pk", "item", "rendering__page_count")
    return {output: pages for output, item, pages in rows if item in items}


def _pictures(draft_plan: DraftPlan) -> Iterator[Finding]:
    design = draft_plan.design
    if not page_counts(draft_plan):
        if design.unit in PICTURED:
            yield Finding("warning", f"Raters are asked about a {design.unit}, but every output is a text.")
        return
    for question in design.asked:
        try:
            question.require_pictures()
        except ValueError as error:
            yield Finding("error", f"The question {error}.")
    if design.unit not in PICTURED:
        yield Finding(
            "warning",
            f"The outputs are pictures, but raters are asked about a {design.unit}. Set “Show outputs as” in the "
            'design, or unit = "deck", "poster" or "picture" in its file.',
        )


def _item_questions(draft_plan: DraftPlan) -> Iterator[Finding]:
    items = {item.id: item for item in draft_plan.frame.candidates}
    stored = QuizQuestion.objects.filter(item__corpus=draft_plan.corpus).values_list("item", "answer")
    answers = [(item, answer) for item, answer in stored if item in items]
    asked = {item for item, _ in answers}
    if bare := [item for pk, item in items.items() if pk not in asked]:
        yield Finding(
            "error",
            f"The design asks each item's own questions, and there are none for {some_items(bare)}. "
            "Upload them, or list the other items under “Only these items”.",
        )
    if compared := [each.name for each in draft_plan.design.asked if each.needs_reference]:
        yield Finding(
            "error",
            f"“{compared[0]}” needs the reference, which is hidden from raters who answer the item's own questions.",
        )
    for place, times in Counter(answer for _, answer in answers).most_common(1):
        if len(answers) >= FEWEST_QUESTIONS and times >= NEARLY_ALL * len(answers):
            yield Finding(
                "warning",
                f"Option {place + 1} is the right answer to {times:,} of the {len(answers):,} questions. "
                "Options are shown in the file's order, so raters may notice.",
            )
