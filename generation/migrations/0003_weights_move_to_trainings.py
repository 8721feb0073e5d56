from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def move_weights(apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
    alias = editor.connection.alias
    versions = apps.get_model("generation", "SystemVersion").objects.using(alias).exclude(weights="")
    for version in versions.select_related("system").order_by("pk"):
        checksum = version.settings["weights_sha256"]
        training, is_new = (
            apps.get_model("generation", "Training")
            .objects.using(alias)
            .get_or_create(
                workspace_id=version.system.workspace_id,
                checksum=checksum,
                defaults={
                    "model": version.settings["system"],
                    "recipe": "light",
                    "seed": version.training["seed"],
                    "record": version.training | {"settings": {"weights_sha256": checksum}},
                    "finished_at": version.created_at,
                    "is_in_use": True,
                },
            )
        )
        if is_new:
            training.parts.create(number=0, file=version.weights.name)


class Migration(migrations.Migration):
    dependencies = [("generation", "0002_trainings")]

    operations = [
        migrations.RunPython(move_weights),
        migrations.RemoveField(model_name="systemversion", name="weights"),
    ]
