from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0004_time_worked"),
    ]

    operations = [
        migrations.AlterField(model_name="study", name="task", field=models.CharField(max_length=50)),
        migrations.AlterField(model_name="plan", name="task", field=models.CharField(max_length=50)),
        migrations.AlterField(
            model_name="rater",
            name="place",
            field=models.ForeignKey(
                null=True, on_delete=models.RESTRICT, related_name="raters", to="annotation.place"
            ),
        ),
    ]
