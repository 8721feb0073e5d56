"""One system's scores, and the leaderboard."""

from collections.abc import Iterator, Sequence

from analysis.scoring.reports.cells import INTERVALS, PAIRING, estimate, rouge_estimate, rouge_value, scaled
from analysis.scoring.reports.summaries import published_sections, short_summaries
from analysis.scoring.scope import place
from d2s_eval.engine.metrics.names import NOVELTY, ROUGE_PARTS, ROUGES, WORDS, RougeKind, rouges_of
from d2s_eval.stats.blocks import Block, Paragraph, Section, Table
from d2s_eval.stats.report.wording import Data, p_value
from d2s_eval.wording import counted

MOST_DECKS = 20


def system_sections(result: Data) -> Iterator[Section]:
    coverage, metrics = result["coverage"], result["metrics"]
    about = (
        f"Version {result['version']} is scored on {coverage['items']:,} of the {counted(result['items'], 'item')} "
        f"that have a reference in {place(result)}."
    )
    if coverage["outputs"] > coverage["items"]:
        about += (
            f" It has {coverage['outputs']:,} outputs for them, and an item's writers are averaged first."
        )
    if coverage["items"] < result["items"] and not result["comparison"]:
        about += " Means over other items are not comparable with these: use --against."
    blocks: list[Block] = [Paragraph(about), *_coverage_notes([result]), *short_summaries([result])]
    if result["credit"]:
        blocks.append(Paragraph(f"The outputs are by {result['credit']}."))
    for kind in rouges_of(result["task"]):
        rows = [
            [
                f"ROUGE-{order}",
                *(rouge_estimate(metrics[kind.metric(order, part)], kind) for part in ROUGE_PARTS),
            ]
            for order in kind.orders
        ]
        blocks.append(Table(kind.caption, ["", *ROUGE_PARTS.values()], rows))
    yield Section("scores", result["label"], [*blocks, _style_table([result]), Paragraph(INTERVALS)])

    yield from published_sections([result])
    if result["by_deck"] and len(result["by_deck"]["decks"]) <= MOST_DECKS:
        yield Section("decks", "By paper and writer", [_deck_table(result["by_deck"])])
    if result["comparison"]:
        yield _comparison_section(result["label"], result["comparison"], result["task"])


def leaderboard_sections(board: Data) -> Iterator[Section]:
    groups = [group for group in board["groups"] if group[0]["coverage"]["items"]]
    rows = [row for group in groups for row in group]
    notes = list(_coverage_notes([row for group in board["groups"] for row in group]))
    if not rows:
        yield from [Section("ranking", "Ranking", notes)] if notes else []
        return

    kind = ROUGES[board["rouge"]]
    about = f"{kind.caption}, in order of {kind.headlines[kind.ranks_by]}. {INTERVALS}"
    blocks: list[Block] = [Paragraph(about)]
    if len(groups) > 1:
        blocks.append(
            Paragraph(
                "Systems that wrote different items stand in different tables, since their means cannot be compared."
            )
        )
    blocks += [_ranking_table(group, board, kind) for group in groups]
    credits = [
        Paragraph(f"The outputs of {row['label']} are by {row['credit']}.") for row in rows if row["credit"]
    ]
    yield Section("ranking", "Ranking", [*blocks, *notes, *short_summaries(rows), *credits])

    if compared := [row for row in rows if row["comparison"]]:
        table = _paired_table(compared, board["against"]["label"], kind)
        yield Section("paired", "Paired comparisons", [Paragraph(PAIRING), table])
    yield from published_sections(groups[0])
    details = [_other_parts_table(rows, kind), _style_table(rows)]
    yield Section("details", "More of ROUGE, length and copying", details, detail=True)


def _ranking_table(group: Sequence[Data], board: Data, kind: RougeKind) -> Table:
    rows = [
        [
            row["label"],
            *(rouge_estimate(row["metrics"][name], kind) for name in kind.headlines),
            scaled(row["metrics"][WORDS]["value"], scale=1, digits=1),
        ]
        for row in group
    ]
    return Table(_covered(group[0], board), ["System", *kind.headlines.values(), "Words"], rows)


