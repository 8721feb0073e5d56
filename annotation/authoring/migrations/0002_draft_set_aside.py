from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("authoring", "0001_initial")]

    operations = [
        migrations.AddField(model_name="draft", name="set_aside", field=models.JSONField(default=dict)),
        migrations.AddField(model_name="draft", name="order", field=models.BigIntegerField(default=0)),
    ]
