"""Text for a paper: a methods paragraph, and APA-style results for each dimension."""

from collections.abc import Iterator

from d2s_eval.stats.blocks import Quote, Section
from d2s_eval.stats.report.checks import alpha_phrase
from d2s_eval.stats.report.dimensions import anova_sentence, dropped_terms, omnibus_sentence
from d2s_eval.stats.report.overview import study_size
from d2s_eval.stats.report.subsets import best_first, has_subsets, model_of, within_rounds
from d2s_eval.stats.report.verdicts import MOST_PAIRS_IN_FULL, direction, signed_interval
from d2s_eval.stats.report.wording import Data, Names, count, listing, number, p_value, source_noun, t_test


def manuscript_section(result: Data, name: Names) -> Section:
    quotes = [Quote("Methods", " ".join(_methods(result, name)))]
    for title, data in result["dimensions"].items():
        if sentences := list(_results(data, name)):
            quotes.append(Quote(f"Results: {title}", " ".join(sentences)))
    return Section("manuscript", "For your paper", quotes)


def _methods(result: Data, name: Names) -> Iterator[str]:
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
    whole = [data for data in dimensions if not within_rounds(data)]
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
        if dropped := {rater for data in whole for rater in data["dropped"]}:
            yield f"The ANOVA omits {count(len(dropped), 'rater')} who had not rated every system."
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
    if not all(verdict["same_items"] for data in whole for verdict in data["verdicts"]):
        yield "Systems that were rated on different items were compared on the items that they share."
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
        f"d2s-eval with NumPy {versions['numpy']} and SciPy {versions['scipy']}."
    )


def _results(data: Data, name: Names) -> Iterator[str]:
    source = source_noun(data)
    yield from (_within_rounds if within_rounds(data) else _paper_method)(data, name)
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


def _within_rounds(data: Data, name: Names) -> Iterator[str]:
    means = (f"{name(row['system'])} ({number(row['mean'])})" for row in best_first(data))
    yield f"From highest to lowest, the mean ratings adjusted for round were those of {listing(means)}."
    if found := [_placing(test, name) for test in within_rounds(data)["tukey"] if test["p"] < 0.05]:
        yield f"Within rounds, Tukey's HSD placed {'; '.join(found)}."


def _paper_method(data: Data, name: Names) -> Iterator[str]:
    if data["means"]:
        means = (
            f"{name(m['system'])} (M = {number(m['mean'])}, SD = {number(m['sd'])})" for m in best_first(data)
        )
        yield f"From highest to lowest, the mean ratings were those of {listing(means)}."
    if "F" in data["anova"]:
        yield anova_sentence(data["anova"])
        apart = {(verdict["a"], verdict["b"]) for verdict in data["verdicts"] if not verdict["same_items"]}
        found = [
            _placing(test, name)
            + " (the two were not rated on the same items)" * ((test["a"], test["b"]) in apart)
            for test in data["anova"]["tukey"]
            if test["p"] < 0.05
        ]
        if found:
            yield f"On the raters' means, Tukey's HSD placed {'; '.join(found)}."


def _placing(test: Data, name: Names) -> str:
    higher, lower, sign = direction(test, name)
    return f"{higher} above {lower}, {t_test(test, sign)}"
