"""The Methods text, as far as a result shows it: who judged what, and how their answers were analysed."""

from collections.abc import Iterable, Iterator, Sequence

from d2s_eval.stats.report.details import dropped_terms
from d2s_eval.stats.report.head_to_head import head_to_head_methods
from d2s_eval.stats.report.measures import has_only_scores, is_scored, scored, with_standings
from d2s_eval.stats.report.options import options_methods
from d2s_eval.stats.report.overview import study_size
from d2s_eval.stats.report.spans import spans_methods
from d2s_eval.stats.report.standings import adjustment
from d2s_eval.stats.report.stopping import SPENDING_NAMES
from d2s_eval.stats.report.subsets import has_subsets, model_of, modelled
from d2s_eval.stats.report.verdicts import margin_phrase
from d2s_eval.stats.report.wording import Data, Names, listing, source_noun
from d2s_eval.stats.schema import RatingsResult
from d2s_eval.wording import counted

COMPARING = {
    "preference": "chose between two outputs",
    "best_worst": "picked the best and the worst output",
    "ranking": "ranked the outputs",
}


def write_methods(result: RatingsResult, name: Names, procedure: Sequence[str]) -> str:
    """Write the paragraphs. A study tells its own `procedure`, and a table tells only what its rows show."""
    opening = procedure or [paragraph([f"In all, {study_size(result)}."], _table_procedure(result, name))]
    paragraphs = [*opening, *analysis_paragraphs(result, name), paragraph(_judges(result))]
    return "\n\n".join(filter(None, paragraphs))


def analysis_paragraphs(result: RatingsResult, name: Names) -> list[str]:
    first = paragraph(summaries(result, name), _models(result), _stopping(result))
    return [*filter(None, [first]), paragraph(_further_tests(result), _conventions(result))]


def paragraph(*parts: Iterable[str]) -> str:
    return " ".join(sentence for part in parts for sentence in part)


def _table_procedure(result: RatingsResult, name: Names) -> Iterator[str]:
    fewest, most = result["items_a_rater"]
    if fewest < most:
        yield f"Each rater judged between {fewest:,} and {most:,} items."
    scales: dict[str, list[str]] = {}
    for title, each in scored(result).items():
        if not each.get("is_accuracy"):
            scales.setdefault(_scale(each), []).append(title)
    systems = listing(map(name, result["systems"]))
    if scales:
        yield f"Raters scored {systems} {listing(f'for {listing(titles)}{scale}' for scale, titles in scales.items())}."
    elif systems:
        yield f"Raters judged the outputs of {systems}."
    if _shown_one_at_a_time(result):
        yield "Outputs were shown one at a time."
    for title, data in result["dimensions"].items():
        if data["type"] == "options":
            options = listing(f"“{row['option']}”" for row in data["options"])
            how_many = "one" if data["is_single"] else "any"
            yield f"For {title}, raters chose {how_many} of {options} for each {data['about']}."
        elif data["type"] == "spans":
            yield f"For {title}, raters marked errors in each output."
        elif data["type"] in COMPARING:
            yield f"For {title}, raters {COMPARING[data['type']]}."
    if excluded := result["exclusions"]["raters"]:
        yield f"We excluded a further {counted(len(excluded), 'rater')}. {effect_of_exclusions(result)}"


def effect_of_exclusions(result: Data) -> str:
    changed = len(result["exclusions"]["changes"])
    conclusions = counted(changed, "conclusion") if changed else "no conclusion"
    return f"Including their answers changes {conclusions} about a pair of systems."


def _scale(data: Data) -> str:
    if labels := data["labels"]:
        return f" on a {len(labels)}-point scale from “{labels[0]}” to “{labels[-1]}”"
    return " from 0 to 100" if data["range"] == [0, 100] else ""


def _shown_one_at_a_time(result: RatingsResult) -> bool:
    """Say whether every output is known to have been the first of its round, and none was set against another."""
    return bool(result["systems"]) and all(
        data["type"] in ("scale", "slider", "options", "spans")
        and data["position"]
        and [row["position"] for row in data["position"]["means"]] == [1]
        for data in with_standings(result).values()
    )


def summaries(result: RatingsResult, name: Names) -> Iterator[str]:
    """Say how the answers of each type became a system's standing."""
    alike: dict[str, list[str]] = {}
    for title, data in result["dimensions"].items():
        if data["type"] == "options":
            said = paragraph(options_methods(data))
        elif data["type"] == "spans":
            said = paragraph(spans_methods(data))
        elif data["type"] == "preference" or data["type"] == "best_worst" or data["type"] == "ranking":
            said = paragraph(head_to_head_methods(data, name))
        elif data.get("is_accuracy"):
            said = "An output's score is the percentage of the item's questions that a rater got right."
        else:
            continue
        alike.setdefault(said, []).append(title)
    for said, titles in alike.items():
        yield f"For {listing(titles)}, {said[0].lower()}{said[1:]}"
    if any(each["repeats"] for each in scored(result).values()):
        yield "A rater's repeated ratings of one output were averaged."
    numbers = modelled(result)
    titles = [title for title, data in result["dimensions"].items() if any(data is each for each in numbers)]
    we = "We" if len(titles) == len(result["dimensions"]) else f"For {listing(titles)}, we"
    for method in dict.fromkeys(map(adjustment, numbers)):
        yield f"{we} report each system's adjusted mean, which uses all its ratings and {method}."


