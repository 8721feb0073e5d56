import json
import os
import shutil
import signal
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from zipfile import ZipFile

import pytest

from tests.installation import COMMAND, ROOT, SUMMARIES, Installation, migrated_postgres
from tests.operations.databases import contents, query, unpack
from tests.operations.make_release import RELEASES
from tests.operations.visiting import RemoteApi, fetch, rate_round
from tests.services import require, wait_until

CORPUS_MIGRATIONS = ROOT / "d2s_eval" / "corpus" / "migrations"
# Loaded by every Python process, this stands for a later release with one more migration.
LATER_RELEASE = """
from django.conf import global_settings
global_settings.MIGRATION_MODULES = {"corpus": "migrations"}
"""
# This stops a backup for good, once it has copied the database and written the tables.
STUCK = """
import signal, time
from d2s_eval.backups import saving
signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The tests themselves may be running under nohup.
saving._write_file = lambda *_: print("stuck", flush=True) or time.sleep(60)
from django.core.management import call_command
call_command("backup", "out/backup.zip")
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
    """Give a fresh backup of a database that has a little of everything, and the database itself."""
    installation = Installation(tmp_path_factory.mktemp("release"))
    database = unpack(min(RELEASES.glob("*.xz")), installation.folder / "data")
    installation.run("migrate")
    installation.run("backup", backup := installation.folder / "backup.zip")
    return backup, database


def carry_on(server, code):
    """The stored rater has long been silent, so they ask for their place again before they rate."""
    address = f"{server.url}/rate/{code}/"
    assert fetch(f"{address}back/", {"again": "on"})[0] == 200
    return rate_round(address)


def test_a_trip_to_postgres_and_back_changes_nothing_and_a_rater_carries_on_there(release, postgres, machine):
    backup, original = release
    there, back = machine("there", DATABASE_URL=postgres.new_database()), machine("back")
    assert "2 stored files" in there.run("restore", backup).stdout
    there.run("backup", again := there.folder / "again.zip")
    back.run("restore", again)
    assert contents(back.database) == contents(original)
    assert again.stat().st_mode & 0o077 == 0

    ((code,),) = query(original, "SELECT code FROM annotation_rater WHERE status = 'active'")
    assert "Thank you" in carry_on(there.serve("serve", "--no-worker"), code)


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_damaged_backup_leaves_nothing_and_a_used_database_is_refused(release, machine, database, request):
    url = request.getfixturevalue("postgres").new_database() if database == "postgres" else ""
    installation = machine("new", DATABASE_URL=url)
    with ZipFile(release[0]) as whole, ZipFile(damaged := installation.folder / "damaged.zip", "w") as copy:
        for name in whole.namelist():
            lines = whole.read(name).splitlines(keepends=True)
            copy.writestr(name, b"".join(lines[:-1] if name.endswith("annotation_rater.jsonl") else lines))

    refusal = installation.run("restore", damaged, check=False).stderr
    assert ("is damaged" in refusal, "annotation_rater" in refusal) == (True, True)
    installation.run("restore", release[0])
    assert "is not empty" in installation.run("restore", release[0], check=False).stderr


def test_a_backup_is_restored_by_a_later_release_and_not_by_an_earlier_one(release, machine, tmp_path):
    last = max(CORPUS_MIGRATIONS.glob("0*.py")).stem
    shutil.copytree(CORPUS_MIGRATIONS, tmp_path / "migrations")
    (tmp_path / "migrations" / "9999_later.py").write_text(LATER_MIGRATION.format(last=last))
    (tmp_path / "sitecustomize.py").write_text(LATER_RELEASE)
    later = machine("later", PYTHONPATH=f"{tmp_path}:{ROOT}")
    later.run("restore", release[0])
    assert ("QQQ-OPEN",) in query(later.database, "SELECT label FROM corpus_corpus")

    later.run("backup", tmp_path / "later.zip")
    refusal = machine("earlier").run("restore", tmp_path / "later.zip", check=False).stderr
    assert "a later release, which has the migration corpus.9999_later" in refusal


def test_a_backup_never_overwrites_a_file_or_saves_an_empty_database(machine):
    installation = machine("new")
    assert "already exists" in installation.run("backup", SUMMARIES, check=False).stderr
    assert "database is empty" in installation.run("backup", "new.zip", check=False).stderr


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_a_backup_that_is_cut_short_leaves_no_copy_of_the_data(release, machine, tmp_path, ending):
    scratch = tmp_path / "scratch"
    cut = machine("cut", TMPDIR=str(scratch), SQLITE_TMPDIR=str(scratch))
    for folder in (scratch, cut.folder / "out", cut.folder / "data"):
        folder.mkdir()
    shutil.copy(release[1], cut.database)
    running = cut.start("shell", "--command", STUCK)
    running.expect("stuck")
    running.process.send_signal(ending)
    running.process.wait(30)
    left = {path.name for path in tmp_path.rglob("*") if path.is_file() and path.stat().st_size}
    assert left == {"d2s.sqlite3", "secret-key", running.log.name}


@pytest.mark.parametrize("journal", ["rollback", "wal", "wal with commits in its log"])
def test_a_read_only_data_folder_can_be_backed_up_and_refuses_the_rest_in_a_line(release, machine, journal):
    frozen = machine("frozen")
    data = shutil.copytree(release[1].parent, frozen.folder / "data")
    # Root ignores permissions, unless it gives up that power.
    as_user = [require("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*arguments):
        options = {"env": frozen.environment, "cwd": frozen.folder, "capture_output": True, "text": True}
        return subprocess.run([*as_user, *COMMAND, *arguments], **options)

    with closing(sqlite3.connect(frozen.database, isolation_level=None)) as server:
        server.execute(f"PRAGMA journal_mode={'TRUNCATE' if journal == 'rollback' else 'WAL'}")
        server.execute("UPDATE accounts_workspace SET name = 'renamed' WHERE name = 'other'")
        if "log" not in journal:
            server.close()
        for path in [*data.iterdir(), data]:
            path.chmod(0o500)
        saved, refused = run("backup", "backup.zip"), run("researcher", "invite")
        data.chmod(0o700)

    assert saved.returncode == 0, saved.stderr
    with ZipFile(frozen.folder / "backup.zip") as backup:
        assert b"renamed" in backup.read("tables/accounts_workspace.jsonl")
    (line,) = refused.stderr.splitlines()
    assert line.startswith(f"Error: The data folder {data} cannot be used: it is read-only")


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_backup_taken_while_raters_work_holds_one_moment(installation, machine, database, request):
    live, restored = installation, machine("restored")
    if database == "postgres":
        live.environment["DATABASE_URL"] = migrated_postgres(request.getfixturevalue("postgres"))
    live.run("study", "create", "s", "--outputs", SUMMARIES, "--raters", 600, "--rounds", 4)
    live.serve("serve", "--no-worker")
    link, acknowledged, enough = live.run("study", "open", "s").stdout.split()[-1], [], threading.Event()

    def rate():
        for nonce in count():
            address = fetch(link, {"nonce": nonce})[2]
            for _ in range(4):
                acknowledged.append(rate_round(address))
                if enough.wait(0.02):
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
        restored.database,
        "SELECT (SELECT count(*) FROM annotation_submission), (SELECT count(*) FROM annotation_rating), "
        "(SELECT sum(progress) FROM annotation_rater)",
    )
    assert before <= rounds < len(acknowledged)
    assert (ratings, progress) == (9 * rounds, rounds)


@pytest.mark.parametrize("stored", sorted(RELEASES.glob("*.*.*")), ids=lambda path: path.name)
def test_the_data_of_the_first_schema_still_opens(machine, stored):
    installation = machine("upgraded")
    if stored.suffix == ".zip":
        installation.run("restore", stored)
    else:
        unpack(stored, installation.folder / "data")
    ((code,),) = query(installation.database, "SELECT code FROM annotation_rater WHERE status = 'active'")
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
