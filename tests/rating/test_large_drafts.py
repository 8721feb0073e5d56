from unittest.mock import Mock

import pytest
from django.utils import timezone

from annotation import lifecycle
from annotation.models import Kind, Study
from annotation.rating import planning
from annotation.rating.bots import start_bots
from annotation.rating.checks import stored
from annotation.rating.lifecycle import generate_missing
from d2s_eval.design.assignment import Planner
from d2s_eval.design.files import revised
from d2s_eval.jobs import runner
from d2s_eval.jobs.models import Job, Queue, Worker
from tests.building import make_study, work


@pytest.fixture
def draft(monkeypatch, workspace):
    """A draft that counts as large, with a worker alive."""
    monkeypatch.setattr(stored, "QUICK_ROUNDS", 0)
    Worker.objects.create(name="test", queue=Queue.CPU, seen_at=timezone.now())
    return make_study(workspace, open=False)


@pytest.mark.parametrize("places", [3, None])
def test_counting_places_and_generating_nothing_plan_no_place_and_read_no_text(draft, monkeypatch, places):
    lifecycle.redesign(draft, revised(draft.design, {"places": places}))
    planned = len(planning.DraftPlan.of(draft).places)
    monkeypatch.setattr(Planner, "place", Mock(side_effect=AssertionError))
    monkeypatch.setattr(planning, "_stored_outputs", Mock(side_effect=AssertionError))
    assert draft.type.people_planned(draft) == planned
    assert generate_missing(draft) == []


def test_simulating_leaves_the_pilot_to_the_job(draft):
    start_bots(draft, 2)
    assert Study.objects.get().status == Study.Status.DRAFT
    work()
    assert Study.objects.get().status == Study.Status.PILOT
    assert draft.raters.filter(kind=Kind.SIMULATED, status="complete").count() == 2


def test_a_design_that_changes_before_the_simulation_is_not_piloted(draft):
    job = start_bots(draft, 2)
    lifecycle.redesign(draft, revised(draft.design, {"seed": 1}))
    runner.run(job.pk, "test")
    job.refresh_from_db()
    assert (job.status, Study.objects.get().status) == (Job.Status.FAILED, Study.Status.DRAFT)
    assert "has been changed" in job.message
