"""Text for a paper: a methods paragraph, and APA-style results for each dimension."""

from collections.abc import Iterator

from d2s_eval.stats.blocks import Quote, Section
from d2s_eval.stats.report.checks import alpha_phrase
from d2s_eval.stats.report.dimensions import anova_sentence, dropped_terms, omnibus_sentence
from d2s_eval.stats.report.overview import study_size
from d2s_eval.stats.report.standings import adjustment, lead
from d2s_eval.stats.report.subsets import has_subsets, model_of
from d2s_eval.stats.report.verdicts import MOST_PAIRS_IN_FULL, direction, signed_interval
from d2s_eval.stats.report.wording import (
    Names,
    count,
    interval,
    listing,
    number,
    p_value,
    source_noun,
    t_test,
)
from d2s_eval.stats.schema import Contrast, Dimension, RatingsResult, Standing


def manuscript_section(result: RatingsResult, name: Names) -> Section:
    quotes = [Quote("Methods", " ".join(_methods(result, name)))]
    for title, data in result["dimensions"].items():
        if sentences := list(_results(data, name)):
            quotes.append(Quote(f"Results: {title}", " ".join(sentences)))
    return Section("manuscript", "For your paper", quotes)


def _methods(result: RatingsResult, name: Names) -> Iterator[str]:
    dimensions, source = result["dimensions"].values(), source_noun(result)
    yield f"In all, {study_size(result)}."
    fewest, most = result["items_a_rater"]
    if fewest < most:
        yield f"Raters did from {fewest:,} to {most:,} items each."
    rated = f"They rated {listing(map(name, result['systems']))} for {listing(result['dimensions'])}"
    if points := result["scale"]["labels"]:
        rated += f" on a {len(points)}-point scale from “{points[0]}” to “{points[-1]}”"
    yield f"{rated}."
    if excluded := result["exclusions"]["raters"]:
        changed = len(result["exclusions"]["changes"])
        yield (
            f"We excluded a further {count(len(excluded), 'rater')}; including them changes "
            f"{count(changed, 'conclusion') if changed else 'no conclusion'} about a pair of systems."
        )
    whole = [data for data in dimensions if not data["within_rounds"]]
    for method in dict.fromkeys(map(adjustment, dimensions)):
        yield f"The adjusted mean uses all the ratings, and {method}."
    if has_subsets(result):
        yield (
            "Each round showed a subset of the systems (an incomplete block design), so we compared systems "
            "within rounds: by least squares with effects of round and system, and Tukey's HSD on the error "
            "among raters."
        )
    if any("F" in data["anova"] for data in whole):
        yield (
            "Following Sun et al. (2021), we averaged each rater's scores for each system and ran a one-way "
            "repeated-measures ANOVA for each dimension, with the Greenhouse–Geisser correction where "
            "Mauchly's test rejected sphericity, and Tukey's HSD on the within-subject error term."
        )
        if dropped := {rater for data in whole if "F" in data["anova"] for rater in data["dropped"]}:
            yield f"The ANOVA omits {count(len(dropped), 'rater')} who had not rated every system."
    if any(data["anova"]["status"] == "most_raters_dropped" for data in whole):
        yield "We ran no repeated-measures ANOVA where most raters had not rated every system."
    if models := [model for model in map(model_of, dimensions) if "formula" in model]:
        factors = "rater, paper and item" if source == "paper" else "rater and item"
        effects = (
            f"a fixed effect of system and random intercepts for {factors} and for the interaction of each"
            if whole
            else f"fixed effects of system and round and random intercepts for the interactions of {factors}"
        )
        yield (
            f"To generalise over both raters and {source}s, we fitted a linear mixed model to the single "
            f"ratings by REML, with {effects} with system, and tested Tukey-adjusted contrasts with "
            "Satterthwaite's degrees of freedom."
        )
        yield from dict.fromkeys(sentence for model in models for sentence in dropped_terms(model))
        yield (
            "We say that a difference generalises if its contrast is significant with the degrees of "
            f"freedom capped at what the numbers of raters and {source}s provide, and also against "
            f"the pair's own by-rater and by-{source} standard errors; we report the largest p value and "
            "the widest interval."
        )
    apart = {v["independent_items"] for data in whole for v in data["verdicts"] if not v["same_items"]}
    if False in apart:
        yield "Systems that were rated on different items were compared on the items that they share."
    if True in apart:
        yield "Systems that share few or no items were compared on all their ratings, as independent items."
    if result["rankings"] and result["rankings"]["status"] == "ok":
        yield (
            "We split rankings into pairwise results and fitted a Bradley–Terry model, with standard errors "
            f"clustered by rater and by {source}."
        )
    if any(data["krippendorff"]["ci_low"] is not None for data in dimensions):
        yield "Agreement is Krippendorff's ordinal alpha, with a percentile bootstrap interval over items."
    versions = result["versions"]
    yield (
        "Tests are two-sided at the .05 level, without adjustment across dimensions, and were run in "
        f"d2s-eval with NumPy {versions['numpy']}, SciPy {versions['scipy']} and pingouin {versions['pingouin']}."
    )


