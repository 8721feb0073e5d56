"""Planning a study: a `Design` gives a `SamplingFrame`, then a `DraftPlan`, and last a stored `Plan`.

Planning comes before generation, so only the outputs that are needed are written.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from operator import itemgetter
from typing import Self

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from pydantic import TypeAdapter

from annotation.models import Plan, Study
from d2s_eval.corpus.models import Corpus, Item, Task
from d2s_eval.design.assignment import PlannedRound, Planner
from d2s_eval.design.protocol import MAX_PLACES, Design
from d2s_eval.design.resuming import restored, saved
from d2s_eval.design.sampling import Candidate, SamplingFrame, build_frame
from d2s_eval.design.sizing import fixed_places, places_after_retiring, plan_stages, with_repeats
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.models import Job
from generation.models import Output, SystemVersion
from generation.runs import start_generation
from generation.versions import available_versions

MAX_PLANNED_ROUNDS = 100_000
ROWS_A_READ = 5_000  # On SQLite, one long read would hold up every rater.
FRAME = TypeAdapter(SamplingFrame)

OutputKey = tuple[int, str, str]  # Item, system and writer.
Outputs = dict[OutputKey, tuple[int, str]]  # Each one's id and text.


@dataclass(frozen=True)
class DraftPlan:
    """Places worked out in memory, for checking and for generating, before they are stored."""

    design: Design
    corpus: Corpus
    versions: dict[str, SystemVersion]
    frame: SamplingFrame
    numbers: range  # The places' numbers, counted from 0.
    systems: tuple[str, ...]  # Those that have not been retired.
    stages: tuple[int, ...] = ()  # The sizes of the stages that `numbers` runs through, if the study has any.
    follows: Plan | None = None  # The stored plan that these places continue.
    all_outputs: Outputs | None = None  # Where they have been read already, to make the frame.

    @classmethod
    def of(cls, study: Study, *, read_texts: bool = True) -> Self:
        """Plan a whole study. One in stages is planned to the end of its budget, with no system retired.

        Without `read_texts`, only the planned items' outputs are read, and only if they are asked for.
        """
        design = study.design_as(Design)
        corpus = find(study.workspace.corpora.all(), design.corpus)
        versions = resolve_systems(corpus, design)
        outputs = _stored_outputs(corpus, versions) if read_texts else None
        written = _written(corpus, versions) if outputs is None else outputs
        frame = with_repeats(design, build_frame(design, _candidates(corpus, design, versions, written)))
        stages = plan_stages(design, frame) if design.budget else ()
        numbers = range(sum(stages) or fixed_places(design, frame))
        return cls(design, corpus, versions, frame, numbers, design.systems, stages, all_outputs=outputs)

    @classmethod
    def extending(cls, plan: Plan, count: int) -> Self:
        """Plan the places that follow a stored plan's, from the same frame and the same seed."""
        design, first = plan.design_as(Design), plan.places.count()
        corpus = plan.study.workspace.corpora.get(name=design.corpus)
        stored = Plan.objects.values_list(Cast("frame", TextField()), flat=True).get(pk=plan.pk)
        frame, numbers = FRAME.validate_json(stored), range(first, first + count)
        return cls(design, corpus, plan.versions_by_name(), frame, numbers, design.systems, follows=plan)

    @classmethod
    def of_stage(cls, plan: Plan, stage: int, systems: Collection[str]) -> Self:
        """Plan a later stage, for the systems that are still in question."""
        draft = cls.extending(plan, 0)
        first, everyone = draft.numbers.start, len(draft.frame.systems)
        count = places_after_retiring(draft.design, plan.stages[stage - 1], everyone, len(systems))
        return replace(draft, numbers=range(first, first + count), systems=tuple(systems), stages=(count,))

    @property
    def most_places(self) -> int:
        return self.numbers.stop

    def first_stage(self) -> Self:
        """Return the places that open with the study."""
        return replace(self, numbers=range(self.stages[0])) if self.stages else self

    @property
    def places(self) -> list[list[PlannedRound]]:
        return self._planned[0]

    @property
    def planner_state(self) -> str:
        """Return what the places that follow these will be planned from."""
        return json.dumps({"places": self.numbers.stop, "planner": saved(self._planned[1])})

    @cached_property
    def _planned(self) -> tuple[list[list[PlannedRound]], Planner]:
        total = self.numbers.stop
        if total > MAX_PLACES or total * self.design.rounds > MAX_PLANNED_ROUNDS:
            raise Refusal(
                f"That takes {total:,} places of {self.design.rounds} rounds. A study can have {MAX_PLACES:,} "
                f"places and {MAX_PLANNED_ROUNDS:,} rounds in all. Give a number of places, or use fewer items."
            )
        planner = self._resumed_planner()
        if len(self.systems) < len(self.design.systems):
            planner.keep_only(self.systems)
        places = chain(*map(planner.stage, self.stages)) if self.stages else iter(planner.place, None)
        return list(islice(places, len(self.numbers))), planner

    def _resumed_planner(self) -> Planner:
        planner, done = Planner(self.design, self.frame, is_replay=bool(self.follows)), 0
        if self.follows and (state := self.follows.batches.values_list("planner", flat=True).last()):
            stored = json.loads(state)
            planner, done = restored(planner, stored["planner"]), stored["places"]
        # Earlier releases stored no state, so their plans are replayed.
        for _ in range(done, self.numbers.start):
            planner.place()
        return planner

    @cached_property
    def items(self) -> set[int]:
        """Return the ids of the items that the places show."""
        return {planned.item for place in self.places for planned in place}

    @cached_property
    def outputs(self) -> Outputs:
        if self.all_outputs is not None:
            return self.all_outputs
        return _stored_outputs(self.corpus, self.versions, self.items)

    @cached_property
    def unwritten(self) -> dict[str, set[int]]:
        """Map each of our models to the planned items that it has yet to write."""
        if (
            not _models(self.versions) and not self.follows
        ):  # Any other system is drawn only where it has written.
            return {}
        missing = defaultdict(set)
        outputs = self.outputs
        for item, authors in self._needed():
            for system, writer in authors:
                if (item, system, writer) not in outputs:
                    missing[system].add(item)
        return dict(sorted(missing.items()))

    def _needed(self) -> Iterator[tuple[int, Iterable[tuple[str, str]]]]:
        # Once systems retire, a round may show any of its item's others.
        if self.stages and not self.follows:
            drawn = (item for item in self.frame.candidates if item.id in self.items)
            return ((item.id, [(name, each[0]) for name, each in item.writers.items()]) for item in drawn)
        return ((planned.item, planned.outputs) for place in self.places for planned in place)

    @property
    def task(self) -> Task:
        return Task(self.design.task)

    @property
    def unwritten_count(self) -> int:
        return sum(map(len, self.unwritten.values()))

    def texts(self, item: Candidate, system: str) -> list[str]:
        """List what a system has written for an item: one text for each of its writers."""
        keys = ((item.id, system, writer) for writer in item.writers.get(system, ()))
        return [self.outputs[key][1] for key in keys if key in self.outputs]

    def generate(self) -> list[Job]:
        return [start_generation(self.versions[system], items) for system, items in self.unwritten.items()]


