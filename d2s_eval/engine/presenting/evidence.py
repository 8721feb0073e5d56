"""The sentence of the paper behind each bullet."""

from collections.abc import Sequence

from d2s_eval.engine.evidence import find_evidence
from d2s_eval.engine.lines import without_bullets
from d2s_eval.engine.presenting.slides import MAX_BULLET, MAX_BULLETS, Bullet, one_line
from d2s_eval.engine.systems import Draft
from d2s_eval.readers.documents import Paper
from d2s_eval.readers.sentences import split_sentences


def bullets_of(draft: Draft, paper: Paper) -> tuple[Bullet, ...]:
    """Turn a draft into bullets, with the system's own evidence or else the paper's closest sentences."""
    lines = [
        one_line(line)[:MAX_BULLET] for line in _without_numbering(without_bullets(draft.text.splitlines()))
    ]
    given = draft.provenance.get("evidence", [])
    if len(given) == len(lines):
        bullets = [
            Bullet(line, each["text"], each["heading"]) for line, each in zip(lines, given, strict=True)
        ]
    else:
        bullets = with_closest_sentences(lines, paper)
    return tuple({bullet.text: bullet for bullet in bullets if bullet.text}.values())[:MAX_BULLETS]


def _without_numbering(lines: list[str]) -> list[str]:
    """Drop the numbers of a list that counts from 1, since a deck draws bullets. Any other number is content."""
    is_counted = all(line.startswith((f"{at}. ", f"{at}) ")) for at, line in enumerate(lines, 1))
    return [line.partition(" ")[2] for line in lines] if is_counted and len(lines) > 1 else lines


def with_closest_sentences(lines: Sequence[str], paper: Paper) -> list[Bullet]:
    headings = {figure.caption: "a caption" for figure in paper.figures}
    headings |= dict.fromkeys(split_sentences(paper.abstract), "Abstract")
    headings |= {sentence: section.heading for section in paper.sections for sentence in section.sentences}
    return [
        Bullet(line, found[0].text, headings[found[0].text], is_closest=True) if found else Bullet(line)
        for line, found in zip(lines, find_evidence(paper, lines, None, count=1), strict=True)
    ]
