"""Starting generation."""

import random
from collections.abc import Iterable, Sequence
from contextlib import suppress

from django.db import transaction
from django.db.models import ProtectedError

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Item, Task
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import enqueue
from generation import tasks
from generation.models import SystemVersion


def select_items(
    workspace: Workspace,
    *,
    task: Task = Task.SLIDE,
    corpus: Corpus | None = None,
    split: str = "",
    papers: Sequence[str] = (),
    limit: int | None = None,
    sample: int | None = None,
) -> list[int]:
    """Choose the items to write. The same choice gives the same items, so a restarted run carries on."""
    items = Item.objects.with_document(task).filter(corpus__workspace=workspace)
    if corpus:
        items = items.filter(corpus=corpus)
    if split:
        if items.exists() and not items.filter(paper__split=split).exists():
            raise Refusal(f"No {task} of {corpus or 'any corpus'} is in a {split} split.")
        items = items.filter(paper__split=split)
    if papers:
        items = items.filter(paper__key__in=papers)
        if unknown := set(papers) - set(items.values_list("paper__key", flat=True)):
            raise Refusal(
                f"Among the chosen {task.plural}, none belongs to paper {', '.join(sorted(unknown))}."
            )
    if ids := list(items.values_list("pk", flat=True)[:limit]):
        # The start of one shuffle, so that a larger sample holds a smaller one.
        return sorted(random.Random(0).sample(ids, len(ids))[:sample])
    needed = "papers with an abstract" if task == Task.SUMMARY else "whole papers"
    raise Refusal(f"No {task} fits that choice. Models need {needed}, which `d2s-eval corpus import` brings.")


@transaction.atomic
def start_generation(version: SystemVersion, items: Iterable[int]) -> Job:
    """Queue a run over these items. Those that failed in an earlier run are tried again."""
    ids = sorted(items)
    job = enqueue(
        tasks.generate,
        workspace=version.system.workspace,
        queue=Queue.GPU,
        title=f"Generate {version.task.count_of(len(ids))} with {version}",
        version_id=version.pk,
        item_ids=ids,
    )
    if job.status == Job.Status.QUEUED:  # One that is running has already chosen what to skip.
        chosen = set(ids)
        for failure in version.failures():
            if failure.item_id in chosen:
                with suppress(ProtectedError):  # A study has frozen it.
                    failure.delete()
    return job
