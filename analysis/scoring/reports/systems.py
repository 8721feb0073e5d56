"""One system's scores, and the leaderboard."""

from collections.abc import Iterator, Sequence

from analysis.scoring.reports.cells import INTERVALS, PAIRING, estimate, f_scores, place, points
from engine.metrics.names import NOVELTY, ROUGE_PARTS, ROUGE_TYPES, ROUGES, WORDS
from stats.blocks import Block, Paragraph, Section, Table
from stats.report.wording import Data, count, p_cell

MOST_DECKS = 20


def system_sections(result: Data) -> Iterator[Section]:
    coverage, metrics = result["coverage"], result["metrics"]
    about = (
        f"Version {result['version']} is scored on {coverage['items']:,} of the {count(result['items'], 'item')} "
        f"that have a reference in {place(result)}."
    )
    if coverage["outputs"] > coverage["items"]:
        about += (
            f" It has {coverage['outputs']:,} outputs for them, and an item's writers are averaged first."
        )
    if coverage["items"] < result["items"] and not result["comparison"]:
        about += " Means over other items are not comparable with these: use --against."
    blocks: list[Block] = [Paragraph(about), *_left_out([result])]
    if result["credit"]:
        blocks.append(Paragraph(f"The outputs are by {result['credit']}."))
    for rouge, caption in ROUGES.items():
        rows = [
            [label, *(estimate(metrics[f"{rouge}_{type_}_{part}"]) for part in ROUGE_PARTS)]
            for type_, label in ROUGE_TYPES.items()
        ]
        blocks.append(Table(caption, ["", *ROUGE_PARTS.values()], rows))
    yield Section("scores", result["label"], [*blocks, _style_table([result]), Paragraph(INTERVALS)])

    if result["by_deck"] and len(result["by_deck"]["decks"]) <= MOST_DECKS:
        yield Section("decks", "By paper and writer", [_deck_table(result["by_deck"])])
    if result["comparison"]:
        yield _comparison_section(result["label"], result["comparison"])


def leaderboard_sections(board: Data, rouge: str) -> Iterator[Section]:
    groups = [group for group in board["groups"] if group[0]["coverage"]["items"]]
    rows = [row for group in groups for row in group]
    left_out = list(_left_out([row for group in board["groups"] for row in group]))
    if not rows:
        yield from [Section("ranking", "Ranking", left_out)] if left_out else []
        return

    fs = f_scores(rouge)
    blocks: list[Block] = [Paragraph(f"{ROUGES[rouge]}. {INTERVALS}")]
    if len(groups) > 1:
        blocks.append(
            Paragraph(
                "Systems that wrote different items stand in different tables, since their means cannot be compared."
            )
        )
    blocks += [
        Table(
            _covered(group[0], board),
            ["System", *fs.values()],
            [[row["label"], *(estimate(row["metrics"][name]) for name in fs)] for row in group],
        )
        for group in groups
    ]
    credits = [
        Paragraph(f"The outputs of {row['label']} are by {row['credit']}.") for row in rows if row["credit"]
    ]
    yield Section("ranking", "Ranking", [*blocks, *left_out, *credits])

    if compared := [row for row in rows if row["comparison"]]:
        table = Table(
            f"Each system minus {board['against']['label']}, by {ROUGES[rouge]}",
            ["System", "Shared items", *(cell for label in fs.values() for cell in (label, "p"))],
            [
                [row["label"], f"{row['comparison']['items']:,}", *_differences(row["comparison"], list(fs))]
                for row in compared
            ],
        )
        yield Section("paired", "Paired comparisons", [Paragraph(PAIRING), table])

    parts = {
        f"{rouge}_{type_}_{part}": f"{label} {ROUGE_PARTS[part]}"
        for type_, label in ROUGE_TYPES.items()
        for part in ("precision", "recall")
    }
    precision = Table(
        ROUGES[rouge],
        ["System", "Version", "Items", *parts.values()],
        [
            [
                row["label"],
                str(row["version"]),
                f"{row['coverage']['items']:,}",
                *(points(row["metrics"][name]["value"]) for name in parts),
            ]
            for row in rows
        ],
    )
    yield Section(
        "details", "Precision, recall, length and copying", [precision, _style_table(rows)], detail=True
    )


def _covered(row: Data, board: Data) -> str:
    items, papers = row["coverage"]["items"], row["coverage"]["papers"]
    share = (
        f"On all {count(items, 'item')}"
        if items == board["items"]
        else f"On {items:,} of the {board['items']:,} items"
    )
    return share + (f", from {count(papers, 'paper')}" if papers else "")


def _left_out(rows: Sequence[Data]) -> Iterator[Paragraph]:
    for row in rows:
        if failed := row["coverage"]["failed"]:
            yield Paragraph(
                f"{row['label']} failed on {count(failed, 'item')}, left out of its means. Generate again to retry."
            )
        if unscored := row["coverage"]["unscored"]:
            yield Paragraph(f"{row['label']} has {count(unscored, 'output')} not scored yet.")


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
    fs = f_scores("paper")
    rows = [
        [deck["paper"], deck["writer"], f"{deck['items']:,}", *(points(deck["metrics"][name]) for name in fs)]
        for deck in by_deck["decks"]
    ]
    spread = (f"{points(by_deck['mean'][name])} ({points(by_deck['sd'][name])})" for name in fs)
    rows.append(["Mean (SD) of the rows", "", "", *spread])
    return Table(ROUGES["paper"], ["Paper", "Writer", "Items", *fs.values()], rows, text_columns=2)


def _comparison_section(label: str, comparison: Data) -> Section:
    rival, metrics = comparison["against"]["label"], comparison["metrics"]
    if not comparison["items"]:
        return Section("paired", f"Against {rival}", [Paragraph("The two have no scored item in common.")])
    tables = [
        Table(
            f"{caption}, on the {count(comparison['items'], 'item')} that both have",
            ["", label, rival, "Difference", "p"],
            [
                [
                    title,
                    points(metrics[name]["ours"]),
                    points(metrics[name]["theirs"]),
                    *_differences(comparison, [name]),
                ]
                for name, title in f_scores(rouge).items()
            ],
        )
        for rouge, caption in ROUGES.items()
    ]
    return Section("paired", f"Against {rival}", [*tables, Paragraph(PAIRING)])


def _differences(comparison: Data, names: Sequence[str]) -> Iterator[str]:
    for name in names:
        difference = comparison["metrics"].get(name, {})
        yield from (estimate(difference), p_cell(difference.get("p")))
