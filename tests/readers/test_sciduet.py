import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from d2s_eval.readers.documents import ExpertSlide, Section
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.sciduet import read_sciduet
from d2s_eval.readers.sciduet_sections import STRAY_WORDS, Heading, split_sections

DEMO = Path(__file__).parents[2] / "fixtures" / "demo"
EXPERTS = "non-Author-Human-Generated-Slides"
PAPER = "SciDuet-ACL/paper_jsons/demo-1.json"
DECKS = "SciDuet-ACL/slides_w_images.json"


@pytest.fixture(scope="module")
def talks(shared):
    return {talk.paper.key: talk for talk in read_sciduet(shared / "sciduet")}


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(DEMO / "SciDuet-ACL", tmp_path / "SciDuet-ACL")
    (tmp_path / EXPERTS).mkdir()
    return tmp_path


def test_the_counts_are_those_of_the_release(talks):
    assert sum(len(talk.deck) for talk in talks.values()) == 4211
    assert Counter(talk.split for talk in talks.values()) == {"train": 136, "val": 55, "test": 81}
    with_text = Counter(talk.split for talk in talks.values() for slide in talk.deck if slide.lines)
    assert with_text == {"train": 1869, "val": 740, "test": 1203}


def test_pages_count_from_one_as_in_the_papers_figure_4(talks):
    slide = talks["960"].deck[7]
    assert (slide.key, slide.title, slide.pages) == ("7", "Alternative Multi Task Model", (11, 12, 13))


def test_no_sentence_is_lost_or_repeated(talks, shared):
    for key, talk in talks.items():
        raw = json.loads((shared / f"sciduet/SciDuet-ACL/paper_jsons/{key}.json").read_text())
        headings = [header["section"] for header in raw["headers"]]
        given = Counter(sentence["string"].replace("\0", "").strip() for sentence in raw["text"])
        kept = Counter(sentence for section in talk.paper.sections for sentence in section.sentences)
        changed = list((given - kept).elements())
        assert [section.heading for section in talk.paper.sections if section.heading] == headings
        # Only a sentence that holds a heading, or part of one, may change, and only into pieces of itself.
        for sentence in changed:
            assert any(set(sentence.split()) & set(heading.split()) for heading in headings), (key, sentence)
        for piece in (kept - given).elements():
            assert any(piece in sentence for sentence in changed), (key, piece)
        words = [word for sentence in raw["text"] for word in sentence["string"].replace("\0", "").split()]
        kept_words = " ".join(" ".join(section.sentences) for section in talk.paper.sections).split()
        in_order = iter(words)
        assert all(word in in_order for word in kept_words), key
        assert len(words) - len(kept_words) <= sum(len(heading.split()) + STRAY_WORDS for heading in headings)
        assert not any(section.number.endswith(".") for section in talk.paper.sections)


def test_only_the_experts_slides_are_read(talks):
    writers = Counter((key, slide.writer) for key, talk in talks.items() for slide in talk.expert_slides)
    assert writers == {
        **{("960", writer): 11 for writer in ("S1", "S2", "S3")},
        ("1043", "S3"): 11,
        ("1051", "S1"): 9,
        ("1329", "S2"): 26,
    }
    assert "active–passive" in talks["1329"].expert_slides[0].text
    assert {slide.writer for slide in talks["960"].expert_slides if "\n" in slide.text} <= {"S1", "S3"}


@pytest.mark.parametrize(
    ("sentences", "start", "before", "after"),
    [
        (["One.", "Our Data We count."], 1, ["One."], ["We count."]),
        (["One.", "3 Experiments Our Data We count."], 1, ["One."], ["We count."]),
        (["One.", "Two.", "Our Data We count."], 1, ["One.", "Two."], ["We count."]),
        (["One.", "Our Data We count.", "Two."], 2, ["One."], ["We count.", "Two."]),
        (["One.", "Our", "Data We count."], 2, ["One."], ["We count."]),
        (["So the loss is x = y (4) Our Data We count."], 0, ["So the loss is x = y (4)"], ["We count."]),
        (["One.", "Our Data is large."], 1, ["One."], ["Our Data is large."]),
        (["One.", "We count."], 1, ["One."], ["We count."]),
    ],
)
def test_the_text_is_cut_where_the_heading_stands(sentences, start, before, after):
    assert split_sections(sentences, [Heading("2", "Our Data", start)]) == (
        Section("", "", tuple(before)),
        Section("2", "Our Data", tuple(after)),
    )


