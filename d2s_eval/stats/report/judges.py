"""Says whether each judge could have replaced the raters, and gives the evidence."""

from collections.abc import Iterator, Mapping

from d2s_eval.stats.blocks import Block, Heading, Paragraph, Section, Verdict, Verdicts
from d2s_eval.stats.judges.schema import (
    CROWD_EPSILON,
    EPSILON,
    FEWEST_OUTPUTS,
    LEAST_SHARE,
    Bounded,
    Fault,
    Judge,
)
from d2s_eval.stats.report.judge_tables import Judges, agreement_table, detail_blocks, with_kind
from d2s_eval.stats.report.wording import Data, Names, listing, percent
from d2s_eval.stats.schema import Outcome
from d2s_eval.wording import counted

_ANSWERS: dict[str, tuple[Outcome, str]] = {
    "yes": ("holds", "Yes: {} could have replaced the raters here."),
    "partly": ("these_only", "Partly: {} could have stood in for one rater, but not for the study."),
    "no": ("not_shown", "No: {} could not have replaced the raters here."),
    "cannot_tell": ("not_shown", "These answers cannot tell whether {} could have replaced the raters."),
}
_IN_BRIEF = {"yes": "Yes", "partly": "Partly", "no": "No", "cannot_tell": "Cannot tell"}
_UNTESTED = {
    "too_few": f"To test it as one more rater, a rater must share {FEWEST_OUTPUTS} answers with it and with others.",
    "other_scale": "Its scores are on a scale of its own, so it cannot be tested as one more rater.",
}
_ONE_SIDED = (
    "Some systems won or lost all its comparisons, so a difference also counts if it is shown with a few of those "
    "votes reversed."
)
_METHOD = (
    "No judge's answer is in any other result. A judge gets a yes if it passes the alternative-annotator test, agrees "
    "with the raters beyond chance, and reverses none of their verdicts. It must also find "
    f"{percent(LEAST_SHARE)} of their differences, have {percent(LEAST_SHARE)} of its own borne out, and answer "
    f"{percent(LEAST_SHARE)} of what they did. That holds for this question and these systems only. "
    "Intervals are 95%, from resampling papers or items."
)
_ALT_TEST = (
    "The alternative-annotator test (Calderon, Reichart and Dror, 2025) sets each rater aside, and asks who is "
    f"nearer to the other raters: that rater, or the judge with a handicap of {EPSILON} for its lower cost. The "
    f"judge passes if it wins against half of the raters. Its authors advise {CROWD_EPSILON} for crowd workers. "
    "Where always giving one answer passes too, the judge must also be nearer to the raters than that answer is. "
    "The advantage is how often it is at least as near as a rater."
)
_BIAS = (
    "Longer outputs may well be better, so a bias toward length is the judge's correlation with it less a rater's. "
    "A position's effect is the change in score for each later place or, in a comparison, the share of wins that "
    "the earlier of two equal outputs gets beyond one half."
)


def judges_sections(result: Data, name: Names) -> list[Section]:
    """Give the answer and its details, or nothing where the result has no judges."""
    if "judging" not in result:
        return []
    asked = _by_question(result)
    notes = [Paragraph(note) for note in result["judging"]["notes"]]
    title = "Could a judge have replaced the raters?"
    if not asked:
        return [Section("judges", title, notes)] if notes else []
    answers: list[Block] = []
    details: list[Block] = [Paragraph(_ALT_TEST), Paragraph(_BIAS)]
    for question, judges in asked.items():
        answers += [Heading(question), *_answers(judges, name), agreement_table(question, judges)]
        details += [Heading(question), *detail_blocks(question, judges, name)]
    answers.append(Paragraph(_METHOD))
    if notes:
        details += [Heading("What was read"), *notes]
    return [Section("judges", title, answers), Section("judges-details", "Judges in detail", details, True)]


def judges_at_a_glance(result: Data) -> Iterator[Block]:
    """Say in a line for each question which judges could have replaced the raters."""
    for question, judges in _by_question(result).items() if "judging" in result else ():
        parts = [
            f"{words} for {listing(names)}"
            for answer, words in _IN_BRIEF.items()
            if (names := [with_kind(*each) for each in judges.items() if each[1]["could_replace"] == answer])
        ]
        yield Paragraph(f"Could a judge have replaced the raters on {question}? {'. '.join(parts)}.")


def _by_question(result: Data) -> dict[str, Judges]:
    label = Names(result["judging"].get("labels", {}))
    return {
        title: {label(judge): found for judge, found in each["judges"].items()}
        for title, each in result["dimensions"].items()
        if each["judges"]
    }


def _answers(judges: Judges, name: Names) -> Iterator[Block]:
    """Answer for each judge. Metrics are many, so those that fall short share one paragraph."""
    items, metrics = [], {}
    for judge, found in judges.items():
        if found["by"] == "metric" and found["could_replace"] in ("no", "cannot_tell"):
            metrics[judge] = found
        else:
            outcome, headline = _ANSWERS[found["could_replace"]]
            items.append(Verdict(outcome, headline.format(with_kind(judge, found)), _reasons(found, name)))
    if items:
        yield Verdicts(items)
    if metrics:
        yield Paragraph(_about_metrics(metrics))


