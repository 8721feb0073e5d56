"""Storing finished work straight through the models, since a million ratings would take too long over HTTP."""

from itertools import accumulate
from random import Random

from django.db import connection, transaction

from annotation import lifecycle
from annotation.labelling import projects
from annotation.labelling.models import Assignment, Label
from annotation.models import Kind, Place, Rater, Study
from annotation.rating.models import Rank, Rating, Round, Submission
from d2s_eval.corpus.models import Corpus
from d2s_eval.design.labelling import LINES_A_BATCH, Labelling
from d2s_eval.design.protocol import Design
from d2s_eval.identifiers.codes import new_code

PLACES_A_BATCH = 20


def finish_places(name: str, count: int) -> None:
    study, random = Study.objects.get(name=name), Random(0)
    assert study.plan
    design, places = study.plan.design_as(Design), list(study.plan.places.all()[:count])
    points = len(design.scale)
    for start in range(0, count, PLACES_A_BATCH):
        raters = {
            place.pk: _finisher(study, place, number)
            for number, place in enumerate(places[start : start + PLACES_A_BATCH], start + 1)
        }
        rounds = Round.objects.filter(place__in=raters).select_related("item").prefetch_related("slots")
        submissions = [Submission(rater=raters[each.place_id], round=each, seconds=60) for each in rounds]
        with transaction.atomic():
            Rater.objects.bulk_create(raters.values())
            Submission.objects.bulk_create(submissions)
            slots = [(each, slot) for each in submissions for slot in each.round.slots.all()]
            Rating.objects.bulk_create(
                Rating(
                    submission_id=each.pk,
                    slot_id=slot.pk,
                    dimension=dimension.name,
                    score=random.randint(1, points),
                    scale_points=points,
                )
                for each, slot in slots
                for dimension in design.asked_for(has_reference=bool(each.round.item.reference))
                if dimension.store == "ratings"
            )
            Rank.objects.bulk_create(
                Rank(submission_id=each.pk, slot_id=slot.pk, rank=slot.position) for each, slot in slots
            )
    _vacuum()


def finished_project(corpus: Corpus) -> Study:
    """Make a finished labelling project over the train split, or as much of it as a project can hold."""
    papers = list(corpus.papers.filter(split="train").prefetch_related("items"))
    totals = accumulate(
        sum(len(item.reference.splitlines()) for item in paper.items.slides()) for paper in papers
    )
    keys = tuple(
        paper.key for paper, total in zip(papers, totals, strict=True) if total <= projects.MAX_LINES
    )
    project = lifecycle.create_study(
        corpus.workspace, "lines", Labelling.model_validate({"corpus": corpus.name, "papers": keys})
    )
    projects.lines_of(project).update(evidence=[0, 1, 2, 3, 4])  # Finding the real ones would run a model.
    lifecycle.open_study(project)
    _label_all(project)
    _vacuum()
    return project


@transaction.atomic
def _label_all(project: Study) -> None:
    assert project.plan
    design, random = project.design_as(Labelling), Random(0)
    lines = list(projects.lines_of(project).values_list("pk", flat=True))
    starts = [*range(0, len(lines), design.lines_per_annotator)] * design.labels_per_line
    for number, start in enumerate(starts, 1):
        rater = _finisher(project, project.plan.places.create(number=number), number)
        rater.save()
        Assignment.objects.bulk_create(
            Assignment(
                rater=rater, line_id=pk, batch=1 + done // LINES_A_BATCH, label=random.choice(Label.values)
            )
            for done, pk in enumerate(lines[start : start + design.lines_per_annotator])
        )


def _finisher(study: Study, place: Place, number: int) -> Rater:
    status = Rater.Status.COMPLETE
    return Rater(
        study=study,
        plan_id=place.plan_id,
        place=place,
        kind=Kind.REAL,
        number=number,
        code=new_code(),
        status=status,
    )


def _vacuum() -> None:
    """Vacuum PostgreSQL, as it would have done by itself over the weeks that this work stands for."""
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")
