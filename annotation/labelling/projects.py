"""Choosing the lines of a labelling project."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import ceil
from random import Random

from annotation.labelling import tasks
from annotation.labelling.models import AUTHORS, Line, LineQuerySet
from annotation.models import Plan, Study
from d2s_eval.corpus.models import Corpus, Item
from d2s_eval.corpus.storing import BATCH
from d2s_eval.design.labelling import Labelling
from d2s_eval.design.slides import statements
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import enqueue
from generation.models import Output, SystemVersion
from generation.versions import written_versions

MAX_LINES = 50_000


def find_evidence(study: Study) -> Job:
    return enqueue(
        tasks.find_evidence,
        workspace=study.workspace,
        queue=Queue.GPU,
        title=f"Find evidence for {study}",
        plan_id=study.plan_id,
    )


def lines_of(study: Study) -> LineQuerySet:
    return Line.objects.filter(plan=study.plan_id)


def plan_lines(study: Study) -> None:
    """Store the plan and the lines of a project's design, and start to find their evidence."""
    design = study.design_as(Labelling)
    corpus = find(study.workspace.corpora.all(), design.corpus)
    written = written_versions(corpus)
    if unknown := [name for name in design.systems if name not in written]:
        raise Refusal(f"The corpus {corpus} has no outputs from {', '.join(unknown)}.")
    versions = [written[name] for name in design.systems]

    random = Random(design.seed)
    lines: dict[tuple[int | None, str], Line] = {}
    for item, source, slide in _slides(corpus, design, versions, random):
        for text in slide:
            line = Line(paper_id=item.paper_id, item=item, text=text, slide=slide, sources=[])
            sources = lines.setdefault((item.paper_id, text), line).sources
            if source not in sources:
                sources.append(source)
    if not 0 < len(lines) <= MAX_LINES:
        raise Refusal(f"That choice has {len(lines):,} lines, and a project needs from 1 to {MAX_LINES:,}.")

    study.plan = Plan.objects.create(study=study, task=study.task, settings=study.settings, frame={})
    study.plan.versions.set(versions)
    study.save()
    share = design.random_share if design.selection == "least_sure" else 1
    shuffled = random.sample(list(lines.values()), len(lines))
    for order, line in enumerate(shuffled):
        line.plan, line.order, line.is_random = study.plan, order, order < ceil(share * len(lines))
    Line.objects.bulk_create(lines.values(), BATCH)
    find_evidence(study)


def _slides(
    corpus: Corpus, design: Labelling, versions: Sequence[SystemVersion], random: Random
) -> Iterator[tuple[Item, str, list[str]]]:
    """Yield each slide to label, with who wrote it. An item's slides are shuffled, so their order tells nothing."""
    items = corpus.items.with_document()
    if not items.exists():
        raise Refusal(f"Lines are judged against whole papers, and the corpus {corpus} has none.")
    if design.split:
        items = items.filter(paper__split=design.split)
    if design.papers:
        items = items.filter(paper__key__in=design.papers)
        if unknown := set(design.papers) - set(items.values_list("paper__key", flat=True)):
            raise Refusal(f"Among the chosen papers with text, there is no {', '.join(sorted(unknown))}.")

    names = {version.pk: str(version) for version in versions}
    written = defaultdict(list)
    outputs = Output.objects.filter(item__in=items, version__in=names).order_by("pk")
    for item_id, version, text in outputs.values_list("item", "version", "text"):
        written[item_id].append((names[version], text))
    for item in items:
        slides = [(AUTHORS, item.reference), *written[item.pk]] if design.authors else written[item.pk]
        for source, text in random.sample(slides, len(slides)):
            # Alone, the authors' lines stay exactly as the filter will meet them.
            shown = statements(text) if versions else text.split("\n")
            yield item, source, [line for line in shown if line.strip()]
