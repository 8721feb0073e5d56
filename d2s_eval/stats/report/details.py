"""A dimension's tables of pairs, and its supporting detail."""

from collections.abc import Iterator, Sequence

from d2s_eval.stats.blocks import Block, Paragraph, Table
from d2s_eval.stats.report.standings import best_first
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.report.wording import (
    Names,
    degrees,
    fraction,
    interval,
    number,
    p_cell,
    p_value,
    percent,
)
from d2s_eval.stats.schema import Contrast, Dimension, Model


def contrast_table(caption: str, rows: Sequence[Contrast], name: Names) -> Table:
    return Table(
        caption,
        ["Pair", "Difference", "95% CI", "SE", "df", "t", "p"],
        [
            [
                name.pair(row),
                number(row["estimate"]),
                interval(row["ci_low"], row["ci_high"]),
                number(row["se"], 3),
                degrees(row["df"]),
                number(row["t"], 3),
                p_cell(row["p"]),
            ]
            for row in rows
        ],
    )


def supporting_details(title: str, data: Dimension, name: Names) -> Iterator[Block]:
    yield Table(
        f"{title}: all scores, not adjusted for raters or items",
        ["System", "Ratings", "Raters", "Items", "Mean", *map(str, data["points"] or [])],
        [
            [
                name(row["system"]),
                *(f"{n:,}" for n in (row["n_ratings"], row["n_raters"], row["n_items"])),
                number(row["mean"]),
                *(percent(n / row["n_ratings"]) for n in row["counts"] or []),
            ]
            for row in best_first(data["by_system"], data)
        ],
    )
    yield from _paper_details(title, data, name)
    yield from _variances(title, model_of(data))


def _paper_details(title: str, data: Dimension, name: Names) -> Iterator[Block]:
    anova, friedman = data["anova"], data["friedman"]
    if "F" in anova:
        corrections = [
            ("None", 1, anova["uncorrected"]),
            ("Greenhouse–Geisser", anova["epsilon"]["gg"], anova["gg"]),
            ("Huynh–Feldt", anova["epsilon"]["hf"], anova["hf"]),
        ]
        yield Table(
            f"{title}: ANOVA under each sphericity correction",
            ["Correction", "ε", "df1", "df2", "F", "p"],
            [
                [
                    label,
                    fraction(epsilon, 3),
                    degrees(test["df1"]),
                    degrees(test["df2"]),
                    number(anova["F"]),
                    p_cell(test["p"]),
                ]
                for label, epsilon, test in corrections
            ],
        )
        if anova["tukey_unpooled"]:
            yield contrast_table(
                f"{title}: Tukey's HSD on complete raters, with each pair's own error",
                anova["tukey_unpooled"],
                name,
            )
    if friedman and friedman["chi2"] is not None:
        yield Paragraph(
            f"Friedman's test on the raters' means: χ²({friedman['df']}) = {number(friedman['chi2'])}, "
            f"{p_value(friedman['p'])}, Kendall's W = {fraction(friedman['kendall_w'])}."
        )


def _variances(title: str, model: Model) -> Iterator[Block]:
    if model["status"] == "ok":
        total = sum(model["variances"].values())
        yield Table(
            f"{title}: variances in the mixed model",
            ["Source", "Variance", "Share"],
            [
                [term.replace(":", " × ").capitalize(), number(variance, 3), percent(variance / total)]
                for term, variance in model["variances"].items()
            ],
        )
        singular = (
            " At least one variance was estimated as zero (a singular fit)." if model["singular"] else ""
        )
        yield Paragraph(
            f"Model: {model['formula']}. REML criterion: {number(model['reml_criterion'])}.{singular}"
        )
