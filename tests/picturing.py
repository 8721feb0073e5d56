"""Outputs that are pictures, for tests. They are stored directly, with no worker and no rendering."""

import io

from django.core.files.base import ContentFile
from PIL import Image, ImageDraw

from d2s_eval.identifiers.codes import new_code
from generation.importing import import_outputs
from generation.models import Output
from tests.building import SYSTEMS, make_rows


def webp(words, width, height):
    image = Image.new("RGB", (width, height), "white")
    ImageDraw.Draw(image).text((width // 10, height // 3), words, "black", font_size=width // 16)
    image.save(content := io.BytesIO(), "WEBP", method=0)
    return ContentFile(content.getvalue(), f"{new_code()}.webp")


def make_rendering(corpus, words, pages=3, width=320):
    """Page n shows, and has as its text, "WORDS page n". A rendering of one page is a poster, with a large size."""
    rendering = corpus.renderings.create(checksum=new_code(), page_count=pages)
    height = width * 9 // 16
    for number in range(1, pages + 1):
        text = f"{words} page {number}"
        rendering.pages.create(
            number=number,
            width=width,
            height=height,
            text=text,
            image=webp(text, width, height),
            thumbnail=webp(text, 160, 90),
            large=webp(text, width * 2, height * 2) if pages == 1 else "",
        )
    return rendering


def make_decks(
    workspace, name="decks", *, items=3, systems=SYSTEMS, pages=3, source_pages=0, quiz=0, width=320
):
    """Make a corpus whose output n of item i shows "Deck i-n". The right answer to question q is option q % 3."""
    corpus = import_outputs(workspace, name, make_rows(items, systems), "decks.zip").corpus
    corpus.items.update(reference="")
    for place, item in enumerate(corpus.items.all()):
        for number, system in enumerate(systems):
            rendering = make_rendering(corpus, f"Deck {place}-{number}", pages, width)
            text = "\n\n".join(page.text for page in rendering.pages.all())
            Output.objects.filter(item=item, version__system__name=system).update(
                rendering=rendering, text=text
            )
        if source_pages:
            item.source_rendering = make_rendering(corpus, f"Paper {place}", source_pages, width)
            item.save()
        for number in range(1, quiz + 1):
            options = [f"Option {letter}" for letter in "ABC"]
            item.quiz.create(
                number=number, text=f"Question {place}-{number}?", options=options, answer=number % 3
            )
    return corpus
