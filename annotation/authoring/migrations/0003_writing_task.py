from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("authoring", "0002_draft_set_aside")]

    operations = [migrations.RenameModel(old_name="Task", new_name="WritingTask")]
