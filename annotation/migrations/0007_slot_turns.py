from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0006_annotators_without_places")]

    operations = [migrations.AddField(model_name="slot", name="turns", field=models.JSONField(default=list))]
