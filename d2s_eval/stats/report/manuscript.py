"""Text for a paper: the Methods, and APA-style results for each dimension."""

from collections.abc import Iterator, Sequence

from d2s_eval.stats.blocks import Quote, Report, Section
from d2s_eval.stats.report.checks import alpha_phrase
from d2s_eval.stats.report.details import omnibus_sentence
from d2s_eval.stats.report.dimensions import anova_sentence
from d2s_eval.stats.report.measures import (
    RATING,
    Measure,
    is_ranked,
    is_scored,
    measure_of,
    shown_value,
)
from d2s_eval.stats.report.methods import write_methods
from d2s_eval.stats.report.options import options_results, other_findings
from d2s_eval.stats.report.pairs import ordinal_summary
from d2s_eval.stats.report.spans import spans_results
from d2s_eval.stats.report.standings import expected_sign
from d2s_eval.stats.report.subsets import model_of
from d2s_eval.stats.report.verdicts import (
    MOST_PAIRS_IN_FULL,
    direction,
    equivalent_for,
    margin_phrase,
    panel_of,
)
from d2s_eval.stats.report.wording import Names, listing, p_value, source_noun, t_test, these
from d2s_eval.stats.schema import (
    Contrast,
    Dimension,
    Estimate,
    PairVerdict,
    RatingsResult,
    ScoreDimension,
    Standing,
    deciding_test,
)
from d2s_eval.wording import counted

METHODS = "Methods"


def manuscript_section(result: RatingsResult, name: Names, procedure: Sequence[str]) -> Section:
    quotes = [Quote(METHODS, write_methods(result, name, procedure))]
    for title, data in result["dimensions"].items():
        if sentences := list(_results(data, name)):
            quotes.append(Quote(f"Results: {title}", " ".join(sentences)))
    return Section("manuscript", "For your paper", quotes)


def methods_of(report: Report) -> str:
    blocks = (block for section in report.sections for block in section.blocks)
    return next((each.text for each in blocks if isinstance(each, Quote) and each.title == METHODS), "")


def _results(data: Dimension, name: Names) -> Iterator[str]:
    source, measure = source_noun(data), measure_of(data)
    standings = listing(_standing(row, measure, name) for row in data["standings"])
    if is_scored(data):
        order = "lowest (best) to highest" if data["lower_is_better"] else "highest to lowest"
        means = "accuracies" if data.get("is_accuracy") else "mean ratings"
        yield f"From {order}, the adjusted {means} were those of {standings}."
        yield from _score_tests(data, name)
    elif standings and is_ranked(data):
        yield f"By {measure.name}, the standings were {standings}."
    others = []
    if data["type"] == "spans":
        yield from spans_results(data, name)
    elif data["type"] == "options":
        yield from options_results(data)
        others = list(other_findings(data))
    general: dict[bool, list[str]] = {True: [], False: []}
    for verdict in data["verdicts"]:
        if test := verdict["general"]:
            general[verdict["outcome"] == "holds"].append(_advantage(verdict, test, measure, name))
    advantage = (
        "an advantage" if measure.name == RATING.name else f"a lead ({measure.short}, {_in_units(measure)})"
    )
    if general[True]:
        yield f"A{advantage[1:]} generalised to new raters and {source}s for {_some(general[True], data)}."
    if rest := general[False]:
        yield f"For new raters and {source}s, {advantage} was not shown for {_some(rest, data)}."
    yield from _narrower_findings(data, measure, name)
    if ordinal := ordinal_summary(data):
        yield ordinal
    for verdict, own in others:
        if verdict["outcome"] == "holds" and (test := verdict["general"]):
            yield f"A lead in the {own.name} also generalised for {_advantage(verdict, test, own, name)}."
    if data["krippendorff"]["alpha"] is not None:
        yield f"Agreement between raters was {alpha_phrase(data['krippendorff'])}."


def _in_units(measure: Measure) -> str:
    return measure.unit if measure.unit.startswith("in ") else f"in {measure.unit}"


