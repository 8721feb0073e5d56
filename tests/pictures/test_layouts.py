import io
import json
import zipfile

import pytest

from d2s_eval.readers.documents import Quiz
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs import File, Release, files_at, files_from


def contents(files):
    """Any file that is given by its name alone holds that name."""
    named = files if isinstance(files, dict) else dict.fromkeys(files.split())
    return {name: (text or name).encode() for name, text in named.items()}


def on_disk(folder, files):
    for name, content in contents(files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def zipped(files, name="sent.zip"):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for each in contents(files).items():
            archive.writestr(*each)
    return files_from([File(name, content.getvalue())])


def decks(outputs):
    return {
        f"{system}:{item.key}": " ".join(pictures.files)
        for item in outputs.checked()
        for system, pictures in item.pictures.items()
    }


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("a/x.pptx b/x.PDF b/y.jpg", {"a:x": "a/x.pptx", "b:x": "b/x.PDF", "b:y": "b/y.jpg"}),
        ("a/1.png a/2.png b/1.png", {"a:1": "a/1.png", "a:2": "a/2.png", "b:1": "b/1.png"}),
        ("a/x/10.png a/x/2.png b/x.slides.pdf", {"a:x": "a/x/2.png a/x/10.png", "b:x": "b/x.slides.pdf"}),
        ("a/x/1.png a/x/2.png a/y/1.png", {"a:x": "a/x/1.png a/x/2.png", "a:y": "a/y/1.png"}),
        ("x/Slide1.PNG x/Slide2.PNG", {"x:x": "x/Slide1.PNG x/Slide2.PNG"}),
        ("a/x/final.pptx a/x/images/1.png a/x/log.json b/x.pdf", {"a:x": "a/x/final.pptx", "b:x": "b/x.pdf"}),
        ("a/x.pptx a/x.pdf b/x.png logo.png b/run.txt", {"a:x": "a/x.pdf", "b:x": "b/x.png"}),
        ("all/a/x.png all/b/x.png", {"a:x": "all/a/x.png", "b:x": "all/b/x.png"}),
        (
            "posters/owl.png posters/ant.png",
            {"owl:posters": "posters/owl.png", "ant:posters": "posters/ant.png"},
        ),
        ("ours/x.pdf ours/y.pdf", {"ours:x": "ours/x.pdf", "ours:y": "ours/y.pdf"}),
        ("a/paper.png b/paper.png", {"a:paper": "a/paper.png", "b:paper": "b/paper.png"}),
        ("x/a.png x/paper.pdf y/a.png y/paper.pdf", {"a:x": "x/a.png", "a:y": "y/a.png"}),
    ],
)
def test_paths_name_systems_and_items(tmp_path, files, expected):
    outputs = Release(files_at([on_disk(tmp_path, files)])).read()
    assert decks(outputs) == expected
    assert outputs.files.keys() == set(files.split())


def test_the_user_can_say_that_folders_are_items():
    release = Release(zipped("x/a.png x/b.png y/a.png"))
    assert decks(release.read({"system": "file"})).keys() == {"a:x", "b:x", "a:y"}


def test_files_in_no_plain_order_are_named_and_the_rest_go_on():
    outputs = Release(zipped("a/x/draft.png a/x/final.png b/x.png")).read()
    assert decks(outputs) == {"b:x": "b/x.png"}
    assert "a/x/: holds several files that are not numbered" in outputs.failures[0]


def test_figures_beside_texts_stay_left_out():
    lines = "One line.\nAnother line.\nA third.\n"
    outputs = Release(
        zipped({"a/out.txt": lines, "b/out.txt": lines, "a/loss.png": "", "b/loss.png": ""})
    ).read()
    assert (len(outputs.checked()), outputs.attachments) == (3, {})
    assert outputs.files["a/loss.png"].startswith("left out")


