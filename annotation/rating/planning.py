"""Planning a study: a `Design` gives a `SamplingFrame`, then a `DraftPlan`, and last a stored `Plan`.

Planning comes before generation, so only the outputs that are needed are written.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Self

from django.db import transaction
from pydantic import TypeAdapter

from annotation.models import Place, Plan, Study
from annotation.rating.models import Round, Slot
from annotation.rating.shown import frozen_lines, lines_to_freeze, turns_to_freeze
from d2s_eval.corpus.models import Corpus, Item, Task
from d2s_eval.corpus.storing import BATCH
from d2s_eval.design.assignment import PlannedRound, plan_places
from d2s_eval.design.protocol import MAX_PLACES, Design
from d2s_eval.design.sampling import Candidate, SamplingFrame, build_frame
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.models import Job
from generation.models import Output, SystemVersion
from generation.runs import start_generation
from generation.versions import available_versions

MAX_PLANNED_ROUNDS = 100_000
FRAME = TypeAdapter(SamplingFrame)

Outputs = dict[tuple[int, str, str], tuple[int, str]]  # (item, system, writer) -> (id, text)


@dataclass(frozen=True)
class DraftPlan:
    """Places worked out in memory, for checking and for generating, before they are stored."""

    design: Design
    corpus: Corpus
    versions: dict[str, SystemVersion]
    outputs: Outputs
    frame: SamplingFrame
    numbers: range  # The places' numbers, counted from 0.

    @classmethod
    def of(cls, study: Study) -> Self:
        design = study.design_as(Design)
        corpus = find(study.workspace.corpora.all(), design.corpus)
        versions = resolve_systems(corpus, design)
        outputs = _stored_outputs(corpus, versions)
        frame = build_frame(design, _candidates(corpus, design, versions, outputs))
        count = design.places or frame.places_for(design.ratings_per_item, design.round_size)
        return cls(design, corpus, versions, outputs, frame, range(count))

    @classmethod
    def extending(cls, plan: Plan, count: int) -> Self:
        """Plan the places that follow a stored plan's, from the same frame and the same seed."""
        corpus = plan.study.workspace.corpora.get(name=plan.design_as(Design).corpus)
        versions = plan.versions_by_name()
        first = plan.places.count()
        frame = FRAME.validate_python(plan.frame)
        return cls(
            plan.design_as(Design),
            corpus,
            versions,
            _stored_outputs(corpus, versions),
            frame,
            range(first, first + count),
        )

    @cached_property
    def places(self) -> list[list[PlannedRound]]:
        total = self.numbers.stop
        if total > MAX_PLACES or total * self.design.rounds > MAX_PLANNED_ROUNDS:
            raise Refusal(
                f"That takes {total:,} places of {self.design.rounds} rounds. A study can have {MAX_PLACES:,} "
                f"places and {MAX_PLANNED_ROUNDS:,} rounds in all. Give a number of places, or use fewer items."
            )
        return list(islice(plan_places(self.design, self.frame), self.numbers.start, total))

    @cached_property
    def unwritten(self) -> dict[str, set[int]]:
        """Map each of our models to the planned items that it has yet to write."""
        missing = defaultdict(set)
        for place in self.places:
            for planned in place:
                for system, writer in planned.outputs:
                    if (planned.item, system, writer) not in self.outputs:
                        missing[system].add(planned.item)
        return dict(sorted(missing.items()))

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

    @transaction.atomic
    def freeze(self, study: Study) -> Plan:
        frame = FRAME.dump_python(self.frame, mode="json")
        plan = study.plans.create(task=study.task, settings=self.design.model_dump(mode="json"), frame=frame)
        plan.versions.set(self.versions.values())
        self.store_places(plan)
        return plan

    def store_places(self, plan: Plan) -> None:
        if self.unwritten:
            raise Refusal(
                f"{self.unwritten_count:,} {self.task.plural} have yet to be generated for these places."
            )
        places = [Place(plan=plan, number=number + 1) for number in self.numbers]
        rounds, slots = [], []
        shown = frozen_lines(plan)  # Added places show an output as the earlier ones did.
        turns = turns_to_freeze(self.corpus, self.versions.values())
        for place, planned_rounds in zip(places, self.places, strict=True):
            for planned in planned_rounds:
                rounds.append(
                    Round(
                        place=place,
                        number=planned.number,
                        item_id=planned.item,
                        attention_score=planned.attention_score,
                    )
                )
                for position, author in enumerate(planned.outputs, start=1):
                    output, text = self.outputs[planned.item, *author]
                    if output not in shown:
                        shown[output] = lines_to_freeze(text, self.design.unit)
                    slots.append(
                        Slot(
                            round=rounds[-1],
                            position=position,
                            output_id=output,
                            lines=shown[output],
                            turns=turns.get(output, []),
                        )
                    )
        Place.objects.bulk_create(places, BATCH)
        Round.objects.bulk_create(rounds, BATCH)
        Slot.objects.bulk_create(slots, BATCH)


def resolve_systems(corpus: Corpus, design: Design) -> dict[str, SystemVersion]:
    available = available_versions(corpus, design.task)
    if unknown := [name for name in design.systems if name not in available]:
        outputs = "summaries" if design.task == "summary" else "outputs"
        raise Refusal(
            f"The corpus {corpus} has no {outputs} from {', '.join(unknown)}. "
            f"It has: {', '.join(available) or 'none'}."
        )
    return {name: available[name] for name in design.systems}


def count_rateable(corpus: Corpus, design: Design) -> int:
    """Count the items that have, or can be given, enough outputs for a round."""
    versions = resolve_systems(corpus, design)
    candidates = _candidates(corpus, design, versions, _stored_outputs(corpus, versions))
    return sum(len(each.writers) >= min(2, design.round_size) for each in candidates)


def _stored_outputs(corpus: Corpus, versions: dict[str, SystemVersion]) -> Outputs:
    names = {version.pk: name for name, version in versions.items()}
    rows = Output.objects.filter(item__corpus=corpus, version__in=names).order_by("writer")
    return {
        (item, names[version], writer): (pk, text)
        for pk, item, version, writer, text in rows.values_list("pk", "item", "version", "writer", "text")
    }


def _candidates(
    corpus: Corpus, design: Design, versions: dict[str, SystemVersion], outputs: Outputs
) -> list[Candidate]:
    """List every item, with who has an output for it, even an empty one. A model that has yet to write it counts."""
    writers: defaultdict[int, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for item, system, writer in outputs:
        writers[item][system] = (*writers[item].get(system, ()), writer)
    models = [name for name, version in versions.items() if version.kind == SystemVersion.Kind.MODEL]
    for item in corpus.items.with_document(design.task).values_list("pk", flat=True):
        writers[item] |= {system: ("",) for system in models if (item, system, "") not in outputs}

    items = Item.objects.filter(corpus=corpus).to_write(design.task)
    if not design.needs_no_reference:
        items = items.exclude(reference="")
    return [
        Candidate(pk, key, paper or "", split or "", writers[pk])
        for pk, key, paper, split in items.values_list("pk", "key", "paper__key", "paper__split")
    ]
