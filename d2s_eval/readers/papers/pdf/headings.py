"""Choosing the headings among the candidates, by their numbers, their looks and the PDF's bookmarks."""

from collections import Counter

from d2s_eval.readers.papers.numbering import APPENDIX, ASIDES, MAIN, REFERENCES, is_named
from d2s_eval.readers.papers.pdf.candidates import Candidate, find_candidates, plain
from d2s_eval.readers.papers.pdf.geometry import Line
from d2s_eval.readers.papers.pdf.layout import Layout
from d2s_eval.readers.papers.pdf.sequences import longest_outline


def find_headings(
    lines: list[Line], prose: set[Line], layout: Layout, bookmarks: set[str]
) -> list[Candidate]:
    """Find the headings. `lines` are in reading order, and `bookmarks` have been through `plain`."""
    candidates = list(find_candidates(lines, prose, layout, bookmarks))
    numbered = _numbered(candidates, layout, bookmarks)
    sure = numbered + [
        each
        for each in candidates
        if not each.rest
        and each not in numbered
        and ((_is_text_size(each, layout) and _is_familiar(each)) or plain(each.text) in bookmarks)
        and not (numbered and each.number[:1].isdigit())
    ]
    others = [each for each in candidates if each not in sure and _could_be_unnumbered(each, bool(numbered))]
    looks = {each.look for each in sure}
    if not numbered:
        counts = Counter(each.look for each in others)
        looks |= {look for look, count in counts.items() if count > 1 or look.size > 1.05 * layout.body.size}
    found = {*sure, *(each for each in others if each.look in looks)}
    return [each for each in candidates if each in found]


def _numbered(candidates: list[Candidate], layout: Layout, bookmarks: set[str]) -> list[Candidate]:
    def weight(each: Candidate) -> float:
        marked = plain(each.text) in bookmarks or is_named(MAIN, each.text)
        return (
            1
            + marked
            + each.leads_text
            + 2 * (each.look.size > 1.05 * layout.body.size or each.look.capitals)
        )

    numbered = [each for each in candidates if each.number and _is_text_size(each, layout)]
    # A section with a well-known name shows how sections are set, and a numbered list is set otherwise.
    model = next((each for each in numbered if each.number.isdigit() and is_named(MAIN, each.text)), None)
    numbered = [
        each for each in numbered if not (model and each.number.isdigit() and _is_lesser(each, model))
    ]
    outline = [numbered[i] for i in longest_outline([(each.number, weight(each)) for each in numbered])]
    # Nor is a list the outline of a paper whose sections have no numbers.
    unnumbered = sum(is_named(MAIN, each.text) and not (each.number or each.rest) for each in candidates)
    if unnumbered > 2 and not any(is_named(MAIN, each.text) for each in outline):
        return []
    return outline if len(outline) > 1 else []


def _is_lesser(candidate: Candidate, model: Candidate) -> bool:
    look = candidate.look
    return (
        look.size < 0.93 * model.look.size
        or look.bold < model.look.bold
        or bool(candidate.rest and not model.rest)
    )


def _is_text_size(candidate: Candidate, layout: Layout) -> bool:
    """Tell whether a candidate is too large to be part of a footnote or a sidebar."""
    return candidate.look.size > (0.78 if candidate.look.capitals else 0.88) * layout.body.size


def _is_familiar(candidate: Candidate) -> bool:
    text = candidate.text
    ending = is_named(REFERENCES, text) or is_named(ASIDES, text) or bool(APPENDIX.match(text))
    return ending or (is_named(MAIN, text) and candidate.leads_text and not text.endswith((".", ":")))


def _could_be_unnumbered(candidate: Candidate, paper_is_numbered: bool) -> bool:
    text = candidate.text
    numbered = candidate.number and (paper_is_numbered or candidate.number[0].isdigit())
    return candidate.leads_text and not (
        numbered or candidate.rest or text.endswith((".", ":")) or text[0].islower()
    )
