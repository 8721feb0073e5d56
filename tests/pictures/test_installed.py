"""The real command and worker, on PostgreSQL."""

import json

from tests.installation import Installation, migrated_postgres
from tests.operations.databases import query
from tests.tiny_documents import deck_pdf


def test_a_worker_renders_on_postgres_and_a_backup_holds_the_pages(postgres, tmp_path):
    for name, content in {"ours/x.pdf": deck_pdf(), "base/x.pdf": b"broken"}.items():
        (path := tmp_path / "decks" / name).parent.mkdir(parents=True)
        path.write_bytes(content)
    for name in ("first", "second"):
        (tmp_path / name).mkdir()
    with Installation(tmp_path / "first", empty=True, DATABASE_URL=migrated_postgres(postgres)) as first:
        report = json.loads(first.run("outputs", "import", tmp_path / "decks", "--json").stdout)
        assert (report["systems"], report["failures"][0][:21]) == (["ours"], "base/x.pdf: is broken")
        assert "8 stored files" in first.run("backup", tmp_path / "backup.zip").stdout
    with Installation(tmp_path / "second", empty=True) as second:
        second.run("restore", tmp_path / "backup.zip")
        pages = "SELECT content FROM corpus_page JOIN storage_storedfile ON name = image"
        assert [content[8:12] for (content,) in query(second.database, pages)] == [b"WEBP"] * 4
