"""Downloading a stored deck as a PPTX file."""

import io

from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse

from d2s_eval.engine.presenting import slides
from d2s_eval.web.pages import uploaded_bytes
from generation.decks.models import Deck

PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"


def download_deck(deck: Deck, template: UploadedFile[bytes] | None = None) -> FileResponse:
    """Build the deck's PPTX file. A template is used for this one file, and is not kept."""
    from d2s_eval.engine.presenting.powerpoint import write_pptx  # These load NumPy.
    from d2s_eval.engine.presenting.templates import Template

    figures = {figure.name: figure for figure in deck.paper.document.figures}
    content = write_pptx(
        str(deck.paper),
        [
            slides.SlideContent(
                each.title, tuple(each.bullets), figures.get(each.figure), str(each.version or "")
            )
            for each in deck.slides.shown().select_related("version__system")
        ],
        deck.paper.figure_images(),
        byline=deck.byline,
        template=Template(str(template.name), uploaded_bytes(template)) if template else None,
    )
    return FileResponse(
        io.BytesIO(content), content_type=PPTX, as_attachment=True, filename=f"{deck.paper.key}.pptx"
    )
