"""Verdicts in plain words."""

from d2s_eval.stats.blocks import Verdict
from d2s_eval.stats.report.wording import (
    Names,
    count,
    interval,
    number,
    p_value,
    source_noun,
    t_test,
    these,
)
from d2s_eval.stats.schema import Contrast, Dimension, Estimate, PairVerdict, Sources

MOST_PAIRS_IN_FULL = 10  # With more pairs, those whose difference was not shown are summed up.
NO_MODEL = {
    "skipped": "the mixed model was not run",
    "skipped_zero_error_variance": "every rater shows exactly the same differences, which leaves no error "
    "variance to test against",
    "no_error_among_raters": "too few raters have compared the same systems, or they agree exactly",
    "too_few_raters_or_systems": "the mixed model needs at least two raters and two systems",
    "too_few_ratings": "there are too few ratings to fit the mixed model",
    "too_large": "the data are beyond the mixed model's size limit",
    "failed": "the mixed model did not converge, as happens when raters agree almost exactly",
}


def direction(verdict: PairVerdict | Contrast, name: Names) -> tuple[str, str, int]:
    """Return the system rated higher, the other, and the sign that turns the pair's statistics that way round."""
    a, b = name(verdict["a"]), name(verdict["b"])
    return (b, a, -1) if verdict["estimate"] < 0 else (a, b, 1)


def signed_interval(test: Estimate, sign: int) -> str:
    return interval(*sorted([sign * test["ci_low"], sign * test["ci_high"]]))


def short_verdict(outcome: str, higher: str | None, data: Sources) -> str:
    if outcome == "not_shown":
        return "Not shown"
    return f"{higher} higher: {'holds' if outcome == 'holds' else f'on {these(data)}'}"


def describe_verdict(verdict: PairVerdict, dimension: Dimension, name: Names) -> Verdict:
    higher, lower, sign = direction(verdict, name)
    source, general, fixed = source_noun(dimension), verdict["general"], verdict["these"]
    gap = f"{number(abs(verdict['estimate']))} points"
    finding = f"{higher} is rated higher than {lower}"
    sentences = []
    if general and verdict["outcome"] == "holds":
        headline = f"{finding}: the difference holds for new raters and new {source}s."
        sentences.append(f"By {gap}, 95% CI {signed_interval(general, sign)}, {p_value(general['p'])}.")
    elif fixed and verdict["outcome"] == "these_only":
        headline = f"{finding}: the difference holds only on {these(dimension)}."
        if not general:
            headline = f"{finding} on {these(dimension)}; new {source}s could not be tested."
        sentences.append(f"By {gap} on {these(dimension)}, {t_test(fixed, sign)}.")
        if general:
            sentences.append(f"On new {source}s, {_still_possible(general, verdict, name)}")
    else:
        headline = f"A difference between {name(verdict['a'])} and {name(verdict['b'])} was not shown."
        if general:
            sentences.append(f"For new raters and new {source}s, {_still_possible(general, verdict, name)}")
        elif fixed:
            sentences.append(f"On {these(dimension)}, {_still_possible(fixed, verdict, name)}")
        elif round(verdict["estimate"], 2):
            sentences.append(f"In these ratings, {higher} is ahead by {gap}.")
    if untested := verdict["untested"]:
        sentences.append(_why_untested(untested, verdict, source))
    if verdict["independent_items"]:
        shared = f"only {count(verdict['n_items'], 'item')}" if verdict["n_items"] else "no item"
        sentences.append(f"The two share {shared}, so they are compared as independent items.")
    elif not verdict["same_items"] and not dimension["within_rounds"]:
        shared = count(verdict["n_items"], "shared item")
        if source == "paper":
            shared += f" from {count(verdict['n_sources'], 'paper')}"
        sentences.append(f"The two were rated on different items, so they are compared on the {shared}.")
    return Verdict(verdict["outcome"], headline, " ".join(sentences))


def _still_possible(test: Estimate, verdict: PairVerdict, name: Names) -> str:
    return (
        f"anything from {name(verdict['a'])} ahead by {number(test['ci_high'])} points to "
        f"{name(verdict['b'])} ahead by {number(-test['ci_low'])} is still possible "
        f"(95% CI, {p_value(test['p'])})."
    )


def _why_untested(untested: str, verdict: PairVerdict, source: str) -> str:
    match untested:
        case "contradicted":
            return "The items that the two share put them in the other order, so neither order is claimed."
        case "no_shared_items":
            return (
                "No item was rated for both, so a gap between the systems could be a gap between their items."
            )
        case "too_few_raters":
            reason = f"it takes at least 3 raters, and this pair has {verdict['n_raters']}"
        case "too_few_sources":
            reason = f"it takes at least 3 {source}s, and this pair has {verdict['n_sources']}"
        case status:
            reason = NO_MODEL[status]
    return f"There is no test for new raters and new {source}s: {reason}."
