import io
import random
from itertools import product

import numpy as np
import pytest
from PIL import Image

from d2s_eval.readers import pdfs
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.papers import read_paper
from tests.typesetting import FONTS, Typesetter, block, text, write_pdf

RED, BLUE = (255, 0, 0), (0, 0, 255)


def colour_share(png, colour):
    return (np.asarray(Image.open(io.BytesIO(png))) == colour).all(axis=2).mean()


# Each heading as printed, with its type, its number in the paper, its text and its level.
OUTLINES = {
    "arabic": [
        ("1 Introduction", "bold", 12, "1", "Introduction", 1),
        ("2 A Reader", "bold", 12, "2", "A Reader", 1),
        ("2.1 Glyphs", "italic", 10, "2.1", "Glyphs", 2),
        ("3 Findings", "bold", 12, "3", "Findings", 1),
    ],
    "roman": [
        ("I. INTRODUCTION", "roman", 10, "I", "INTRODUCTION", 1),
        ("II. THE READER", "roman", 10, "II", "THE READER", 1),
        ("A. Glyphs", "italic", 10, "II.A", "Glyphs", 2),
        ("III. FINDINGS", "roman", 10, "III", "FINDINGS", 1),
    ],
    "unnumbered": [
        ("Introduction", "bold", 13, "", "Introduction", 1),
        ("A Reader", "bold", 13, "", "A Reader", 1),
        ("Glyphs", "bold", 11, "", "Glyphs", 2),
        ("Findings", "bold", 13, "", "Findings", 1),
    ],
    "told apart by their fonts": [
        ("Introduction", "sans", 12, "", "Introduction", 1),
        ("A Reader", "bold", 12, "", "A Reader", 2),
        ("Results", "bold", 12, "", "Results", 2),
        ("Findings", "sans", 12, "", "Findings", 1),
    ],
}


LAYOUTS = list(product(OUTLINES, [1, 2], [False, True]))


@pytest.mark.parametrize(("outline", "columns", "numbered_lines"), LAYOUTS)
def test_what_was_set_is_what_is_read(tmp_path, outline, columns, numbered_lines):
    seed = LAYOUTS.index((outline, columns, numbered_lines))  # Each layout gets a text of its own.
    paper = Typesetter(seed, columns, numbered_lines)
    paper.heading("Abstract")
    abstract = paper.paragraph(4)
    expected = []
    for index, (printed, font, size, number, heading, _) in enumerate(OUTLINES[outline]):
        paper.heading(printed, font, size)
        sentences = paper.paragraph(paper.random.randint(8, 20))
        if index == 1:
            paper.figure(
                ["Fig. 1. A red block, with a caption that is long enough to run", "on to a second line."],
                RED,
            )
        if index == 2:
            paper.figure(["Table 1: A blue block."], BLUE, caption_first=True)
        expected.append((number, heading, (*sentences, *paper.paragraph())))
    paper.heading("References")
    paper.paragraph()

    read = read_paper(write_pdf(tmp_path / "paper.pdf", paper.pages))

    assert (read.paper.title, read.paper.abstract) == ("Reading Papers by Their Shape", " ".join(abstract))
    assert [(each.number, each.heading, each.sentences) for each in read.paper.sections] == expected
    assert [each.level for each in read.outline] == [level for *_, level in OUTLINES[outline]]
    assert sorted(each.caption for each in read.paper.figures) == [
        "Figure 1: A red block, with a caption that is long enough to run on to a second line.",
        "Table 1: A blue block.",
    ]
    for name, colour in ("Figure 1", RED), ("Table 1", BLUE):
        width, height = Image.open(io.BytesIO(read.images[name])).size
        assert width / height == pytest.approx(2, abs=0.1)
        assert colour_share(read.images[name], colour) > 0.85


def opened(columns=1):
    paper = Typesetter(0, columns)
    paper.heading("1 Introduction")
    paper.paragraph(20)
    paper.heading("2 Method")
    paper.paragraph()
    return paper


def test_a_sentence_about_a_figure_is_no_caption(tmp_path):
    paper = opened()
    paper.line(
        "Table 2 shows that the model reads every paper with care and then writes slides, as is also seen in"
    )
    paper.line("Figure 3. People rate them.")
    read = read_paper(write_pdf(tmp_path / "paper.pdf", paper.pages))
    assert read.paper.figures == ()
    assert read.paper.sections[-1].sentences[-1].endswith("People rate them.")


