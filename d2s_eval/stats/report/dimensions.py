"""Each dimension's sections: the verdicts, above the standings and analyses of its type."""

from collections.abc import Iterator

from d2s_eval.stats.blocks import Block, Figure, Heading, Paragraph, Section, Table, Verdicts
from d2s_eval.stats.report.details import contrast_table, mixed_model_blocks, supporting_details
from d2s_eval.stats.report.head_to_head import head_to_head_blocks, head_to_head_details
from d2s_eval.stats.report.measures import measure_of
from d2s_eval.stats.report.options import options_blocks, options_details, other_findings
from d2s_eval.stats.report.pairs import MOST_PAIRS_IN_VIEW, ordinal_summary, pairs_blocks, strongest_first
from d2s_eval.stats.report.spans import spans_blocks, spans_details
from d2s_eval.stats.report.standings import best_first, expected_sign, standings_in_full
from d2s_eval.stats.report.verdicts import MOST_PAIRS_DRAWN, MOST_PAIRS_IN_FULL, NO_MODEL, describe_verdict
from d2s_eval.stats.report.wording import (
    Names,
    capitalized,
    f_test,
    fraction,
    interval,
    listing,
    number,
    p_value,
    source_noun,
    these,
)
from d2s_eval.stats.schema import Anova, Dimension, ScoreDimension, WithinRounds
from d2s_eval.wording import counted

IGNORES_STOPPING = (
    "The methods below treat the study as one of fixed size, so their intervals are too narrow and their p values "
    "too small. Quote the verdicts' own."
)


def dimension_sections(slug: str, title: str, data: Dimension, name: Names) -> list[Section]:
    title, pairs = capitalized(title), len(data["verdicts"])
    analyses, details = map(list, _analyses(slug, title, data, name))
    if data["stopping"]:
        for each in (analyses, details):
            if (first := next(filter(_is_about_pairs, each), None)) is not None:
                each.insert(each.index(first), Paragraph(IGNORES_STOPPING))
    ordinal = [Paragraph(text)] if (text := ordinal_summary(data)) else []
    blocks: list[Block]
    if pairs > MOST_PAIRS_IN_FULL:
        # The standings and their notes stay in view, and the methods that follow them move to the details.
        end = next((place for place, each in enumerate(analyses) if _is_about_pairs(each)), len(analyses))
        blocks, details = [*analyses[:end], *ordinal], [*analyses[end:], *details]
        if pairs > MOST_PAIRS_DRAWN:
            details = [each for each in details if not isinstance(each, Table) or not _is_about_pairs(each)]
            details.append(Paragraph("The JSON has each method's own test of every pair."))
        if pairs > MOST_PAIRS_IN_VIEW:
            details = [*pairs_blocks(title, data, name), *details]
        else:
            blocks += pairs_blocks(title, data, name)
    elif len(data["systems"]) == 1:
        blocks = [Paragraph("Only one system was rated, so there is nothing to compare."), *analyses]
    elif pairs:
        described = [describe_verdict(each, data, name, measure_of(data)) for each in strongest_first(data)]
        blocks = [Verdicts(described), *ordinal, *analyses]
        details = [*pairs_blocks(title, data, name), *details]
    else:
        blocks = analyses
    is_long = pairs > MOST_PAIRS_IN_VIEW
    if data["type"] == "options" and (others := list(other_findings(data))):
        described = [describe_verdict(verdict, data, name, measure) for verdict, measure in others]
        (details if is_long else blocks).extend(
            [Heading("Differences on the other options"), Verdicts(described)]
        )
    heading = f"{title}: every pair, and details" if is_long else f"{title}: details"
    return [Section(slug, title, blocks), Section(f"{slug}-details", heading, details, True, is_long)]


def _is_about_pairs(block: Block) -> bool:
    """Say whether a block is a table of pairs, or the heading of a method that tests them."""
    return isinstance(block, Heading) or (isinstance(block, Table) and block.header[0] == "Pair")


def _analyses(slug: str, title: str, data: Dimension, name: Names) -> tuple[Iterator[Block], Iterator[Block]]:
    """Give the blocks that follow a question's verdicts, and those of its details."""
    if data["type"] == "options":
        return options_blocks(slug, title, data, name), options_details(title, data, name)
    if data["type"] == "spans":
        return spans_blocks(slug, title, data, name), spans_details(title, data, name)
    if data["type"] == "scale" or data["type"] == "slider":
        return _score_blocks(slug, title, data, name), supporting_details(title, data, name)
    return head_to_head_blocks(slug, title, data, name), head_to_head_details(title, data, name)


