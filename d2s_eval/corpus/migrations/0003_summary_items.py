from typing import Any

from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def add_summary_items(apps: Any, editor: BaseDatabaseSchemaEditor) -> None:
    alias = editor.connection.alias
    Item = apps.get_model("corpus", "Item")
    papers = (
        apps.get_model("corpus", "Paper")
        .objects.using(alias)
        .filter(content__isnull=False)
        .exclude(items__key="summary")
    )
    items = [
        Item(
            corpus_id=paper.corpus_id,
            paper_id=paper.pk,
            key="summary",
            task="summary",
            title=paper.title,
            reference=abstract,
        )
        for paper in papers.order_by("pk").iterator(100)
        if (abstract := " ".join(paper.content["abstract"].split()))
    ]
    Item.objects.using(alias).bulk_create(items, 500)


class Migration(migrations.Migration):
    dependencies = [("corpus", "0002_documents")]

    operations = [
        migrations.AddField(
            model_name="item",
            name="task",
            field=models.CharField(
                choices=[("slide", "Slide"), ("summary", "Summary")], default="slide", max_length=10
            ),
        ),
        migrations.RunPython(add_summary_items),
    ]
