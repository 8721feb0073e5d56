"""The tables of the judges' agreement with the raters, their tests and their biases."""

from collections.abc import Iterator, Mapping

from d2s_eval.stats.blocks import Block, Paragraph, Table
from d2s_eval.stats.judges.schema import (
    Bounded,
    Judge,
    RankCorrelation,
)
from d2s_eval.stats.report.wording import UNDEFINED, Names, fraction, listing, number, percent

Judges = Mapping[str, Judge]

_TESTS = {
    "passed": "passed",
    "failed": "failed",
    "constant_passes": "no better than a constant",
    "too_few": "too few answers",
    "other_scale": "another scale",
}


def with_kind(judge: str, found: Judge) -> str:
    return f"{judge}, a {found['by']}" if judge.endswith(")") else f"{judge} ({found['by']})"


def agreement_table(question: str, judges: Judges) -> Table:
    first = next(iter(judges.values()))
    people, alike = first["people"], first["people"]["agreement"]
    header = ["Who", f"On {first['unit']}s, ρ", "On systems, ρ", "Verdicts right / missed / reversed"]
    rows = [
        ["Raters, with each other", _rho(people["output_level"]), _bounded(people["system_level"]), UNDEFINED]
    ]
    for judge, found in judges.items():
        counts = found["verdicts"]
        tally = f"{counts['right']} / {counts['missed']} / {counts['reversed']}"
        rows.append(
            [with_kind(judge, found), _rho(found["output_level"]), _rho(found["system_level"]), tally]
        )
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


def detail_blocks(question: str, judges: Judges, name: Names) -> Iterator[Block]:
    marked = {with_kind(judge, found): found for judge, found in judges.items()}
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
        header = [
            "Judge",
            "Result",
            "Raters tested",
            "Wins",
            "Wins, crowd",
            "Advantage",
            "Best constant's wins",
        ]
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
        f"{raters} ({test['n_raters_left_out']} left out)" if test["n_raters_left_out"] else str(raters),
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