def _results(data: Dimension, name: Names) -> Iterator[str]:
    source = source_noun(data)
    means = (_adjusted_mean(row, name) for row in data["standings"])
    yield f"From highest to lowest, the adjusted mean ratings were those of {listing(means)}."
    if within := data["within_rounds"]:
        yield from _placings("Within rounds", within["tukey"], data, name)
    elif "F" in data["anova"]:
        if data["n_dropped"]:
            yield f"The ANOVA used the {count(data['n'], 'rater')} who had rated every system."
        yield anova_sentence(data["anova"])
        yield from _placings("On the raters' means", data["anova"]["tukey"], data, name)
    if (model := model_of(data))["status"] == "ok":
        yield omnibus_sentence(model)
    general: dict[bool, list[str]] = {True: [], False: []}
    for verdict in data["verdicts"]:
        if test := verdict["general"]:
            higher, lower, sign = direction(verdict, name)
            general[verdict["outcome"] == "holds"].append(
                f"{higher} over {lower} (difference = {number(sign * test['estimate'])}, "
                f"95% CI {signed_interval(test, sign)}, {p_value(test['p'])})"
            )
    if general[True]:
        yield f"An advantage generalised to new raters and {source}s for {listing(general[True])}."
    if rest := general[False]:
        pairs = listing(rest) if len(data["verdicts"]) <= MOST_PAIRS_IN_FULL else count(len(rest), "pair")
        yield f"For new raters and {source}s, an advantage was not shown for {pairs}."
    if data["krippendorff"]["alpha"] is not None:
        yield f"Agreement between raters was {alpha_phrase(data['krippendorff'])}."


def _adjusted_mean(row: Standing, name: Names) -> str:
    bounds = "" if row["ci_low"] is None else f", 95% CI {interval(row['ci_low'], row['ci_high'])}"
    return f"{name(row['system'])} (M = {number(row['estimate'])}{bounds})"


def _placings(basis: str, tukey: list[Contrast], data: Dimension, name: Names) -> Iterator[str]:
    """Report Tukey's significant pairs. One that goes against the standings is counted, and given no order."""
    significant = [test for test in tukey if test["p"] < 0.05]
    apart = {(v["a"], v["b"]) for v in data["verdicts"] if not v["same_items"] and not data["within_rounds"]}
    found = []
    for test in significant:
        higher, lower, sign = direction(test, name)
        if sign == lead(test, data):
            caveat = " (the two were not rated on the same items)" if (test["a"], test["b"]) in apart else ""
            found.append(f"{higher} above {lower}, {t_test(test, sign)}{caveat}")
    if found:
        yield f"{basis}, Tukey's HSD placed {'; '.join(found)}."
    if against := len(significant) - len(found):
        yield (
            f"For {count(against, 'pair')}, Tukey's HSD was significant in the direction opposite to the "
            "adjusted means, and we draw no conclusion from it."
        )