def test_sources_come_from_a_folder_of_papers_or_from_an_option():
    within = Release(zipped("a/x.png b/x.png papers/x.pdf")).read()
    given = Release(zipped("a/x.png b/x.png"), source=zipped("x.paper.pdf z.pdf")).read()
    assert [each.items[0].source_pictures.path for each in (within, given)] == ["papers/x.pdf", "x.paper.pdf"]
    assert within.systems == given.systems == ["a", "b"]
    assert "Sources of no item: z.pdf." in given.reading.sentences


@pytest.mark.parametrize(
    "table",
    [
        "item,system,path\nx,a,f/1.png\nx,b,f/two\n",
        "item,system,text\nx,a,./f/1.png\nx,b,f\\two\n",
        "id,a,b\nx,/home/me/run/f/1.png,f/two/\n",
    ],
)
def test_a_table_of_paths_names_files_and_folders(table):
    outputs = Release(zipped({"t.csv": table, "f/1.png": "", "f/two/1.png": "", "f/two/2.png": ""})).read()
    assert decks(outputs) == {"a:x": "f/1.png", "b:x": "f/two/1.png f/two/2.png"}


def test_only_a_commands_own_table_reads_the_disk(tmp_path, monkeypatch):
    monkeypatch.chdir(on_disk(tmp_path, "private.png"))
    rows = [
        tmp_path / "private.png",
        "../private.png",
        "private.png",
        f"file://{tmp_path}/private.png",
        "ok.png",
    ]
    table = "item,system,path\n" + "".join(f"{number},a,{path}\n" for number, path in enumerate(rows))
    sent = Release(zipped({"t.csv": table, "ok.png": ""})).read()
    assert (list(sent.attachments), len(sent.failures)) == (["ok.png"], 4)
    assert all("did not come with it" in failure for failure in sent.failures)
    with pytest.raises(InputError, match="zip the table with its files"):
        Release(files_from([File("t.csv", table.encode())])).read().checked()

    own = Release(files_at([on_disk(tmp_path / "run", {"t.csv": table}) / "t.csv"])).read()
    assert [item.key for item in own.checked()] == ["0", "1", "3"]


def test_two_paths_never_share_a_file_by_its_bare_name():
    table = "item,system,path\nx,a,a/x.png\nx,b,b/x.png\n"
    outputs = Release(files_from([File("t.csv", table.encode()), File("x.png", b"")])).read()
    assert outputs.problem


def test_a_column_of_images_beside_texts_is_no_output():
    table = "id,image,a,b\n1,cat.jpg,A cat on a mat.,The cat sits down.\n"
    outputs = Release(files_from([File("t.csv", table.encode())])).read()
    assert (outputs.systems, outputs.attachments) == (["a", "b"], {})


def quiz_of(name, table):
    return Release(zipped("a/x.png b/x.png"), questions=File(name, table.encode())).read().checked()[0].quiz


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("q.csv", "item,question,options,answer\nx,Why?,one | two,two\n"),
        ("q.csv", "Item;Question;A;B;C;Correct answer\nx;Why?;one;two;;b\n"),
        ("q.csv", "paper,question,option_1,option_2,answer\nx,Why?,one,two,2\n"),
        (
            "q.jsonl",
            json.dumps(
                {"item": "x", "question": "Why?", "options": ["A. one", "B. two"], "answer": "B. two"}
            ),
        ),
    ],
)
def test_questions_are_read_as_people_write_them(name, table):
    assert quiz_of(name, table) == (Quiz("Why?", ("one", "two"), 1),)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("x,Why?,one|two,three", "row 2: the answer 'three' is none"),
        ("x,Why?,one|two,1", "row 2: .*from 0 or from 1"),
        ("x,Why?,one|one,A", "row 2: needs from 2 to 10 different"),
        ("z,Why?,one|two,A", "none of the items"),
    ],
)
def test_a_doubtful_question_is_refused(row, cause):
    with pytest.raises(InputError, match=cause):
        quiz_of("q.csv", f"item,question,options,answer\n{row}\n")
