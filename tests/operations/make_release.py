"""Store a small database of this release, and its backup, for later releases to open. All its data is invented.

python -m tests.operations.make_release
"""

import lzma
import os
from importlib.metadata import version
from pathlib import Path
from unittest.mock import patch

import django

RELEASES = Path(__file__).parent / "releases"


def fill_database():
    from django.test.utils import setup_test_environment
    from django.utils import timezone

    from annotation.authoring import writing
    from annotation.authoring.models import Writer
    from annotation.models import Rater
    from d2s_eval.database import migrate
    from tests.api.world import World
    from tests.building import send
    from tests.labelling.projects import label_all

    setup_test_environment()
    migrate()
    with patch("filter.forest.TREES", 3), patch("filter.forest.REPEATS", 2):
        world = World()
    send(world.rater)  # And leaves the study half done.
    label_all(Rater.objects.latest("pk"))  # The annotator of the labelling project.
    writing.finish(Writer.objects.get(), world.names["item"], "Une ligne écrite à la main 😀", timezone.now())


def store():
    from django.db import connection

    from d2s_eval.backups.saving import back_up

    backup = RELEASES / f"{version('d2s-eval')}.zip"
    backup.unlink(missing_ok=True)
    back_up(backup)
    connection.close()
    backup.with_suffix(".sqlite3.xz").write_bytes(
        lzma.compress(connection.settings_dict["NAME"].read_bytes())
    )


if __name__ == "__main__":
    os.environ |= {"DJANGO_SETTINGS_MODULE": "tests.settings", "TEST_DATABASE_URL": ""}
    django.setup()
    fill_database()
    store()
