from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0002_withdrawn_mark"),
    ]

    operations = [
        migrations.AddField(model_name="rater", name="is_revoked", field=models.BooleanField(default=False)),
        migrations.AddField(
            model_name="rater", name="moves", field=models.PositiveSmallIntegerField(default=0)
        ),
        migrations.AddField(model_name="rater", name="round_order", field=models.JSONField(default=list)),
        migrations.AddField(model_name="rater", name="seconds_worked", field=models.FloatField(default=0)),
    ]
