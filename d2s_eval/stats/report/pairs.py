"""A question's verdicts in short: how many of each there are, and one table of all its pairs."""

from collections import Counter
from collections.abc import Iterator
from typing import get_args

from d2s_eval.stats.blocks import Block, Paragraph, Table
from d2s_eval.stats.report.measures import measure_of
from d2s_eval.stats.report.needs import needs_cell, needs_summary
from d2s_eval.stats.report.standings import order_of, places
from d2s_eval.stats.report.verdicts import (
    NOT_SHOWN,
    effect_symbol,
    margin_phrase,
    panel_of,
    scope,
)
from d2s_eval.stats.report.wording import (
    UNDEFINED,
    Names,
    listing,
    number,
    p_cell,
    percent,
    source_noun,
    these,
)
from d2s_eval.stats.schema import DIFFERENT, Dimension, Outcome, PairVerdict, deciding_test
from d2s_eval.wording import counted

MOST_PAIRS_IN_VIEW = 28  # With more, what concerns single pairs is left out of a terminal and of LaTeX.


def strongest_first(data: Dimension) -> list[PairVerdict]:
    return sorted(data["verdicts"], key=lambda v: (get_args(Outcome).index(v["outcome"]), places(v, data)))


def tally(data: Dimension) -> str:
    """Count a question's verdicts, and say what would settle more of them."""
    counts = Counter(verdict["outcome"] for verdict in data["verdicts"])
    phrases: dict[Outcome, tuple[str, str]] = {
        "holds": ("holds", "hold"),
        "these_raters": (f"holds for {panel_of(data)}", f"hold for {panel_of(data)}"),
        "equivalent": (
            f"is equivalent within {margin_phrase(data)}",
            f"are equivalent within {margin_phrase(data)}",
        ),
        "these_only": (f"holds on {these(data)}", f"hold on {these(data)}"),
        "not_shown": ("was not shown", "were not shown"),
    }
    parts = (f"{n} {words[n > 1]}" for outcome, words in phrases.items() if (n := counts[outcome]))
    sentences = [f"of {counted(counts.total(), 'pair')}, {listing(parts)}.", needs_summary(data)]
    narrower = sum(map(_differs_in_these_papers, data["verdicts"]))
    if narrower > counts["holds"] + counts["these_raters"]:
        sentences.append(
            f"On new items from the same {counted(data['n_papers'] or 0, 'paper')}, {panel_of(data)} would tell "
            f"{counted(narrower, 'pair')} apart."
        )
    return " ".join(filter(None, sentences))


def _differs_in_these_papers(verdict: PairVerdict) -> bool:
    return (test := verdict["in_these_papers"]) is not None and test["p"] < 0.05


def ordinal_summary(data: Dimension) -> str:
    """Say whether the conclusions survive treating the scores as ordinal. Empty means that none was checked."""
    checked = [
        (v["outcome"] in DIFFERENT, check["agrees"]) for v in data["verdicts"] if (check := v["ordinal"])
    ]
    if not checked:
        return ""
    opening, counts = "When the scores are treated as ordinal", Counter(checked)
    if all(agrees for _, agrees in checked):
        return f"{opening}, no conclusion changes."
    shown = counts[True, True] + counts[True, False]
    parts = (
        [f"{counts[True, True]} of the {counted(shown, 'difference')} can still be shown"] if shown else []
    )
    if more := counts[False, False]:
        parts.append(f"{counted(more, 'other pair' if shown else 'pair')} can be told apart")
    return f"{opening}, {', and '.join(parts)}."


def pairs_blocks(title: str, data: Dimension, name: Names) -> Iterator[Block]:
    """Tabulate every pair, as the one that stands higher minus the other."""
    measure, order = measure_of(data), order_of(data)
    columns = [
        "Pair",
        "Verdict",
        "More needed",
        "Difference",
        "Interval",
        "p",
        effect_symbol(data),
        "Ahead",
        "Ordinal",
    ]
    rows = []
    for verdict in strongest_first(data):
        better, worse = (order[place] for place in places(verdict, data))
        sign, test, outcome = 1 if better == verdict["a"] else -1, deciding_test(verdict), verdict["outcome"]
        effect, check = verdict["effect"] or {"d": None, "superiority": None}, verdict["ordinal"]
        d, above = effect["d"], effect["superiority"]
        label = scope(data, outcome).capitalize() if outcome in DIFFERENT else NOT_SHOWN
        if outcome == "equivalent":
            label = "Equivalent"
        elif outcome == "not_shown" and _differs_in_these_papers(verdict):
            label += ", except within these papers"
        rows.append(
            [
                f"{name(better)} − {name(worse)}",
                f"{label} (stage {verdict['stage']})" if verdict["stage"] else label,
                needs_cell(verdict["needs"], data),
                measure.gap(sign * verdict["estimate"]),
                measure.gap_bounds(sign * test["ci_low"], sign * test["ci_high"]) if test else UNDEFINED,
                p_cell(test["p"] if test else None),
                number(None if d is None else sign * d),
                percent(above if above is None or (sign > 0) != measure.lower_is_better else 1 - above),
                UNDEFINED if check is None else "same" if check["agrees"] else "differs",
            ]
        )
    used = [place for place in range(len(columns)) if any(row[place] != UNDEFINED for row in rows)]
    yield Table(
        f"{title}: every pair's verdict, with differences in {measure.unit.removeprefix('in ')}",
        [columns[place] for place in used],
        [[row[place] for place in used] for row in rows],
        sum(place < columns.index("Difference") for place in used),
    )
    notes = {
        "More needed": f"“More needed” is the raters or {source_noun(data)}s that would probably settle a pair.",
        "Interval": "The interval and p are those of the test behind the verdict, adjusted for all pairs.",
        "d": "d is Cohen's, on the SD of single scores.",
        "h": "h is Cohen's effect size for shares.",
        "Ahead": "“Ahead” is how often the first system is the better on one item, with ties as half.",
        "Ordinal": "“Ordinal” says whether the conclusion is the same when only the scores' order counts.",
    }
    yield Paragraph(" ".join(notes[columns[place]] for place in used if columns[place] in notes))
