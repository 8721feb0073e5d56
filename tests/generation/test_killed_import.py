import sqlite3
from contextlib import closing

from tests.services import wait_until

ITEMS = 8_000  # Their outputs take several transactions.
VISIBLE = """
    SELECT count(*) FROM generation_output
    JOIN corpus_item ON corpus_item.id = item_id JOIN corpus_corpus ON corpus_corpus.id = corpus_id
    JOIN accounts_workspace ON accounts_workspace.id = workspace_id WHERE accounts_workspace.name NOT LIKE '.%'
"""


def test_an_import_that_is_killed_between_batches_shows_nothing_and_can_be_repeated(installation):
    rows = "".join(f"i{item},Source {item},One {item},Two {item}\n" for item in range(ITEMS))
    (installation.folder / "outputs.csv").write_text(f"item,source,alder,birch\n{rows}")
    command = "outputs", "import", "outputs.csv", "--corpus", "news", "--column", "systems=alder,birch"
    importing = installation.start(*command).process
    with closing(sqlite3.connect(installation.database, timeout=30, isolation_level=None)) as database:

        def count(query):
            return database.execute(query).fetchone()[0]

        def hold_if_begun():
            """Keep the write lock once outputs are there, so that the import cannot end before it is killed."""
            database.execute("BEGIN IMMEDIATE")
            if not (written := count("SELECT count(*) FROM generation_output")):
                database.rollback()
            return written

        written = wait_until(hold_if_begun, 60)
        importing.kill()
        importing.wait()
        database.rollback()
        assert written < 2 * ITEMS
        assert count(VISIBLE) == 0
        installation.run(*command)
        assert count(VISIBLE) == 2 * ITEMS