def test_a_sentence_under_two_headings_goes_to_the_inner_one():
    headings = [Heading("4", "Metrics", 0), Heading("4.1", "BLEU", 0)]
    assert split_sections(["Metrics BLEU BLEU counts n-grams."], headings) == (
        Section("4", "Metrics", ()),
        Section("4.1", "BLEU", ("BLEU counts n-grams.",)),
    )


def test_the_demo_is_a_corpus_fit_for_the_survey():
    talks = read_sciduet(DEMO)
    assert [(talk.paper.key, talk.split) for talk in talks] == [(f"demo-{n}", "test") for n in (1, 2, 3)]
    for talk in talks:
        assert [bool(slide.lines) for slide in talk.deck] == [True] * 8
        assert sum(len(slide.pages) > 1 for slide in talk.deck) >= 2
        assert not any(section.sentences[0].startswith(section.heading) for section in talk.paper.sections)


@pytest.mark.parametrize("encoding", ["mac_roman", "utf-8"])
def test_the_mac_roman_file_may_have_been_saved_again(clone, encoding):
    (clone / PAPER).rename(clone / PAPER.replace("demo-1", "1329"))
    for path in (clone / DECKS, clone / "SciDuet-ACL/train-test-split/test.txt"):
        path.write_text(path.read_text().replace('"demo-1"', '"1329"').replace("demo-1\n", "1329\n"))
    text = ',slide title,content\n0,A," hot–cold\nscale"\n1,B,\n'
    (clone / EXPERTS / "1329_S2.csv").write_text(text, encoding)
    assert read_sciduet(clone / "SciDuet-ACL")[0].expert_slides == (ExpertSlide("0", "S2", "hot–cold scale"),)


def test_nul_characters_are_dropped(clone):
    (clone / PAPER).write_text((clone / PAPER).read_text().replace("PopStop", "Pop\\u0000Stop"))
    assert read_sciduet(clone) == read_sciduet(DEMO)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (PAPER, "{", "", "demo-1.json: is not valid JSON"),
        (PAPER, '"abstract"', '"summary"', "demo-1.json: the file has no 'abstract'"),
        (PAPER, '"start": 0', '"start": "0"', r"'start' of headers\[0\] must be a whole number"),
        (PAPER, '"start": 0', '"start": 99', r"headers\[0\] starts at sentence 99"),
        (DECKS, '"text": [', '"text": [7,', "each 'text' of paper demo-1, slide 0 must be a string"),
        (DECKS, '"page_nums": [', '"page_nums": [-1,', "slide 0 needs 'page_nums' that count from 0"),
        (DECKS, "Figure1", "Figure9", "slide 2 shows 'demo-1-Figure9-1', which the paper lacks"),
        (DECKS, '"demo-1"', '"../demo-1"', "is not a paper's id"),
        (DECKS, '"demo-1"', '"other"', "demo-1.json: has no deck"),
        ("SciDuet-ACL/train-test-split/val.txt", "", "demo-2", "row 2: paper demo-2 is also in val.txt"),
        ("SciDuet-ACL/train-test-split/val.txt", "", "\n7", "val.txt, row 2: there is no paper '7'"),
        (f"{EXPERTS}/7_S1.csv", "", ",slide title,content", "7_S1.csv: there is no paper '7'"),
        (f"{EXPERTS}/demo-1_S1.csv", "", "id,text\n0,a", "has no column 'content'"),
        (f"{EXPERTS}/demo-1_S1.csv", "", "id,content\n0,a\n9,b", "row 3: the first column .* has '9'"),
    ],
)
def test_a_malformed_clone_is_refused_with_its_cause(clone, name, old, new, message):
    path = clone / name
    path.touch()
    path.write_text(path.read_text().replace(old, new, 1))
    with pytest.raises(InputError, match=message):
        read_sciduet(clone)


@pytest.mark.parametrize("name", [PAPER, DECKS, "SciDuet-ACL/train-test-split/test.txt"])
def test_a_missing_file_is_named(clone, name):
    (clone / name).unlink()
    with pytest.raises(InputError, match=f"{Path(name).name}: cannot be opened"):
        read_sciduet(clone)


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(InputError, match="is not a clone of IBM/document2slides"):
        read_sciduet(tmp_path)
