"""Text for a paper: a methods paragraph, and APA-style results for each dimension."""

from collections.abc import Iterator

from d2s_eval.stats.blocks import Quote, Section
from d2s_eval.stats.report.checks import alpha_phrase
from d2s_eval.stats.report.details import dropped_terms, omnibus_sentence
from d2s_eval.stats.report.dimensions import anova_sentence
from d2s_eval.stats.report.head_to_head import head_to_head_methods
from d2s_eval.stats.report.measures import (
    RATING,
    Measure,
    has_only_scores,
    is_ranked,
    is_scored,
    measure_of,
    scored,
    shown_value,
    with_standings,
)
from d2s_eval.stats.report.options import options_methods, options_results, other_findings
from d2s_eval.stats.report.overview import study_size
from d2s_eval.stats.report.pairs import ordinal_summary
from d2s_eval.stats.report.spans import spans_methods, spans_results
from d2s_eval.stats.report.standings import adjustment, expected_sign
from d2s_eval.stats.report.subsets import has_subsets, model_of, modelled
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


def manuscript_section(result: RatingsResult, name: Names) -> Section:
    quotes = [Quote("Methods", " ".join(_methods(result, name)))]
    for title, data in result["dimensions"].items():
        if sentences := list(_results(data, name)):
            quotes.append(Quote(f"Results: {title}", " ".join(sentences)))
    return Section("manuscript", "For your paper", quotes)


def _methods(result: RatingsResult, name: Names) -> Iterator[str]:
    dimensions, source = modelled(result), source_noun(result)
    yield f"In all, {study_size(result)}."
    fewest, most = result["items_a_rater"]
    if fewest < most:
        yield f"Raters did from {fewest:,} to {most:,} items each."
    yield from _tasks(result, name)
    if excluded := result["exclusions"]["raters"]:
        changed = len(result["exclusions"]["changes"])
        yield (
            f"We excluded a further {counted(len(excluded), 'rater')}; including them changes "
            f"{counted(changed, 'conclusion') if changed else 'no conclusion'} about a pair of systems."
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
    anovas = [data for data in whole if is_scored(data)]
    if any("F" in data["anova"] for data in anovas):
        yield (
            "Following Sun et al. (2021), we averaged each rater's scores for each system and ran a one-way "
            f"repeated-measures ANOVA for each {'dimension' if has_only_scores(result) else 'rating'}, "
            "with the Greenhouse–Geisser correction where "
            "Mauchly's test rejected sphericity, and Tukey's HSD on the within-subject error term."
        )
        if dropped := {rater for data in anovas if "F" in data["anova"] for rater in data["dropped"]}:
            yield f"The ANOVA omits {counted(len(dropped), 'rater')} who had not rated every system."
    if any(data["anova"]["status"] == "most_raters_dropped" for data in anovas):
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
    everything = result["dimensions"].values()
    verdicts = [verdict for data in everything for verdict in data["verdicts"]]
    if any(verdict["method"] == "clustered" for verdict in verdicts):
        yield (
            f"For tests on errors clustered by rater and by {source}, we scaled each cluster's residuals by its "
            "leverage, took no variance below that of either clustering alone, took the degrees of freedom from the "
            f"effective numbers of raters and {source}s, and adjusted for all pairs by Tukey's method."
        )
    if any(verdict["outcome"] == "these_raters" for verdict in verdicts):
        yield (
            "Where a difference was not shown for new raters, we also tested it for these raters alone, with errors "
            f"clustered by {source} and adjusted for all pairs."
        )
    margins: dict[str, list[str]] = {}
    for title, data in result["dimensions"].items():
        if any(verdict["equivalence"] for verdict in data["verdicts"]):
            margins.setdefault(margin_phrase(data), []).append(title)
    for margin, titles in margins.items():
        yield f"For {listing(titles)}, we tested equivalence within {margin} by two one-sided tests."
    if any(verdict["on_shared_items"] for verdict in verdicts):
        yield "Systems that were rated on different items were compared on the items that they share."
    if any(verdict["independent_items"] for verdict in verdicts):
        yield "Systems that share few or no items were compared on all their ratings, as independent items."
    if any(verdict["ordinal"] for verdict in verdicts):
        yield "To check that no conclusion rests on equal spacing, we repeated the comparisons on ridits."
    if result["rankings"] and result["rankings"]["status"] == "ok":
        yield (
            "We split rankings into pairwise results and fitted a Bradley–Terry model, with standard errors "
            f"clustered by rater and by {source}."
        )
    alphas = [data["krippendorff"] for data in everything]
    if levels := dict.fromkeys(alpha["level"] for alpha in alphas if alpha["ci_low"] is not None):
        level = " or ".join(levels)
        yield f"Agreement is Krippendorff's {level} alpha, with a percentile bootstrap interval over items."
    versions = result["versions"]
    yield (
        "Tests are two-sided at the .05 level, without adjustment across dimensions, and were run in "
        f"d2s-eval with NumPy {versions['numpy']}, SciPy {versions['scipy']} and pingouin {versions['pingouin']}."
    )


def _tasks(result: RatingsResult, name: Names) -> Iterator[str]:
    """Say what raters were asked, and how the answers of each type were summarised."""
    scales: dict[str, list[str]] = {}
    for title, each in scored(result).items():
        if each.get("is_accuracy"):
            yield (
                "They saw one output for an item, without its source, and answered the item's multiple-choice "
                f"questions; {title} is the percentage that a rater got right in a round."
            )
            continue
        scale = ""
        if labels := each["labels"]:
            scale = f" on a {len(labels)}-point scale from “{labels[0]}” to “{labels[-1]}”"
        elif each["range"] and each["range"] == [0, 100]:
            scale = " from 0 to 100"
        scales.setdefault(scale, []).append(title)
    systems = listing(map(name, result["systems"]))
    if scales:
        yield f"They rated {systems} {listing(f'for {listing(titles)}{scale}' for scale, titles in scales.items())}."
    elif systems:
        yield f"They judged the outputs of {systems}."
    if _shown_one_at_a_time(result):
        yield "Outputs were shown one at a time."
    if any(each["repeats"] for each in scored(result).values()):
        yield "A rater's repeated ratings of one output were averaged."
    for title, data in result["dimensions"].items():
        if data["type"] == "options":
            yield from options_methods(title, data)
        elif data["type"] == "spans":
            yield from spans_methods(title, data)
        elif data["type"] == "preference" or data["type"] == "best_worst" or data["type"] == "ranking":
            yield from head_to_head_methods(title, data, name)


def _shown_one_at_a_time(result: RatingsResult) -> bool:
    """Say whether every output is known to have been the first of its round, and none was set against another."""
    return bool(result["systems"]) and all(
        data["type"] in ("scale", "slider", "options", "spans")
        and data["position"]
        and [row["position"] for row in data["position"]["means"]] == [1]
        for data in with_standings(result).values()
    )


def _results(data: Dimension, name: Names) -> Iterator[str]:
    source, measure = source_noun(data), measure_of(data)
    standings = listing(_standing(row, measure, name) for row in data["standings"])
    if is_scored(data):
        order = "lowest (best) to highest" if data["lower_is_better"] else "highest to lowest"
        yield f"From {order}, the adjusted mean ratings were those of {standings}."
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
