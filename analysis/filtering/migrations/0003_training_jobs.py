"""Point stored jobs at the filter's training, which has moved."""

from functools import partial
from typing import Any

from django.db import migrations

OLD, NEW = "analysis.filtering.tasks.train", "analysis.filtering.versions.train"


def rename(old: str, new: str, apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    jobs.filter(task=old).update(task=new)


class Migration(migrations.Migration):
    dependencies = [("filtering", "0002_plain_forests"), ("jobs", "0001_initial")]

    operations = [migrations.RunPython(partial(rename, OLD, NEW), partial(rename, NEW, OLD))]
