"""Verdicts in plain words."""

from collections.abc import Iterator

from d2s_eval.stats.blocks import Verdict
from d2s_eval.stats.report.measures import RATING, Measure, measure_of, shown_value
from d2s_eval.stats.report.needs import needs_sentence
from d2s_eval.stats.report.wording import Names, number, p_value, percent, source_noun, t_test, these
from d2s_eval.stats.schema import (
    DIFFERENT,
    Contrast,
    Dimension,
    Estimate,
    Outcome,
    PairVerdict,
    Size,
    deciding_test,
)
from d2s_eval.wording import counted

MOST_PAIRS_IN_FULL = 10  # With more pairs, a table takes the place of each verdict's sentences.
MOST_PAIRS_DRAWN = 66  # With more, no figure or method's table lists every pair.
NOT_SHOWN = "Not shown"
_SAME_GAP = 0.05  # Two estimates within this share of each other need no remark.
NO_MODEL = {
    "skipped": "the mixed model was not run",
    "skipped_zero_error_variance": "every rater shows exactly the same differences, which leaves no error "
    "variance to test against",
    "no_error_among_raters": "too few raters have compared the same systems, or they agree exactly",
    "too_few_raters_or_systems": "the mixed model needs at least two raters and two systems",
    "too_few_ratings": "there are too few ratings to fit the mixed model",
    "clustered_instead": "in a study of this size, errors clustered both ways take the mixed model's place",
    "failed": "the mixed model did not converge, as happens when raters agree almost exactly",
}


def direction(
    verdict: PairVerdict | Contrast, name: Names, measure: Measure = RATING
) -> tuple[str, str, int]:
    """Return the better system, the other, and the sign that turns the pair's statistics into the first's lead."""
    a, b = name(verdict["a"]), name(verdict["b"])
    sign = -1 if verdict["estimate"] < 0 else 1
    return (a, b, sign) if (sign > 0) != measure.lower_is_better else (b, a, sign)


def panel_of(data: Size) -> str:
    return "this rater" if data["n_raters_total"] == 1 else "these raters"


def scope(data: Size, outcome: Outcome) -> str:
    """Say in a few words how far a difference was shown."""
    if outcome == "holds":
        return "holds"
    return f"for {panel_of(data)}" if outcome == "these_raters" else f"on {these(data)}"


def short_verdict(outcome: Outcome, better: str, measure: Measure, data: Dimension) -> str:
    if outcome in DIFFERENT:
        return f"{better} {measure.short}: {scope(data, outcome)}"
    if outcome != "equivalent":
        return NOT_SHOWN
    is_general = all(_is_equivalent_in_general(v, data) for v in data["verdicts"] if v["outcome"] == outcome)
    return "Equivalent" if is_general else f"Equivalent for {panel_of(data)}"


def margin_phrase(data: Dimension) -> str:
    """Give the smallest difference that matters, with its unit."""
    difference, measure = data["difference"] or 0, measure_of(data)
    if data["type"] in ("scale", "slider", "spans"):
        return f"{difference:g} {measure.unit}"
    return f"{100 * difference:g} percentage points{'' if data['type'] == 'options' else ' of wins'}"


def equivalent_for(verdict: PairVerdict, data: Dimension) -> str:
    """Say for whom a pair is equivalent."""
    is_general, source = _is_equivalent_in_general(verdict, data), source_noun(data)
    return f"for new raters and new {source}s" if is_general else f"on new {source}s, for {panel_of(data)}"


def _is_equivalent_in_general(verdict: PairVerdict, data: Dimension) -> bool:
    if test := verdict["equivalence"]:
        return test["raters"] == "new"
    return bool(data["stopping"] and data["stopping"]["claim"] == "holds")


def describe_verdict(verdict: PairVerdict, dimension: Dimension, name: Names, measure: Measure) -> Verdict:
    headline, *sentences = _finding(verdict, dimension, name, measure)
    if verdict["outcome"] in DIFFERENT:
        sentences += _size(verdict, dimension, name, measure)
    if verdict["stage"]:
        sentences.append(f"The stopping rule settled this after stage {verdict['stage']}.")
    if needs := verdict["needs"]:
        sentences.append(needs_sentence(needs, dimension))
    return Verdict(verdict["outcome"], headline, " ".join([*sentences, *_caveats(verdict, dimension)]))


