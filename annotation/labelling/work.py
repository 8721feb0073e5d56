"""An annotator's work, implementing `annotation.work.Work`. A step is a batch of one paper's lines."""

from collections.abc import Sequence
from math import ceil
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext_lazy

from annotation import survey
from annotation.forms.survey import StepForm
from annotation.labelling.blinding import Batch, BlindLine, blind
from annotation.labelling.models import COUNTED, Assignment, Label, Line
from annotation.labelling.signals import labels_added
from annotation.lifecycle import lock
from annotation.models import Kind, Plan, Rater
from annotation.places import release_silent
from annotation.work import NO_PLACE, SAME_PLACE, Offer, Step
from d2s_eval.design.labelling import GOLD_A_BATCH, LINES_A_BATCH, Labelling, OpenLine, next_batch
from d2s_eval.languages import ngettext

NEW_LINES = Offer(
    True, gettext_lazy("Others have the lines that you left, so you can carry on with new ones.")
)


class BatchForm(StepForm):
    def __init__(self, batch: Batch, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.batch = batch
        for number in range(1, len(batch.lines) + 1):
            self.fields[f"label-{number}"] = forms.ChoiceField(choices=Label)
            self.fields[f"support-{number}"] = forms.IntegerField(
                required=False, min_value=0, max_value=batch.sentence_count - 1
            )

    def rows(self) -> list[tuple[BlindLine, str, str]]:
        return [
            (line, self.entered.get(f"label-{number}", ""), self.entered.get(f"support-{number}", ""))
            for number, line in enumerate(self.batch.lines, start=1)
        ]

    def answer(self, number: int) -> tuple[str, int | None]:
        """Return a line's label, which is empty until it is valid, and the supporting sentence."""
        self.is_valid()
        return self.cleaned_data.get(f"label-{number}", ""), self.cleaned_data.get(f"support-{number}")


def has_room(plan: Plan) -> bool:
    release_silent(plan)
    return _wanting_labels(plan).exists()


def lines_each(plan: Plan) -> int:
    """Count the lines that an annotator does, if others do not use them up first."""
    return max(1, min(plan.design_as(Labelling).lines_per_annotator, plan.lines.count()))


def people_wanted(plan: Plan) -> int:
    """Count the fewest further annotators who can give every line its labels, besides those at work."""
    design, most = plan.design_as(Labelling), lines_each(plan)
    lines = _wanting_labels(plan, plan.lines.filter(verdict=""))
    missing = [design.labels_per_line - holders for _, holders in lines.values_list("pk", "holders")]
    at_work = plan.raters.filter(kind=Kind.REAL, status=Rater.Status.ACTIVE).count()
    return max(0, max(ceil(sum(missing) / most), *missing, 0) - at_work)


def admit(rater: Rater) -> bool:
    """Admit an annotator for as long as the project has lines to lease, and lease them their first batch."""
    plan = rater.plan
    if not (has_room(plan) if rater.kind == Kind.REAL else _offered(plan).exists()):
        return False
    rater.save()
    return _lease(rater, batch=1)


def offer(rater: Rater) -> Offer:
    wanted = _wanting_labels(rater.plan)
    left = rater.assignments.filter(label="", line__verdict="").values("line")
    if rater.kind != Kind.REAL or wanted.filter(pk__in=left).count() == left.count():
        return SAME_PLACE
    return NEW_LINES if wanted.exists() else NO_PLACE


def resume(rater: Rater) -> None:
    """Leave the annotator their batch or, if others have its unlabelled lines by now, give a new one as a new step."""
    keeps_batch = offer(rater) == SAME_PLACE  # Asked before their own leases count again.
    rater.save()
    if keeps_batch:
        return
    rater.assignments.filter(label="").delete()
    current = survey.current_step(rater)
    if isinstance(current, str):  # They left before their first line.
        _lease_or_finish(rater, 1)
    elif survey.advance(rater):
        _lease_or_finish(rater, current + 1)


def step(rater: Rater, number: int, data: Any = None) -> Step:
    assignments = list(rater.assignments.filter(batch=number).select_related("line__item"))
    batch = blind([each.line for each in assignments], assignments[0].line.paper.document)
    stored = {
        f"{field}-{position}": str(value)
        for position, each in enumerate(assignments, start=1)
        for field, value in (("label", each.label), ("support", each.sentence))
        if value not in ("", None)
    }
    form = BatchForm(batch, data=data, initial=stored | rater.draft)

    @transaction.atomic
    def store() -> bool:
        lock(rater.study)
        if not survey.advance(rater):
            return False
        _store_labels(rater, assignments, form)
        _lease_or_finish(rater, number + 1)
        return True

    return Step("labelling/batch.html", form, store, on_draft=lambda: _store_labels(rater, assignments, form))


def done(rater: Rater) -> str:
    lines = rater.assignments.exclude(label="").count()
    return ngettext("{count} line", "{count} lines", lines) if lines else ""


def erase(rater: Rater) -> None:
    rater.assignments.all().delete()


def _store_labels(rater: Rater, assignments: Sequence[Assignment], form: BatchForm) -> None:
    """Store a batch's labels. They count from when their draft is saved, so a half-done batch is not wasted."""
    changed = []
    for number, assignment in enumerate(assignments, start=1):
        label, sentence = form.answer(number)
        if label and (label, sentence) != (assignment.label, assignment.sentence):
            assignment.label, assignment.sentence = label, sentence
            changed.append(assignment)
    if Assignment.objects.bulk_update(changed, ["label", "sentence"]) and rater.kind == Kind.REAL:
        labels_added.send(Plan, plan=rater.plan)


def _offered(plan: Plan) -> QuerySet[Line]:
    return plan.lines.filter(verdict="", evidence__isnull=False)


def _wanting_labels(plan: Plan, among: QuerySet[Line] | None = None) -> QuerySet[Any]:
    among = _offered(plan) if among is None else among
    is_held = ~Q(assignments__label="") | Q(assignments__rater__status=Rater.Status.ACTIVE)
    lines = among.values("pk").annotate(holders=Count("assignments", COUNTED & is_held))
    return lines.filter(holders__lt=plan.design_as(Labelling).labels_per_line)


def _lease_or_finish(rater: Rater, batch: int) -> None:
    if batch not in rater.plan.design.work_steps or not _lease(rater, batch):
        Rater.objects.filter(pk=rater.pk).update(status=Rater.Status.COMPLETE)


def _lease(rater: Rater, batch: int) -> bool:
    """Give the annotator their next lines, if there are any. The study must be locked."""
    plan, design = rater.plan, rater.plan.design_as(Labelling)
    release_silent(plan)
    had = rater.assignments.values("line")
    size = min(LINES_A_BATCH, design.lines_per_annotator - had.count())
    fields = ("pk", "paper", "order", "is_random")
    if rater.kind == Kind.REAL:
        rows = _wanting_labels(plan).exclude(pk__in=had).values_list(*fields, "holders", "probability")
    else:
        rows = _offered(plan).exclude(pk__in=had).values_list(*fields, "is_gold", "probability")
    chosen = next_batch([OpenLine(*row) for row in rows], size, design.random_share)
    if not chosen:
        return False

    # Gold from another paper would stand out.
    gold = plan.lines.filter(is_gold=True, paper=chosen[0].paper).exclude(pk__in=had).order_by("order")
    ids = [*gold.values_list("pk", flat=True)[: min(GOLD_A_BATCH, size - 1)], *(line.id for line in chosen)]
    Assignment.objects.bulk_create(Assignment(rater=rater, line_id=pk, batch=batch) for pk in ids[:size])
    return True
