"""Says whether each judge could have replaced the raters, and gives the evidence."""

from collections.abc import Iterator, Mapping

from d2s_eval.stats.blocks import Block, Heading, Paragraph, Section, Table, Verdict, Verdicts
from d2s_eval.stats.judges.schema import (
    CROWD_EPSILON,
    EPSILON,
    FEWEST_OUTPUTS,
    LEAST_SHARE,
    Bounded,
    Fault,
    Judge,
    RankCorrelation,
)
from d2s_eval.stats.report.wording import UNDEFINED, Data, Names, fraction, listing, number, percent
from d2s_eval.stats.schema import Outcome
from d2s_eval.wording import counted

Judges = Mapping[str, Judge]

_ANSWERS: dict[str, tuple[Outcome, str]] = {
    "yes": ("holds", "Yes: {} could have replaced the raters here."),
    "partly": ("these_only", "Partly: {} could have stood in for one rater, but not for the study."),
    "no": ("not_shown", "No: {} could not have replaced the raters here."),
    "cannot_tell": ("not_shown", "These answers cannot tell whether {} could have replaced the raters."),
}
_TESTS = {
    "passed": "passed",
    "failed": "failed",
    "constant_passes": "no better than a constant",
    "too_few": "too few answers",
    "other_scale": "another scale",
}
_UNTESTED = {
    "too_few": f"To test it as one more rater, a rater must share {FEWEST_OUTPUTS} answers with it and with others.",
    "other_scale": "Its scores are on a scale of its own, so it cannot be tested as one more rater.",
}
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
    label = Names(result["judging"].get("labels", {}))
    asked: dict[str, Judges] = {
        title: {label(judge): found for judge, found in each["judges"].items()}
        for title, each in result["dimensions"].items()
        if each["judges"]
    }
    notes = [Paragraph(note) for note in result["judging"]["notes"]]
    title = "Could a judge have replaced the raters?"
    if not asked:
        return [Section("judges", title, notes)] if notes else []
    answers: list[Block] = []
    details: list[Block] = [Paragraph(_ALT_TEST), Paragraph(_BIAS)]
    for question, judges in asked.items():
        answers += [Heading(question), *_answers(judges, name), _agreement(question, judges)]
        details += [Heading(question), *_details(question, judges, name)]
    answers.append(Paragraph(_METHOD))
    if notes:
        details += [Heading("What was read"), *notes]
    return [Section("judges", title, answers), Section("judges-details", "Judges in detail", details, True)]


def _marked(judge: str, found: Judge) -> str:
    return f"{judge}, a {found['by']}" if judge.endswith(")") else f"{judge} ({found['by']})"


def _answers(judges: Judges, name: Names) -> Iterator[Block]:
    """Answer for each judge. Metrics are many, so those that fall short share one paragraph."""
    items, metrics = [], {}
    for judge, found in judges.items():
        if found["by"] == "metric" and found["could_replace"] in ("no", "cannot_tell"):
            metrics[judge] = found
        else:
            outcome, headline = _ANSWERS[found["could_replace"]]
            items.append(Verdict(outcome, headline.format(_marked(judge, found)), _reasons(found, name)))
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
    if found["n_off_scale"]:
        sentences.append(
            f"Off the raters' scale, and counted as given: {counted(found['n_off_scale'], 'score')}."
        )
    return " ".join(sentences)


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
            return f"It was shown to be as good as {won} of {counted(len(test['raters']), 'rater')}, and needs half."
        case "constant_passes":
            answer = test["constant"]["answer"] if test["constant"] else ""
            return (
                f"It passes as one more rater, but so does always answering {answer}, which it does not beat."
            )
        case "unsupported":
            return f"It claims {counted(verdicts['unsupported'], 'difference')} that the raters did not find."
        case _:
            total = found["n_units"] + found["n_unanswered"]
            return f"It has no answer for {found['n_unanswered']:,} of the {counted(total, found['unit'])}."


def _excludes_zero(estimate: Bounded) -> bool:
    return (estimate["ci_low"] or 0) > 0 or (estimate["ci_high"] or 0) < 0