def _about_metrics(metrics: Judges) -> str:
    sentences = []
    if failed := [judge for judge, found in metrics.items() if found["could_replace"] == "no"]:
        sentences.append(f"Of the metrics, {listing(failed)} could not have replaced the raters.")
    if others := [judge for judge in metrics if judge not in failed]:
        sentences.append(
            f"These answers cannot tell whether {listing(others)} could have replaced the raters."
        )
    if any(found["alt_test"]["status"] == "other_scale" for found in metrics.values()):
        sentences.append(
            "A metric has a scale of its own, so only its agreement and its verdicts are tested."
        )
    if any(found["is_reversed"] for found in metrics.values()):
        sentences.append("Lower is better here, so the metrics are reversed, and positive is agreement.")
    return " ".join(sentences)


def _reasons(found: Judge, name: Names) -> str:
    verdicts, test = found["verdicts"], found["alt_test"]
    sentences = [_fault(fault, found, name) for fault in found["faults"] if fault != "missed"]
    if test["status"] == "passed":
        sentences.append("It passes the test as one more rater, with a handicap for its lower cost.")
    elif test["status"] in _UNTESTED:
        sentences.append(_UNTESTED[test["status"]])
    if total := verdicts["right"] + verdicts["missed"] + verdicts["reversed"]:
        sentences.append(
            f"Of the {counted(total, 'difference')} that the raters found, it got {verdicts['right']} right, "
            f"missed {verdicts['missed']} and reversed {verdicts['reversed']}."
        )
    elif verdicts["pairs"]:
        sentences.append("The raters found no difference between systems, so there was none for it to find.")
    if (position := found["position_bias"]) and _excludes_zero(position):
        is_earlier = ((position["value"] or 0) > 0) == (position["of"] == "wins")
        liked = "higher scores to" if position["of"] == "score" else "more wins to"
        sentences.append(f"It gives {liked} what is shown {'earlier' if is_earlier else 'later'}.")
    if (length := found["length_bias"]) and _excludes_zero(length["excess"]):
        # A judge that is merely noisy falls short of the raters' liking for length, and favours nothing.
        own, excess = length["judge"] or 0, length["excess"]["value"] or 0
        if own * excess > 0 and abs(own) > abs(length["people"] or 0):
            sentences.append(
                f"It favours {'longer' if own > 0 else 'shorter'} outputs more than the raters do."
            )
    if found.get("status") == "no_finite_estimate":
        sentences.append(_ONE_SIDED)
    return " ".join([*sentences, *_odd_scores(found)])


def _odd_scores(found: Judge) -> Iterator[str]:
    def values(counts: Mapping[str, int]) -> str:
        return listing(f"{score} ({counted(count, 'time')})" for score, count in counts.items())

    if codes := found["no_answer_codes"]:
        yield f"Far off the raters' scale, and taken to mean no answer: {values(codes)}."
    if beyond := found["off_scale"]:
        yield (
            f"Off the raters' scale, and counted as given: {values(beyond)}. If that means no answer, declare it as "
            f"missing (--missing {next(iter(beyond))})."
        )
    elif found["n_off_scale"]:
        yield f"Off the raters' scale, and counted as given: {counted(found['n_off_scale'], 'score')}."


def _fault(fault: Fault, found: Judge, name: Names) -> str:
    test, verdicts = found["alt_test"], found["verdicts"]
    match fault:
        case "reversed":
            pair = next(each for each in verdicts["pairs"] if each["outcome"] == "reversed")
            return (
                f"It puts {name(pair['judge'] or '')} above {name(pair['people'] or '')}, against the raters."
            )
        case "constant":
            return (
                f"With any repeats and orders taken together, it gives every {found['unit']} the same answer."
            )
        case "chance":
            return "Its agreement with the raters is not shown to be better than chance."
        case "failed":
            won = round((test["winning_rate"] or 0) * len(test["raters"]))
            return (
                "To pass as one more rater, it must do as well as at least half of the raters. "
                f"That was shown for {won} of {len(test['raters'])}."
            )
        case "constant_passes":
            answer = test["constant"]["answer"] if test["constant"] else ""
            return (
                f"It is not shown to be nearer to the raters than always answering {answer}. "
                "That passes the test as one more rater too, so its own pass says little."
            )
        case "unsupported":
            return f"It claims {counted(verdicts['unsupported'], 'difference')} that the raters did not find."
        case _:
            total = found["n_units"] + found["n_unanswered"]
            return f"It has no answer for {found['n_unanswered']:,} of the {counted(total, found['unit'])}."


def _excludes_zero(estimate: Bounded) -> bool:
    return (estimate["ci_low"] or 0) > 0 or (estimate["ci_high"] or 0) < 0
