import io
import json
from random import Random

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pptx import Presentation
from pptx.util import Inches, Pt

from d2s_eval.readers.decks import is_deck, ocr, read_deck
from d2s_eval.readers.errors import InputError
from tests.services import require
from tests.tiny_documents import (
    SHEET,
    deck_pdf,
    drawing,
    encrypted_pdf,
    make_pdf,
    paper_pdf,
    picture,
    png,
    slide,
    text,
)

COVER = [text("A Talk", 250, 180, 40)]
WORDS = ("parser", "graph", "model", "error", "corpus", "label", "search", "score", "tree", "edge")


@pytest.fixture
def read(tmp_path):
    def read_content(content, name="deck.pdf", **options):
        (tmp_path / name).write_bytes(content)
        return read_deck(tmp_path / name, **{"with_images": False} | options)

    return read_content


def titled(deck):
    return [(each.title, list(each.lines), list(each.pages)) for each in deck.slides if each.title]


def scanned(content):
    pages = pypdfium2.PdfDocument(content)
    return make_pdf([[picture(page.render(scale=2).to_pil().convert("L"), 0, 0, 720)] for page in pages])


def saved(deck):
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()


def test_overlays_are_one_slide_and_every_page_has_its_image(read):
    deck = read(deck_pdf(), with_images=True)
    assert titled(deck) == [
        ("Motivation", ["Parsing is slow today", "Nobody has measured why"], [2, 3]),
        ("Results", ["Ours is twice as fast"], [4]),
    ]
    assert deck.summary()["slide_titles"] == ["A Study of Parsing", "Motivation", "Motivation", "Results"]
    assert {
        number: Image.open(io.BytesIO(image)).size for number, image in deck.images.items()
    } == dict.fromkeys((1, 2, 3, 4), (1280, 720))


def test_lines_are_cleaned_as_in_the_paper(read):
    page = [
        *slide("Method", "A sentence that is too long for"),
        text("one row of the slide", 63, 134),
        text("• Short", 50, 170),
        text("p(y) = f(x) + 2 * g(x, y)", 200, 210),
        text("Figure 2: A caption that floats here", 300, 250),
        text("encoder", 600, 290),
        text("12.5 13.1 14.9", 300, 290),
        text("• Short", 50, 330),
        text("Waiting beside the page for its turn", 2000, 330),
    ]
    assert titled(read(make_pdf([COVER, page]))) == [
        ("Method", ["A sentence that is too long for one row of the slide", "Short"], [2])
    ]


def test_dividers_continuations_and_pages_without_a_title(read):
    pages = [
        COVER,
        slide("Data", "Where it comes from"),
        slide("Data (cont.)", "How large it is"),
        [text("Experiments", 260, 210, 32)],
        [text("input layer", 60, 50), text("a label in a drawing", 300, 200), text("and one more", 500, 300)],
        slide("Data", "Once more, later on"),
    ]
    deck = read(make_pdf(pages))
    assert [(title, pages) for title, _, pages in titled(deck)] == [
        ("Data", [2, 3]),
        ("Experiments", [4]),
        ("Data", [6]),
    ]
    assert (deck.summary()["divider_pages"], deck.summary()["slide_titles"][4]) == ([4], None)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_any_layout_gives_back_its_slides_without_its_footers(tmp_path_factory, seed):
    random = Random(seed)
    size, left, top = random.randint(14, 22), random.randint(20, 120), random.randint(50, 70)
    title_size, mark = size * random.uniform(1.15, 1.7), random.choice(("• ", "- ", "– "))
    pages, expected = [COVER], []
    for word in random.sample(WORDS, random.randint(3, 6)):
        title = f"About the {word}"
        lines = [
            " ".join([first, *random.choices(WORDS, k=random.randint(0, 4))])
            for first in random.sample(WORDS, 4)
        ]
        overlays = range(random.randint(1, 4), 5)
        expected.append((title, lines, [len(pages) + 1 + n for n in range(len(overlays))]))
        for shown in overlays:
            marks = [
                text(title, left, top, title_size),
                text("Introduction and the other parts", 30, 12, 7),
                text("Some Author, Some University", 30, 397, 10),
                text(f"{len(pages) + 1} / 30", 660, 397, 10),
                *(
                    text(mark + line, left, 120 + 1.5 * size * n, size)
                    for n, line in enumerate(lines[:shown])
                ),
            ]
            pages.append(marks[::-1][-4:] + marks[4:] if seed % 2 else marks[4:] + marks[:4])
    path = tmp_path_factory.mktemp("deck") / "deck.pdf"
    path.write_bytes(make_pdf(pages))
    assert titled(read_deck(path, with_images=False)) == expected


def test_titles_that_are_short_ornamented_or_beside_the_text(read):
    beside = [text(f"• A point about the {word}", 380, 120 + 36 * n) for n, word in enumerate(WORDS[:5])]
    pages = [
        COVER,
        slide("Q&A", "Ask"),
        slide("• Aims", "Speed"),
        [text("Side by side", 40, 210, 32), *beside],
    ]
    assert read(make_pdf(pages)).summary()["slide_titles"][1:] == ["Q&A", "Aims", "Side by side"]


