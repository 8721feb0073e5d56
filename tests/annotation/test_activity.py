"""What counts as activity, and as time to be paid for."""

from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps
from django.urls import reverse
from django.utils import timezone

from annotation import places
from annotation.models import Rater
from tests.annotation.visitors import come_back, page_of
from tests.building import finish, join, make_study, send


@pytest.fixture
def wait(monkeypatch):
    """Move the server's clock by some minutes."""
    now, shifts = timezone.now, []
    monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(minutes=sum(shifts)))
    return shifts.append


@pytest.mark.parametrize("request_line", ["GET ", "GET source/1/", "POST heartbeat/"])
def test_reading_keeps_a_place_and_is_paid(workspace, client, wait, request_line):
    method, path = request_line.split(" ")
    rater = join(make_study(workspace))
    for _ in range(8):
        wait(5)
        assert client.generic(method, rater.get_absolute_url() + path).status_code < 300
    places.release_silent(rater.plan)
    rater.refresh_from_db()
    assert (rater.status, rater.minutes) == ("active", pytest.approx(40, abs=2))


def test_reading_just_after_other_activity_writes_nothing(workspace, client, wait):
    rater = join(make_study(workspace))
    page_of(rater)
    client.post(reverse("heartbeat", args=[rater.code]))
    assert Rater.objects.get().seen_at == rater.seen_at


@pytest.mark.parametrize("away", [20, 600, -600])
def test_minutes_hold_no_time_away_and_survive_a_clock_that_steps_back(workspace, wait, away):
    rater = join(make_study(workspace, rounds=3))
    wait(3)
    send(rater)
    wait(away)
    places.release_silent(rater.plan)
    page_of(come_back(rater))
    for _ in range(2):
        wait(4)
        send(rater)
    assert (rater.status, rater.minutes) == ("complete", pytest.approx(11, abs=1))
    assert all(each.seconds >= 0 and not each.speeding for each in rater.submissions.all())


@pytest.mark.parametrize(
    ("rounds", "elapsed", "minutes"),
    [([120, 240, 180], 600, 10), ([120, 86_400, 240], 86_820, 10), ([120, -3_600, 240], -3_180, 6)],
)
def test_raters_of_earlier_releases_get_minutes_without_their_breaks(workspace, rounds, elapsed, minutes):
    rater = finish(join(make_study(workspace, rounds=3)))
    Rater.objects.update(seen_at=rater.started_at + timedelta(seconds=elapsed))
    for submission, seconds in zip(rater.submissions.all(), rounds, strict=True):
        rater.submissions.filter(pk=submission.pk).update(seconds=seconds)
    import_module("annotation.migrations.0004_time_worked").estimate_time_worked(apps, None)
    assert Rater.objects.get().minutes == minutes
    assert not rater.submissions.filter(seconds__lt=0).exists()
