"""Work out which answers each logged reading of finished results saw, so that it counts if more followed."""

import re
from typing import Any

from django.db import migrations
from django.db.models import Max


def date_looks(apps: Any, _: Any) -> None:
    events, submissions, looks = (
        apps.get_model(name).objects
        for name in ("annotation.Event", "annotation.Submission", "analysis.Look")
    )
    for event in events.filter(action="results", look=None):
        real = submissions.filter(rater__study=event.study_id, rater__kind="real")
        ids = list(real.order_by("pk").values_list("pk", flat=True))
        # The log says how many rounds were seen. A withdrawal since then would make that reach too far.
        rounds = int(re.sub(r"\D", "", event.text))
        last_seen = max(ids[:rounds], default=0)
        # So a rater's last round also counts as unseen if they sent it after the look.
        later = real.filter(rater__step_started_at__gt=event.at).values("rater").annotate(last=Max("pk"))
        looks.create(event=event, last_submission=min([last_seen, *(each["last"] - 1 for each in later)]))


class Migration(migrations.Migration):
    dependencies = [("analysis", "0002_looks_and_formats")]

    operations = [migrations.RunPython(date_looks, migrations.RunPython.noop)]
