"""The first section: any warning, what was rated, the standings and verdicts at a glance, and the figures."""

from collections.abc import Iterator

from d2s_eval.stats.blocks import Block, Figure, Paragraph, Section, Table
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.stats.report.judges import judges_at_a_glance
from d2s_eval.stats.report.measures import (
    has_only_ratings,
    has_only_scores,
    is_plain_rating,
    is_ranked,
    measure_of,
    ranked,
    scored,
    shown_value,
    verdicts_title,
    with_standings,
)
from d2s_eval.stats.report.notices import notices
from d2s_eval.stats.report.options import shares_at_a_glance
from d2s_eval.stats.report.pairs import tally
from d2s_eval.stats.report.standings import MOST_QUESTIONS_ACROSS, interval_meaning, standings_at_a_glance
from d2s_eval.stats.report.stopping import stopping_sentence
from d2s_eval.stats.report.subsets import has_subsets, subsets_note
from d2s_eval.stats.report.verdicts import (
    MOST_PAIRS_DRAWN,
    MOST_PAIRS_IN_FULL,
    NOT_SHOWN,
    direction,
    margin_phrase,
    short_verdict,
)
from d2s_eval.stats.report.wording import UNDEFINED, Names, capitalized, listing, source_noun, these
from d2s_eval.stats.schema import RatingsResult
from d2s_eval.wording import counted

_SEE_THE_DIMENSIONS = "Each dimension's section says what its intervals are over."


def study_size(result: RatingsResult) -> str:
    items = counted(result["n_items"], "item")
    if result["n_papers"]:
        items += f" from {counted(result['n_papers'], 'paper')}"
    answers = counted(result["n_ratings"], "rating" if has_only_ratings(result) else "answer")
    systems = (
        f"{'to' if has_only_ratings(result) else 'about'} {counted(len(result['systems']), 'system')} on"
    )
    return f"{counted(result['n_raters'], 'rater')} gave {answers} {systems if result['systems'] else 'about'} {items}"


def overview_section(result: RatingsResult, name: Names) -> Section:
    notes = [f"{study_size(result)}."]
    if excluded := result["exclusions"]["raters"]:
        notes.append(f"That leaves out {counted(len(excluded), 'excluded rater')}.")
    if result["n_without_score"]:
        left_out = result["n_without_score"]
        if has_only_scores(result):
            notes.append(f"It leaves out {counted(left_out, 'row')} without a score.")
        else:
            notes.append(f"It leaves out {left_out:,} that were blank or compared nothing.")
    if repeats := [data["repeats"] for data in scored(result).values() if data["repeats"]]:
        cases = counted(sum(each["n_outputs"] for each in repeats), "case")
        notes.append(
            f"In {cases}, one rater scored an output more than once; those scores count as their mean."
        )
    if has_subsets(result):
        notes.append(subsets_note(result))
    if result["some_without_paper"]:
        notes.append("The items without a paper count as one paper.")
    if result["n_papers"] is None:
        notes.append("Items count as independent, which overstates the evidence if several share a source.")
    blocks: list[Block] = [*notices(result, name), *standings_at_a_glance(result, name)]
    for title, data in with_standings(result).items():
        if data["type"] == "options" and not is_ranked(data):
            blocks.append(shares_at_a_glance(capitalized(title), data, name))
    if judged := {title: data for title, data in with_standings(result).items() if data["verdicts"]}:
        blocks += [
            Paragraph(f"{verdicts_title(title, data)}: {tally(data)}") for title, data in judged.items()
        ]
        blocks += [*_glance(result, name), Paragraph(" ".join(_key(result)))]
    blocks += judges_at_a_glance(result)
    return Section("overview", "Overview", [*blocks, Paragraph(" ".join(notes)), *_figures(result, name)])


def _key(result: RatingsResult) -> Iterator[str]:
    """Explain the ranks, and the outcomes that occur."""
    source, dimensions = source_noun(result), with_standings(result)
    outcomes = {verdict["outcome"] for data in dimensions.values() for verdict in data["verdicts"]}
    if ranked(result):
        yield (
            f"Ranks and groups count the differences shown for new {source}s: systems that share a letter were not "
            "told apart."
        )
    if result["n_raters"] >= FEWEST_TO_GENERALISE:
        yield f"“Holds” means that the difference is expected with new raters and new {source}s."
    if "these_raters" in outcomes:
        panel = "this rater" if result["n_raters"] == 1 else "these raters"
        yield f"“For {panel}” means that it is expected on new {source}s, from the same panel only."
    if "equivalent" in outcomes:
        yield "“Equivalent” means that any difference was shown to be less than the smallest that matters."
    if "these_only" in outcomes:
        yield f"“On {these(result)}” means that other raters would agree about {these(result)}, and no more."
    yield "“Not shown” does not mean that the systems are equal."
    without = [title for title, data in dimensions.items() if data["difference"] is None]
    if (margins := {margin_phrase(data) for data in dimensions.values() if data["difference"]}) and (
        "equivalent" not in outcomes
    ):
        yield f"No pair was shown to be equivalent within {' or '.join(sorted(margins))}."
    if len(without) < len(dimensions) and without:
        yield f"No smallest difference that matters applies to {listing(without)}, so no pair is “equivalent” there."
    elif without and "not_shown" in outcomes:
        yield "To test that, give the smallest difference that matters."
    if stopping := next((data["stopping"] for data in dimensions.values() if data["stopping"]), None):
        yield f"{stopping_sentence(stopping)} Only the verdicts allow for the stopping, so quote their figures."


