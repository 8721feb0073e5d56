"""The design check: what a study can and cannot show, in plain words, before anyone is paid."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from annotation.models import Study
from annotation.planning import Blueprint
from d2s_eval.errors import USER_ERRORS
from design.display import BULLETS
from design.frames import Candidate
from design.protocol import PRACTICE

FEW_RATERS = 10
FEW_PAPERS = 5
EXAMPLES = 3
NO_MARKS = str.maketrans(dict.fromkeys(f".*#-–—{BULLETS}", " "))


@dataclass(frozen=True)
class Finding:
    level: Literal["error", "warning", "note"]  # An error keeps the study from opening.
    text: str

    def __str__(self) -> str:
        return f"{self.level.capitalize()}: {self.text}"


@dataclass(frozen=True)
class DesignCheck:
    findings: list[Finding]
    blueprint: Blueprint | None = None  # None where no place can be planned.

    @property
    def errors(self) -> list[str]:
        return [finding.text for finding in self.findings if finding.level == "error"]


def check_design(study: Study) -> DesignCheck:
    try:
        blueprint = Blueprint.of(study)
        ratings = Counter(
            each.item for place in blueprint.places for each in place if each.number != PRACTICE
        )
    except USER_ERRORS as error:
        return DesignCheck([Finding("error", str(error))])

    items = blueprint.frame.candidates
    findings = [
        *_readiness(blueprint),
        *_size(blueprint, ratings),
        *_left_out(blueprint),
        *_absences(blueprint, items),
        *_identical_outputs(blueprint, items),
        *_giveaways(blueprint, items),
        *_references(blueprint, items),
    ]
    return DesignCheck(
        sorted(findings, key=lambda each: ("error", "warning", "note").index(each.level)), blueprint
    )


def _readiness(blueprint: Blueprint) -> Iterator[Finding]:
    yield from (Finding("error", obstacle) for obstacle in blueprint.design.obstacles)
    if blueprint.unwritten:
        parts = (
            f"{len(items):,} by {blueprint.versions[name]}" for name, items in blueprint.unwritten.items()
        )
        yield Finding("error", f"Slides have yet to be generated: {', '.join(parts)}.")


def _size(blueprint: Blueprint, ratings: Counter[int]) -> Iterator[Finding]:
    places, items = len(blueprint.numbers), blueprint.frame.candidates
    papers = len({item.paper for item in items if item.id in ratings} - {""})
    fewest, most = min(ratings.values()), max(ratings.values())
    times = _count(most, "time") if fewest == most else f"{fewest} to {most} times"
    covered = (
        f"{len(ratings):,} of {len(items):,} items"
        if len(ratings) < len(items)
        else _count(len(items), "item")
    )
    if papers:
        covered += f" from {_count(papers, 'paper')}"
    rounds = _count(blueprint.design.rounds, "round")
    yield Finding(
        "note", f"{_count(places, 'rater')}, with {rounds} each, will rate {covered}, each {times}."
    )
    if places < FEW_RATERS:
        yield Finding(
            "warning", f"With {_count(places, 'rater')}, only a very large difference can be shown."
        )
    if most >= 3 * fewest and most > fewest + 2 and not blueprint.design.anchor_system:
        yield Finding(
            "warning",
            "Every paper gets as many raters, so the items of short papers are rated far more often. To rate all "
            "items equally, set papers a rater (papers_per_rater) to 0.",
        )
    if most == 1:
        yield Finding("warning", "No item is rated twice, so the study cannot show how far raters agree.")
    if 0 < papers < FEW_PAPERS:
        yield Finding(
            "warning",
            f"With {_count(papers, 'paper')}, the study can show a difference on these items, "
            "but hardly that it holds on other papers.",
        )


def _left_out(blueprint: Blueprint) -> Iterator[Finding]:
    """Whatever the design names, or the corpus holds, that no rater can be given."""
    design, items = blueprint.design, blueprint.frame.candidates
    known = {"paper": {item.paper for item in items}}
    known["item"] = {name for item in items for name in (item.key, f"{item.paper}/{item.key}")}
    for noun, named in (("paper", design.papers), ("item", design.items)):
        if unused := [name for name in named if name not in known[noun]]:
            yield Finding("warning", f"The design names {_some(unused, noun)} that cannot be found or rated.")
    total = blueprint.corpus.items.to_write().count()
    if total > len(items) and not (design.papers or design.items or design.split):
        yield Finding(
            "warning",
            f"{total - len(items):,} of the corpus's {total:,} items cannot be drawn: they have outputs from "
            "fewer than two systems, nothing can be asked about them, or their paper has too few items.",
        )


def _absences(blueprint: Blueprint, items: Sequence[Candidate]) -> Iterator[Finding]:
    papers = {item.paper for item in items}
    for system, version in blueprint.versions.items():
        absent = [item for item in items if system not in item.writers]
        present = {item.paper for item in items if system in item.writers}
        empty = [item for item in absent if (item.id, system, "") in blueprint.outputs]
        missing = [
            item
            for item in absent
            if item.paper in present and (item.id, system, "") not in blueprint.outputs
        ]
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
                f"{version} has an empty output for {_some_items(empty)}. It is left out of those rounds, "
                "which flatters it if it failed on them.",
            )
        if missing:
            yield Finding(
                "warning", f"{version} has no output for {_some_items(missing)}, and sits those rounds out."
            )


def _identical_outputs(blueprint: Blueprint, items: Sequence[Candidate]) -> Iterator[Finding]:
    twins = defaultdict(list)
    for item in items:
        gists = {(system, _gist(text)) for system, text in _texts(blueprint, item)}
        for (first, one), (second, other) in combinations(sorted(gists), 2):
            if first != second and one == other:
                twins[first, second].append(item)
    for (first, second), same in twins.items():
        yield Finding(
            "warning",
            f"{blueprint.versions[first]} and {blueprint.versions[second]} are identical on {_some_items(same)}. "
            "Those rounds cannot tell them apart.",
        )


def _giveaways(blueprint: Blueprint, items: Sequence[Candidate]) -> Iterator[Finding]:
    design = blueprint.design
    wording = "\n".join(
        [design.title, design.consent, design.instructions, *(d.statement for d in design.dimensions)]
    )
    for system, version in blueprint.versions.items():
        # Case counts in a very short name, or a system called "A" would be found in every sentence.
        name = re.compile(rf"(?<!\w){re.escape(system)}(?!\w)", re.IGNORECASE if len(system) > 2 else 0)
        word = system.lower()  # Looked for first, since the pattern is slow.
        if named := [
            item
            for item in items
            if any(
                author == system and word in text.lower() and name.search(text)
                for author, text in _texts(blueprint, item)
            )
        ]:
            yield Finding(
                "warning",
                f"The output of {version} contains its own name on {_some_items(named)}. Raters may guess.",
            )
        if len(system) > 2 and name.search(wording):
            yield Finding("warning", f"The text that raters read contains the name “{system}”.")


def _references(blueprint: Blueprint, items: Sequence[Candidate]) -> Iterator[Finding]:
    references = dict(blueprint.corpus.items.exclude(reference="").values_list("pk", "reference"))
    dropped = [dimension.name for dimension in blueprint.design.dimensions if dimension.needs_reference]
    if dropped and (bare := [item for item in items if item.id not in references]):
        which = (
            "No item has a reference"
            if len(bare) == len(items)
            else f"There is no reference for {_some_items(bare)}"
        )
        yield Finding("note", f"{which}, so raters are not asked about {' or '.join(dropped)} there.")

    copies = defaultdict(list)
    for item in items:
        if reference := _gist(references.get(item.id, "")):
            for system in {system for system, text in _texts(blueprint, item) if _gist(text) == reference}:
                copies[system].append(item)
    for system, copied in sorted(copies.items()):
        yield Finding(
            "warning",
            f"{blueprint.versions[system]} equals the reference on {_some_items(copied)}. Raters will notice.",
        )


def _texts(blueprint: Blueprint, item: Candidate) -> Iterator[tuple[str, str]]:
    for system, writers in item.writers.items():
        for writer in writers:
            if output := blueprint.outputs.get((item.id, system, writer)):
                yield system, output[1]


def _gist(text: str) -> str:
    """What is left when differences that no rater would weigh are taken away."""
    return " ".join(text.casefold().translate(NO_MARKS).split()) or text


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _some(names: Sequence[str], noun: str) -> str:
    return f"{_count(len(names), noun)} ({', '.join(names[:EXAMPLES])}{', …' * (len(names) > EXAMPLES)})"


def _some_items(items: Sequence[Candidate]) -> str:
    return _some([f"{item.paper}/{item.key}" if item.paper else item.key for item in items], "item")
