"""A report's figures on a phone."""

import pytest

from tests.installation import ROOT

FIGURE = "data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' width='700' height='300'/>"


@pytest.mark.parametrize(("width", "scrolls"), [(360, True), (1280, False)])
def test_a_wide_figure_keeps_its_size_and_says_when_it_scrolls(new_page, width, scrolls):
    page = new_page(viewport={"width": width, "height": 740})
    page.set_content(f'<figure><div class="plot"><img src="{FIGURE}" alt=""></div></figure>')
    for sheet in ("style.css", "pages.css"):
        page.add_style_tag(path=ROOT / "d2s_eval" / "static" / sheet)

    assert page.locator("img").bounding_box()["width"] >= 700
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    cue = page.locator("figure").evaluate("figure => getComputedStyle(figure, '::before').content")
    assert ("Scroll sideways" in cue) == scrolls