def test_a_numbered_list_in_bold_is_no_outline(tmp_path):
    paper = opened()
    for number in range(1, 8):
        paper.heading(f"{number}. Claims", size=10)
        paper.paragraph(2)
    summary = read_paper(write_pdf(tmp_path / "paper.pdf", paper.pages)).summary()
    assert [each["text"] for each in summary["headings"]] == ["Introduction", "Method"]


def test_footnotes_their_marks_and_hidden_text_are_left_out(tmp_path):
    paper = opened()
    paper.pages[0] += [
        f"BT /roman 10 Tf 72 {792 - paper.y} Td (The last word.) Tj 4 Ts /roman 7 Tf (1) Tj 0 Ts ET",
        f"q 3 Tr {text(72, paper.y + 12, 'Please check this sentence with the authors.')} Q",
        text(72, 715, "1 A footnote that says something of no great weight to anyone.", size=8),
    ]
    read = read_paper(write_pdf(tmp_path / "paper.pdf", paper.pages))
    assert read.paper.sections[-1].sentences[-1] == "The last word."


@pytest.mark.parametrize(
    ("drawn", "sentences"),
    [
        (
            "/bold 10 Tf (Training data) Tj /roman 10 Tf ( We use text.) Tj",
            ["Training data.", "We use text."],
        ),
        ("/italic 10 Tf (Data) Tj /roman 10 Tf [-1000 (We use text.)] TJ", ["Data.", "We use text."]),
        ("/bold 10 Tf (Reader) Tj /roman 10 Tf ( is our model.) Tj", ["Reader is our model."]),
        ("/bold 10 Tf (Data:) Tj /roman 10 Tf ( We use text.) Tj", ["Data: We use text."]),
        ("/roman 10 Tf (We take the h) Tj -2 Ts /italic 7 Tf (t) Tj", ["We take the h_t"]),
        ("/roman 10 Tf (We breathe out CO) Tj -2 Ts /roman 7 Tf (2) Tj", ["We breathe out CO2"]),
        ("/roman 10 Tf (So says Kim (2013)) Tj 4 Ts /roman 7 Tf (3) Tj", ["So says Kim (2013)"]),
    ],
)
def test_changes_of_type_within_a_line(tmp_path, drawn, sentences):
    paper = opened()
    paper.pages[0].append(f"BT 72 {792 - paper.y} Td {drawn} ET")
    read = read_paper(write_pdf(tmp_path / "paper.pdf", paper.pages))
    assert list(read.paper.sections[-1].sentences[9:]) == sentences


def test_references_under_a_heading_in_body_type_are_left_out(tmp_path):
    paper = opened()
    before = read_paper(write_pdf(tmp_path / "paper.pdf", paper.pages))
    paper.pages[0].append(text(260, paper.y + 12, "References"))
    paper.y += 30
    paper.paragraph()
    assert read_paper(write_pdf(tmp_path / "paper.pdf", paper.pages)).paper == before.paper


@pytest.mark.parametrize("link", [False, True])
def test_a_table_is_cropped_to_its_closing_rule(tmp_path, link):
    paper = opened()
    drawn = [text(72, 100, "Table 1: Ages."), *(block(72, y, 300, 1, BLUE) for y in (108, 125, 158))]
    # A row's first cell is as flush as a paragraph, and as near to the line above.
    drawn += [text(72, y, "Group", "bold") + "\n" + text(250, y, "12.5") for y in (120, 138, 150)]
    drawn += [text(72, y, "Values are means over all of the people.", size=8) for y in (170, 180)]
    drawn += [block(72, 186, 300, 1, RED), text(72, 197, "https://doi.org/10.1/x.t001", size=8)] * link
    read = read_paper(write_pdf(tmp_path / "paper.pdf", [*paper.pages, drawn]))
    assert Image.open(io.BytesIO(read.images["Table 1"])).height == pytest.approx(51 * 170 / 72 + 12, abs=3)
    assert "Values" not in " ".join(read.paper.sections[-1].sentences)


