"""Studies of decks and posters, for the server that browser tests share."""

from pathlib import Path
from random import Random

from django.core.files.base import ContentFile
from PIL import Image, PngImagePlugin
from pptx import Presentation

from annotation import lifecycle
from annotation.rating.presets import suggest_design
from d2s_eval.corpus.models import Page
from d2s_eval.design.files import revised
from d2s_eval.readers.pictures.encoding import encode_page
from generation.uploads import import_paths
from tests.building import SYSTEMS, link_of
from tests.picturing import make_decks

NAMED = ("narwhal", "ocelot", "pangolin", "quokka")


def deck_studies(workspace):
    corpora = [
        make_decks(workspace, "decks", items=1, systems=SYSTEMS[:2], source_pages=2),
        long_decks(workspace),
        named_files(workspace),
    ]
    paths = {}
    for corpus in corpora:
        study = lifecycle.create_study(workspace, corpus.name, revised(suggest_design(corpus), {"places": 9}))
        lifecycle.open_study(study)
        paths[corpus.name] = link_of(study)
    return paths


def long_decks(workspace):
    """Make four decks of 20 pages, each page as hard to compress as a photograph that fills it."""
    corpus = make_decks(workspace, "long-decks", items=1, systems=(*SYSTEMS, "wombat"), pages=20, width=160)
    noise = Image.frombytes("RGB", (160, 90), Random(1).randbytes(160 * 90 * 3))
    sizes = encode_page(noise, is_poster=False, is_first=True)
    storage = Page.image.field.storage
    names = {
        size: storage.save(f"pages/{size}.webp", ContentFile(content)) for size, content in sizes.items()
    }
    Page.objects.filter(rendering__corpus=corpus).update(**names)
    return corpus


def named_files(workspace):
    """Import a file of each of four types and sizes, whose properties name its system."""
    png, jpg, pdf, pptx = (Path("named", system) for system in NAMED)
    for folder in (png, jpg, pdf, pptx):
        folder.mkdir(parents=True)
    text, exif = PngImagePlugin.PngInfo(), Image.Exif()
    text.add_text("Software", png.name)
    exif[0x0131] = jpg.name
    Image.new("RGBA", (300, 60), "red").save(png / "one.png", pnginfo=text)
    Image.new("L", (500, 100), "grey").save(jpg / "one.jpg", exif=exif, comment=jpg.name)
    Image.new("RGB", (400, 80), "blue").save(pdf / "one.pdf", author=pdf.name, title=pdf.name)
    deck = Presentation()
    deck.core_properties.author = deck.core_properties.title = pptx.name
    slide = deck.slides.add_slide(deck.slide_layouts[0])
    slide.shapes.title.text, slide.notes_slide.notes_text_frame.text = "Parsing", pptx.name
    deck.save(pptx / "one.pptx")
    import_paths(workspace, [Path("named")], "named", columns={}, encoding=None, source=None, reference=None)
    return workspace.corpora.get(name="named")
