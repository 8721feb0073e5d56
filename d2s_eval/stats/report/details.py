"""A dimension's tables of pairs, and its supporting detail."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from d2s_eval.stats.blocks import Block, Paragraph, Table
from d2s_eval.stats.report.measures import measure_of
from d2s_eval.stats.report.standings import best_first
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.report.verdicts import NO_MODEL
from d2s_eval.stats.report.wording import (
    Names,
    degrees,
    f_test,
    fraction,
    interval,
    listing,
    number,
    p_cell,
    p_value,
    percent,
    source_noun,
)
from d2s_eval.stats.schema import Comparison, Contrast, LogOdds, Model, ScoreDimension, Sources, Strength

QUARTILES = ("Lower quartile", "Median", "Upper quartile")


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


def usual_errors_table(
    caption: str, what: str, rows: Sequence[tuple[str, Strength | LogOdds]], data: Sources
) -> Table:
    """Tabulate estimates with the plain clustered errors, which other software gives too."""
    keys = {
        "None": "se_model",
        "Rater": "se_rater",
        "Item": "se_item",
        "Rater, item": "se_rater_and_item",
    }
    if data["n_papers"]:
        keys |= {"Paper": "se_paper", "Rater, paper": "se_rater_and_paper"}
    numbers = [(label, cast(Mapping[str, float | None], row)) for label, row in rows]
    keys = {heading: key for heading, key in keys.items() if key in numbers[0][1]}
    return Table(
        f"{caption}, with standard errors by what they are clustered on. The verdicts use more cautious ones",
        [what, "Estimate", *keys],
        [[label, *(number(row[key], 3) for key in ("estimate", *keys.values()))] for label, row in numbers],
    )


def supporting_details(title: str, data: ScoreDimension, name: Names) -> Iterator[Block]:
    yield Table(
        f"{title}: all scores, not adjusted for raters or items",
        [
            "System",
            f"{measure_of(data).noun.capitalize()}s",
            "Raters",
            "Items",
            "Mean",
            *map(str, data["points"] or []),
            *(QUARTILES if data["range"] else ()),
        ],
        [
            [
                name(row["system"]),
                *(f"{n:,}" for n in (row["n_ratings"], row["n_raters"], row["n_items"])),
                number(row["mean"]),
                *(percent(n / row["n_ratings"]) for n in row["counts"] or []),
                *map(number, row.get("quartiles", [])),
            ]
            for row in best_first(data["by_system"], data)
        ],
    )
    yield from _paper_details(title, data, name)
    yield from variance_blocks(title, model_of(data))


def _paper_details(title: str, data: ScoreDimension, name: Names) -> Iterator[Block]:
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


def variance_blocks(title: str, model: Model) -> Iterator[Block]:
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


def omnibus_sentence(model: Model) -> str:
    test = model["omnibus"]
    return f"In the mixed model, the test of system gave {f_test(test['F'], test)}."


def mixed_model_blocks(title: str, data: Comparison, name: Names) -> Iterator[Block]:
    model = model_of(data)
    if model["status"] != "ok":
        yield Paragraph(f"There is no model: {NO_MODEL[model['status']]}.")
        return
    yield Paragraph(" ".join([omnibus_sentence(model), *dropped_terms(model)]))
    yield contrast_table(f"{title}: mixed-model contrasts, Tukey-adjusted", model["contrasts"], name)
    outcomes = {(verdict["a"], verdict["b"]): verdict["outcome"] for verdict in data["verdicts"]}
    if doubted := [c for c in model["contrasts"] if c["p"] < 0.05 and outcomes[c["a"], c["b"]] != "holds"]:
        yield Paragraph(
            f"Significant in this model, yet not said to hold: {listing(map(name.pair, doubted))}. A verdict "
            f"also needs enough raters and {source_noun(data)}s of the pair's own, on which its difference "
            "is steady."
        )


def dropped_terms(model: Model) -> list[str]:
    def reason(term: str, same_as: str) -> str:
        if same_as == "Residual" and term.startswith("item"):
            return "no item, or too few, had been rated twice for a system"
        if same_as == "system":
            return f"no system has more than one {term.removesuffix(':system')}"
        return f"it cannot be told apart from {_term(same_as)}"

    return [
        f"The term for {_term(row['term'])} was dropped, because {reason(row['term'], row['same_as'])}."
        for row in model["dropped_terms"]
    ]


def _term(term: str) -> str:
    return "the residual" if term == "Residual" else term.replace(":", " × ")
