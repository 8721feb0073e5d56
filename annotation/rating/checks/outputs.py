"""Checks of what raters will read: outputs that are absent, alike, or give their system away."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from annotation.rating.blinding import hides_source
from annotation.rating.checks.findings import EXAMPLES, Finding, some, some_items
from annotation.rating.checks.pictures import check_pictures, renderings_of
from annotation.rating.planning import DraftPlan
from d2s_eval.design.protocol import PICTURED
from d2s_eval.design.sampling import Candidate
from d2s_eval.design.slides import lay_out, split_lines


def check_outputs(draft_plan: DraftPlan) -> Iterator[Finding]:
    renderings = renderings_of(draft_plan)
    yield from check_pictures(draft_plan, renderings)
    if renderings:  # Decks are alike if their pages are, and are not empty for having no text.
        outputs = {
            (item, system, writer): (
                pk,
                f"#{renderings[item, system]}" if (item, system) in renderings else text,
            )
            for (item, system, writer), (pk, text) in draft_plan.outputs.items()
        }
        draft_plan = replace(draft_plan, all_outputs=outputs)
    for check in (_absences, _identical_outputs, _giveaways, _context, _references):
        yield from check(draft_plan, draft_plan.frame.candidates)


def _absences(draft_plan: DraftPlan, items: Sequence[Candidate]) -> Iterator[Finding]:
    papers = {item.paper for item in items}
    for system, version in draft_plan.versions.items():
        absent = [item for item in items if system not in item.writers]
        present = {item.paper for item in items if system in item.writers}
        empty = [item for item in items if not all(text.strip() for text in draft_plan.texts(item, system))]
        missing = [item for item in absent if item.paper in present]
        if not present:
            yield Finding("error", f"{version} has no output for any item of this study.")
        elif present != papers:
            yield Finding(
                "warning",
                f"{version} is present on only {len(present)} of {len(papers)} papers. It can be compared with "
                "the others on those alone: its plain mean would mix its quality with theirs.",
            )
        if empty:
            yield Finding(
                "warning",
                f"{version} has an empty output for {some_items(empty)}. Raters are shown that it is "
                "empty, and rate it.",
            )
        if missing:
            unit = draft_plan.design.unit  # A deck may be absent because its file could not be read.
            lacks = f"has no {unit} for" if unit in PICTURED else "was never run on"
            yield Finding("warning", f"{version} {lacks} {some_items(missing)}, and sits those rounds out.")


def _identical_outputs(draft_plan: DraftPlan, items: Sequence[Candidate]) -> Iterator[Finding]:
    twins = defaultdict(list)
    for item in items:
        gists = {(system, _gist(text)) for system, text in _texts(draft_plan, item)}
        for (first, one), (second, other) in combinations(sorted(gists), 2):
            if first != second and one == other:
                twins[first, second].append(item)
    commonest = sorted(twins, key=lambda pair: -len(twins[pair]))
    for first, second in commonest[:EXAMPLES]:
        same = twins[first, second]
        yield Finding(
            "warning",
            f"{draft_plan.versions[first]} and {draft_plan.versions[second]} are identical on {some_items(same)}. "
            "Those items cannot tell them apart.",
        )
    if rest := [f"{first} and {second}" for first, second in commonest[EXAMPLES:]]:
        yield Finding("warning", f"Outputs are sometimes identical in {some(rest, 'more pair')} of systems.")


def _giveaways(draft_plan: DraftPlan, items: Sequence[Candidate]) -> Iterator[Finding]:
    design = draft_plan.design
    wording = "\n".join(
        [design.title, design.consent, design.instructions, *(each.text for each in design.asked)]
    )
    for system, version in draft_plan.versions.items():
        # Case counts in a very short name, or a system called "A" would be found in every sentence.
        name = re.compile(rf"(?<!\w){re.escape(system)}(?!\w)", re.IGNORECASE if len(system) > 2 else 0)
        word = system.lower()  # Looked for first, since the pattern is slow.
        if named := [
            item
            for item in items
            if any(
                author == system and word in text.lower() and name.search(text)
                for author, text in _texts(draft_plan, item)
            )
        ]:
            yield Finding(
                "warning",
                f"The output of {version} contains its own name on {some_items(named)}. Raters may guess.",
            )
        if len(system) > 2 and name.search(wording):
            yield Finding("warning", f"The text that raters read contains the name “{system}”.")


def _context(draft_plan: DraftPlan, items: Sequence[Candidate]) -> Iterator[Finding]:
    stored = draft_plan.corpus.items.to_write(draft_plan.task)
    described = stored.exclude(title="", source="", source_rendering=None, reference="")
    if not (hides_source(draft_plan.design) or described.exists()):
        yield Finding(
            "note",
            "No item has a prompt, a source or a reference, so raters have nothing to judge an output against.",
        )


def _references(draft_plan: DraftPlan, items: Sequence[Candidate]) -> Iterator[Finding]:
    references = dict(
        draft_plan.corpus.items.to_write(draft_plan.task).exclude(reference="").values_list("pk", "reference")
    )
    dropped = [question.name for question in draft_plan.design.asked if question.needs_reference]
    if dropped and (bare := [item for item in items if item.id not in references]):
        which = (
            "No item has a reference"
            if len(bare) == len(items)
            else f"There is no reference for {some_items(bare)}"
        )
        yield Finding("note", f"{which}, so raters are not asked about {' or '.join(dropped)} there.")

    copies = defaultdict(list)
    for item in items:
        if reference := _gist(references.get(item.id, "")):
            for system in {system for system, text in _texts(draft_plan, item) if _gist(text) == reference}:
                copies[system].append(item)
    for system, copied in sorted(copies.items()):
        yield Finding(
            "warning",
            f"{draft_plan.versions[system]} equals the reference on {some_items(copied)}. Raters will notice.",
        )


def _texts(draft_plan: DraftPlan, item: Candidate) -> Iterator[tuple[str, str]]:
    """List an item's outputs that hold something, each with its system."""
    return (
        (system, text) for system in item.writers for text in draft_plan.texts(item, system) if text.strip()
    )


def _gist(text: str) -> str:
    """Take away what no rater would weigh: letter case, empty lines, a list's marks and final full stops."""
    lines = lay_out(split_lines(text.strip().casefold()))
    return "\n".join(line.indent + line.text.rstrip(". ") for line in lines if line.text) or text
