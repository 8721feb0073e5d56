import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="FilterVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("feature_set", models.CharField(max_length=10)),
                ("seed", models.PositiveIntegerField()),
                ("examples", models.JSONField()),
                ("sources", models.JSONField()),
                ("is_automatic", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("model", models.FileField(blank=True, upload_to="filters")),
                ("evaluation_json", models.TextField(blank=True)),
                ("comparison", models.TextField(blank=True)),
                ("is_current", models.BooleanField(default=False)),
                (
                    "job",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="filter_versions",
                        to="accounts.workspace",
                    ),
                ),
            ],
            options={
                "ordering": ["-number"],
                "constraints": [
                    models.UniqueConstraint(fields=("workspace", "number"), name="filter_numbers_are_unique"),
                    models.UniqueConstraint(
                        condition=models.Q(("is_current", True)),
                        fields=("workspace",),
                        name="one_current_filter",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(("is_current", True), ("model", ""), _negated=True),
                        name="a_current_filter_is_trained",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="LabelSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255)),
                ("credit", models.TextField(blank=True)),
                ("fingerprint", models.CharField(max_length=64)),
                ("size", models.PositiveIntegerField()),
                ("lines", models.JSONField()),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="label_sets",
                        to="accounts.workspace",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("workspace", "fingerprint"), name="labels_are_imported_once"
                    )
                ],
            },
        ),
    ]
