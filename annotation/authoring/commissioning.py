"""Creating writing tasks and managing their writers, for both the pages and the API."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Max, OuterRef, Q, QuerySet, Subquery
from django.shortcuts import get_object_or_404

from annotation.authoring.models import Draft, Writer, WritingTask
from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus
from d2s_eval.corpus.storing import open_corpus
from d2s_eval.engine.systems import RETRIEVERS, SYSTEMS
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import new_code
from d2s_eval.identifiers.names import check_name
from generation.models import SystemVersion
from generation.versions import EXPERTS, people_version, written_versions

MAX_ITEMS = 2_000
MAX_WRITERS = 500
MAX_INSTRUCTIONS = 20_000
INSTRUCTIONS = (
    "Read the source first. Then write what you would say under each title: a few short points, "
    "in your own words, using only what the source says. Please do not use a language model."
)
MODEL_NAMES = {*SYSTEMS, *(f"{name}-{retriever}" for name in SYSTEMS for retriever in RETRIEVERS)}


@transaction.atomic
def create_task(
    corpus: Corpus,
    *,
    system: str = EXPERTS,
    papers: Sequence[str] = (),
    items: Sequence[str] = (),
    instructions: str = INSTRUCTIONS,
) -> WritingTask:
    """Create a task for the papers with these keys and the items named ITEM or PAPER/ITEM. None means all."""
    check_name(system)
    if system.lower() in MODEL_NAMES:
        raise Refusal(f"“{system}” is the name of one of the models. Choose another for the writers.")
    if rival := rival_of(corpus, system):
        raise Refusal(
            f"The corpus {corpus} already has outputs named “{rival.system}” that people did not write here, "
            "and studies would see only one of the two. Choose another name."
        )
    chosen = _choose_items(corpus, papers, items)
    version = people_version(corpus.workspace, system)
    task = corpus.authoring_tasks.create(version=version, instructions=instructions)
    task.items.set(chosen)
    return task


def rival_of(corpus: Corpus, system: str) -> SystemVersion | None:
    """Find a model or an upload that already has this name in the corpus."""
    versions = (each for name, each in written_versions(corpus).items() if name.lower() == system.lower())
    return next((each for each in versions if each.kind != SystemVersion.Kind.PEOPLE), None)


@transaction.atomic
def delete_task(task: WritingTask) -> None:
    open_corpus(task.corpus.workspace, task.corpus.name)
    if Draft.objects.filter(writer__task=task).exclude(text="").exists():
        raise Refusal(
            "People have written for this task, so it cannot be deleted. Revoke their links instead."
        )
    task.delete()


@transaction.atomic
def add_writers(task: WritingTask, names: Sequence[str]) -> list[Writer]:
    """Add writers, whose names must be unique among all who write for this system in this corpus."""
    names = [unicodedata.normalize("NFC", " ".join(name.split())) for name in names]
    if not names or not all(0 < len(name) <= 100 for name in names):
        raise Refusal("Give one name or more, of at most 100 characters each.")
    corpus = open_corpus(task.corpus.workspace, task.corpus.name)
    if task.writers.count() + len(names) > MAX_WRITERS:
        raise Refusal(f"A task can have {MAX_WRITERS} writers.")
    invited = Writer.objects.filter(task__corpus=corpus, task__version=task.version_id).values_list("name")
    credited = task.version.outputs.filter(item__corpus=corpus).values_list("writer").distinct()
    taken = {name.casefold() for (name,) in (*invited, *credited)}
    for name in names:
        if name.casefold() in taken:
            raise Refusal(
                f"“{name}” already names a writer of {task.version} in {corpus}. Choose another name."
            )
        taken.add(name.casefold())
    return Writer.objects.bulk_create(Writer(task=task, name=name) for name in names)


def revoke_link(writer: Writer) -> None:
    """Stop a writer's link from working. Their finished slides and their drafts are kept."""
    writer.is_revoked = True
    writer.save(update_fields=["is_revoked"])


def renew_link(writer: Writer) -> None:
    """Give a writer a new link to the same drafts. The old link stops working."""
    writer.code, writer.is_revoked = new_code(), False
    writer.save(update_fields=["code", "is_revoked"])


def tasks_of(workspace: Workspace) -> QuerySet[Any]:
    """List a workspace's tasks, annotated with `item_count` and `writer_count`."""
    sizes = WritingTask.objects.filter(pk=OuterRef("pk")).annotate(count=Count("items")).values("count")
    tasks = WritingTask.objects.filter(corpus__workspace=workspace).select_related(
        "corpus", "version__system"
    )
    return tasks.annotate(item_count=Subquery(sizes), writer_count=Count("writers")).order_by("-pk")


def get_task(workspace: Workspace, pk: int) -> WritingTask:
    found: WritingTask = get_object_or_404(tasks_of(workspace), pk=pk)
    return found


def writers_of(task: WritingTask) -> QuerySet[Any]:
    """List a task's writers, with their counts of `finished` and `started` items and their last save, `seen_at`."""
    return task.writers.annotate(
        finished=Count("drafts__output"),
        started=Count("drafts", Q(drafts__output=None, drafts__text__gt="")),
        seen_at=Max("drafts__saved_at"),
    ).order_by("pk")


def _choose_items(corpus: Corpus, papers: Sequence[str], items: Sequence[str]) -> list[int]:
    readable = corpus.items.to_write().exclude(source="", paper__content__isnull=True)
    wanted_papers, wanted_items = set(papers), set(items)
    chosen, found_items, found_papers = [], set(), set()
    for pk, paper, key in readable.values_list("pk", "paper__key", "key"):
        named = wanted_items & {key, f"{paper}/{key}"}
        if (not papers or paper in wanted_papers) and (not items or named):
            chosen.append(pk)
            found_papers.add(paper)
            found_items |= named
    for noun, unknown in (("item", wanted_items - found_items), ("paper", wanted_papers - found_papers)):
        if unknown:
            raise Refusal(
                f"Among the chosen items that have a source to read, there is no {noun} {min(unknown)}."
            )
    if not chosen:
        raise Refusal(f"No item of {corpus} has a paper or a source, so writers would have nothing to read.")
    if len(chosen) > MAX_ITEMS:
        raise Refusal(f"That is {len(chosen):,} items, and a task can have {MAX_ITEMS:,}. Name fewer papers.")
    return chosen