CAPTION = "the model reads every paper with care and then writes slides about it"
# What is drawn below the text of a page with two columns, and the width and height of Figure 1.
FLOATS = {
    "a short caption under two panels": (
        [block(60, 100, 220, 80, RED), block(330, 100, 220, 80, RED), text(60, 195, "Fig. 1. Both.", size=8)],
        (490, 80),
    ),
    "a caption in two columns": (
        [block(60, 100, 490, 80, RED), text(60, 195, f"Fig. 1 | So {CAPTION}", size=8)]
        + [text(x, y, CAPTION, size=8) for x, y in ((60, 205), (320, 195))],
        (490, 80),
    ),
    "a caption at the side": (
        [block(200, 100, 350, 90, RED), text(60, 106, "Fig. 1 At the side", size=8)],
        (350, 90),
    ),
    "a table just above": (
        [
            text(60, 90, "Table 1: Above.", size=8),
            block(60, 100, 200, 40, BLUE),
            block(60, 160, 200, 70, RED),
            text(60, 245, "Figure 1: Below.", size=8),
        ],
        (200, 70),
    ),
}


@pytest.mark.parametrize("layout", FLOATS)
def test_a_figure_is_cropped_whole(tmp_path, layout):
    drawn, size = FLOATS[layout]
    paper = opened(columns=2)
    paper.paragraph(12)
    png = read_paper(write_pdf(tmp_path / "paper.pdf", [*paper.pages, drawn])).images["Figure 1"]
    red = np.argwhere((np.asarray(Image.open(io.BytesIO(png))) == RED).all(axis=2))
    assert np.ptp(red, axis=0)[::-1] * 72 / 170 == pytest.approx(size, abs=2)
    assert colour_share(png, BLUE) == 0


def test_sideways_pages_are_turned_upright(tmp_path):
    paper = opened()
    paper.figure(["Figure 1: Red."], RED)
    upright = read_paper(write_pdf(tmp_path / "paper.pdf", paper.pages))
    sideways = read_paper(write_pdf(tmp_path / "paper.pdf", paper.pages, sideways=True))
    assert sideways.paper == upright.paper
    assert colour_share(sideways.images["Figure 1"], RED) > 0.85


def test_a_scan_is_called_one(tmp_path):
    pages = [[block(50, 50, 500, 700, BLUE), text(72, 780, "Downloaded from a library")]] * 3
    with pytest.raises(InputError, match=r"scan\.pdf: is scanned"):
        read_paper(write_pdf(tmp_path / "scan.pdf", pages))


def test_an_encrypted_file_is_called_one(tmp_path):
    key = "<" + "ab" * 32 + ">"
    trailer = f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >>"
    with pytest.raises(InputError, match="is encrypted"):
        read_paper(write_pdf(tmp_path / "locked.pdf", opened().pages, trailer=trailer))


@pytest.mark.parametrize("content", [b"", b"<html>Sign in</html>", b"%PDF-1.4\n1 0 obj\n<< /Type"])
def test_a_broken_file_is_called_one(tmp_path, content):
    (tmp_path / "paper.pdf").write_bytes(content)
    with pytest.raises(InputError, match="is broken"):
        read_paper(tmp_path / "paper.pdf")


def test_limits_are_stated(tmp_path, monkeypatch):
    path = write_pdf(tmp_path / "book.pdf", [[]] * (pdfs.MAX_PAGES + 1))
    with pytest.raises(InputError, match="too many pages: 501"):
        read_paper(path)
    monkeypatch.setattr(pdfs, "MAX_PDF_BYTES", 1000)
    with pytest.raises(InputError, match="is too large"):
        read_paper(path)


@pytest.mark.parametrize("seed", range(30))
def test_a_jumbled_page_is_read_or_refused(tmp_path, seed):
    chance = random.Random(seed)
    phrases = [
        "Abstract",
        "References",
        "1 Introduction",
        "2.1",
        "A. B",
        "Figure 1:",
        "Table 2",
        "7",
        "Algorithm 1",
    ]

    def anything():
        x, y = chance.uniform(-20, 600), chance.choice([chance.uniform(0, 800), 100, 112, 124])
        if chance.random() < 0.1:
            return block(x, y, chance.uniform(0, 300), chance.choice([0.4, 90]), BLUE)
        words = chance.choice([*phrases, *[CAPTION] * 4])
        return text(x, y, words, chance.choice(list(FONTS)), chance.choice([6, 10, 10, 14]))

    path = write_pdf(
        tmp_path / "jumble.pdf", [[anything() for _ in range(chance.randint(0, 40))] for _ in range(2)]
    )
    try:
        read = read_paper(path)
    except InputError:
        return
    assert set(read.images) <= {figure.name for figure in read.paper.figures}
    assert len(read.outline) == len(read.paper.sections)