def test_figures_are_found_at_any_size_and_only_where_they_are(read):
    panels = Image.new("L", (520, 150), "white")
    panels.paste(drawing("left"), (0, 0))
    panels.paste(drawing("right"), (280, 0))
    figures = {name: png(drawing(name)) for name in "abc"} | {
        "panels": png(panels),
        "blank": png(Image.new("L", (9, 9), 255)),
    }
    pages = [
        COVER,
        [*slide("Large"), picture(drawing("a"), 110, 80, 500)],
        [*slide("Two"), picture(drawing("c"), 40, 200, 190), picture(drawing("b"), 400, 120, 277)],
        [*slide("Another drawing"), picture(drawing("z"), 200, 100, 330)],
        [*slide("One panel"), picture(drawing("right"), 200, 100, 330)],
    ]
    deck = read(make_pdf(pages), figures=figures)
    assert [each.figures for each in deck.slides] == [(), ("a",), ("b", "c"), (), ("panels",)]


def test_pages_that_are_pictures_are_read_by_ocr(read):
    require("tesseract")
    deck = read(scanned(make_pdf([slide("Motivation", "Parsing is slow today", "Nobody has measured why")])))
    assert titled(deck) == [("Motivation", ["Parsing is slow today", "Nobody has measured why"], [1])]
    assert deck.summary()["scanned_pages"] == [1]


def test_pptx_has_no_hidden_slides_notes_or_footers(read):
    deck = Presentation()

    def add(layout, title, body=""):
        added = deck.slides.add_slide(deck.slide_layouts[layout])
        added.shapes.title.text, added.placeholders[1].text = title, body
        return added

    add(0, "A Talk", "Written by some people")
    add(
        1, "Goals", "Speed\nA line that\vwas broken"
    ).notes_slide.notes_text_frame.text = "Say hello to all here"
    add(1, "Spare", "Not shown at all").element.set("show", "0")
    add(1, "Goals", "Speed\nAccuracy").shapes.add_picture(
        io.BytesIO(png(drawing("a"))), Inches(4), Inches(3), Inches(5)
    )
    plain = deck.slides.add_slide(deck.slide_layouts[6])
    group = plain.shapes.add_group_shape()
    for shapes, words, top, points in (
        (group.shapes, "Words inside a group", 3, 18),
        (plain.shapes, "In a text box", 0.4, 40),
        (plain.shapes, "Parked below the slide", 9, 18),
    ):
        run = (
            shapes.add_textbox(Inches(1), Inches(top), Inches(8), Inches(1))
            .text_frame.paragraphs[0]
            .add_run()
        )
        run.text, run.font.size = words, Pt(points)

    found = read(saved(deck), "deck.PPTX", figures={name: png(drawing(name)) for name in "ab"})
    assert titled(found) == [
        ("Goals", ["Speed", "A line that was broken", "Accuracy"], [2, 4]),
        ("In a text box", ["Words inside a group"], [5]),
    ]
    assert (found.summary()["hidden_pages"], found.slides[1].figures) == ([3], ("a",))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: deck_pdf()[:300], "is broken"),
        ("a.pdf", encrypted_pdf, "is encrypted"),
        ("a.pdf", lambda: scanned(make_pdf([COVER])), "is scanned.*Install Tesseract"),
        ("a.pptx", lambda: saved(Presentation())[:-200], "is broken"),
        ("a.pptx", lambda: b"\xd0\xcf\x11\xe0" + bytes(600), "is encrypted"),
        ("a.pptx", lambda: saved(Presentation()), "has no slide with text"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, monkeypatch, name, content, cause):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    with pytest.raises(InputError, match=f"^{name}: {cause}"):
        read(content(), name)


def test_a_deck_is_told_from_a_paper(tmp_path):
    sideways = make_pdf([[text("word " * 30, 40, 40 + 12 * n, 10) for n in range(40)]], SHEET[::-1])
    for content, expected in ((deck_pdf(), True), (paper_pdf(), False), (sideways, False)):
        (tmp_path / "a.pdf").write_bytes(content)
        assert is_deck(tmp_path / "a.pdf") == expected


def test_real_decks(shared):
    paths = sorted((shared / "documents" / "decks").glob("*.p*"))
    assert len(paths) == 5
    for path in paths:
        expected = json.loads(path.with_suffix(".expected.json").read_text())
        summary = read_deck(path, with_images=False).summary()
        titles = zip(summary["slide_titles"], expected["slide_titles"], strict=True)
        assert sum(found == wanted for found, wanted in titles) >= 0.9 * expected["pages"], path.name
        assert (summary["title"], summary["hidden_pages"]) == (
            expected["title"],
            expected.get("hidden_pages", []),
        )
    pdfs = (shared / "documents").glob("*/*.pdf")
    assert [path.name for path in pdfs if is_deck(path) != (path.parent.name == "decks")] == []
