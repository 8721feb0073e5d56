"""A staged plan's costs, in words. This module loads no numerical library."""

from typing import TYPE_CHECKING

from d2s_eval.stats.blocks import Paragraph, Section, Table
from d2s_eval.stats.report.wording import number, percent
from d2s_eval.wording import counted

if TYPE_CHECKING:
    from d2s_eval.stats.sequential.costs import Cost, StagedPlan
    from d2s_eval.stats.sequential.layout import StudySize


def stages_section(staged: "StagedPlan", fixed: "StudySize | None") -> Section:
    greatest = staged.greatest
    papers = f" from {greatest.papers:,} papers" if greatest.papers < greatest.items else ""
    answer = (
        f"In {counted(len(staged.ends), 'stage')}, the same power takes at most {greatest.raters:,} raters and "
        f"{greatest.items:,} items{papers}, which is {number(greatest.rater_hours, 1)} rater-hours. "
    )
    if len(staged.ends) > 1:
        answer += (
            f"Expect to spend {number(staged.expected.rater_hours, 1)}, since systems retire once settled. "
        )
        answer += f"In the study’s design, set the budget to {staged.ends[-1]:,} places."
    else:
        answer += "One stage cannot stop early, so run it as a fixed study."
    costs: list[tuple[str, Cost | StudySize]] = [
        ("Stages, expected", staged.expected),
        ("Stages, if the systems are far apart", staged.if_far_apart),
        ("Stages, if the systems are all equal", staged.if_equal),
        ("Stages, at most", greatest),
    ]
    header = ["Design", "Outputs read", "Rater-hours"]
    if fixed:
        costs.insert(0, ("Fixed", fixed))
        header.append("Share of fixed")
    rows = [
        [name, f"{cost.outputs_read:,.0f}", number(cost.rater_hours, 1)]
        + ([percent(cost.outputs_read / fixed.outputs_read)] if fixed else [])
        for name, cost in costs
    ]
    assumptions = (
        "The expected cost assumes that the systems’ true means have the difference as their standard deviation; "
        "“far apart” puts each twice the difference from the next. These costs are for one question, and a study "
        "that waits for several stops later."
    )
    blocks = (
        Paragraph(answer),
        Paragraph(_repeats(staged)),
        Table("Costs", header, rows),
        Paragraph(assumptions),
    )
    return Section("stages", "In stages", blocks)


def _repeats(staged: "StagedPlan") -> str:
    times = (
        "twice"
        if staged.ratings_per_repeated_item == 2
        else f"up to {staged.ratings_per_repeated_item} times"
    )
    if not staged.items_repeated:
        return "Rate every item once. The raters’ agreement then cannot be measured."
    if not staged.items_once:
        return f"Rate every item {times}."
    return (
        f"Rate {counted(staged.items_once, 'item')} once, and {staged.items_repeated:,} "
        f"({percent(staged.repeated_share)}) {times}, which measures the raters’ agreement."
    )