def _models(result: RatingsResult) -> Iterator[str]:
    dimensions, source = modelled(result), source_noun(result)
    whole = [data for data in dimensions if not data["within_rounds"]]
    if has_subsets(result):
        yield (
            "Since each round showed a subset of the systems (an incomplete block design), we compared systems "
            "within rounds: by least squares with effects of round and system, and Tukey's HSD on the error "
            "among raters."
        )
    anovas = [data for data in whole if is_scored(data)]
    if any("F" in data["anova"] for data in anovas):
        yield (
            "To compare systems on the items that were rated, we averaged each rater's scores for each system and "
            f"ran a one-way repeated-measures ANOVA for each {'dimension' if has_only_scores(result) else 'rating'}, "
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
    if models and not _stopping_of(result):
        yield (
            "We say that a difference generalises if its contrast is significant with the degrees of "
            f"freedom capped at what the numbers of raters and {source}s provide, and also against "
            f"the pair's own by-rater and by-{source} standard errors; we report the largest p value and "
            "the widest interval."
        )
    if _stopping_of(result) or any(verdict["method"] == "clustered" for verdict in _verdicts(result)):
        yield (
            f"For tests on errors clustered by rater and by {source}, we scaled each cluster's residuals by its "
            "leverage, took no variance below that of either clustering alone, took the degrees of freedom from the "
            f"effective numbers of raters and {source}s, and adjusted for all pairs by Tukey's method."
        )


def _verdicts(result: RatingsResult) -> list[Data]:
    return [verdict for data in result["dimensions"].values() for verdict in data["verdicts"]]


def _stopping_of(result: RatingsResult) -> Data | None:
    return next((data["stopping"] for data in result["dimensions"].values() if data["stopping"]), None)


def _stopping(result: RatingsResult) -> Iterator[str]:
    if stopping := _stopping_of(result):
        scope = "these raters alone, on new" if stopping.get("claim") == "these_raters" else "new raters and"
        yield (
            f"Pairs were settled for {scope} {source_noun(result)}s, on clustered errors, by a group-sequential "
            f"rule with {SPENDING_NAMES[stopping['spending']]} over {counted(len(stopping['looks']), 'planned look')}, "
            f"of which the answers reach {stopping['stages_run']}. Their p values and repeated confidence intervals "
            "(Jennison and Turnbull, 1989) allow for every look. The other tests and intervals do not, and a "
            "difference that was settled early tends to be overestimated."
        )


def _further_tests(result: RatingsResult) -> Iterator[str]:
    source, verdicts = source_noun(result), _verdicts(result)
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
        yield (
            f"For {listing(titles)}, the smallest difference that matters was {margin}, and we tested equivalence "
            "within it by two one-sided tests."
        )
    if margins:
        yield (
            "Those tests allow for one more answer at the far end of the scale for each system, so that rare "
            "failures are not overlooked."
        )
    if any(verdict["on_shared_items"] for verdict in verdicts):
        yield "Systems that were rated on different items were compared on the items that they share."
    if any(verdict["independent_items"] for verdict in verdicts):
        yield "Systems that share few or no items were compared on all their ratings, as independent items."
    if any(verdict["effect"] for data in modelled(result) for verdict in data["verdicts"]):
        yield (
            "Effect sizes are Cohen's d, on the pooled standard deviation of single ratings, and the share of items "
            "on which one system scored above the other."
        )
    if any(verdict["ordinal"] for verdict in verdicts):
        yield "To check that no conclusion needs the scores to be evenly spaced, we repeated the comparisons on ridits."
    if result["rankings"] and result["rankings"]["status"] == "ok":
        yield (
            "We split rankings into pairwise results and fitted a Bradley–Terry model, with standard errors "
            f"clustered by rater and by {source}."
        )


def _conventions(result: RatingsResult) -> Iterator[str]:
    alphas = [data["krippendorff"] for data in result["dimensions"].values()]
    if level := " or ".join(dict.fromkeys(alpha["level"] for alpha in alphas if alpha["alpha"] is not None)):
        has_interval = any(alpha["ci_low"] is not None for alpha in alphas)
        interval = ", with a percentile bootstrap interval over items" if has_interval else ""
        yield f"Agreement is Krippendorff's {level} alpha{interval}."
    else:
        yield "The answers allow no estimate of agreement between raters."
    versions = result["versions"]
    across = ", without adjustment across dimensions," if len(result["dimensions"]) > 1 else ","
    yield (
        f"Tests of differences are two-sided at the .05 level{across} and were run in "
        f"d2s-eval with NumPy {versions['numpy']}, SciPy {versions['scipy']} and pingouin {versions['pingouin']}."
    )


def _judges(result: RatingsResult) -> Iterator[str]:
    if not (judging := result.get("judging")) or not judging["judges"]:
        return
    judges = listing(map(Names(judging.get("labels", {})), judging["judges"]))
    yield (
        f"We also held automatic judgements of the same outputs ({judges}) against the raters', by rank "
        "correlation over outputs and over systems, and by whether they led to the same verdicts on pairs."
    )
    everything: Iterable[Data] = result["dimensions"].values()
    tests = [judge["alt_test"] for data in everything for judge in data["judges"].values()]
    if run := [test for test in tests if test["winning_rate"] is not None]:
        yield (
            "To ask whether a judge could replace the raters, we used the alternative-annotator test "
            f"(Calderon, Reichart and Dror, 2025), with a handicap of {run[0]['epsilon']:g}."
        )
    yield "No automatic judgement enters the raters' results."
