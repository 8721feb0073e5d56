import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        ("annotation", "0001_initial"),
        ("generation", "0001_initial"),
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("title", models.CharField(max_length=255)),
                ("fingerprint", models.CharField(max_length=64)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "kind",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("real", "Real"),
                            ("pilot", "Pilot"),
                            ("simulated", "Simulated"),
                            ("preview", "Preview"),
                        ],
                        max_length=10,
                    ),
                ),
                ("rounds", models.PositiveIntegerField(default=0)),
                ("last_submission", models.BigIntegerField(default=0)),
                ("exclusions", models.JSONField(default=dict)),
                ("file", models.FileField(blank=True, upload_to="ratings")),
                ("options", models.JSONField(default=dict)),
                ("result_json", models.TextField(blank=True)),
                ("labels", models.JSONField(default=dict)),
                ("figures", models.JSONField(default=dict)),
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
                    "plan",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analyses",
                        to="annotation.plan",
                    ),
                ),
                (
                    "workspace",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analyses",
                        to="accounts.workspace",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "analyses",
                "ordering": ["pk"],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("workspace", "fingerprint"), name="data_is_analysed_once"
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("file", ""), ("plan__isnull", False)),
                            models.Q(("plan", None), models.Q(("file", ""), _negated=True)),
                            _connector="OR",
                        ),
                        name="of_a_study_or_of_a_file",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="ErrorTag",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tag", models.CharField(max_length=50)),
                (
                    "output",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="generation.output"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="error_tags",
                        to="annotation.study",
                    ),
                ),
            ],
            options={
                "ordering": ["tag"],
                "constraints": [
                    models.UniqueConstraint(fields=("study", "output", "tag"), name="a_tag_is_given_once")
                ],
            },
        ),
    ]