def _agreement(question: str, judges: Judges) -> Table:
    first = next(iter(judges.values()))
    people, alike = first["people"], first["people"]["agreement"]
    header = ["Who", f"On {first['unit']}s, ρ", "On systems, ρ", "Verdicts right / missed / reversed"]
    rows = [
        ["Raters, with each other", _rho(people["output_level"]), _bounded(people["system_level"]), UNDEFINED]
    ]
    for judge, found in judges.items():
        counts = found["verdicts"]
        tally = f"{counts['right']} / {counts['missed']} / {counts['reversed']}"
        rows.append([_marked(judge, found), _rho(found["output_level"]), _rho(found["system_level"]), tally])
    if alike:
        header.insert(1, "Same answer")
        shares = [alike, *(found.get("agreement_interval") for found in judges.values())]
        for row, share in zip(rows, shares, strict=True):
            row.insert(1, _bounded(share))
    caption = (
        f"{question}: agreement with the raters. Raters are compared as one with the rest, "
        "and on systems as one half with the other."
    )
    return Table(caption, header, rows)


def _details(question: str, judges: Judges, name: Names) -> Iterator[Block]:
    marked = {_marked(judge, found): found for judge, found in judges.items()}
    unit = next(iter(judges.values()))["unit"]
    yield Table(
        f"{question}: what was compared. “With the rest” sets the judge against the same raters as one rater is.",
        [
            "Judge",
            f"{unit.capitalize()}s",
            "No answer",
            "Not rated",
            "With the rest, ρ",
            "Kendall's τ",
            "τ, systems",
        ],
        [
            [
                judge,
                *(f"{count:,}" for count in (found["n_units"], found["n_unanswered"], found["n_unrated"])),
                _rho(found["against_others"]),
                fraction(found["output_level"]["kendall"]),
                fraction(found["system_level"]["kendall"]),
            ]
            for judge, found in marked.items()
        ],
    )
    if tested := [_test_row(judge, found) for judge, found in marked.items() if found["alt_test"]["raters"]]:
        header = ["Judge", "Result", "Raters", "Wins", "Wins, crowd", "Advantage", "Best constant's wins"]
        yield Table(f"{question}: the alternative-annotator test", header, tested, 2)
    if any(found["position_bias"] or found["length_bias"] for found in judges.values()):
        header = ["Judge", "Position", "Same in both orders", "Length, ρ", "A rater's", "Bias toward length"]
        yield Table(f"{question}: bias", header, [_bias_row(*each) for each in marked.items()])
    if not any(found["length_bias"] for found in judges.values()):
        yield Paragraph(
            "Bias toward length needs the outputs' lengths, as a column “length” of the judges' table."
        )
    for judge, found in marked.items():
        for outcome, says in (("reversed", "reverses"), ("missed", "misses")):
            pairs = [
                f"{name(each['people'])} above {name(each['b'] if each['people'] == each['a'] else each['a'])}"
                for each in found["verdicts"]["pairs"]
                if each["outcome"] == outcome and each["people"]
            ]
            if pairs and (outcome == "reversed" or found["by"] == "model"):
                yield Paragraph(f"{judge} {says} the raters' {listing(pairs)}.")


def _test_row(judge: str, found: Judge) -> list[str]:
    test = found["alt_test"]
    constant, raters = test["constant"], len(test["raters"])
    return [
        judge,
        _TESTS[test["status"]],
        f"{raters} of {raters + test['n_raters_left_out']}",
        percent(test["winning_rate"]),
        percent(test["winning_rate_crowd"]),
        percent(test["advantage_probability"]),
        f"{percent(constant['winning_rate'])} ({constant['answer']})" if constant else UNDEFINED,
    ]


def _bias_row(judge: str, found: Judge) -> list[str]:
    position, length = found["position_bias"], found["length_bias"]
    return [
        judge,
        _bounded(position),
        percent(position["same_in_both_orders"] if position else None),
        fraction(length["judge"] if length else None),
        fraction(length["people"] if length else None),
        _bounded(length["excess"] if length else None),
    ]


def _rho(found: RankCorrelation) -> str:
    return _bounded({"value": found["spearman"], "ci_low": found["ci_low"], "ci_high": found["ci_high"]})


def _bounded(found: Bounded | None) -> str:
    if found is None or found["ci_low"] is None:
        return number(found["value"] if found else None)
    return f"{number(found['value'])} [{number(found['ci_low'])}, {number(found['ci_high'])}]"