def resolve_systems(corpus: Corpus, design: Design) -> dict[str, SystemVersion]:
    available = available_versions(corpus, design.task)
    if unknown := [name for name in design.systems if name not in available]:
        outputs = "summaries" if design.task == "summary" else "outputs"
        raise Refusal(
            f"The corpus {corpus} has no {outputs} from {', '.join(unknown)}. "
            f"It has: {', '.join(available) or 'none'}."
        )
    return {name: available[name] for name in design.systems}


def count_places(study: Study) -> int:
    """Count the places that a draft would have, with no planning. The design check says if they can be planned."""
    return study.design_as(Design).places or DraftPlan.of(study, read_texts=False).most_places


def has_models(study: Study) -> bool:
    """Tell whether a study compares any of our own models, which alone can have outputs left to write."""
    design = study.design_as(Design)
    return bool(_models(resolve_systems(find(study.workspace.corpora.all(), design.corpus), design)))


def _models(versions: dict[str, SystemVersion]) -> list[str]:
    return [name for name, version in versions.items() if version.kind == SystemVersion.Kind.MODEL]


def count_rateable(corpus: Corpus, design: Design) -> int:
    """Count the items that have, or can be given, enough outputs for a round."""
    versions = resolve_systems(corpus, design)
    candidates = _candidates(corpus, design, versions, _written(corpus, versions))
    return sum(len(each.writers) >= min(2, design.round_size) for each in candidates)


def in_parts(ids: Collection[int], size: int = ROWS_A_READ) -> Iterator[list[int]]:
    """Split ids into as many as one short query takes."""
    ordered = sorted(ids)
    return (ordered[first : first + size] for first in range(0, len(ordered), size))


def _stored_outputs(
    corpus: Corpus, versions: dict[str, SystemVersion], items: Collection[int] | None = None
) -> Outputs:
    """Read the outputs for some items, or for all of a corpus's."""
    return {
        (item, name, writer): (pk, text)
        for name, rows in _reads(corpus, versions, items)
        for pk, item, writer, text in rows.values_list("pk", "item", "writer", "text")
    }


def _written(corpus: Corpus, versions: dict[str, SystemVersion]) -> dict[OutputKey, None]:
    """List the outputs that a corpus has, without their texts."""
    return {
        (item, name, writer): None
        for name, rows in _reads(corpus, versions, None)
        for item, writer in rows.values_list("item", "writer")
    }


def _reads(
    corpus: Corpus, versions: dict[str, SystemVersion], items: Collection[int] | None
) -> Iterator[tuple[str, QuerySet[Output]]]:
    """Yield short queries for the outputs, each with its system."""
    for part in in_parts(list(corpus.items.values_list("pk", flat=True)) if items is None else items):
        # A whole corpus is read by ranges, since Django takes longer over each id in a list than SQLite does.
        these = (
            Q(item__in=part)
            if items is not None
            else Q(item__corpus=corpus, item__pk__range=(part[0], part[-1]))
        )
        for name, version in versions.items():
            yield name, Output.objects.filter(these, version=version).order_by()


def _candidates(
    corpus: Corpus, design: Design, versions: dict[str, SystemVersion], outputs: Collection[OutputKey]
) -> list[Candidate]:
    """List every item, with who has an output for it, even an empty one. A model that has yet to write it counts."""
    writers: defaultdict[int, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for item, system, writer in sorted(outputs, key=itemgetter(2)):
        writers[item][system] = (*writers[item].get(system, ()), writer)
    models = _models(versions)
    for item in corpus.items.with_document(design.task).values_list("pk", flat=True):
        writers[item] |= {system: ("",) for system in models if (item, system, "") not in outputs}

    items = Item.objects.filter(corpus=corpus).to_write(design.task)
    if not design.needs_no_reference:
        items = items.exclude(reference="")
    return [
        Candidate(pk, key, paper or "", split or "", writers[pk])
        for pk, key, paper, split in items.values_list("pk", "key", "paper__key", "paper__split")
    ]
