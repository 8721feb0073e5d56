"""Which of raters and items is the limit, and how many more would settle a pair, in words."""

from collections.abc import Sequence

from d2s_eval.stats.limits import MOST_GROWTH
from d2s_eval.stats.report.wording import UNDEFINED, source_noun
from d2s_eval.stats.schema import Dimension, Needs, PairVerdict, Sources
from d2s_eval.wording import counted


def more_phrase(needs: Needs, data: Sources) -> str:
    """List what is needed, as in "4 more raters and 20 more items". Empty means that no study within reach would do."""
    counts = {"rater": needs["more_raters"], source_noun(data): needs["more_sources"]}
    return " and ".join(counted(count, f"more {noun}") for noun, count in counts.items() if count)


def needs_cell(needs: Needs | None, data: Sources) -> str:
    if not needs:
        return UNDEFINED
    if needs["more_sources"] is None:
        return f"over {MOST_GROWTH} times the study"
    more = more_phrase(needs, data).replace(" more", "")
    return f"at least {more}" if needs["is_minimum"] else more


def needs_sentence(needs: Needs, data: Dimension) -> str:
    if needs["more_sources"] is None:
        return f"A gap this small would not be settled by {MOST_GROWTH} times the raters and {source_noun(data)}s."
    if needs["is_minimum"]:
        return f"{_limit(needs, data)}: it takes at least {more_phrase(needs, data)} even to test it, and likely more."
    return (
        f"{_limit(needs, data)}: about {more_phrase(needs, data)} would probably settle it{_as_what(data)}."
    )


def needs_summary(data: Dimension) -> str:
    """Say what limits a question, from the middle one of the pairs that were shown in part, or else of those open."""
    nearest: Sequence[PairVerdict] = [v for v in data["verdicts"] if v["needs"]]
    shown = [v for v in nearest if v["outcome"] != "not_shown"]
    found = [needs for verdict in shown or nearest if (needs := verdict["needs"])]
    if not found:
        return ""
    sources = data["n_papers"] or data["n_items"]

    def growth(needs: Needs) -> float:
        if needs["more_raters"] is None or needs["more_sources"] is None:
            return MOST_GROWTH**2
        return (1 + needs["more_raters"] / data["n_raters_total"]) * (1 + needs["more_sources"] / sources)

    middle = sorted(found, key=growth)[(len(found) - 1) // 2]
    if len(data["verdicts"]) == 1 or middle["is_minimum"]:
        return needs_sentence(middle, data)
    if len(found) == 1:
        pairs = "the one that holds in part" if shown else "the open pair"
    else:
        pairs = f"half of the {len(found)} {'that hold in part' if shown else 'open pairs'}"
    if middle["more_sources"] is None:
        return f"Even {MOST_GROWTH} times the study would not settle {pairs}."
    return f"{_limit(middle, data)}: about {more_phrase(middle, data)} would settle {pairs}{_as_what(data)}."


def _as_what(data: Dimension) -> str:
    return ", as different or as equivalent" if data["difference"] else ""


def _limit(needs: Needs, data: Sources) -> str:
    sources = f"{source_noun(data)}s"
    short = {
        "raters": "Raters are",
        "items": f"{sources.capitalize()} are",
        "both": f"Raters and {sources} are both",
    }
    return f"{short[needs['limit']]} the limit"
