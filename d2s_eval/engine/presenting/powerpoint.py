"""Writing a deck as a PPTX file, with its text in the template's own placeholders."""

import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import astuple, replace
from typing import Any

from PIL import Image
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import PP_ALIGN
from pptx.util import Pt

from d2s_eval.engine.presenting.arranging import Arrangement, Arranger, Illustration, Picture, Text
from d2s_eval.engine.presenting.captions import short_caption
from d2s_eval.engine.presenting.measuring import Box
from d2s_eval.engine.presenting.placeholders import Placeholder
from d2s_eval.engine.presenting.slides import SlideContent, one_line
from d2s_eval.engine.presenting.templates import Layout, Template
from d2s_eval.engine.presenting.theme import default_template
from d2s_eval.readers.documents import Figure
from d2s_eval.readers.papers.pdf.ink import DPI

MAX_PROPERTY = 255  # Characters in the file's own title or author.
CONTINUED = " (cont.)"
NO_PICTURE = "Add this from the paper, which came with no picture of it: "


def write_pptx(
    title: str,
    slides: Sequence[SlideContent],
    images: Mapping[str, bytes],
    *,
    byline: str = "",
    template: Template | None = None,
) -> bytes:
    """Write a title slide and then these slides. `images` has the figures' crops by name."""
    writer = _Writer(template or Template("default.pptx", default_template()))
    writer.add_cover(one_line(title)[:MAX_PROPERTY], one_line(byline))
    for slide in slides:
        writer.add(slide, images.get(slide.figure.name) if slide.figure else None)
    writer.deck.save(file := io.BytesIO())
    return file.getvalue()


class _Writer:
    def __init__(self, template: Template) -> None:
        assert template.content.body
        self.deck, self._template, self._body = template.deck, template, template.content.body
        self._arranger = Arranger(self._body.box, self._body.style, template.height)

    def add_cover(self, title: str, byline: str) -> None:
        properties = self.deck.core_properties
        properties.title, properties.author, properties.last_modified_by = title, byline[:MAX_PROPERTY], ""
        layout = self._template.cover
        page = self._new_page(layout, title)
        if layout.body:  # Left empty, it invites the speaker's name, and does not show in the talk.
            _fill_to_fit(page, layout.body, byline)
        _remove_placeholders(page, but=[layout.title, layout.body])

    def add(self, slide: SlideContent, image: bytes | None) -> None:
        bullets = [replace(each, text=text) for each in slide.bullets if (text := one_line(each.text))]
        illustration = None
        if slide.figure and image:
            width, height = (pixels * 72 / DPI for pixels in Image.open(io.BytesIO(image)).size)
            illustration = Illustration(width, height, short_caption(slide.figure))
        for number, plan in enumerate(self._arranger.pages(bullets, illustration)):
            page = self._new_page(self._template.content, one_line(slide.title) + CONTINUED * (number > 0))
            if plan.text:
                _fill(page, self._body, [bullet.text for bullet in plan.bullets], plan.text)
            if plan.picture and slide.figure and image:
                self._add_picture(page, plan.picture, slide.figure, image)
            _remove_placeholders(page, but=[self._template.content.title, self._body if plan.text else None])
            self._add_footers(page)
            notes = _notes(slide, plan, is_missing=image is None and number == 0)
            page.notes_slide.notes_text_frame.text = "\n".join(map(one_line, notes)).strip()

    def _new_page(self, layout: Layout, title: str) -> Any:
        page = self.deck.slides.add_slide(layout.source)
        _fill_to_fit(page, layout.title, title)
        return page

    def _add_picture(self, page: Any, place: Picture, figure: Figure, image: bytes) -> None:
        picture = page.shapes.add_picture(io.BytesIO(image), *_lengths(place.box))
        picture.name = one_line(figure.name)
        picture.element.nvPicPr.cNvPr.set("descr", one_line(figure.caption) or picture.name)
        caption = page.shapes.add_textbox(*_lengths(place.caption.box))
        caption.name, caption.text_frame.word_wrap = "Caption", True
        paragraph = caption.text_frame.paragraphs[0]
        paragraph.text, paragraph.alignment = short_caption(figure), PP_ALIGN.CENTER
        for run in paragraph.runs:
            run.font.size = Pt(place.caption.size)
            if self._body.fill is not None:  # The default colour may not show on a dark template.
                run.font._element.append(deepcopy(self._body.fill))

    def _add_footers(self, page: Any) -> None:
        """Copy the layout's number and footer to a slide, which shows them only if it has its own copy."""
        for each in page.slide_layout.placeholders:
            kind = each.placeholder_format.type
            text = each.text_frame.text if kind == PP_PLACEHOLDER.FOOTER else ""
            is_footer = text and "footer" not in text.lower()  # Not a prompt, such as "Add a footer".
            has_links = each.element.xpath(".//@r:id | .//@r:embed")  # They would lead nowhere from a slide.
            if (is_footer or kind == PP_PLACEHOLDER.SLIDE_NUMBER) and not has_links:
                copy, tree = deepcopy(each.element), page.element.cSld.spTree
                copy.nvSpPr.cNvPr.id = tree.max_shape_id + 1
                tree.insert_element_before(copy, "p:extLst")


def _fill_to_fit(page: Any, placeholder: Placeholder, text: str) -> None:
    style = placeholder.style.shrunk([text], placeholder.box, least=1) or placeholder.style
    _fill(page, placeholder, [text], Text(placeholder.box, style.size))


def _fill(page: Any, placeholder: Placeholder, paragraphs: Sequence[str], place: Text) -> None:
    """Fill a placeholder, writing only what differs from the layout, so that the master still applies."""
    shape = page.placeholders[placeholder.index]
    shape.text_frame.text = "\n".join(paragraphs)
    if place.box != placeholder.box:
        shape.left, shape.top, shape.width, shape.height = _lengths(place.box)
    if place.size != placeholder.style.size:
        for paragraph in shape.text_frame.paragraphs:
            for run in paragraph.runs:
                run.font.size = Pt(place.size)


def _remove_placeholders(page: Any, but: Iterable[Placeholder | None]) -> None:
    kept = {placeholder.index for placeholder in but if placeholder}
    for shape in list(page.placeholders):
        if shape.placeholder_format.idx not in kept:
            shape.element.getparent().remove(shape.element)


def _notes(slide: SlideContent, page: Arrangement, *, is_missing: bool) -> Iterator[str]:
    for number, bullet in enumerate(page.bullets, 1):
        yield f"{number}. {bullet.source}" + (f": “{bullet.evidence}”" if bullet.evidence else ".")
    if slide.figure and (page.picture or is_missing):
        yield ""
        yield NO_PICTURE * is_missing + slide.figure.caption
    if slide.system and any(not bullet.is_edited for bullet in page.bullets):
        yield ""
        yield f"Drafted by {slide.system}."


def _lengths(box: Box) -> list[Pt]:
    return [Pt(length) for length in astuple(box)]
