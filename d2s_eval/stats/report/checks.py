"""The sections on rankings, on reliability and bias, and on agreement about labels."""

from collections.abc import Iterator
from math import inf
from typing import cast

from d2s_eval.stats.blocks import Block, Figure, Heading, Paragraph, Quote, Section, Table
from d2s_eval.stats.report.measures import STRENGTH, WINS, has_only_scores, measure_of, scored
from d2s_eval.stats.report.subsets import has_subsets
from d2s_eval.stats.report.verdicts import short_verdict
from d2s_eval.stats.report.wording import (
    UNDEFINED,
    Names,
    capitalized,
    fraction,
    interval,
    listing,
    number,
    p_cell,
    percent,
)
from d2s_eval.stats.schema import Alpha, Change, Claim, LabelsResult, Rankings, RatingsResult
from d2s_eval.wording import counted

RANKING_LIMITS = {
    "no_finite_strengths": "There are no Bradley–Terry strengths: some systems never lost to, or never met, "
    "the others.",
    "too_few_for_intervals": "The strengths have no intervals: those take at least 3 raters and 3 papers (or "
    "items) for each system.",
    "ok": "Strengths are log odds that sum to zero. Their intervals allow for the same raters and papers (or "
    "items) recurring.",
}
NO_POSITION_TEST = {"confounded": "Position did not vary", "too_few_ratings": "Too little variation"}


def rankings_section(rankings: Rankings, name: Names) -> Section:
    systems = sorted(rankings["systems"], key=lambda row: (row["mean_rank"] or inf, -(row["strength"] or 0)))
    order, wins = [row["system"] for row in systems], rankings["wins"]
    sizes = sorted({row["size"] for row in rankings["by_round_size"]})
    intro = f"{counted(rankings['n_raters'], 'rater')} ranked {counted(rankings['n_rounds'], 'round')}."
    if sizes != [len(order)]:
        intro += (
            f" Rounds showed {listing(map(str, sizes))} of the {len(order)} systems, so the mean rank is "
            "the one to expect against all the others, from the head-to-head results; it needs every pair to "
            "have met. First places depend on the rivals that a system met; mean ranks and strengths allow "
            "for those."
        )

    def record(a: str, b: str) -> str:
        met = wins[a][b] + wins[b][a]
        return f"{percent(wins[a][b] / met)} of {met:,.0f}" if met else UNDEFINED

    blocks: list[Block] = [
        Paragraph(f"{intro} {RANKING_LIMITS[rankings['status']]}"),
        Figure(
            "ranks",
            "How often each system was ranked first, and its Bradley–Terry strength with a 95% interval.",
            "First places and strengths of each system. The table of rankings gives the same numbers.",
        ),
        Table(
            "Rankings (1 is best)",
            ["System", "Rounds", "Mean rank", "First", "First by chance", "Strength", "95% CI"],
            [
                [
                    name(row["system"]),
                    f"{row['n_rounds']:,}",
                    number(row["mean_rank"]),
                    percent(row["first_share"]),
                    percent(row["first_share_by_chance"]),
                    number(row["strength"]),
                    interval(row["ci_low"], row["ci_high"]),
                ]
                for row in systems
            ],
        ),
        Table(
            "Share of rounds in which the row's system was ranked above the column's",
            ["System", *map(name, order)],
            [[name(a), *(record(a, b) for b in order)] for a in order],
        ),
    ]
    if len(sizes) > 1:
        rows = [
            [
                name(row["system"]),
                str(row["size"]),
                f"{row['n_rounds']:,}",
                number(row["mean_rank"]),
                percent(row["first_share"]),
            ]
            for row in rankings["by_round_size"]
        ]
        header = ["System", "Systems shown", "Rounds", "Mean rank", "First"]
        blocks.append(Table("Rankings by size of round", header, rows))
    return Section("rankings", "Rankings", blocks)


def checks_section(result: RatingsResult, name: Names) -> Section:
    blocks = [
        *_agreement(result),
        *_repeats(result),
        *_position(result),
        *_correlations(result),
        *_exclusions(result, name),
    ]
    return Section("reliability", "Reliability and bias", blocks)