def _some(pairs: list[str], data: Dimension) -> str:
    """List the pairs, or count them where there are too many to read."""
    if len(pairs) <= MOST_PAIRS_IN_FULL // 2 or len(data["verdicts"]) <= MOST_PAIRS_IN_FULL:
        return listing(pairs)
    return f"{len(pairs)} of the {len(data['verdicts'])} pairs"


def _narrower_findings(data: Dimension, measure: Measure, name: Names) -> Iterator[str]:
    found: dict[str, list[str]] = {}
    lead = f"a lead ({measure.short}) was shown for"
    for verdict in data["verdicts"]:
        if verdict["outcome"] == "equivalent":
            opening = (
                f"Equivalence within {margin_phrase(data)} was shown, {equivalent_for(verdict, data)}, for"
            )
            found.setdefault(opening, []).append(f"{name(verdict['a'])} with {name(verdict['b'])}")
            continue
        if verdict["outcome"] == "these_raters":
            opening = f"On new {source_noun(data)}s, but only for {panel_of(data)}, {lead}"
        elif verdict["outcome"] == "these_only" and not is_scored(
            data
        ):  # For scores, Tukey's HSD has said it.
            opening = f"Only on {these(data)}, {lead}"
        else:
            continue
        if test := deciding_test(verdict):
            found.setdefault(opening, []).append(_advantage(verdict, test, measure, name))
    for opening, pairs in found.items():
        yield f"{opening} {_some(pairs, data)}."


def _advantage(verdict: PairVerdict, test: Estimate, measure: Measure, name: Names) -> str:
    better, worse, sign = direction(verdict, name, measure)
    return (
        f"{better} over {worse} (difference = {measure.gap(sign * test['estimate'])}, "
        f"95% CI {measure.gap_bounds(sign * test['ci_low'], sign * test['ci_high'])}, {p_value(test['p'])})"
    )


def _score_tests(data: ScoreDimension, name: Names) -> Iterator[str]:
    if within := data["within_rounds"]:
        yield from _placings("Within rounds", within["tukey"], data, name)
    elif "F" in data["anova"]:
        if data["n_dropped"]:
            yield f"The ANOVA used the {counted(data['n'], 'rater')} who had rated every system."
        yield anova_sentence(data["anova"])
        yield from _placings("On the raters' means", data["anova"]["tukey"], data, name)
    if (model := model_of(data))["status"] == "ok":
        yield omnibus_sentence(model)


def _standing(row: Standing, measure: Measure, name: Names) -> str:
    bounds = "" if row["ci_low"] is None else f", 95% CI {measure.bounds(row['ci_low'], row['ci_high'])}"
    symbol = "M = " if measure.unit == RATING.unit else ""
    return f"{name(row['system'])} ({symbol}{measure.value(shown_value(row))}{bounds})"


def _placings(basis: str, tukey: list[Contrast], data: ScoreDimension, name: Names) -> Iterator[str]:
    """Report Tukey's significant pairs. One that goes against the standings is counted, and given no order."""
    significant = [test for test in tukey if test["p"] < 0.05]
    apart = {(v["a"], v["b"]) for v in data["verdicts"] if not v["same_items"] and not data["within_rounds"]}
    found = []
    for test in significant:
        higher, lower, sign = direction(test, name)
        if sign == expected_sign(test, data):
            caveat = " (the two were not rated on the same items)" if (test["a"], test["b"]) in apart else ""
            found.append(f"{higher} above {lower}, {t_test(test, sign)}{caveat}")
    if len(found) > MOST_PAIRS_IN_FULL:
        yield f"{basis}, Tukey's HSD separated {len(found)} of the {len(tukey)} pairs."
    elif found:
        yield f"{basis}, Tukey's HSD placed {'; '.join(found)}."
    if against := len(significant) - len(found):
        yield (
            f"For {counted(against, 'pair')}, Tukey's HSD was significant in the direction opposite to the "
            "adjusted means, and we draw no conclusion from it."
        )
