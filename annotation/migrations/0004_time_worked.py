"""Work out, for raters who are already stored, what the new columns would have recorded."""

from collections import defaultdict
from statistics import median
from typing import Any

from django.db import migrations
from django.db.models import Count

# Reading left no trace then, so only a span this long is taken to hold a break.
LONGEST_SPAN = 30 * 60
USUAL_SPAN = 10 * 60
SECONDS_A_LINE = 60


def estimate_time_worked(apps: Any, _: Any) -> None:
    Rater, Submission = apps.get_model("annotation", "Rater"), apps.get_model("annotation", "Submission")
    Submission.objects.filter(seconds__lt=0).update(seconds=0, speeding=False)
    rounds = defaultdict(list)
    for rater, seconds in Submission.objects.values_list("rater", "seconds"):
        rounds[rater].append(seconds)
    labelled = apps.get_model("labelling", "Assignment").objects.exclude(label="")
    lines = dict(labelled.order_by().values_list("rater").annotate(Count("pk")))

    raters = list(Rater.objects.exclude(status="withdrawn").only("started_at", "seen_at"))
    for rater in raters:
        elapsed = max(0, (rater.seen_at - rater.started_at).total_seconds())
        if rater.pk in lines:  # Batches were not timed.
            rater.seconds_worked = min(elapsed, USUAL_SPAN + SECONDS_A_LINE * lines[rater.pk])
        else:
            rater.seconds_worked = _without_breaks(rounds[rater.pk], elapsed)
    Rater.objects.bulk_update(raters, ["seconds_worked"], 500)


def _without_breaks(rounds: list[float], elapsed: float) -> float:
    """Add up the rounds and the time outside them. A span with a break counts as the rater's median round."""
    usual = median([seconds for seconds in rounds if seconds <= LONGEST_SPAN] or [USUAL_SPAN])
    spans = [*rounds, max(0, elapsed - sum(rounds))]
    return sum(span if span <= LONGEST_SPAN else usual for span in spans)


def mark_revoked(apps: Any, _: Any) -> None:
    """Only the log recorded a revoked link. Those who got back in since are left at work."""
    events = apps.get_model("annotation", "Event").objects.filter(action="revoke")
    away = apps.get_model("annotation", "Rater").objects.filter(kind="real", status="timed_out")
    for event in events:
        number = event.text.removeprefix("Revoked the link of r").removesuffix(".")
        if number.isdigit():
            away.filter(study=event.study_id, number=number, seen_at__lte=event.at).update(is_revoked=True)


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0003_returning_raters"),
        ("labelling", "0001_initial"),
    ]

    operations = [
        migrations.RunPython(estimate_time_worked, migrations.RunPython.noop),
        migrations.RunPython(mark_revoked, migrations.RunPython.noop),
    ]
