from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0004_paired_decks"),
    ]

    operations = [
        migrations.AddField(
            model_name="item",
            name="metadata",
            field=models.JSONField(default=dict),
        ),
    ]
