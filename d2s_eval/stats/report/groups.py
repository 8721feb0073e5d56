"""The standings of each group of items, where results are split by a column."""

from d2s_eval.stats.blocks import Block, Paragraph, Section, Table
from d2s_eval.stats.report.measures import STRENGTH, WINS, measure_of, shown_value, with_standings
from d2s_eval.stats.report.wording import Names, capitalized
from d2s_eval.stats.schema import RatingsResult, Split


def groups_section(result: RatingsResult, split: Split, name: Names) -> Section:
    column = split["column"]
    blocks: list[Block] = [
        Paragraph(
            f"These standings are for each value of “{column}”. They describe and do not test: the "
            "intervals are not adjusted for the number of groups, and a gap between groups may be chance."
        )
    ]
    for title, data in with_standings(result).items():
        overall = STRENGTH if measure_of(data) is WINS else measure_of(data)
        rows = []
        for group in split["groups"]:
            for row in group["standings"].get(title, []):
                value = overall.value(shown_value(row))
                if row["estimate"] is None:
                    value = f"no strength; won {WINS.value(row['raw'])}"
                cells = [
                    name(row["system"]),
                    f"{group['n_items']:,}",
                    value,
                    overall.bounds(row["ci_low"], row["ci_high"]),
                ]
                rows.append([group["group"] or "(blank)", *cells])
        header = [capitalized(column), "System", "Items", "Estimate", "95% CI"]
        blocks.append(Table(f"{capitalized(title)} by {column}: {overall.name}", header, rows, 2))
    return Section("groups", f"By {column}", blocks)
