"""Bringing together changes to one slide that were made apart: in two tabs, or by a person and a system."""

from collections.abc import Collection, Sequence

from d2s_eval.engine.presenting.slides import Bullet

TITLES_JOIN = " / "


def merge_lines(seen: Sequence[str], mine: Sequence[str], stored: Sequence[str]) -> list[str]:
    """Apply my edits of the lines that I had seen to the lines that are stored now.

    A line that both of us rewrote stays in both versions.
    """
    is_reordered = [line for line in mine if line in seen] != [line for line in seen if line in mine]
    leading, following = (mine, stored) if is_reordered else (stored, mine)
    merged = list(leading)
    for at, line in enumerate(following):
        if line not in merged and line not in seen:
            merged.insert(_place_in(merged, following[:at], following[at + 1 :]), line)
    return [line for line in merged if line not in seen or (line in mine and line in stored)]


def _place_in(lines: list[str], before: Sequence[str], after: Sequence[str]) -> int:
    """Find where a line goes: after the one that it followed or, if that is gone, before the next."""
    if not before:
        return 0
    if before[-1] in lines:
        return lines.index(before[-1]) + 1
    return next((lines.index(line) for line in after if line in lines), len(lines))


def merge_titles(seen: str, mine: str, stored: str) -> str:
    """Keep both titles where both were rewritten. Rewriting mine again then changes only my part of the pair."""
    if stored in (seen, mine):
        return mine
    parts = (list(filter(None, title.split(TITLES_JOIN))) for title in (seen, mine, stored))
    return TITLES_JOIN.join(merge_lines(*parts))


def merge_draft(bullets: Sequence[Bullet], draft: Sequence[Bullet], dropped: Collection[str]) -> list[Bullet]:
    """Merge in a new draft. It replaces only untouched bullets, and restores none that was edited or deleted."""
    drafted = {bullet.text for bullet in draft}
    kept = [bullet for bullet in bullets if bullet.is_edited or bullet.text in drafted]
    known = {*dropped, *(bullet.text for bullet in kept)}
    return kept + [bullet for bullet in draft if bullet.text not in known]
