"""PDFs are written here, operator by operator, so that what is on each page is known."""

import io
import random
import re
import textwrap

import numpy as np
import pytest
from PIL import Image

from readers import pdfs
from readers.errors import InputError
from readers.papers import read_paper

FONTS = {"roman": "Times-Roman", "bold": "Times-Bold", "italic": "Times-Italic"}
WORDS = re.findall(
    r"\w+", "model reads every paper with care and writes slides about results that people rate"
)
RED, BLUE = (255, 0, 0), (0, 0, 255)
TOP, BOTTOM = 80, 720


def text(x, y, words, font="roman", size=10):
    return f"BT /{font} {size} Tf {x} {792 - y} Td ({words}) Tj ET"


def block(x, y, width, height, colour):
    return (
        f"q {' '.join(str(part / 255) for part in colour)} rg {x} {792 - y - height} {width} {height} re f Q"
    )


def write_pdf(path, pages, *, sideways=False, trailer=""):
    fonts = " ".join(
        f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>" for key, name in FONTS.items()
    )
    kids = " ".join(f"{3 + 2 * index} 0 R" for index in range(len(pages)))
    size, turn = ("792 612", "0 1 -1 0 792 0 cm\n") if sideways else ("612 792", "")
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] >>"]
    for page in pages:
        stream = turn + "\n".join(page)
        objects += [
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {size}] /Contents {len(objects) + 2} 0 R "
            f"/Resources << /Font << {fonts} >> >> >>",
            f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    path.write_bytes(f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R {trailer} >>\n%%EOF".encode("latin-1"))
    return path


class Typesetter:
    """Fills columns from the top, with a running head, page numbers and perhaps line numbers."""

    def __init__(self, seed, columns=1, numbered_lines=False):
        self.random = random.Random(seed)
        self.lefts, self.characters = ([72], 105) if columns == 1 else ([60, 320], 52)
        self.numbered_lines, self.count = numbered_lines, 0
        self.pages, self.column, self.y = [], 0, TOP
        self._new_page()
        self.pages[0].append(text(150, 90, "Reading Papers by Their Shape", "bold", 18))
        self.pages[0].append(text(220, 115, "Ann Author, Some University", size=11))
        self.y = 150

    def _new_page(self):
        self.pages.append(
            [text(72, 45, "Journal of Running Heads", size=9), text(300, 760, len(self.pages) + 1)]
        )

    def room(self, height):
        if self.y + height > BOTTOM:
            self.column = (self.column + 1) % len(self.lefts)
            if self.column == 0:
                self._new_page()
            self.y = 150 if len(self.pages) == 1 else TOP
        return self.lefts[self.column]

    def line(self, words, font="roman", size=10):
        x = self.room(0)
        self.count += 1
        if self.numbered_lines:
            self.pages[-1].append(text(x - 22, self.y, f"{self.count:03}", size=6))
        self.pages[-1].append(text(x, self.y, words, font, size))
        self.y += 12

    def heading(self, words, font="bold", size=12):
        self.y += 14
        self.room(40)
        self.line(words, font, size)
        self.y += 4

    def paragraph(self, count=9):
        sentences = [" ".join(self.random.choices(WORDS, k=14)).capitalize() + "." for _ in range(count)]
        for line in textwrap.wrap(" ".join(sentences), self.characters):
            self.line(line)
        return sentences

    def figure(self, caption, colour, caption_first=False):
        x = self.room(150)
        picture, words = (self.y + 30, self.y + 10) if caption_first else (self.y + 5, self.y + 102)
        self.pages[-1] += [block(x + 20, picture, 160, 80, colour), text(x + 60, picture + 40, "Innards")]
        self.pages[-1] += [text(x, words + 10 * row, line, size=8) for row, line in enumerate(caption)]
        self.y += 140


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
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("numbered_lines", [False, True])
@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("outline", OUTLINES)
def test_what_was_set_is_what_is_read(tmp_path, outline, columns, numbered_lines, seed):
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
    assert [each.caption for each in read.paper.figures] == [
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
