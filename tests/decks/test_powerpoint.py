import io
import subprocess
import zipfile
from itertools import combinations
from random import Random

import pytest
from pptx import Presentation
from pptx.util import Pt
from pypdfium2 import PdfDocument

from d2s_eval.engine.presenting.captions import short_caption
from d2s_eval.engine.presenting.powerpoint import write_pptx
from d2s_eval.engine.presenting.slides import Bullet, SlideContent
from d2s_eval.engine.presenting.templates import Template
from d2s_eval.readers.documents import Figure
from d2s_eval.readers.errors import InputError
from tests.services import require
from tests.tiny_documents import drawing, png

FIGURE = Figure("Figure 1", "Figure 1: The shapes. They are drawn at random.")
IMAGES = {FIGURE.name: png(drawing(1))}
SLIDE = SlideContent(
    "Aim", (Bullet("Be quick", "We aim to be quick.", "Introduction"),), FIGURE, "deckwriter"
)


def opened(content):
    return Presentation(io.BytesIO(content))


def texts(slide):
    return [shape.text_frame.text for shape in slide.shapes if shape.has_text_frame]


def saved(deck):
    deck.save(file := io.BytesIO())
    return file.getvalue()


def repacked(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return file.getvalue()


def test_a_deck_has_real_placeholders_a_described_figure_and_sources_in_its_notes():
    deck = opened(write_pptx("A study", [SLIDE], IMAGES, byline="The lab"))
    cover, slide = deck.slides
    assert deck.slide_width * 9 == deck.slide_height * 16
    assert texts(cover) == ["A study", "The lab"]
    assert (slide.shapes.title.text, slide.placeholders[1].text) == ("Aim", "Be quick")
    assert "Figure 1: The shapes" in texts(slide)
    [picture] = (shape for shape in slide.shapes if shape.name == "Figure 1")
    assert picture.image.blob == IMAGES["Figure 1"]
    assert picture.element.xpath(".//@descr") == [FIGURE.caption]
    assert "From Introduction: “We aim to be quick.”" in slide.notes_slide.notes_text_frame.text


def test_a_figure_with_no_picture_is_named_in_the_notes():
    slide = opened(write_pptx("A study", [SLIDE], {})).slides[1]
    assert f"no picture of it: {FIGURE.caption}" in slide.notes_slide.notes_text_frame.text


def test_a_long_caption_is_cut_at_a_clause():
    caption = "Table 2: Results on the test set (all genres, all years), " + "and more " * 20
    assert (
        short_caption(Figure("Table 2", caption))
        == "Table 2: Results on the test set (all genres, all years)"
    )


@pytest.mark.parametrize(
    ("caption", "short"),
    [
        ("Figure 2: Output on Ex. 1. It is long.", "Figure 2: Output on Ex. 1"),
        ("Figure 2: (a) Cats. They nap. (b) Dogs.", "Figure 2: (a) Cats. (b) Dogs"),
    ],
)
def test_a_short_caption_keeps_its_references_and_names_every_panel(caption, short):
    assert short_caption(Figure("Figure 2", caption)) == short


def test_control_characters_do_not_reach_the_file():
    text = "a\x00\x08\x1b\ud800\uffff <b>&\x0b猫"
    slide = SlideContent(text, (Bullet(text, text, text),), Figure(text, text), text)
    deck = opened(write_pptx(text, [slide], {text: IMAGES["Figure 1"]}, byline=text))
    assert texts(deck.slides[1])[:3] == ["a <b>& 猫"] * 3


def test_a_template_gives_its_size_and_layouts_but_not_its_slides():
    theirs = Presentation()  # 4:3, with eleven layouts.
    old = theirs.slides.add_slide(theirs.slide_layouts[1])
    old.shapes.title.text = old.notes_slide.notes_text_frame.text = theirs.core_properties.subject = "Secret"
    theirs.slide_layouts[1].placeholders[0].click_action.target_slide = old
    potx = repacked(saved(theirs), lambda xml: xml.replace(b"ml.presentation.main", b"ml.template.main"))
    content = write_pptx("A study", [SLIDE], IMAGES, template=Template("lab.POTX", potx))
    deck, archive = opened(content), zipfile.ZipFile(io.BytesIO(content))
    assert (deck.slide_width, len(deck.slide_layouts)) == (Pt(720), 11)
    assert [slide.slide_layout.name for slide in deck.slides] == ["Title Slide", "Title and Content"]
    assert len(set(archive.namelist())) == len(archive.namelist())
    assert not [name for name in archive.namelist() if b"Secret" in archive.read(name)]


def test_a_template_as_libreoffice_saves_it():
    """It has no text styles, and its placeholders have no index."""
    theirs = Presentation()
    master = theirs.slide_master
    master.element.remove(master.element.xpath("p:txStyles")[0])
    master.placeholders[1].text_frame.paragraphs[0].runs[0].font.size = Pt(27)
    del theirs.slide_layouts[1].placeholders[1].element.ph.attrib["idx"]
    template = Template("lab.pptx", saved(theirs))
    assert template.content.body.style.size == 27
    slide = opened(write_pptx("A study", [SLIDE], {}, template=template)).slides[1]
    assert texts(slide)[:2] == ["Aim", "Be quick"]


def test_a_bad_template_is_refused_with_its_cause(monkeypatch):
    good, bare = saved(Presentation()), Presentation()
    for layout in list(bare.slide_layouts):
        if layout.name != "Blank":
            bare.slide_layouts.remove(layout)
    macros = (
        b"vnd.openxmlformats-officedocument.presentationml.presentation.main",
        b"vnd.ms-powerpoint.presentation.macroEnabled.main",
    )
    for name, content, cause in [
        ("a.key", good, "give a .pptx or .potx"),
        ("a.pptx", good[:5000], "is broken"),
        ("a.pptx", b"\xd0\xcf\x11\xe0", "is encrypted"),
        ("a.pptx", saved(bare), "has no layout"),
        ("a.pptx", repacked(good, lambda xml: xml.replace(*macros)), "macros"),
    ]:
        with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
            Template(name, content)
    monkeypatch.setattr("d2s_eval.engine.presenting.templates.MAX_XML_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to more"):
        Template("a.pptx", good)


def crowded_slides(seed):
    random = Random(seed)
    words = ["a", "of", "WOMBAT", "model", "internationalisation", "(12.5%)", "mmm", "x" * 70]

    def line(most):
        return " ".join(random.choices(words, [9] * 7 + [1], k=random.randint(1, most)))

    return [
        SlideContent(
            line(20)[:200], tuple(Bullet(line(most)) for _ in range(random.randint(1, count))), figure
        )
        for most, count in ((8, 14), (25, 5), (250, 2))
        for figure in (None, FIGURE)
    ]


def edges(shape):
    return shape.left, shape.top, shape.left + shape.width, shape.top + shape.height


@pytest.mark.parametrize("seed", range(5))
def test_crowded_slides_lose_no_text_and_no_shapes_overlap(seed):
    slides = crowded_slides(seed)
    deck = opened(write_pptx("A study", slides, IMAGES))
    bodies = (
        shape.text for page in deck.slides for shape in page.placeholders if shape.placeholder_format.idx == 1
    )
    assert "".join("".join(bodies).split()) == "".join(b.text for s in slides for b in s.bullets).replace(
        " ", ""
    )
    for page in deck.slides:
        for a, b in combinations(map(edges, page.shapes), 2):
            assert min(a[2], b[2]) - max(a[0], b[0]) < Pt(1) or min(a[3], b[3]) - max(a[1], b[1]) < Pt(1)


def test_libreoffice_draws_every_line_inside_its_box(tmp_path):
    require("loimpress")
    looks = {"default": None, "classic": Template("classic.pptx", saved(Presentation()))}
    for name, template in looks.items():
        content = write_pptx("A long title " * 19, crowded_slides(0), IMAGES, template=template)
        unaided = repacked(content, lambda xml: xml.replace(b"<a:normAutofit", b"<a:noAutofit"))
        (tmp_path / f"{name}.pptx").write_bytes(unaided)
    command = ["soffice", f"-env:UserInstallation={tmp_path.as_uri()}/profile", "--convert-to", "pdf"]
    subprocess.run([*command, *tmp_path.glob("*.pptx")], cwd=tmp_path, check=True, timeout=120)
    for name in looks:
        deck = Presentation(tmp_path / f"{name}.pptx")
        for slide, page in zip(deck.slides, PdfDocument(tmp_path / f"{name}.pdf"), strict=True):
            drawn, height = page.get_textpage(), page.get_height()
            for shape in slide.shapes:
                if shape.has_text_frame and "Number" not in shape.name:
                    left, top, right, bottom = (edge / Pt(1) for edge in edges(shape))
                    inside = drawn.get_text_bounded(left, height - bottom, right, height - top)
                    assert "".join(inside.replace("•", "").split()) == "".join(shape.text_frame.text.split())
