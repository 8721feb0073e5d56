from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_withdrawn_mark")]

    operations = [
        migrations.AddField(model_name="draft", name="set_aside", field=models.JSONField(default=dict)),
    ]
