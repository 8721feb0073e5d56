import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analysis", "0001_initial"),
        ("annotation", "0002_withdrawn_mark"),
    ]

    operations = [
        migrations.AddField(
            model_name="analysis",
            name="made_by",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AddField(
            model_name="analysis",
            name="earlier_json",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="Look",
            fields=[
                (
                    "event",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="annotation.event",
                    ),
                ),
                ("last_submission", models.BigIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="AlteredCount",
            fields=[
                (
                    "plan",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotation.plan",
                    ),
                ),
                ("outputs", models.PositiveIntegerField()),
            ],
        ),
    ]
