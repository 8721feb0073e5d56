"""Each dimension's sections: the verdicts and standings above both analyses."""

from collections.abc import Iterator, Sequence

from d2s_eval.stats.blocks import Block, Heading, Paragraph, Section, Table, Verdict, Verdicts
from d2s_eval.stats.report.details import contrast_table, supporting_details
from d2s_eval.stats.report.standings import best_first, lead, places, standings_in_full
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.report.verdicts import MOST_PAIRS_IN_FULL, NO_MODEL, describe_verdict
from d2s_eval.stats.report.wording import (
    Names,
    capitalized,
    count,
    f_test,
    fraction,
    interval,
    listing,
    number,
    p_value,
    source_noun,
    these,
)
from d2s_eval.stats.schema import Anova, Dimension, Model, WithinRounds

STRONGEST_FIRST = ["holds", "these_only", "not_shown"]


def dimension_sections(slug: str, title: str, data: Dimension, name: Names) -> list[Section]:
    title = capitalized(title)
    verdicts = sorted(data["verdicts"], key=lambda v: (STRONGEST_FIRST.index(v["outcome"]), places(v, data)))
    blocks: list[Block] = [Paragraph("Only one system was rated, so there is nothing to compare.")]
    standings, within = list(standings_in_full(title, data, name)), data["within_rounds"]
    details = list(supporting_details(title, data, name))
    if described := [describe_verdict(verdict, data, name) for verdict in verdicts]:
        analyses = [
            *standings,
            *(_within_rounds(title, data, within, name) if within else _paper_method(title, data, name)),
            Heading(f"On new {source_noun(data)}s: the mixed model"),
            *_mixed_model(title, data, name),
        ]
        if len(described) > MOST_PAIRS_IN_FULL:
            blocks, folded = _abridge(described, analyses)
            details = [*folded, *details]
        else:
            blocks = [Verdicts(described), *analyses]
    else:
        blocks += standings
    return [Section(slug, title, blocks), Section(f"{slug}-details", f"{title}: details", details, True)]


def _abridge(verdicts: Sequence[Verdict], analyses: Sequence[Block]) -> tuple[list[Block], list[Block]]:
    """Split the blocks about many pairs into those that stay in view and those that move to the details."""
    shown = [verdict for verdict in verdicts if verdict.outcome != "not_shown"]
    rest = verdicts[len(shown) :]
    tables = [block for block in analyses if isinstance(block, Table) and block.header[0] == "Pair"]
    note = Paragraph(
        f"A difference was shown for {len(shown) or 'none'} of the {len(verdicts)} pairs. The details give "
        "every pair's tests, and the differences that are still possible."
    )
    return (
        [note, *_listed(shown), *(block for block in analyses if block not in tables)],
        [*_listed(rest), *tables],
    )


def _listed(verdicts: Sequence[Verdict]) -> list[Verdicts]:
    return [Verdicts(verdicts)] if verdicts else []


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


def omnibus_sentence(model: Model) -> str:
    test = model["omnibus"]
    return f"In the mixed model, the test of system gave {f_test(test['F'], test)}."


def _within_rounds(title: str, data: Dimension, within: WithinRounds, name: Names) -> Iterator[Block]:
    yield Heading(f"On {these(data)}: within rounds")
    text = (
        "The D2S paper's ANOVA does not apply, since a rater's means for two systems come from different "
        f"rounds. This comparison takes its place, on the {count(within['n_rounds'], 'round')} of all "
        f"{count(data['n_raters_total'], 'rater')}."
    )
    if within["n_alone"]:
        text += f" The {count(within['n_alone'], 'round')} with a single score cannot add to it."
    yield Paragraph(text)
    if tukey := within["tukey"]:
        yield contrast_table(f"{title}: Tukey's HSD within rounds, with errors among raters", tukey, name)
    else:
        yield Paragraph(f"There is no test: {NO_MODEL['no_error_among_raters']}.")


def _paper_method(title: str, data: Dimension, name: Names) -> Iterator[Block]:
    anova = data["anova"]
    yield Heading(f"On {these(data)}: the D2S paper's method")
    if anova["status"] == "most_raters_dropped":
        yield Paragraph(
            "This method does not apply. It keeps only the raters who rated every system, and would drop "
            f"{data['n_dropped']:,} of the {count(data['n_raters_total'], 'rater')}. The standings and "
            "verdicts need no complete raters."
        )
        return
    if data["dropped"]:
        yield Paragraph(
            f"Dropped from this method for not having rated every system: {listing(data['dropped'])}. "
            f"That leaves {count(data['n'], 'rater')}."
        )
    if data["means"]:
        yield Table(
            f"{title}: complete-rater means, of the {count(data['n'], 'rater')} who rated every system",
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
        if against := [test for test in anova["tukey"] if round(test["estimate"] * lead(test, data), 2) < 0]:
            yield Paragraph(
                f"This method's sign is against the standings for {listing(map(name.pair, against))}. Go by "
                "the standings, which use all the ratings and allow for the items."
            )


def _mixed_model(title: str, data: Dimension, name: Names) -> Iterator[Block]:
    model = model_of(data)
    if model["status"] != "ok":
        text = f"There is no result: {NO_MODEL[model['status']]}."
        if model["status"] == "too_large":
            besides = "" if data["within_rounds"] else " besides those of the largest factor"
            text += (
                f" It takes up to {model['max_ratings']:,} ratings a dimension and {model['max_effects']:,} "
                f"random effects{besides}; this has {data['n_ratings']:,} and "
                f"{model['effects']:,}. A random sample of the raters or items will fit."
            )
        yield Paragraph(text)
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
