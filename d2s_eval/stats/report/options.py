"""Shares of options in words."""

from collections.abc import Iterator

from d2s_eval.stats.blocks import Block, Figure, Paragraph, Table
from d2s_eval.stats.report.details import usual_errors_table
from d2s_eval.stats.report.measures import Measure, measure_of, share_of
from d2s_eval.stats.report.standings import clustered_intervals, order_of
from d2s_eval.stats.report.wording import Names, fraction, listing, source_noun
from d2s_eval.stats.schema import DIFFERENT, OptionsDimension, OptionShare, PairVerdict
from d2s_eval.wording import counted


def other_findings(data: OptionsDimension) -> Iterator[tuple[PairVerdict, Measure]]:
    """Yield each difference that was shown on an option other than that of the standings."""
    for option in data["options"]:
        if option["option"] != data["option"]:
            yield from (
                (v, share_of(option["option"])) for v in option["verdicts"] if v["outcome"] in DIFFERENT
            )


def shares_at_a_glance(title: str, data: OptionsDimension, name: Names) -> Table:
    """Tabulate every option's share for each system, with the systems in the order of their names."""
    shares = [{row["system"]: row["raw"] for row in option["standings"]} for option in data["options"]]
    return Table(
        f"{title}: the share of each option. The systems are not ranked",
        ["System", *(option["option"] for option in data["options"])],
        [
            [name(system), *(measure_of(data).value(own.get(system)) for own in shares)]
            for system in sorted(data["systems"], key=name)
        ],
    )


def options_blocks(slug: str, title: str, data: OptionsDimension, name: Names) -> Iterator[Block]:
    measure, answers = measure_of(data), counted(data["n_ratings"], "answer")
    if data["standings"]:
        yield Table(
            f"{title}: standings by the {measure.name}, from all {answers}",
            ["System", "Share", "95% CI"],
            [
                [
                    name(row["system"]),
                    measure.value(row["raw"]),
                    measure.bounds(row["ci_low"], row["ci_high"]),
                ]
                for row in data["standings"]
            ],
        )
    notes = ["A share is of the answers in which the option was offered.", clustered_intervals(data)]
    if data["about"] == "item":
        notes.insert(0, "This question is about the item, so it compares no systems.")
    elif data["n_options_tested"] > 1 and data["stopping"]:
        notes.append(
            f"The stopping rule watched only “{data['option']}”, so the other options have no verdicts."
        )
    elif data["n_options_tested"] > 1 and len(data["systems"]) > 1:
        notes.append(
            f"Verdicts are adjusted for all pairs on all {data['n_options_tested']} options. Beyond "
            f"“{data['option']}”, only the differences that were shown are listed."
        )
    if len(data["systems"]) > 1 and not data["lower_is_better"]:
        notes.append(f"The standings put the most “{data['option']}” first, whether or not that is good.")
    if not data["is_single"]:
        notes.append("An answer need not choose exactly one option, so shares need not sum to 100%.")
    yield Paragraph(" ".join(notes))
    if data["about"] == "output" and data["is_single"] and data["n_options_tested"] == 1:
        return
    yield Figure(
        f"{slug}-options",
        f"{title}: the share of answers that chose each option, with 95% intervals.",
        "The share of each option, with its interval. The table of options gives the same numbers.",
    )
    systems = [*order_of(data), *(system for system in data["systems"] if system not in order_of(data))]

    def shares(option: OptionShare) -> list[str]:
        own = {row["system"]: row["raw"] for row in option["standings"]}
        return [measure.value(own.get(system)) for system in systems]

    yield Table(
        f"{title}: the share of each option, from all {answers}",
        ["Option", "Chosen", "Share", "95% CI", *map(name, systems)],
        [
            [
                row["option"],
                f"{row['n_chosen']:,} of {row['n_offered']:,}",
                measure.value(row["share"]),
                measure.bounds(row["ci_low"], row["ci_high"]),
                *shares(row),
            ]
            for row in data["options"]
        ],
    )


def options_details(title: str, data: OptionsDimension, name: Names) -> Iterator[Block]:
    yield Table(
        f"{title}: agreement on whether each option applies",
        ["Option", "Chosen", "Krippendorff's α"],
        [
            [row["option"], f"{row['n_chosen']:,}", fraction(row["krippendorff"]["alpha"])]
            for row in data["options"]
        ],
    )
    for option in data["options"]:
        if option["option"] == data["option"] and option["log_odds"]:
            caption = f"{title}: differences in the log odds of “{data['option']}”, by logistic regression"
            yield usual_errors_table(
                caption, "Pair", [(name.pair(row), row) for row in option["log_odds"]], data
            )


def options_methods(data: OptionsDimension) -> Iterator[str]:
    yield (
        f"We report shares of answers, with standard errors clustered by rater and by {source_noun(data)}, and "
        "Wilson intervals on the effective number of answers."
    )
    if data["n_options_tested"] > 1 and len(data["systems"]) > 1:
        yield f"The tests are also Bonferroni-adjusted for the {data['n_options_tested']} options."


def options_results(data: OptionsDimension) -> Iterator[str]:
    measure = measure_of(data)
    shares = (
        f"“{row['option']}” in {measure.value(row['share'])}"
        + ("" if row["ci_low"] is None else f" (95% CI {measure.bounds(row['ci_low'], row['ci_high'])})")
        for row in data["options"]
    )
    yield f"Over all the answers, raters chose {listing(shares)}."
