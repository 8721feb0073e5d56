"""What a design had raters see and do, in sentences for a paper."""

from collections.abc import Iterator, Sequence

from django.utils.translation import get_language_info

from analysis.publishing.instruments import instrument_of, quoted
from annotation.rating.blinding import hides_source
from d2s_eval.design.presets import d2s_design
from d2s_eval.design.protocol import PICTURED, Design
from d2s_eval.design.quality import attention_failures_allowed
from d2s_eval.languages import ENGLISH
from d2s_eval.questions import RoundQuestion
from d2s_eval.stats.report.wording import listing
from d2s_eval.wording import counted

# A study is D2S's if it asks the same questions in the same rounds, whatever its systems and its number of raters.
D2S_SETTINGS = ("unit", "scale", "ranking", "rounds", "papers_per_rater", "shows_subsets", "budget")
DISPLAYS = {"written": "as written", "markdown": "as rendered Markdown", "code": "as code"}


def is_d2s(design: Design) -> bool:
    original = d2s_design(design.corpus)
    return design.dimensions == original.dimensions and all(
        getattr(design, name) == getattr(original, name) for name in D2S_SETTINGS
    )


def noun(design: Design) -> str:
    return "output" if design.unit == "text" else design.unit


def plural(design: Design) -> str:
    return "summaries" if design.unit == "summary" else f"{noun(design)}s"


def screening(design: Design) -> Iterator[str]:
    if design.screening:
        needed = [
            f"{' or '.join(f'“{answer}”' for answer in each.accepted)} to “{each.text}”"
            for each in design.screening
        ]
        yield f"To take part, they had to answer {listing(needed)}."


def sampling(design: Design) -> Iterator[str]:
    pool = f"the corpus “{design.corpus}”"
    if design.split:
        pool = f"the {design.split} split of {pool}"
    if design.items or design.papers:
        named = counted(len(design.items), "item") if design.items else counted(len(design.papers), "paper")
        pool = f"{named} that we had chosen in {pool}"
    if design.min_items_per_paper > 1:
        pool += f", among papers with at least {design.min_items_per_paper} items,"
    yield f"Items were dealt to raters at random from {pool} with seed {design.seed}."
    if design.anchor_system:
        split = ", from any split," if design.split else ""
        yield f"Every rater got one paper{split} that had {plural(design)} by {design.anchor_system}."


def rounds(design: Design) -> Iterator[str]:
    one, several, size = noun(design), plural(design), design.round_size
    papers = f" on {counted(design.papers_per_rater, 'paper')}" if design.papers_per_rater else ""
    yield f"Each rater was given {counted(design.rounds, 'round')}{papers}, in a web browser, with one item a round."
    if design.language != ENGLISH:
        yield f"The pages were in {get_language_info(design.language)['name']}."
    if size == 1:
        yield f"{several.capitalize()} were shown one at a time. Raters were not told which system had made them."
        if design.shows_subsets:
            yield "No rater saw an item twice, and systems were rotated evenly over raters and items."
    else:
        which = (
            f"{size} of the {len(design.systems)} systems"
            if design.shows_subsets
            else "every system that had one for the item"
        )
        yield (
            f"A round showed the {several} of {which}, labelled only by position, so that raters were not told "
            f"which system had made which {one}."
        )
        if design.shows_subsets:
            yield "Subsets and their orders were balanced over raters, items, pairs of systems and positions."
        else:
            yield "Their order was counterbalanced by a Williams design."
    if design.unit in PICTURED:
        yield f"Each {one} appeared as pictures, and raters had to view every page before they answered."
    elif design.unit != "slide":
        yield f"Texts appeared {DISPLAYS[design.display]}."
    if hides_source(design):
        yield "The item's source and reference were hidden."
    else:
        yield "Raters could consult whatever source and reference the item had."


def questions(design: Design) -> Iterator[str]:
    """Quote each question, after what raters did to answer it. Questions that are answered alike go together."""
    alike: dict[str, list[RoundQuestion]] = {}
    for question in design.asked:
        alike.setdefault(instrument_of(question, noun(design), design.round_size).task, []).append(question)
    for number, (task, asked) in enumerate(alike.items()):
        prompts = [f"“{each.text}” ({_remarks(each)})" for each in asked]
        subject = ("Raters", "They also", "They")[min(number, 2)]
        yield f"{subject} {task}, in response to {listing(prompts)}."


def _remarks(question: RoundQuestion) -> str:
    remarks = {
        question.name: True,
        "lower is better": question.summary().get("lower_is_better"),
        "asked only where there was a reference": question.needs_reference,
        "not analysed": not question.table.analysed_as,
    }
    return "; ".join(remark for remark, applies in remarks.items() if applies)


def training(design: Design) -> Iterator[str]:
    test = counted(len(design.comprehension), "comprehension question")
    steps = {
        "read written instructions": design.instructions,
        f"had two attempts to pass {test}": design.comprehension,
        "did a practice round that was not analysed": design.practice,
    }
    if taken := [step for step, applies in steps.items() if applies]:
        yield f"Before they began, raters {listing(taken)}."


def checks(design: Design) -> Iterator[str]:
    count, allowed = design.attention_checks, attention_failures_allowed(design)
    if not count:
        yield "There were no attention checks."
        return
    text = f"Each rater met {counted(count, 'attention check')}, which asked for a stated answer"
    if count <= allowed:
        yield f"{text}; a failure flagged a rater, but excluded nobody automatically."
    else:
        yield f"{text}, and was stopped and excluded on failing {f'more than {allowed}' if allowed else 'one'}."


def stopping(design: Design, sizes: Sequence[int]) -> Iterator[str]:
    yield (
        f"Raters were admitted in up to {len(sizes)} stages that were fixed beforehand, with at most "
        f"{counted(sum(sizes), 'place')} in all. After each stage, a group-sequential rule tested whether each pair of "
        f"systems differed on {quoted(design.differences)}, or was equivalent within {design.difference:g}. A system "
        "whose comparisons were all settled was left out of later stages."
    )
