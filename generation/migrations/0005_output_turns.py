from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("generation", "0004_summaries_are_prose"),
    ]

    operations = [
        migrations.AddField(
            model_name="output",
            name="turns",
            field=models.JSONField(default=list),
        ),
    ]