def alpha_phrase(alpha: Alpha) -> str:
    phrase = f"α = {fraction(alpha['alpha'])}"
    return phrase if alpha["ci_low"] is None else f"{phrase}, 95% CI {_alpha_interval(alpha)}"


def _alpha_interval(alpha: Alpha) -> str:
    return (
        UNDEFINED
        if alpha["ci_low"] is None
        else f"[{fraction(alpha['ci_low'])}, {fraction(alpha['ci_high'])}]"
    )


def _agreement(result: RatingsResult) -> Iterator[Block]:
    alphas = [
        (capitalized(title), data["krippendorff"], data.get("same_answer"))
        for title, data in result["dimensions"].items()
    ]
    alphas += [
        (capitalized(t), alpha, None)
        for t, data in scored(result).items()
        if (alpha := data["krippendorff_interval"])
    ]
    measured = [row for row in alphas if row[1]["alpha"] is not None]
    levels = {alpha["level"] for _, alpha, _ in measured}
    rows = [
        [title, f"{alpha['n_units']:,}", fraction(alpha["alpha"]), _alpha_interval(alpha)]
        for title, alpha, _ in measured
    ]
    header = [
        "Dimension",
        "Outputs rated twice or more" if has_only_scores(result) else "Judged twice or more",
        "α",
        "95% CI",
    ]
    level = f"{next(iter(levels))} " if len(levels) == 1 else ""
    if "nominal" in levels:
        header.append("Same answer")
        rows = [
            [*row, percent(cast(float | None, same))]
            for row, (_, _, same) in zip(rows, measured, strict=True)
        ]
    if len(levels) > 1:
        rows = [
            [f"{row[0]} ({alpha['level']})", *row[1:]]
            for row, (_, alpha, _) in zip(rows, measured, strict=True)
        ]
    if rows:
        yield Table(
            f"Agreement between raters: Krippendorff's {level}α (0 is chance, 1 is perfect)", header, rows
        )
        if has_subsets(result):
            yield Paragraph("Raters saw an output beside different rivals, which can lower their agreement.")
    for title, data in result["dimensions"].items():
        if (alpha := data["krippendorff"])["alpha"] is None:
            reason = "the scores do not vary" if alpha["n_units"] else "no output was rated twice"
            if alpha["level"] == "nominal":
                reason = (
                    "the answers do not vary" if alpha["n_units"] else "no two raters were asked the same"
                )
            yield Paragraph(
                f"{capitalized(title)}: agreement between raters cannot be measured, because {reason}."
            )


def _repeats(result: RatingsResult) -> Iterator[Block]:
    rows = [
        [
            capitalized(title),
            f"{repeats['n_outputs']:,}",
            percent(repeats["same"]),
            number(repeats["mean_gap"]),
        ]
        for title, data in scored(result).items()
        if (repeats := data["repeats"])
    ]
    if rows:
        header = ["Dimension", "Repeated", "Same score", "Mean gap"]
        yield Table(
            "Raters' agreement with themselves, on the outputs that they scored more than once", header, rows
        )


def _position(result: RatingsResult) -> Iterator[Block]:
    slopes, advantages = [], []
    for title, data in result["dimensions"].items():
        if not (effect := data["position"]) or len(effect["means"]) < 2:  # Or rounds showed one output.
            continue
        measure, title = measure_of(data), capitalized(title)
        is_head_to_head = measure in (STRENGTH, WINS)
        cells = [NO_POSITION_TEST.get(effect["status"], ""), UNDEFINED, UNDEFINED]
        if effect["status"] == "ok":
            low, high, p = effect["ci_low"], effect["ci_high"], p_cell(effect["p"])
            cells = [measure.gap(effect["estimate"]), measure.gap_bounds(low, high), p]
            if is_head_to_head:
                cells = [
                    WINS.value(0.5 + effect["estimate"]),
                    WINS.bounds(max(0, 0.5 + low), min(1, 0.5 + high)),
                    p,
                ]
        if is_head_to_head:
            if effect["status"] == "confounded":
                cells[0] = "Order was tied to system"
            advantages.append([title, WINS.value(effect["means"][0]["mean"]), *cells])
        else:
            slopes.append(
                [title if title in map(capitalized, scored(result)) else f"{title} ({measure.unit})", *cells]
            )
    if slopes:
        caption = "Effect of position: the change in score for each place further down a round"
        yield Table(caption, ["Dimension", "Points a place", "95% CI", "p"], slopes)
    if advantages:
        caption = "Effect of position: the share of wins for the output shown earlier (50% is no effect)"
        yield Table(caption, ["Dimension", "Observed", "Between equal systems", "95% CI", "p"], advantages)


