"""Clear the note that a deck kept from before it was paired."""

from typing import Any

from django.db import migrations


def clear_notes(apps: Any, schema_editor: Any) -> None:
    documents = apps.get_model("corpus", "Document").objects.using(schema_editor.connection.alias)
    documents.filter(note__startswith="No paper is named ").exclude(status="unpaired").update(note="")


class Migration(migrations.Migration):
    dependencies = [("corpus", "0003_summary_items")]

    operations = [migrations.RunPython(clear_notes, migrations.RunPython.noop)]
