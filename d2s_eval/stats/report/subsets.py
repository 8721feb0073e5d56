"""What a report says in place of the D2S paper's method, where rounds show subsets of the systems."""

from collections.abc import Iterator

from d2s_eval.stats.blocks import Block, Paragraph, Table
from d2s_eval.stats.report.wording import Data, Names, count, interval, number


def within_rounds(data: Data) -> Data:
    """Empty where some round showed every system, and in results that were stored before there were subsets."""
    return data.get("within_rounds") or {}


def has_subsets(result: Data) -> bool:
    return any(map(within_rounds, result["dimensions"].values()))


def model_of(data: Data) -> Data:
    """The mixed model that a dimension's verdicts rest on."""
    return within_rounds(data).get("model") or dict(data["lmm_interactions"])


def means_of(data: Data) -> list[Data]:
    """The means that are fair to compare."""
    return list((within_rounds(data) or data)["means"])


def best_first(data: Data) -> list[Data]:
    return sorted(means_of(data), key=lambda row: -row["mean"])


def subsets_note(result: Data) -> str:
    most = max(within_rounds(data).get("most_shown", 0) for data in result["dimensions"].values())
    return (
        f"A round showed at most {most} of the systems, so each met its own items, raters and rivals. Systems "
        "are therefore compared within rounds, and their means are adjusted for the rounds that they were in."
    )


def adjusted_means(title: str, data: Data, name: Names) -> Iterator[Block]:
    within = within_rounds(data)
    text = (
        "The D2S paper's ANOVA does not apply, since a rater's means for two systems come from different "
        f"rounds. This comparison takes its place, on the {count(within['n_rounds'], 'round')} of all "
        f"{count(data['n_raters_total'], 'rater')}."
    )
    if within["n_alone"]:
        text += f" The {count(within['n_alone'], 'round')} with a single score cannot add to it."
    yield Paragraph(text)
    plain = {row["system"]: row["mean"] for row in data["by_system"]}
    yield Table(
        f"{title}: means adjusted for round, with intervals for the distance from the systems' average",
        ["System", "Adjusted mean", "95% CI", "Plain mean"],
        [
            [
                name(row["system"]),
                number(row["mean"]),
                interval(row["ci_low"], row["ci_high"]),
                number(plain[row["system"]]),
            ]
            for row in best_first(data)
        ],
    )
