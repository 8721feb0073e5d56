import json
from zipfile import ZipFile

from d2s_eval.readers.sciduet import read_sciduet
from tests.tiny_documents import deck_pdf, encrypted_pdf, pair, paper_pdf


def test_inspect_tells_a_deck_from_a_paper_and_needs_no_database(installation, tmp_path):
    installation.empty = True
    (tmp_path / "one.pdf").write_bytes(deck_pdf())
    (tmp_path / "two.slides.pdf").write_bytes(paper_pdf())
    deck = json.loads(installation.run("corpus", "inspect", "one.pdf", "--json").stdout)
    paper = json.loads(
        installation.run("corpus", "inspect", "two.slides.pdf", "--as", "paper", "--json").stdout
    )
    assert (deck["kind"], deck["pages"], deck["slide_titles"][-1]) == ("deck", 4, "Results")
    assert paper["headings"] == [{"number": "1", "text": "Introduction"}, {"number": "2", "text": "Results"}]
    assert not list((tmp_path / "data").glob("*.sqlite3"))


def test_a_folder_is_imported_exported_and_backed_up(installation, tmp_path):
    (tmp_path / "in").mkdir()
    for name, content in (*pair(), ("locked.pdf", encrypted_pdf())):
        (tmp_path / "in" / name).write_bytes(content)
    result = installation.run("corpus", "import", "in", "--split", "val", check=False)
    assert "parsing: parsing.pdf, with parsing.slides.pdf (2 slides)" in result.stdout
    assert (result.returncode, "locked.pdf: is encrypted" in result.stderr) == (1, True)

    installation.run("corpus", "export", "papers", "-o", "out")
    (talk,) = read_sciduet(tmp_path / "out")
    assert (talk.split, [slide.figures for slide in talk.deck]) == ("val", [(), ("Figure 1",)])

    installation.run("backup", "all.zip")
    with ZipFile(tmp_path / "all.zip") as backup:
        files = [backup.read(name) for name in backup.namelist() if name.startswith("files/")]
    assert (len(files), deck_pdf() in files) == (3 + 1 + 4, True)  # The files, a figure and the deck's pages.
