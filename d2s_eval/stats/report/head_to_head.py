"""Preferences, best-and-worst picks and rankings in words."""

from collections.abc import Iterator

from d2s_eval.stats.blocks import Block, Figure, Paragraph, Table
from d2s_eval.stats.report.details import usual_errors_table
from d2s_eval.stats.report.measures import STRENGTH, WINS
from d2s_eval.stats.report.standings import best_first, clustered_intervals, lead, order_of, places
from d2s_eval.stats.report.wording import Names, listing, number, percent, source_noun
from d2s_eval.stats.schema import HeadToHeadDimension, PairRecord
from d2s_eval.wording import counted

NOUNS = {"preference": "choice", "best_worst": "best-and-worst round", "ranking": "ranking"}
SPLIT = {
    "preference": "A tie counts as half a win for each.",
    "best_worst": "The best of a round beats every other output in it, and the worst loses to every other.",
    "ranking": "A ranking counts as one result for each pair in it, and a tie as half a win for each.",
}


def why_no_strengths(data: HeadToHeadDimension, name: Names) -> str:
    """Say why there are no strengths, in a clause. Empty means that there are."""
    groups = [listing(map(name, group)) for group in data["groups"]]
    if data["status"] == "disconnected":
        return (
            f"the comparisons are disconnected, and no system met one outside its group ({'; '.join(groups)})"
        )
    if data["status"] == "ok":
        return ""
    losers = {
        pair[side] for pair in data["pairs"] for side in ("a", "b") if _dropped_outside(pair, side, data)
    }
    unbeaten = [system for group in data["groups"] if not losers & set(group) for system in group]
    others = [system for system in order_of(data) if system not in unbeaten]
    return (
        f"no finite estimate exists, as {listing(map(name, others))} neither won nor tied against "
        f"{listing(map(name, unbeaten))}"
    )


def _dropped_outside(pair: PairRecord, side: str, data: HeadToHeadDimension) -> bool:
    """Say whether this side of a pair lost to the other, across two groups."""
    is_across = not any(pair["a"] in group and pair["b"] in group for group in data["groups"])
    return is_across and bool(pair["losses"] if side == "a" else pair["wins"])


def head_to_head_blocks(slug: str, title: str, data: HeadToHeadDimension, name: Names) -> Iterator[Block]:
    has_strengths, is_ranking = data["status"] == "ok", data["type"] == "ranking"
    has_extremes = data["type"] != "preference"
    rows = []
    for standing, record in zip(data["standings"], best_first(data["by_system"], data), strict=True):
        strength = [number(standing["estimate"]), STRENGTH.bounds(standing["ci_low"], standing["ci_high"])]
        rows.append(
            [
                name(standing["system"]),
                *(strength if has_strengths else []),
                WINS.value(standing["raw"]),
                *(f"{n:,}" for n in (record["wins"], record["ties"], record["losses"])),
                *([number(record["best_worst"], 1)] if has_extremes else []),
                *([number(record["mean_rank"])] if is_ranking else []),
            ]
        )
    header = ["System", *(["Strength", "95% CI"] if has_strengths else []), "Won", "Wins", "Ties", "Losses"]
    header += [*(["Best–worst"] if has_extremes else []), *(["Mean rank"] if is_ranking else [])]
    yield Table(
        f"{title}: standings, from all {counted(data['n_ratings'], NOUNS[data['type']])}", header, rows
    )
    if has_strengths:
        text = (
            "Strengths are Bradley–Terry log odds that sum to zero, and allow for the rivals that a system met; a "
            f"gap of 0.4 is about 60 wins in 100. {clustered_intervals(data)}"
        )
    else:
        text = (
            f"There are no Bradley–Terry strengths: {why_no_strengths(data, name)}. Each pair is judged on its own "
            "meetings alone, and the order of two systems that no chain of wins links means nothing."
        )
    unadjusted = "The share won does not allow for rivals."
    if has_extremes:
        unadjusted = (
            "The best–worst score is the percentage of its rounds in which a system was best, less that in which "
            "it was worst. Neither it nor the share won allows for rivals."
        )
    yield Paragraph(f"{text} {SPLIT[data['type']]} {unadjusted}")
    yield Figure(
        f"{slug}-wins",
        f"{title}: each system's wins, ties and losses, in the order of the standings.",
        "Stacked bars of wins, ties and losses. The table of standings gives the same numbers.",
    )
    yield _records(title, data, name)


def _records(title: str, data: HeadToHeadDimension, name: Names) -> Table:
    rows, order = [], order_of(data)
    for pair in sorted(data["pairs"], key=lambda pair: places(pair, data)):
        wins, ties, losses = (pair["wins"], pair["ties"], pair["losses"])[:: lead(pair, data)]
        if met := wins + ties + losses:
            versus = " against ".join(name(order[place]) for place in places(pair, data))
            rows.append([versus, f"{wins:,}", f"{ties:,}", f"{losses:,}", percent((wins + ties / 2) / met)])
    return Table(
        f"{title}: head to head, for the pairs that met", ["Pair", "Wins", "Ties", "Losses", "Won"], rows
    )


def head_to_head_details(title: str, data: HeadToHeadDimension, name: Names) -> Iterator[Block]:
    if counts := data["by_strength"]:
        yield Table(
            f"{title}: wins by strength of preference, which the model does not weigh",
            ["System", *(row["strength"] for row in counts)],
            [[name(s), *(f"{row['wins'].get(s, 0):,}" for row in counts)] for s in order_of(data)],
        )
    if data["status"] == "ok":
        systems = [
            (name(r["system"]), r["strength"]) for r in best_first(data["by_system"], data) if r["strength"]
        ]
        pairs = [(name.pair(pair), pair["strength"]) for pair in data["pairs"] if pair["strength"]]
        yield usual_errors_table(f"{title}: strengths", "System", systems, data)
        yield usual_errors_table(f"{title}: differences in strength", "Pair", pairs, data)
    yield Paragraph(
        f"Model: P(a beats b) = 1 / (1 + exp(strength of b − strength of a)). {SPLIT[data['type']]}"
    )


def head_to_head_methods(data: HeadToHeadDimension, name: Names) -> Iterator[str]:
    yield SPLIT[data["type"]]
    errors = f"standard errors clustered by rater and by {source_noun(data)}"
    if data["status"] == "ok":
        yield f"We fitted a Bradley–Terry model, with log strengths that sum to zero and {errors}."
    else:
        yield (
            f"We fitted no Bradley–Terry model, since {why_no_strengths(data, name)}; we compared each pair by its "
            f"share of wins, with {errors}."
        )
