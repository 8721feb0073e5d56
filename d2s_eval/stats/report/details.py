"""A dimension's tables of pairs, and its supporting detail."""

from collections.abc import Iterator, Sequence

from d2s_eval.stats.blocks import Block, Paragraph, Table
from d2s_eval.stats.report.subsets import model_of, within_rounds
from d2s_eval.stats.report.wording import (
    Data,
    Names,
    degrees,
    fraction,
    interval,
    number,
    p_cell,
    p_value,
    percent,
)


def contrast_table(caption: str, rows: Sequence[Data], name: Names) -> Table:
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


def supporting_details(title: str, data: Data, name: Names) -> Iterator[Block]:
    yield Table(
        f"{title}: all scores{', not adjusted for round' * bool(within_rounds(data))}",
        ["System", "Ratings", "Raters", "Items", "Mean", *map(str, data["points"] or [])],
        [
            [
                name(row["system"]),
                *(f"{row[key]:,}" for key in ("n_ratings", "n_raters", "n_items")),
                number(row["mean"]),
                *(percent(n / row["n_ratings"]) for n in row["counts"] or []),
            ]
            for row in data["by_system"]
        ],
    )
    if not within_rounds(data):
        yield from _paper_details(title, data, name)
    yield from _variances(title, model_of(data))


def _paper_details(title: str, data: Data, name: Names) -> Iterator[Block]:
    anova, friedman = data["anova"], data["friedman"]
    if "F" in anova:
        corrections = {"uncorrected": "None", "gg": "Greenhouse–Geisser", "hf": "Huynh–Feldt"}
        yield Table(
            f"{title}: ANOVA under each sphericity correction",
            ["Correction", "ε", "df1", "df2", "F", "p"],
            [
                [
                    label,
                    fraction(anova["epsilon"].get(key, 1), 3),
                    degrees(anova[key]["df1"]),
                    degrees(anova[key]["df2"]),
                    number(anova["F"]),
                    p_cell(anova[key]["p"]),
                ]
                for key, label in corrections.items()
            ],
        )
        if anova["tukey_unpooled"]:
            yield contrast_table(
                f"{title}: Tukey's HSD with each pair's own error", anova["tukey_unpooled"], name
            )
    if friedman and friedman["chi2"] is not None:
        yield Paragraph(
            f"Friedman's test on the raters' means: χ²({friedman['df']}) = {number(friedman['chi2'])}, "
            f"{p_value(friedman['p'])}, Kendall's W = {fraction(friedman['kendall_w'])}."
        )


def _variances(title: str, model: Data) -> Iterator[Block]:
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
