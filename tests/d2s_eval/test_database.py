from pathlib import Path

import pytest
from django.db import connection

from annotation import places
from tests.annotation.visitors import ids_of
from tests.building import join, make_study

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="is about SQLite's files")

PROLIFIC = {"recruitment": "prolific", "completion_codes": {"complete": "A1", "no_consent": "B2"}}


def pragma(statement):
    with connection.cursor() as cursor:
        return cursor.execute(f"PRAGMA {statement}").fetchone()[0]


@pytest.fixture(params=["wal", "truncate"])
def journal(request, transactional_db):
    before = pragma("journal_mode")
    assert pragma(f"journal_mode={request.param}") == request.param
    yield
    pragma(f"journal_mode={before}")


def test_a_withdrawal_leaves_nothing_in_the_database_or_its_log(journal, workspace):
    database, prolific_id = Path(connection.settings_dict["NAME"]), "5f0c1d2e3a4b5c6d7e8f9a0b"

    def is_on_disk():
        files = database.parent.glob(f"{database.name}*")
        return any(prolific_id.encode() in file.read_bytes() for file in files)

    rater = join(make_study(workspace, **PROLIFIC), **ids_of(prolific_id))
    assert is_on_disk()
    places.withdraw(rater)
    assert not is_on_disk()


def test_commits_are_flushed_through_the_drives_cache(db):
    assert (pragma("synchronous"), pragma("fullfsync")) == (2, 1)
