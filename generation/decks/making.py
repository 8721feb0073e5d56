"""Making a whole deck from a paper, with no editing. Only a worker or a command may use this module."""

from collections.abc import Iterable, Mapping

from d2s_eval.engine.presenting.illustrating import choose_figures
from d2s_eval.engine.presenting.slides import SlideContent, Written
from d2s_eval.readers.documents import Paper
from generation.models import SystemVersion


def illustrated(
    paper: Paper, drafts: Iterable[tuple[int, Written]], images: Mapping[str, bytes], version: SystemVersion
) -> list[SlideContent]:
    """Put drafts in the order of their places, and give each its figure."""
    written = [draft for _, draft in sorted(drafts, key=lambda each: each[0])]
    return [
        SlideContent(each.title, each.bullets, figure, str(version))
        for each, figure in zip(written, choose_figures(paper, written, images), strict=True)
    ]
