import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from annotation import lifecycle
from annotation.models import Batch, Place, Plan, StoredCheck, Study
from annotation.rating import batches, tasks
from annotation.rating.checks import stored
from annotation.rating.lifecycle import add_places, open_first, start_pilot
from annotation.rating.models import Round, Slot
from d2s_eval.design.assignment import Planner
from d2s_eval.design.files import revised
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue, Worker
from generation.importing import import_outputs
from tests.building import make_rows, make_study, work


@pytest.fixture
def one_round_a_write(monkeypatch):
    monkeypatch.setattr(batches, "SLOTS_A_WRITE", 1)


@pytest.fixture
def large(monkeypatch, db):
    """Every study counts as large, and a worker is alive."""
    monkeypatch.setattr(stored, "QUICK_ROUNDS", 0)
    monkeypatch.setattr(tasks, "QUICK_ROUNDS", 0)
    Worker.objects.create(name="test", queue=Queue.CPU, seen_at=timezone.now())


def layout(study):
    slots = Slot.objects.filter(round__place__plan=study.plan)
    fields = "round__place__number", "round__number", "position", "lines"
    return list(slots.order_by(*fields[:3]).values_list(*fields))


def test_no_place_is_seen_until_all_are_written(workspace, one_round_a_write):
    study, seen = make_study(workspace, open=False), []
    open_first(
        study,
        progress=lambda done, total: seen.append((done, total, Place.objects.exclude(plan=None).count())),
    )
    assert seen == [(done, 6, 0) for done in range(1, 7)]
    assert study.plan.places.count() == 3


def test_a_killed_opening_shows_nothing_and_the_next_clears_it_away(
    workspace, one_round_a_write, monkeypatch
):
    study = make_study(workspace, open=False)

    def die(done, total):
        raise SystemExit

    with monkeypatch.context() as killed:
        killed.setattr(batches, "_abandon", lambda _: None)  # A killed process cleans nothing up.
        with pytest.raises(SystemExit):
            open_first(study, progress=die)
    assert Round.objects.count() == 1
    assert (Study.objects.get().status, Plan.objects.count()) == ("draft", 0)
    lifecycle.open_study(study)
    assert (Batch.objects.count(), Place.objects.count(), Round.objects.count()) == (1, 3, 6)


def test_a_design_that_changes_during_the_opening_is_not_opened(workspace):
    study = make_study(workspace, open=False)
    with pytest.raises(Refusal, match="just been changed"):
        open_first(
            study,
            progress=lambda *_: lifecycle.redesign(Study.objects.get(), revised(study.design, {"seed": 1})),
        )
    assert not Place.objects.exists()


def test_two_people_who_add_places_at_once_both_get_them(workspace, one_round_a_write):
    study, whole = make_study(workspace), make_study(workspace, "whole", places=7)
    others = [lambda: add_places(Study.objects.get(pk=study.pk), 1)]
    add_places(study, 3, progress=lambda *_: others and others.pop()())
    assert layout(study) == layout(whole)
    assert Place.objects.count() == 14


@pytest.mark.parametrize("is_from_an_earlier_release", [False, True])
def test_adding_a_place_plans_only_that_place(workspace, monkeypatch, is_from_an_earlier_release):
    study, whole = (make_study(workspace, f"s{n}", places=n, systems_per_round=2) for n in (10, 12))
    if is_from_an_earlier_release:
        study.batches.all().delete()
    add_places(study, 1)
    planned, place = [], Planner.place
    monkeypatch.setattr(Planner, "place", lambda *given: planned.append(1) or place(*given))
    add_places(study, 1)
    assert len(planned) == 1
    assert layout(study) == layout(whole)


def test_a_pilots_places_and_a_deleted_studys_are_cleared_away(workspace):
    study = make_study(workspace, open=False, places=25)
    start_pilot(study)
    lifecycle.open_study(study)
    assert Place.objects.count() == 25
    lifecycle.delete_study(study)
    assert not Place.objects.exists()
    assert not Slot.objects.exists()


def test_a_large_drafts_check_is_a_job_that_is_kept_until_something_changes(workspace, researcher, large):
    study = make_study(workspace, open=False)

    def page():
        return researcher.get(study.get_absolute_url()).text

    assert "Check the design of trial" in page()
    assert "Open the study" not in page()
    work()
    with CaptureQueriesContext(connection) as queries:
        assert "will rate 6 items" in page()
    assert not any('"generation_output"."text"' in each["sql"] for each in queries)
    assert Job.objects.count() == StoredCheck.objects.count() == 1

    import_outputs(workspace, "trial", make_rows(systems=["walrus"]), "more.csv")
    assert "will rate" not in page()
    work()
    assert "leaves out 1 system (walrus)" in page()


def test_a_large_study_is_opened_and_grown_by_jobs_that_are_safe_to_repeat(workspace, researcher, large):
    study = make_study(workspace, open=False)
    for action, places in (("open", 3), ("add-places", 5)):
        page = researcher.post(f"{study.get_absolute_url()}do/{action}/", {"count": 2}, follow=True).text
        assert 'id="overview" data-live' in page
        work()
        Job.objects.update(status=Job.Status.QUEUED)
        work()
        assert Study.objects.get().plan.places.count() == places
