import os

import pytest

from d2s_eval.readers import papers
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.filenames import SUFFIXES, Kind, find_documents, key_of
from d2s_eval.readers.isolation import Request, read_document, read_isolated
from tests.tiny_documents import deck_pdf, encrypted_pdf


def test_a_child_gives_what_reading_here_gives(tmp_path):
    (tmp_path / "talk.pdf").write_bytes(deck_pdf())
    request = Request(tmp_path / "talk.pdf", with_page_images=True)
    there, here = read_isolated(request), read_document(request)
    assert (there.kind, there.slides, there.images) == (Kind.DECK, here.slides, here.images)


def test_refusals_and_limits_name_the_file(tmp_path):
    (tmp_path / "locked.pdf").write_bytes(encrypted_pdf())
    with pytest.raises(InputError, match=r"^locked.pdf: is encrypted"):
        read_isolated(Request(tmp_path / "locked.pdf"))

    (tmp_path / "large.pdf").write_bytes(deck_pdf() + bytes(60_000_000))
    with pytest.raises(InputError, match=r"^large.pdf: .*0.05 GB of memory"):
        read_isolated(Request(tmp_path / "large.pdf", memory=50_000_000))

    os.mkfifo(tmp_path / "endless.pdf")
    with pytest.raises(InputError, match=r"^endless.pdf: took more than the limit of 1 seconds"):
        read_isolated(Request(tmp_path / "endless.pdf", seconds=1))


@pytest.mark.parametrize(
    ("key", "names"),
    [
        (
            "tupa",
            ["tupa.pdf", "tupa.slides.pdf", "tupa_Slides.PPTX", "tupa.grobid.tei.xml", "tupa - talk.pdf"],
        ),
        ("2020.acl-main.207", ["2020.acl-main.207.pdf", "2020.acl-main.207.Presentation.pdf"]),
        ("Café-1", ["Café (1).pdf", "Cafe\u0301 (1).pptx"]),
        ("slides", ["slides.pdf"]),
    ],
)
def test_files_of_one_work_share_a_key(key, names):
    assert set(map(key_of, names)) == {key}


def test_a_folder_gives_only_what_may_be_a_paper_or_a_deck(tmp_path):
    files = {"a.PDF": "", "in/a.pptx": "", "b.json": '{"sections": []}', "c.xml": "<TEI>"}
    others = {"README.md": "", "a.json": "{}", "._a.pdf": "", ".git/a.md": "", "~$a.pptx": "", "a.txt": ""}
    for name, content in (files | others).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    assert set(find_documents(tmp_path)) == {tmp_path / name for name in files}
    assert set(SUFFIXES) == {*papers.SUFFIXES, ".pptx"}
