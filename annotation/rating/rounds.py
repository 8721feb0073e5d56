"""Loading a planned round for a rater, and storing it once they have answered."""

from dataclasses import dataclass
from functools import lru_cache

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation import survey
from annotation.models import Kind, Plan, Rater
from annotation.rating.blinding import BlindRound, Panel, blind, page_shapes
from annotation.rating.models import Slot, Submission
from annotation.rating.stages import notice_finish
from annotation.rating.storing import comment_in, store_answers
from annotation.rating.viewing import LEAST_SECONDS, PageTimes, store_page_views
from annotation.sql import find_round, insert_row
from d2s_eval.corpus.models import Page
from d2s_eval.design import quality
from d2s_eval.design.protocol import PRACTICE, Design
from d2s_eval.questions.base import Answered, Answers
from d2s_eval.questions.quiz import marked

SOURCE = 0  # Stands for the source, where a position says whose pages are meant.


@dataclass(frozen=True)
class LoadedRound:
    id: int
    slot_ids: dict[int, int]  # By position.
    blind: BlindRound
    renderings: dict[int, int]  # The ids of those that the round shows, by position.
    right_options: tuple[str, ...]  # Of the item's own questions, if they are asked.

    def pages(self, position: int) -> QuerySet[Page]:
        """List the pages of the output at a position, or of the `SOURCE`."""
        return Page.objects.filter(rendering=self.renderings.get(position, 0))

    def marked(self, answers: Answers) -> Answers:
        """Mark the answers to the item's own questions as right or wrong. Leave an attention check out first."""
        return [
            Answered(prompt, marked(rows, self.right_options) if prompt.item_questions else rows)
            for prompt, rows in answers
        ]


def round_at(rater: Rater, step: int) -> LoadedRound:
    """Load the round that a rater does at this step. After a move, that is not the round with its number."""
    is_reordered = bool(rater.round_order) and step != PRACTICE
    return load_round(rater.plan, rater.place_id, rater.round_order[step - 1] if is_reordered else step)


@lru_cache(1024)  # A round never changes, and each of its drafts needs it again.
def load_round(plan: Plan, place_id: int, number: int) -> LoadedRound:
    row, design = find_round(place_id, number), plan.design_as(Design)
    written = _written_slides(row.id) if design.unit == "slide" and design.questions else {}
    panels = [
        Panel(slot.position, [], pages=page_shapes(slot.rendering))
        if slot.rendering
        else Panel(slot.position, slot.lines, slot.turns, written.get(slot.position, ""))
        for slot in row.slots
    ]
    shown = blind(row.item, number, panels, row.attention_score, design)
    renderings = {slot.position: slot.rendering for slot in row.slots if slot.rendering}
    if shown.source_pages and row.item.source_rendering_id:
        renderings[SOURCE] = row.item.source_rendering_id
    right = tuple(each.options[each.answer] for each in row.item.quiz.all()) if shown.hides_source else ()
    return LoadedRound(row.id, {slot.position: slot.id for slot in row.slots}, shown, renderings, right)


def _written_slides(round_id: int) -> dict[int, str]:
    """Return a round's slides by position. A slot holds only their lines, without what broke them."""
    return dict(Slot.objects.filter(round=round_id).values_list("position", "output__text"))


def submit_round(rater: Rater, round_: LoadedRound, answers: Answers, page_times: PageTimes) -> bool:
    """Store the round whole, in one transaction. Return False if it already is, or the place is gone."""
    design = rater.plan.design_as(Design)
    if round_.blind.number == PRACTICE:
        return survey.advance(rater)

    seconds = (timezone.now() - rater.step_started_at).total_seconds()  # Negative if the clock stepped back.
    check = round_.blind.check
    given = round_.marked([each for each in answers if not (check and each.prompt is check.prompt)])
    turning = LEAST_SECONDS * sum(map(len, page_times.values()))
    has_failed = check is not None and not check.prompt.question.passes(check, answers[-1].rows)
    pattern = quality.pattern(given) if design.questions else ""
    columns: dict[str, float | str] = {
        "rater_id": rater.pk,
        "round_id": round_.id,
        "seconds": round(max(0, seconds), 1),
        "comment": comment_in(given),
        "failed_attention": has_failed,
        "straight_line": quality.is_straight_line(given),
        "speeding": seconds >= 0 and quality.is_speeding(given, seconds - turning),
        "contradictory": quality.contradicts(given),
        "pattern": pattern,
    }
    changes = {}
    if has_failed:
        failures = rater.submissions.filter(failed_attention=True).count() + 1
        if failures > quality.attention_failures_allowed(design):
            met = rater.submissions.exclude(round__attention_score=None).count() + 1  # More, after a move.
            reason = f"Failed {failures} of {max(met, design.attention_checks)} attention checks."
            changes = {"status": Rater.Status.FAILED_ATTENTION, "exclusion": reason}
    with transaction.atomic(savepoint=False):
        if not survey.advance(rater, **changes):
            return False
        submission = insert_row(Submission, columns)
        store_answers(submission, round_.slot_ids, given)
        store_page_views(submission, round_.slot_ids, page_times)
        if pattern:
            _flag_repeats(rater)
        if design.budget and rater.kind == Kind.REAL and survey.current_step(rater) == design.rounds:
            notice_finish(rater.plan)
    return True


def _flag_repeats(rater: Rater) -> None:
    """Mark the latest rounds as straight lines, if there is a run of them with the very same answers."""
    latest = dict(rater.submissions.order_by("-pk").values_list("pk", "pattern")[: quality.RUN])
    if len(latest) == quality.RUN and len(set(latest.values())) == 1:
        Submission.objects.filter(pk__in=latest).update(straight_line=True)
