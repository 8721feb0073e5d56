"""What opens the overview where a verdict could not be reached as usual: why, and what to do."""

from collections.abc import Iterator
from typing import Literal

from d2s_eval.stats.blocks import Notice
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.report.head_to_head import why_no_strengths
from d2s_eval.stats.report.measures import with_standings
from d2s_eval.stats.report.verdicts import NO_MODEL
from d2s_eval.stats.report.wording import Names, listing, source_noun
from d2s_eval.stats.schema import HeadToHeadDimension, RatingsResult
from d2s_eval.wording import counted

MOST_PAIRS_NAMED = 3
_CHECK_FOR_COPIES = "Check that no rater's scores were copied from another's, and add raters."
# Each reason for an untested pair has a cause and a remedy. {source} is "paper" or "item".
UNTESTED = {
    "too_few_raters": ("each system needs at least 3 raters", "Add raters."),
    "too_few_sources": ("a pair needs ratings on at least 3 {source}s", "Have more {source}s rated."),
    "never_met": ("the two never met", "Have them compared with each other."),
    "no_variation": ("every comparison was a tie", "Check that the systems' outputs differ."),
    "contradicted": (
        "the items that the two share put them in one order, and all the ratings in the other",
        "Have both rated on the same items.",
    ),
    "skipped": (NO_MODEL["skipped"], "Analyse again with it."),
    "too_few_ratings": (NO_MODEL["too_few_ratings"], "Collect more ratings."),
    "skipped_zero_error_variance": (NO_MODEL["skipped_zero_error_variance"], _CHECK_FOR_COPIES),
    "no_error_among_raters": (NO_MODEL["no_error_among_raters"], "Add raters."),
    "failed": (NO_MODEL["failed"], _CHECK_FOR_COPIES),
}


def notices(result: RatingsResult, name: Names) -> Iterator[Notice]:
    if len(result["systems"]) == 1:
        yield Notice(
            "Only one system was rated, so there is no verdict. Have another rated on the same items."
        )
    for title, data in result["dimensions"].items():
        if data["type"] == "preference" or data["type"] == "best_worst" or data["type"] == "ranking":
            yield from _no_strengths(title, data, name)
    yield from _independent_items(result, name)
    if pairs := _pairs_with(result, name, "independent_raters", True):
        yield Notice(
            f"No rater judged both systems of {pairs}. A gap between systems could then be a gap between harsh and "
            "lenient raters, which no adjustment can remove, so the verdicts are fair only if raters were assigned "
            "to systems at random. For a safer comparison, have each rater judge both."
        )
    if result["n_items"] == 1 and len(result["systems"]) > 1:
        yield Notice(
            "There is one item, so nothing can be said about new items. That takes ratings of at least 3, each "
            "given with its item."
        )
    source = source_noun(result)
    for reason, (cause, remedy) in UNTESTED.items():
        if reason == "too_few_sources" and result["n_items"] == 1:
            continue
        if pairs := _pairs_with(result, name, "untested", reason):
            opening = f"No verdict about new raters and new {source}s could be reached for {pairs}"
            if reason == "too_few_raters" and result["n_raters"] < FEWEST_TO_GENERALISE:
                panel = "this rater" if result["n_raters"] == 1 else "these raters"
                opening = f"The verdicts are for {panel} only. {opening}"
            yield Notice(f"{opening}: {cause.format(source=source)}. {remedy.format(source=source)}")


def _no_strengths(title: str, data: HeadToHeadDimension, name: Names) -> Iterator[Notice]:
    if cause := why_no_strengths(data, name):
        remedy = (
            "Have systems of different groups compared; until then, their order means nothing."
            if data["status"] == "disconnected"
            else "More comparisons may give one."
        )
        yield Notice(
            f"There are no Bradley–Terry strengths for {title}: {cause}. {remedy} The standings give shares of "
            "wins instead, and each pair is judged on its own meetings."
        )


def _independent_items(result: RatingsResult, name: Names) -> Iterator[Notice]:
    pairs = _pairs_with(result, name, "independent_items", True)
    if not pairs:
        return
    caveat = (
        "as independent items, which is fair only if each system's items are a random draw from one pool."
    )
    if any(verdict["n_items"] for data in result["dimensions"].values() for verdict in data["verdicts"]):
        yield Notice(
            f"Few or no items are shared by {pairs}. They are compared on all their ratings, {caveat} "
            "For a safer comparison, have them rated on the same items."
        )
    else:
        yield Notice(f"{_why_no_item_is_shared(result)} Here the systems are compared {caveat}")


def _why_no_item_is_shared(result: RatingsResult) -> str:
    early = "Too few raters have finished for any item to have been judged for two systems."
    misnamed = (
        "item column may name each output, rather than the input that it was written for. If so, give all the "
        "outputs for one input the same item, and analyse again."
    )
    if "trial" in result and "reading" not in result:  # A study that was run here names its items rightly.
        return f"{early} Look again when more have."
    if result["n_raters"] < max(FEWEST_TO_GENERALISE, len(result["systems"])):
        return f"{early} If no more are to come, the {misnamed}"
    return f"No item is shared by two systems. The {misnamed}"


def _pairs_with(
    result: RatingsResult,
    name: Names,
    field: Literal["untested", "independent_items", "independent_raters"],
    value: str | bool,
) -> str:
    """Name the pairs, and the dimensions, whose verdicts have this value. Empty means none."""
    verdicts = [(title, v) for title, data in result["dimensions"].items() for v in data["verdicts"]]
    found = [(title, (v["a"], v["b"])) for title, v in verdicts if v[field] == value]
    if not found:
        return ""
    titles, pairs = (list(dict.fromkeys(column)) for column in zip(*found, strict=True))
    total = len({(v["a"], v["b"]) for _, v in verdicts})
    if len(pairs) == total > 1:
        text = "any pair"
    elif len(pairs) <= MOST_PAIRS_NAMED:
        text = "; ".join(f"{name(a)} and {name(b)}" for a, b in pairs)
    else:
        text = f"{len(pairs)} of the {counted(total, 'pair')}"
    return text if len(titles) == len(with_standings(result)) else f"{text} (on {listing(titles)})"
