import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("annotation", "0001_initial"),
        ("corpus", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Line",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("slide", models.JSONField()),
                ("sources", models.JSONField()),
                ("evidence", models.JSONField(null=True)),
                ("matches", models.JSONField(default=list)),
                ("order", models.PositiveIntegerField()),
                ("is_random", models.BooleanField()),
                ("probability", models.FloatField(null=True)),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("derivable", "Derivable"),
                            ("not derivable", "Not derivable"),
                            ("unsure", "Unsure"),
                        ],
                        max_length=13,
                    ),
                ),
                ("is_gold", models.BooleanField(default=False)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="corpus.item"
                    ),
                ),
                (
                    "paper",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="corpus.paper"
                    ),
                ),
                (
                    "plan",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="lines",
                        to="annotation.plan",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("batch", models.PositiveSmallIntegerField()),
                (
                    "label",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("derivable", "Derivable"),
                            ("not derivable", "Not derivable"),
                            ("unsure", "Unsure"),
                        ],
                        max_length=13,
                    ),
                ),
                ("sentence", models.PositiveIntegerField(null=True)),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="annotation.rater",
                    ),
                ),
                (
                    "line",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="assignments",
                        to="labelling.line",
                    ),
                ),
            ],
            options={
                "ordering": ["line_id"],
            },
        ),
        migrations.AddConstraint(
            model_name="line",
            constraint=models.CheckConstraint(
                condition=models.Q(("verdict", "unsure"), _negated=True), name="a_verdict_takes_a_side"
            ),
        ),
        migrations.AddConstraint(
            model_name="line",
            constraint=models.CheckConstraint(
                condition=models.Q(("is_gold", True), ("verdict", ""), _negated=True),
                name="gold_has_a_verdict",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("rater", "line"), name="nobody_gets_a_line_twice"),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.CheckConstraint(
                condition=models.Q(("label__in", ["", "derivable", "not derivable", "unsure"])),
                name="labels_are_known",
            ),
        ),
    ]
