"""When a rater was last at work, and how long they have worked."""

from datetime import datetime, timedelta

from django.utils import timezone

from annotation.models import Rater

BREAK = timedelta(minutes=10)  # A longer silence is time away, and none of it counts as work.
RECENT = timedelta(seconds=30)  # Reading this soon after other activity is not worth a write.


def seen(rater: Rater, now: datetime) -> dict[str, object]:
    """Return the changes to a rater's row that record activity at this moment.

    Both values follow from the row as it was loaded, so requests that overlap never count a span twice.
    """
    silence = now - rater.seen_at  # It is negative if the clock has stepped back.
    was_working = rater.status == Rater.Status.ACTIVE and timedelta(0) < silence <= BREAK
    worked = silence.total_seconds() if was_working else 0
    return {"seen_at": now, "seconds_worked": rater.seconds_worked + worked}


def record_reading(rater: Rater) -> None:
    """Record activity that stores no answer, such as opening a round or its paper."""
    now = timezone.now()
    if not timedelta(0) <= now - rater.seen_at < RECENT:
        unchanged = Rater.objects.filter(pk=rater.pk, status=Rater.Status.ACTIVE, seen_at=rater.seen_at)
        unchanged.update(**seen(rater, now))
