import json
import lzma
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from itertools import count
from zipfile import ZipFile

import pytest

from tests.installation import ROOT, SUMMARIES, Installation
from tests.operations.make_release import RELEASES
from tests.operations.visiting import RemoteApi, fetch, rate_round
from tests.services import wait_until

# Loaded by every Python process, this stands for a later release with one more migration.
LATER_RELEASE = """
from django.conf import global_settings
global_settings.MIGRATION_MODULES = {"corpus": "migrations"}
"""
LATER_MIGRATION = """
from django.db import migrations, models
class Migration(migrations.Migration):
    dependencies = [("corpus", {last!r})]
    operations = [
        migrations.RenameField("corpus", "name", "label"),
        migrations.RunSQL("UPDATE corpus_corpus SET label = upper(label)"),
    ]
"""


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A fresh backup of a database that has a little of everything, and the database itself."""
    installation = Installation(tmp_path_factory.mktemp("release"))
    database = unpack(min(RELEASES.glob("*.xz")), installation.folder / "data")
    installation.run("migrate")
    installation.run("backup", backup := installation.folder / "backup.zip")
    return backup, database


def unpack(stored, folder):
    folder.mkdir(exist_ok=True)
    (folder / "d2s.sqlite3").write_bytes(lzma.decompress(stored.read_bytes()))
    return folder / "d2s.sqlite3"


def database_of(installation):
    return installation.folder / "data" / "d2s.sqlite3"


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def carry_on(server, code):
    """The stored rater has long been silent, so they ask for their place again before they rate."""
    address = f"{server.url}/rate/{code}/"
    assert fetch(f"{address}back/", {"again": "on"})[0] == 200
    return rate_round(address)


def contents(path):
    """Every row, as SQLite holds it. PostgreSQL puts the keys of JSON objects in an order of its own."""

    def parsed(cell):
        with suppress(ValueError, TypeError):
            return json.loads(cell) if cell[:1] in ("[", "{") else cell
        return cell

    names = {name for (name,) in query(path, "SELECT name FROM sqlite_master WHERE type = 'table'")}
    tables = {
        name: [list(map(parsed, row)) for row in query(path, f"SELECT * FROM {name} ORDER BY 1")]
        for name in names - {"django_migrations", "django_session", "sqlite_sequence", "storage_storedfile"}
    }
    return tables | {"files": dict(query(path, "SELECT name, content FROM storage_storedfile"))}


def test_a_trip_to_postgres_and_back_changes_nothing_and_a_rater_carries_on_there(release, postgres, machine):
    backup, original = release
    there, back = machine("there", DATABASE_URL=postgres.new_database()), machine("back")
    assert "2 stored files" in there.run("restore", backup).stdout
    there.run("backup", again := there.folder / "again.zip")
    back.run("restore", again)
    assert contents(database_of(back)) == contents(original)
    assert again.stat().st_mode & 0o077 == 0

    ((code,),) = query(original, "SELECT code FROM annotation_rater WHERE status = 'active'")
    assert "Thank you" in carry_on(there.serve("serve", "--no-worker"), code)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_damaged_backup_leaves_nothing_and_a_used_database_is_refused(
    release, installation, database, request
):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    installation.environment["DATABASE_URL"] = url
    with ZipFile(release[0]) as whole, ZipFile(damaged := installation.folder / "damaged.zip", "w") as copy:
        for name in whole.namelist():
            lines = whole.read(name).splitlines(keepends=True)
            copy.writestr(name, b"".join(lines[:-1] if name.endswith("annotation_rater.jsonl") else lines))

    refusal = installation.run("restore", damaged, check=False).stderr
    assert ("is damaged" in refusal, "annotation_rater" in refusal) == (True, True)
    installation.run("restore", release[0])
    assert "is not empty" in installation.run("restore", release[0], check=False).stderr


def test_a_backup_is_restored_by_a_later_release_and_not_by_an_earlier_one(release, machine, tmp_path):
    last = max((ROOT / "corpus" / "migrations").glob("0*.py")).stem
    shutil.copytree(ROOT / "corpus" / "migrations", tmp_path / "migrations")
    (tmp_path / "migrations" / "9999_later.py").write_text(LATER_MIGRATION.format(last=last))
    (tmp_path / "sitecustomize.py").write_text(LATER_RELEASE)
    later = machine("later", PYTHONPATH=f"{tmp_path}:{ROOT}")
    later.run("restore", release[0])
    assert ("QQQ-OPEN",) in query(database_of(later), "SELECT label FROM corpus_corpus")

    later.run("backup", tmp_path / "later.zip")
    refusal = machine("earlier").run("restore", tmp_path / "later.zip", check=False).stderr
    assert "a later release, which has the migration corpus.9999_later" in refusal


def test_a_backup_never_overwrites_a_file_or_saves_an_empty_database(installation):
    assert "already exists" in installation.run("backup", SUMMARIES, check=False).stderr
    assert "database is empty" in installation.run("backup", "new.zip", check=False).stderr


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_backup_taken_while_raters_work_holds_one_moment(machine, database, request):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    live, restored = machine("live", DATABASE_URL=url), machine("restored")
    live.run("study", "create", "s", "--outputs", SUMMARIES, "--raters", 600, "--rounds", 4)
    live.serve("serve", "--no-worker")
    link, acknowledged, enough = live.run("study", "open", "s").stdout.split()[-1], [], threading.Event()

    def rate():
        for nonce in count():
            address = fetch(link, {"nonce": nonce})[2]
            for _ in range(4):
                acknowledged.append(rate_round(address))
                if enough.wait(0.005):
                    return

    with ThreadPoolExecutor() as pool:
        rating = pool.submit(rate)
        try:
            before = wait_until(lambda: len(acknowledged))
            live.run("backup", backup := live.folder / "backup.zip")
        finally:
            enough.set()
        rating.result()

    restored.run("restore", backup)
    ((rounds, ratings, progress),) = query(
        database_of(restored),
        "SELECT (SELECT count(*) FROM annotation_submission), (SELECT count(*) FROM annotation_rating), "
        "(SELECT sum(progress) FROM annotation_rater)",
    )
    assert before <= rounds < len(acknowledged)
    assert (ratings, progress) == (9 * rounds, rounds)


@pytest.mark.parametrize("stored", sorted(RELEASES.glob("*.*.*")), ids=lambda path: path.name)
def test_the_data_of_every_release_still_opens(installation, stored):
    if stored.suffix == ".zip":
        installation.run("restore", stored)
    else:
        unpack(stored, installation.folder / "data")
    ((code,),) = query(database_of(installation), "SELECT code FROM annotation_rater WHERE status = 'active'")
    server = installation.serve("serve", "--no-worker")
    api = RemoteApi(server, installation.run("researcher", "token", "owner@qqq.org").stdout.strip())

    def text(path):
        status, content, _ = fetch(api.url + path, **api.headers)
        assert status == 200, content
        return content

    assert len(text("studies/qqq-open/export/").splitlines()) == 1 + 3 * 6
    assert "More qqq" in text("labelling/qqq-lines/export/")
    assert "Une ligne écrite à la main 😀" in text("corpora/qqq-talks/outputs/")
    [summary] = api.get("corpora/qqq-talks/items/?task=summary")["results"]
    assert summary["reference"] == api.get("papers/1/")["content"]["abstract"] != ""
    assert api.get("analyses/")["count"] == 1
    assert json.loads(text("analyses/1/files/results.json"))
    assert api.get("filter/versions/1/")["number"] == 1
    assert "Thank you" in carry_on(server, code)
