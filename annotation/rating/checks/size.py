"""Checks of whether a plan has enough raters, papers and meetings of systems."""

from collections import Counter
from collections.abc import Collection, Iterator

from annotation.rating.checks.findings import Finding, some
from annotation.rating.planning import DraftPlan
from d2s_eval.design.coverage import Coverage
from d2s_eval.design.protocol import PRACTICE
from d2s_eval.stats.limits import FEWEST_TO_GENERALISE
from d2s_eval.wording import counted

FEW_RATERS = 10
FEW_PAPERS = 5
FEW_MEETINGS = 3


def check_size(draft_plan: DraftPlan) -> Iterator[Finding]:
    design = draft_plan.design
    rounds = [each for place in draft_plan.places for each in place if each.number != PRACTICE]
    yield from _size(draft_plan, Counter(each.item for each in rounds))
    if len(design.systems) == 1:
        yield Finding("note", "With one system, the results describe it and compare nothing.")
    items, drawn = draft_plan.frame.candidates, {each.item for each in rounds}
    sources = len({item.paper or item.id for item in items if item.id in drawn})
    is_too_few = sources < FEWEST_TO_GENERALISE and len(design.systems) > 1
    if is_too_few and not any(item.paper for item in items):  # Too few papers have a warning of their own.
        yield Finding(
            "warning",
            f"With {counted(sources, 'item')}, nothing can be shown about other items, however many raters take "
            f"part. That takes at least {FEWEST_TO_GENERALISE}.",
        )
    if design.shows_subsets or any(len(item.writers) < len(design.systems) for item in items):
        coverage = Coverage(rounds, items)
        if design.shows_subsets:
            yield from _subsets(draft_plan, coverage)
        if not is_too_few and (apart := _pairs_under(FEWEST_TO_GENERALISE, coverage.shared_sources)):
            yield Finding(
                "warning",
                f"For {some(apart, 'pair')}, both are rated on fewer than {FEWEST_TO_GENERALISE} of the same papers "
                "(or items), so they can be compared only through other systems, if at all.",
            )


def _size(draft_plan: DraftPlan, ratings: Counter[int]) -> Iterator[Finding]:
    places, items = len(draft_plan.numbers), draft_plan.frame.candidates
    papers = len({item.paper for item in items if item.id in ratings} - {""})
    fewest, most = min(ratings.values()), max(ratings.values())
    # Where a round shows only some outputs, "times" is kept for how often an output is rated.
    times = (
        f"in {_times(ratings.values(), 'round')}"
        if draft_plan.design.shows_subsets
        else _times(ratings.values())
    )
    covered = (
        f"{len(ratings):,} of {len(items):,} items"
        if len(ratings) < len(items)
        else counted(len(items), "item")
    )
    if papers:
        covered += f" from {counted(papers, 'paper')}"
    rounds = counted(draft_plan.design.rounds, "round")
    raters = f"Up to {counted(places, 'rater')}" if draft_plan.stages else counted(places, "rater")
    text = f"{raters}, with {rounds} each, will rate {covered}, each {times}."
    is_spread = draft_plan.frame.repeats is not None and len(ratings) < len(items)
    if is_spread and fewest < most and not draft_plan.design.ratings_per_item:
        repeated = counted(sum(count > fewest for count in ratings.values()), "item")
        text += f" The extra ratings go to {repeated}, to show how far raters agree."
    yield Finding("note", text)
    if places < FEW_RATERS:
        yield Finding(
            "warning", f"With {counted(places, 'rater')}, only a very large difference can be shown."
        )
    if (
        most >= 3 * fewest
        and most > fewest + 2
        and papers
        and not (draft_plan.design.anchor_system or is_spread)
    ):
        yield Finding(
            "warning",
            "Every paper gets as many raters, so the items of short papers are rated far more often. To rate all "
            "items equally, set papers a rater (papers_per_rater) to 0.",
        )
    if most == 1 and not draft_plan.design.shows_subsets:
        yield Finding("warning", "No item is rated twice, so the study cannot show how far raters agree.")
    if 0 < papers < FEW_PAPERS:
        yield Finding(
            "warning",
            f"With {counted(papers, 'paper')}, the study can show a difference on these items, "
            "but hardly that it holds on other papers.",
        )


def _subsets(draft_plan: DraftPlan, coverage: Coverage) -> Iterator[Finding]:
    design = draft_plan.design
    rated = f"each output is rated {_times(coverage.ratings.values())}"
    more = "Add places or rounds."
    if design.round_size == 1:
        yield Finding("note", f"A round shows one output, no rater sees an item twice, and {rated}.")
        yield from _squares(len(draft_plan.numbers), len(draft_plan.frame.systems))
    else:
        if all(question.fits(design.round_size + 1) for question in design.asked):
            more = "Add places or rounds, or show more systems a round."
        yield Finding(
            "note",
            f"A round shows {design.round_size} of the {len(design.systems)} systems. Any two meet "
            f"{_times(coverage.meetings.values())}, and {rated}.",
        )
    if unseen := set(draft_plan.frame.systems) - set(coverage.systems):
        yield Finding("error", f"No round shows {some(sorted(unseen), 'system')}. {more}")
    elif design.round_size > 1:
        yield from _meetings(coverage, more)
    if max(coverage.ratings.values()) == 1:
        yield Finding("warning", "No output is rated twice, so the study cannot show how far raters agree.")
    elif any(each.about == "round" for each in design.questions) and max(coverage.comparisons.values()) == 1:
        yield Finding(
            "warning",
            "No two outputs are compared twice, so the study cannot show how far raters' choices agree.",
        )


def _squares(places: int, systems: int) -> Iterator[Finding]:
    if missing := -places % systems:
        yield Finding(
            "warning",
            f"It takes {systems} raters to rate all the outputs of an item once. With {counted(places, 'place')}, "
            f"the last items are rated for only some systems; {places + missing:,} would complete them.",
        )


def _meetings(coverage: Coverage, more: str) -> Iterator[Finding]:
    if len(groups := coverage.groups) > 1:
        yield Finding(
            "error",
            f"The systems fall into {len(groups)} groups that never meet, and so cannot be compared: "
            f"{'; '.join(map(', '.join, groups))}. {more}",
        )
    elif rare := _pairs_under(FEW_MEETINGS, coverage.meetings):
        yield Finding(
            "warning",
            f"The design is thin: for {some(rare, 'pair')}, fewer than {FEW_MEETINGS} rounds show both. "
            f"Their comparison rests mostly on other systems. {more}",
        )


def _pairs_under(least: int, counts: dict[tuple[str, str], int]) -> list[str]:
    return [f"{a} and {b}" for (a, b), number in counts.items() if number < least]


def _times(counts: Collection[int], noun: str = "time") -> str:
    fewest, most = min(counts), max(counts)
    return counted(most, noun) if fewest == most else f"{fewest:,} to {most:,} {noun}s"