def _glance(result: RatingsResult, name: Names) -> Iterator[Block]:
    """Tabulate the verdicts, where the pairs are few enough to read."""
    rows: dict[tuple[str, str], list[str]] = {}
    dimensions = with_standings(result)
    for column, data in enumerate(dimensions.values()):
        measure = measure_of(data)
        for verdict in data["verdicts"]:
            row = rows.setdefault((verdict["a"], verdict["b"]), [UNDEFINED] * len(dimensions))
            row[column] = short_verdict(
                verdict["outcome"], direction(verdict, name, measure)[0], measure, data
            )
    if len(rows) > MOST_PAIRS_IN_FULL:
        return
    header = ["Pair", *(verdicts_title(title, data) for title, data in dimensions.items())]
    cells = [[f"{name(a)} and {name(b)}", *rows[a, b]] for a, b in sorted(rows)]
    if len(dimensions) > MOST_QUESTIONS_ACROSS:
        yield _by_question(header, cells)
    else:
        yield Table("Verdicts at a glance", header, cells, len(header))


def _by_question(header: list[str], cells: list[list[str]]) -> Table:
    """Turn the table of verdicts into one with a row for each difference that was shown, by question."""
    rows = []
    for column, title in enumerate(header[1:], 1):
        shown = [[title, row[0], row[column]] for row in cells if row[column] not in (UNDEFINED, NOT_SHOWN)]
        rows += shown or [[title, "Any", NOT_SHOWN]]
    return Table(
        "Verdicts at a glance: the differences that were shown", ["Question", "Pair", "Verdict"], rows, 3
    )


def _standings_figures(result: RatingsResult, name: Names) -> list[Figure]:
    if not (dimensions := ranked(result)):
        return []
    means = [
        f"{capitalized(title)}: "
        + listing(
            f"{name(row['system'])} {measure_of(data).value(shown_value(row))}" for row in data["standings"]
        )
        for title, data in dimensions.items()
    ]
    if is_plain_rating(result):
        meanings = dict.fromkeys(map(interval_meaning, scored(result).values()))
        caption = (
            "Mean rating of each system, best first, adjusted for the raters and items that it met, with 95% "
            f"confidence intervals. {next(iter(meanings)) if len(meanings) == 1 else _SEE_THE_DIMENSIONS}"
        )
        return [Figure("means", caption, f"Mean ratings with intervals. {'. '.join(means)}.")]
    caption = f"The standings, from first to last, with 95% confidence intervals. {_SEE_THE_DIMENSIONS}"
    if lower := [title for title, data in dimensions.items() if data["lower_is_better"]]:
        caption += f" For {listing(lower)}, lower is better."
    return [Figure("means", caption, f"Standings with intervals. {'. '.join(means)}.")]


def _figures(result: RatingsResult, name: Names) -> list[Figure]:
    dimensions, figures = with_standings(result), _standings_figures(result, name)
    drawn = {(v["a"], v["b"]) for data in dimensions.values() for v in data["verdicts"] if v["general"]}
    if 0 < len(drawn) <= MOST_PAIRS_DRAWN:
        caption = (
            f"Differences between systems, with 95% intervals for new raters and new "
            f"{source_noun(result)}s, adjusted for comparing all pairs. A difference holds where its "
            "interval excludes zero."
        )
        alt = (
            "The difference for each pair of systems, with its interval. The verdicts give the same numbers."
        )
        figures.append(Figure("differences", caption, alt))
    if any(data["points"] for data in scored(result).values()):
        points = result["scale"]["points"]
        scale = f"from {points[0]} to {points[-1]}" if points else "of its scale"
        caption = (
            f"Share of ratings at each point {scale}, either side of the middle, "
            "in the order of the standings. Shares are not adjusted for raters or items."
        )
        alt = "Diverging bars of each system's scores. The tables of scores give the same numbers."
        figures.append(Figure("scores", caption, alt))
    return figures