def _score_blocks(slug: str, title: str, data: ScoreDimension, name: Names) -> Iterator[Block]:
    yield from standings_in_full(title, data, name)
    if ends := data["range"]:
        noun = measure_of(data).noun
        yield Figure(
            f"{slug}-distribution",
            f"{title}: how each system's {noun}s spread from {ends[0]:g} to {ends[1]:g}, "
            "not adjusted for raters or items.",
            f"A histogram of each system's {noun}s, with its quartiles. The table of scores gives the quartiles too.",
        )
    if data["verdicts"]:
        within = data["within_rounds"]
        yield from _within_rounds(title, data, within, name) if within else _paper_method(title, data, name)
        yield Heading(f"On new {source_noun(data)}s: the mixed model")
        yield from mixed_model_blocks(title, data, name)


def anova_sentence(anova: Anova) -> str:
    """Report the ANOVA, corrected unless sphericity is certain, or was tested and not rejected."""
    test = anova["uncorrected"] if anova["gg_needed"] is False else anova["gg"]
    mauchly = anova["mauchly"]
    correction = f"the Greenhouse–Geisser correction (ε = {fraction(anova['epsilon']['gg'])})"
    if anova["status"] == "two_systems":
        opening = "The repeated-measures ANOVA"
    elif anova["status"] == "singular_covariance":
        opening = (
            "Sphericity could not be tested (too few raters, or systems rated alike), so the "
            f"repeated-measures ANOVA with {correction}"
        )
    else:
        opening = (
            f"Mauchly's test {'rejected' if anova['gg_needed'] else 'did not reject'} sphericity, "
            f"W = {fraction(mauchly['W'])}, {p_value(mauchly['p'])}. The repeated-measures ANOVA"
        )
        opening += f" with {correction}" if anova["gg_needed"] else ""
    return (
        f"{opening} {'showed' if test['p'] < 0.05 else 'did not show'} an effect of system, "
        f"{f_test(anova['F'], test)}, partial η² = {fraction(anova['partial_eta_squared'])}, "
        f"generalised η² = {fraction(anova['generalized_eta_squared'])}."
    )


def _within_rounds(title: str, data: ScoreDimension, within: WithinRounds, name: Names) -> Iterator[Block]:
    yield Heading(f"On {these(data)}: within rounds")
    text = (
        "The D2S paper's ANOVA does not apply, since a rater's means for two systems come from different "
        f"rounds. This comparison takes its place, on the {counted(within['n_rounds'], 'round')} of all "
        f"{counted(data['n_raters_total'], 'rater')}."
    )
    if within["n_alone"]:
        text += f" The {counted(within['n_alone'], 'round')} with a single score cannot add to it."
    yield Paragraph(text)
    if tukey := within["tukey"]:
        yield contrast_table(f"{title}: Tukey's HSD within rounds, with errors among raters", tukey, name)
    else:
        yield Paragraph(f"There is no test: {NO_MODEL['no_error_among_raters']}.")


def _paper_method(title: str, data: ScoreDimension, name: Names) -> Iterator[Block]:
    anova = data["anova"]
    yield Heading(f"On {these(data)}: the D2S paper's method")
    if anova["status"] == "most_raters_dropped":
        yield Paragraph(
            "This method does not apply. It keeps only the raters who rated every system, and would drop "
            f"{data['n_dropped']:,} of the {counted(data['n_raters_total'], 'rater')}. The standings and "
            "verdicts need no complete raters."
        )
        return
    if data["dropped"]:
        yield Paragraph(
            f"Dropped from this method for not having rated every system: {listing(data['dropped'])}. "
            f"That leaves {counted(data['n'], 'rater')}."
        )
        if data["stopping"]:
            yield Paragraph("Raters of later stages lack any system that the stopping rule had retired.")
    if data["means"]:
        yield Table(
            f"{title}: complete-rater means, of the {counted(data['n'], 'rater')} who rated every system",
            ["System", "Mean", "SD", "95% CI", "Cousineau–Morey 95% CI"],
            [
                [
                    name(row["system"]),
                    number(row["mean"]),
                    number(row["sd"]),
                    interval(row["ci_low"], row["ci_high"]),
                    interval(row["morey_ci_low"], row["morey_ci_high"]),
                ]
                for row in best_first(data["means"], data)
            ],
        )
    if anova["status"] == "too_few_raters_or_systems":
        yield Paragraph(f"The ANOVA needs 2 raters who rated every system, and has {data['n']} so far.")
    elif anova["status"] == "zero_error_variance":
        yield Paragraph(f"There is no ANOVA: {NO_MODEL['skipped_zero_error_variance']}.")
    else:
        yield Paragraph(anova_sentence(anova))
        yield contrast_table(f"{title}: Tukey's HSD on the within-subject error term", anova["tukey"], name)
        if not all(verdict["same_items"] for verdict in data["verdicts"]):
            yield Paragraph(
                "Systems were rated on different items. This method ignores that, and the standings and "
                "verdicts allow for it, so their numbers can differ from its tables'."
            )
        if against := [
            test for test in anova["tukey"] if round(test["estimate"] * expected_sign(test, data), 2) < 0
        ]:
            yield Paragraph(
                f"This method's sign is against the standings for {listing(map(name.pair, against))}. Go by "
                "the standings, which use all the ratings and allow for the items."
            )
