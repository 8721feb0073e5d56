"""Which pages of a round's pictures a rater has seen, and for how long.

The viewer keeps one field for each output. It lists the seconds that each page was on screen, with 0 for one unseen.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from annotation.rating.blinding import Panel
from annotation.rating.models import PageView
from d2s_eval.storage.inserting import insert_rows

SECONDS = re.compile(r"[0-9]{1,5}(\.[0-9])?")
LEAST_SECONDS = 1  # A round that took less than this for each of its pages is flagged for speeding.

PageTimes = Mapping[int, Sequence[float]]  # By the output's position.


def seconds_on_pages(panel: Panel, entered: Mapping[str, str]) -> list[float]:
    """Read an output's field. If it is not a time for each page, no page counts as seen."""
    times = entered.get(panel.seen_field, "").split(",")
    is_whole = len(times) == len(panel.pages) and all(map(SECONDS.fullmatch, times))
    return list(map(float, times)) if is_whole else [0] * len(panel.pages)


def seen_for(panels: Iterable[Panel], seconds: float) -> dict[str, str]:
    """Fill in the fields of a simulated rater, who looked at every page for so long."""
    return {each.seen_field: ",".join([f"{seconds:.1f}"] * len(each.pages)) for each in panels if each.pages}


def store_page_views(submission: int, slots: Mapping[int, int], times: PageTimes) -> None:
    rows = [
        (submission, slots[position], page, seconds)
        for position, own in times.items()
        for page, seconds in enumerate(own, start=1)
    ]
    insert_rows(PageView, ("submission_id", "slot_id", "page", "seconds"), rows)
