"""Our summarisers stored a sentence a line, and raters' pages joined the lines. Pages now show a text as stored."""

from typing import Any

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Value
from django.db.models.functions import Replace


def join_sentences(apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
    outputs = apps.get_model("generation", "Output").objects.using(editor.connection.alias)
    extracts = outputs.filter(version__kind="model", item__task="summary", provenance__has_key="sentences")
    extracts.update(text=Replace("text", Value("\n"), Value(" ")))


class Migration(migrations.Migration):
    dependencies = [("generation", "0003_weights_move_to_trainings"), ("corpus", "0003_summary_items")]

    operations = [migrations.RunPython(join_sentences, migrations.RunPython.noop)]