def _correlations(result: RatingsResult) -> Iterator[Block]:
    rows = [
        [f"{capitalized(row['a'])} and {row['b']}", f"{row['n']:,}", fraction(row["rho"])]
        for row in result["correlations"]
    ]
    if rows:
        yield Table(
            "Correlations between dimensions", ["Dimensions", "Pairs of scores", "Spearman's ρ"], rows
        )


def _exclusions(result: RatingsResult, name: Names) -> Iterator[Block]:
    raters, changes = result["exclusions"]["raters"], result["exclusions"]["changes"]
    if not raters:
        return
    effect = f"changes {counted(len(changes), 'verdict')}" if changes else "changes no verdict"
    yield Heading("Excluded raters")
    yield Paragraph(f"Excluded: {listing(raters)}. Putting their ratings back {effect}.")
    if changes:
        rows = [
            [
                capitalized(change["dimension"]),
                f"{name(change['a'])} and {name(change['b'])}",
                *(_claim(change, claim, result, name) for claim in (change["without"], change["with"])),
            ]
            for change in changes
        ]
        yield Table("Verdicts that change", ["Dimension", "Pair", "Without them", "With them"], rows, 4)


def _claim(change: Change, claim: Claim, result: RatingsResult, name: Names) -> str:
    data = result["dimensions"][change["dimension"]]
    measure = measure_of(data)
    better = change["a"] if (claim["higher"] == change["a"]) != measure.lower_is_better else change["b"]
    return short_verdict(claim["outcome"], name(better), measure, data)


def labels_section(result: LabelsResult) -> Section:
    fleiss, alpha = result["fleiss"], result["krippendorff"]
    size = (
        f"{counted(result['n_annotators'], 'annotator')} gave {counted(result['n_labels'], 'label')} to "
        f"{counted(result['n_items'], 'item')}."
    )
    blocks: list[Block] = [Paragraph(size)]
    if alpha["alpha"] is None:
        reason = "the labels do not vary" if alpha["n_units"] else "no item was labelled twice"
        blocks.append(Paragraph(f"Agreement cannot be measured, because {reason}."))
    else:
        kappa = "undefined, as the labels do not vary"
        if fleiss["kappa"] is not None:
            kappa = f"κ = {fraction(fleiss['kappa'], 3)}, z = {number(fleiss['z'])}"
        text = (
            f"{size} Krippendorff's nominal alpha on the {counted(alpha['n_units'], 'item')} with two or more "
            f"labels was {alpha_phrase(alpha)}. Fleiss' kappa on the {counted(fleiss['n_items'], 'item')} with "
            f"{fleiss['labels_per_item']} labels was {kappa}."
        )
        rows = [
            ["Fleiss' κ", f"{fleiss['n_items']:,}", fraction(fleiss["kappa"], 3), UNDEFINED],
            [
                "Krippendorff's α",
                f"{alpha['n_units']:,}",
                fraction(alpha["alpha"], 3),
                _alpha_interval(alpha),
            ],
        ]
        caption = "Agreement (0 is chance, 1 is perfect)"
        blocks += [Table(caption, ["Measure", "Items", "Value", "95% CI"], rows), Quote("Results", text)]
    if (pairwise := result["pairwise"])["n_pairs"]:
        rows = [
            [f"{p['a']} and {p['b']}", f"{p['n_items']:,}", percent(p["agreement"])]
            for p in pairwise["annotators"]
        ]
        rows.append(["Any two", f"{pairwise['n_pairs']:,}", percent(pairwise["agreement"])])
        blocks.append(Table("Pairwise agreement", ["Annotators", "Pairs of labels", "The same"], rows))
    if counts := result["label_counts"]:
        rows = [[label, f"{n:,}", percent(n / result["n_labels"])] for label, n in counts.items()]
        blocks.append(Table("Labels", ["Label", "Count", "Share"], rows))
    return Section("agreement", "Agreement between annotators", blocks)
