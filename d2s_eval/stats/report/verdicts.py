"""Verdicts in plain words."""

from d2s_eval.stats.blocks import Verdict
from d2s_eval.stats.report.measures import RATING, Measure, measure_of, shown_value
from d2s_eval.stats.report.wording import Names, p_value, source_noun, t_test, these
from d2s_eval.stats.schema import Contrast, Dimension, Estimate, PairVerdict, Size
from d2s_eval.wording import counted

MOST_PAIRS_IN_FULL = 10  # With more pairs, those whose difference was not shown are summed up.
NOT_SHOWN = "Not shown"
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


def direction(
    verdict: PairVerdict | Contrast, name: Names, measure: Measure = RATING
) -> tuple[str, str, int]:
    """Return the better system, the other, and the sign that turns the pair's statistics into the first's lead."""
    a, b = name(verdict["a"]), name(verdict["b"])
    sign = -1 if verdict["estimate"] < 0 else 1
    return (a, b, sign) if (sign > 0) != measure.lower_is_better else (b, a, sign)


def scope(data: Size, fixed: str | None = None) -> str:
    """Say where a difference that is `these_only` was found."""
    if not fixed:
        return f"on {these(data)}"
    return "for this rater" if data["n_raters_total"] == 1 else "for these raters"


def short_verdict(outcome: str, better: str, measure: Measure, where: str) -> str:
    if outcome == "not_shown":
        return NOT_SHOWN
    return f"{better} {measure.short}: {'holds' if outcome == 'holds' else where}"


def describe_verdict(verdict: PairVerdict, dimension: Dimension, name: Names, measure: Measure) -> Verdict:
    better, worse, sign = direction(verdict, name, measure)
    source, general, fixed = source_noun(dimension), verdict["general"], verdict["these"]
    gap = f"{measure.gap(abs(verdict['estimate']))} {measure.unit}"
    finding, where = (
        measure.finding.format(better=better, worse=worse),
        scope(dimension, verdict.get("fixed")),
    )
    new = "raters" if "fixed" in verdict else f"{source}s"
    sentences = []

    def still_possible(opening: str, test: Estimate) -> str:
        leads = (
            (-test["ci_low"], test["ci_high"])
            if measure.lower_is_better
            else (test["ci_high"], -test["ci_low"])
        )
        return (
            f"{opening}, anything from {name(verdict['a'])} {measure.ahead} by {measure.gap(leads[0])} "
            f"{measure.unit} to {name(verdict['b'])} {measure.ahead} by {measure.gap(leads[1])} is still possible "
            f"(95% CI, {p_value(test['p'])})."
        )

    if general and verdict["outcome"] == "holds":
        headline = f"{finding}: the difference holds for new raters and new {source}s."
        bounds = measure.gap_bounds(sign * general["ci_low"], sign * general["ci_high"])
        sentences.append(f"By {gap}, 95% CI {bounds}, {p_value(general['p'])}.")
        if fixed and fixed["p"] >= 0.05:
            sentences.append(
                f"The narrower test {where} gives {p_value(fixed['p'])}; it is a separate test, "
                "on the spread among raters alone, and the verdict does not rest on it."
            )
    elif fixed and verdict["outcome"] == "these_only":
        headline = f"{finding}: the difference holds only {where}."
        if not general:
            headline = f"{finding} {where}; new {new} could not be tested."
        over = f", over new {source}s" if "fixed" in verdict else ""
        sentences.append(f"By {gap} {where}{over}, {t_test(fixed, sign)}.")
        if general:
            sentences.append(still_possible(f"{'For' if 'fixed' in verdict else 'On'} new {new}", general))
    else:
        headline = f"A difference between {name(verdict['a'])} and {name(verdict['b'])} was not shown."
        if general:
            sentences.append(still_possible(f"For new raters and new {source}s", general))
        elif fixed:
            sentences.append(still_possible(where.capitalize(), fixed))
        elif round(verdict["estimate"], 2):
            sentences.append(f"In these ratings, {better} is {measure.ahead} by {gap}.")
    if verdict["outcome"] != "not_shown" and measure == measure_of(dimension):
        values = {row["system"]: shown_value(row) for row in dimension["standings"]}
        overall = measure.gap(abs(values[verdict["a"]] - values[verdict["b"]]))
        if overall != measure.gap(abs(verdict["estimate"])):
            sentences.append(
                f"That gap is this test's own estimate; the standings are another, and differ by {overall}."
            )
    if untested := verdict["untested"]:
        sentences.append(_why_untested(untested, verdict, source))
    if verdict["independent_raters"]:
        sentences.append("No rater judged both, so this is fair only if raters were assigned at random.")
    if verdict["independent_items"]:
        shared = f"only {counted(verdict['n_items'], 'item')}" if verdict["n_items"] else "no item"
        sentences.append(f"The two share {shared}, so they are compared as independent items.")
    elif not verdict["same_items"] and _uses_shared_items(dimension):
        shared = counted(verdict["n_items"], "shared item")
        if source == "paper":
            shared += f" from {counted(verdict['n_sources'], 'paper')}"
        sentences.append(f"The two were rated on different items, so they are compared on the {shared}.")
    return Verdict(verdict["outcome"], headline, " ".join(sentences))


def _uses_shared_items(data: Dimension) -> bool:
    """Say whether two systems with different items are compared on those they share, and not within rounds."""
    if data["type"] == "scale" or data["type"] == "slider" or data["type"] == "spans":
        return not data["within_rounds"]
    return data["type"] == "options"


def _why_untested(untested: str, verdict: PairVerdict, source: str) -> str:
    match untested:
        case "contradicted":
            return "The items that the two share put them in the other order, so neither order is claimed."
        case "no_shared_items":
            return (
                "No item was rated for both, so a gap between the systems could be a gap between their items."
            )
        case "never_met":
            return "The two never met, and without strengths they cannot be compared through others."
        case "no_variation":
            reason = "the answers do not vary"
        case "too_few_raters":
            reason = f"it takes at least 3 raters, and this pair has {verdict['n_raters']}"
        case "too_few_sources":
            reason = f"it takes at least 3 {source}s, and this pair has {verdict['n_sources']}"
        case status:
            reason = NO_MODEL[status]
    return f"There is no test for new raters and new {source}s: {reason}."