def _paired_table(rows: Sequence[Data], rival: str, kind: RougeKind) -> Table:
    return Table(
        f"Each system minus {rival}, by {kind.caption}",
        ["System", "Shared items", *kind.headlines.values()],
        [
            [
                row["label"],
                f"{row['comparison']['items']:,}",
                *(_difference(row["comparison"]["metrics"].get(name), kind) for name in kind.headlines),
            ]
            for row in rows
        ],
    )


def _other_parts_table(rows: Sequence[Data], kind: RougeKind) -> Table:
    parts = kind.labels(*(part for part in ROUGE_PARTS if part != kind.headline))
    return Table(
        kind.caption,
        ["System", "Version", "Items", *parts.values()],
        [
            [
                row["label"],
                str(row["version"]),
                f"{row['coverage']['items']:,}",
                *(rouge_value(row["metrics"][name]["value"], kind) for name in parts),
            ]
            for row in rows
        ],
    )


def _covered(row: Data, board: Data) -> str:
    items, papers = row["coverage"]["items"], row["coverage"]["papers"]
    share = (
        f"On all {counted(items, 'item')}"
        if items == board["items"]
        else f"On {items:,} of the {board['items']:,} items"
    )
    return share + (f", from {counted(papers, 'paper')}" if papers else "")


def _coverage_notes(rows: Sequence[Data]) -> Iterator[Paragraph]:
    for row in rows:
        label, coverage = row["label"], row["coverage"]
        if coverage["empty"]:
            note = f"{label} has {counted(coverage['empty'], 'empty output')}, scored as 0."
            if coverage["failed"]:
                note += f" It failed on {counted(coverage['failed'], 'item')}: generate again to retry."
            yield Paragraph(note)
        if coverage["unscored"]:
            yield Paragraph(f"{label} has {counted(coverage['unscored'], 'output')} not scored yet.")
    not_run = [
        f"{row['coverage']['not_run']:,} for {row['label']}" for row in rows if row["coverage"]["not_run"]
    ]
    if not_run:
        yield Paragraph(
            f"Items that a system was never run on are left out of its means: {'; '.join(not_run)}."
        )


def _style_table(rows: Sequence[Data]) -> Table:
    return Table(
        "Length, and the percentage of n-grams that the source lacks",
        ["System", "Items", "Words", *NOVELTY.values()],
        [
            [
                row["label"],
                f"{row['coverage']['items']:,}",
                estimate(row["metrics"][WORDS], scale=1, digits=1),
                *(estimate(row["metrics"][name], digits=1) for name in NOVELTY),
            ]
            for row in rows
        ],
    )


def _deck_table(by_deck: Data) -> Table:
    kind = ROUGES["paper"]
    fs = kind.headlines
    rows = [
        [deck["paper"], deck["writer"], f"{deck['items']:,}", *(scaled(deck["metrics"][name]) for name in fs)]
        for deck in by_deck["decks"]
    ]
    spread = (f"{scaled(by_deck['mean'][name])} ({scaled(by_deck['sd'][name])})" for name in fs)
    rows.append(["Mean (SD) of the rows", "", "", *spread])
    return Table(kind.caption, ["Paper", "Writer", "Items", *fs.values()], rows, text_columns=2)


def _comparison_section(label: str, comparison: Data, task: str) -> Section:
    rival, metrics = comparison["against"]["label"], comparison["metrics"]
    if not comparison["items"]:
        return Section("paired", f"Against {rival}", [Paragraph("The two have no scored item in common.")])
    tables = [
        Table(
            f"{kind.caption}, on the {counted(comparison['items'], 'item')} that both have",
            ["", label, rival, "Difference"],
            [
                [
                    title,
                    rouge_value(metrics[name]["ours"], kind),
                    rouge_value(metrics[name]["theirs"], kind),
                    _difference(metrics[name], kind),
                ]
                for name, title in kind.headlines.items()
            ],
        )
        for kind in rouges_of(task)
    ]
    return Section("paired", f"Against {rival}", [*tables, Paragraph(PAIRING)])


def _difference(found: Data | None, kind: RougeKind) -> str:
    shown = rouge_estimate(found, kind)
    return f"{shown}\n{p_value(found['p'])}" if found and found["p"] is not None else shown
