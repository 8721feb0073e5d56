"""When a rater was last at work."""

from datetime import datetime

from annotation.models import Rater


def seen(rater: Rater, now: datetime) -> dict[str, object]:
    """Return the changes to a rater's row that record activity at this moment."""
    return {"seen_at": now}