def _finding(verdict: PairVerdict, data: Dimension, name: Names, measure: Measure) -> Iterator[str]:
    """Yield the headline, and then the tests behind it."""
    better, worse, sign = direction(verdict, name, measure)
    outcome, source, test = verdict["outcome"], source_noun(data), deciding_test(verdict)
    general, on_these = verdict["general"], verdict["these"]
    gap = f"{measure.gap(abs(verdict['estimate']))} {measure.unit}"
    finding = measure.finding.format(better=better, worse=worse)
    pair = f"{name(verdict['a'])} and {name(verdict['b'])}"

    def still_possible(opening: str, test: Estimate, basis: str = "") -> str:
        low, high = test["ci_low"], test["ci_high"]
        leads = (-low, high) if measure.lower_is_better else (high, -low)
        return (
            f"{opening}, anything from {name(verdict['a'])} {measure.ahead} by {measure.gap(leads[0])} "
            f"{measure.unit} to {name(verdict['b'])} {measure.ahead} by {measure.gap(leads[1])} is still possible "
            f"({basis or '95% CI, ' + p_value(test['p'])})."
        )

    def lead(test: Estimate) -> str:
        bounds = measure.gap_bounds(sign * test["ci_low"], sign * test["ci_high"])
        return f"By {gap}, 95% CI {bounds}, {p_value(test['p'])}."

    if test and outcome == "holds":
        yield f"{finding}: the difference holds for new raters and new {source}s."
        yield lead(test)
        if on_these and on_these["p"] >= 0.05:
            yield (
                f"The narrower test on {these(data)} gives {p_value(on_these['p'])}; it is a separate test, "
                "on the spread among raters alone, and the verdict does not rest on it."
            )
    elif test and outcome == "these_raters":
        yield f"{finding}: the difference holds on new {source}s, for {panel_of(data)}."
        yield lead(test)
        if general:
            yield still_possible("For new raters", general)
    elif outcome == "equivalent":
        yield f"{pair} are equivalent: they differ by less than {margin_phrase(data)}, {equivalent_for(verdict, data)}."
        if test and verdict["equivalence"]:
            yield still_possible("Within that", test, f"two one-sided tests, {p_value(test['p'])}")
        elif test:  # A stopping rule's interval is two-sided, and so can reach past the margin.
            yield still_possible("By the wider, two-sided interval", test, "95% CI")
    elif on_these and outcome == "these_only":
        where = f"on {these(data)}"
        yield (
            f"{finding}: the difference holds only {where}."
            if general
            else (f"{finding} {where}; new {source}s could not be tested.")
        )
        yield f"By {gap} {where}, {t_test(on_these, sign)}."
        if general:
            yield still_possible(f"On new {source}s", general)
    else:
        yield f"A difference between {pair} was not shown."
        if general:
            yield still_possible(f"For new raters and new {source}s", general)
        elif panel := verdict["panel"]:
            yield still_possible(f"On new {source}s, for {panel_of(data)}", panel)
        elif on_these:
            yield still_possible(f"On {these(data)}", on_these)
        elif round(verdict["estimate"], 2):
            yield f"In these ratings, {better} is {measure.ahead} by {gap}."


def _size(verdict: PairVerdict, data: Dimension, name: Names, measure: Measure) -> Iterator[str]:
    """Say how large a difference that was shown is, and whether it survives on ranks."""
    better, _, sign = direction(verdict, name, measure)
    if measure == measure_of(data):
        values = {row["system"]: shown_value(row) for row in data["standings"]}
        overall, own = abs(values[verdict["a"]] - values[verdict["b"]]), abs(verdict["estimate"])
        if measure.gap(overall) != measure.gap(own) and abs(overall - own) > _SAME_GAP * own:
            yield f"The standings weigh the answers differently, and put the gap at {measure.gap(overall)}."
    if effect := verdict["effect"]:
        if effect["d"] is not None:
            yield f"Cohen's {effect_symbol(data)} = {number(abs(effect['d']))}."
        if (above := effect["superiority"]) is not None and data["type"] != "options":
            share = percent(above if sign > 0 else 1 - above)
            if data["type"] in ("scale", "slider", "spans"):
                yield f"On {share} of the items, {better} is {measure.ahead} (ties count half)."
            else:
                yield f"That is {share} of their meetings won."
    if (test := verdict["equivalence"]) and test["p"] < 0.05:
        yield f"The difference is also shown to be less than {margin_phrase(data)}, the smallest that matters."
    if verdict["ordinal"] and not verdict["ordinal"]["agrees"]:
        yield "It is not shown when the scores are treated as ordinal."


def effect_symbol(data: Dimension) -> str:
    return "h" if data["type"] == "options" else "d"


def _caveats(verdict: PairVerdict, data: Dimension) -> Iterator[str]:
    source = source_noun(data)
    if untested := verdict["untested"]:
        yield _why_untested(untested, verdict, source)
    if verdict["independent_raters"]:
        yield "No rater judged both, so this is fair only if raters were assigned at random."
    if verdict["independent_items"]:
        shared = f"only {counted(verdict['n_items'], 'item')}" if verdict["n_items"] else "no item"
        yield f"The two share {shared}, so they are compared as independent items."
    elif verdict["on_shared_items"]:
        shared = counted(verdict["n_items"], "shared item")
        if source == "paper":
            shared += f" from {counted(verdict['n_sources'], 'paper')}"
        yield f"The two were rated on different items, so they are compared on the {shared}."


def _why_untested(untested: str, verdict: PairVerdict, source: str) -> str:
    match untested:
        case "contradicted":
            return "The items that the two share put them in the other order, so neither order is claimed."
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
