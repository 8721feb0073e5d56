from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0002_withdrawn_mark"),
    ]

    operations = [
        migrations.AlterField(
            model_name="rater",
            name="status",
            field=models.CharField(
                choices=[
                    ("active", "At work"),
                    ("complete", "Finished"),
                    ("timed_out", "Left early"),
                    ("screened_out", "Screened out"),
                    ("failed_comprehension", "Failed comprehension"),
                    ("failed_attention", "Failed attention checks"),
                    ("returned", "Returned on Prolific"),
                    ("withdrawn", "Withdrew"),
                ],
                default="active",
                max_length=20,
            ),
        ),
        migrations.AddField(model_name="rater", name="is_revoked", field=models.BooleanField(default=False)),
        migrations.AddField(
            model_name="rater", name="moves", field=models.PositiveSmallIntegerField(default=0)
        ),
        migrations.AddField(model_name="rater", name="round_order", field=models.JSONField(default=list)),
        migrations.AddField(model_name="rater", name="seconds_worked", field=models.FloatField(default=0)),
    ]
