"""Error spans in words. Every sentence with a penalty says that lower is better."""

from collections import Counter
from collections.abc import Iterator, Sequence

from d2s_eval.stats.blocks import Block, Figure, Paragraph, Table
from d2s_eval.stats.report.details import contrast_table, mixed_model_blocks, variance_blocks
from d2s_eval.stats.report.standings import (
    adjustment,
    best_first,
    clustered_intervals,
    interval_meaning,
    order_of,
)
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.report.wording import Names, interval, listing, number, percent
from d2s_eval.stats.schema import ErrorCount, ErrorWeight, SpansDimension
from d2s_eval.wording import counted

MOST_SYSTEMS_ACROSS = 6
NO_KIND = "(none given)"


def spans_blocks(slug: str, title: str, data: SpansDimension, name: Names) -> Iterator[Block]:
    yield Table(
        f"{title}: standings by penalty (lower is better), from all {counted(data['n_ratings'], 'judgement')}",
        ["System", "Mean penalty", "Adjusted", "95% CI", "Errors", "With an error"],
        [
            [
                name(row["system"]),
                number(row["raw"]),
                number(row["estimate"]),
                interval(row["ci_low"], row["ci_high"]),
                f"{errors['n_errors']:,}",
                percent(errors["n_with_error"] / errors["n_ratings"]),
            ]
            for row, errors in zip(data["standings"], best_first(data["by_system"], data), strict=True)
        ],
    )
    intervals = interval_meaning(data) if data["n_raters_total"] > 2 else clustered_intervals(data)
    yield Paragraph(
        "An output's penalty is the sum of its errors' weights, so lower is better. The mean penalty is over a "
        f"system's outputs, as papers report it. The adjusted mean {adjustment(data)}, and gives the order. {intervals}"
    )
    if categories := data["by_category"]:
        yield Figure(
            f"{slug}-errors",
            f"{title}: errors for each 100 judgements, by category. Fewer is better.",
            "Stacked bars of each system's errors by category. The tables of errors give the counts.",
        )
        yield _errors(title, "Category", categories, data, name)
    if overlap := data["overlap"]:
        text = (
            f"On the {counted(overlap['n_outputs'], 'output')} with two raters or more, two raters agreed on whether "
            f"there is any error in {percent(overlap['any_error'])} of cases."
        )
        if overlap["characters"] is not None:
            text += (
                f" Of the characters that one marked, the other marked {percent(overlap['characters'])} too (F1), "
                f"and {percent(overlap['characters_and_category'])} with the same category."
            )
        yield Paragraph(text)
    else:
        yield Paragraph("No output had two raters, so the overlap of their marks cannot be measured.")


def _errors(title: str, kind: str, counts: Sequence[ErrorCount], data: SpansDimension, name: Names) -> Table:
    """Tabulate errors by kind, with a column for each system where they are few enough to fit."""
    systems = order_of(data) if 1 < len(data["systems"]) <= MOST_SYSTEMS_ACROSS else []
    total = sum(row["weight"] for row in counts)
    rows = [
        [
            row["name"] or NO_KIND,
            f"{row['n_errors']:,}",
            percent(row["weight"] / total if total else None),
            *(f"{row['by_system'][system]:,}" for system in systems),
        ]
        for row in counts
    ]
    return Table(
        f"{title}: errors by {kind.lower()}", [kind, "Errors", "Share of penalty", *map(name, systems)], rows
    )


def spans_details(title: str, data: SpansDimension, name: Names) -> Iterator[Block]:
    if data["by_severity"]:
        yield _errors(title, "Severity", data["by_severity"], data, name)
    if len(data["systems"]) > MOST_SYSTEMS_ACROSS and data["by_category"]:
        rows = [
            [name(system), row["name"] or NO_KIND, f"{row['by_system'][system]:,}"]
            for system in order_of(data)
            for row in data["by_category"]
            if row["by_system"][system]
        ]
        yield Table(f"{title}: each system's errors by category", ["System", "Category", "Errors"], rows, 2)
    if len(data["systems"]) > 1:
        yield Paragraph(
            "Each difference below is in penalty, so a negative one favours the pair's first system."
        )
        yield from mixed_model_blocks(title, data, name)
        yield from variance_blocks(title, model_of(data))
    if tests := data["paired_by_item"]:
        caption = (
            f"{title}: paired t tests over items, Tukey-adjusted, which do not allow for raters or papers"
        )
        yield contrast_table(caption, tests, name)


def spans_methods(data: SpansDimension) -> Iterator[str]:
    yield "An output's penalty is the sum of its errors' weights, so lower is better; we analysed penalties as ratings."
    if categories := [f"“{row['name']}”" for row in data["by_category"] if row["name"]]:
        noun = "categories" if len(categories) > 1 else "category"
        yield f"The errors that raters marked were of the {noun} {listing(categories)}."
    if weights := list(_weights(data["weights"])):
        yield f"The weight was {listing(weights)}."


def _weights(weights: Sequence[ErrorWeight]) -> Iterator[str]:
    """Give each severity's usual weight, and the categories in which it has another."""
    by_severity: dict[str, dict[str, str]] = {}
    for row in sorted(weights, key=lambda row: row["low"]):
        text = f"{row['low']:g}" if row["low"] == row["high"] else f"{row['low']:g} to {row['high']:g}"
        by_severity.setdefault(row["severity"], {})[row["category"] or NO_KIND] = text
    for severity, own in by_severity.items():
        ((usual, _),) = Counter(own.values()).most_common(1)
        errors = f"“{severity}” errors" if severity else "errors without a severity"
        others = listing(f"{text} in “{category}”" for category, text in own.items() if text != usual)
        yield f"{usual} for {errors} (but {others})" if others else f"{usual} for {errors}"


def spans_results(data: SpansDimension, name: Names) -> Iterator[str]:
    plain = (
        f"{name(row['system'])} ({number(row['raw'])})"
        for row in sorted(data["standings"], key=lambda r: r["raw"])
    )
    yield f"The plain mean penalties (lower is better) were those of {listing(plain)}."
    if (overlap := data["overlap"]) and overlap["characters"] is not None:
        yield f"Two raters' marks overlapped with a character-level F1 of {percent(overlap['characters'])}."
