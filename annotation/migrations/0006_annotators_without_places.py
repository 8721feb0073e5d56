"""Delete the empty places that annotators were given only because every rater needed one."""

from typing import Any

from django.db import migrations


def delete_places(apps: Any, _: Any) -> None:
    apps.get_model("annotation", "Rater").objects.filter(plan__task="labelling").update(place=None)
    apps.get_model("annotation", "Place").objects.filter(plan__task="labelling").delete()


def restore_places(apps: Any, _: Any) -> None:
    for rater in apps.get_model("annotation", "Rater").objects.filter(place=None).order_by("pk"):
        rater.place = rater.plan.places.create(number=rater.plan.places.count() + 1)
        rater.save(update_fields=["place"])


class Migration(migrations.Migration):
    # This is apart from that migration, since PostgreSQL cannot alter a table in a transaction that changed its rows.
    dependencies = [("annotation", "0005_study_types")]

    operations = [migrations.RunPython(delete_places, restore_places)]
