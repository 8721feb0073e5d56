"""Deleting a corpus. Only this app knows all that depends on it."""

from django.db import transaction
from django.db.models import ProtectedError

from d2s_eval.corpus.dependents import discard_derived
from d2s_eval.corpus.models import Corpus
from d2s_eval.corpus.storing import open_corpus
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from generation.imports.staging import forget_uploads
from generation.models import Output, SystemVersion


@transaction.atomic
def delete_corpus(corpus: Corpus) -> None:
    """Delete a corpus that holds only what was uploaded, and what was derived from that."""
    workspace = corpus.workspace
    open_corpus(workspace, corpus.name)
    if study := workspace.studies.filter(settings__corpus=corpus.name).first():
        raise Refusal(f"{study} uses this corpus. A draft can be deleted from its overview.")
    if corpus.papers.filter(decks__isnull=False).exists():
        raise Refusal("A deck was made from one of its papers. Delete that first, under Slides.")
    outputs = Output.objects.filter(item__corpus=corpus)
    made_here = outputs.exclude(version__kind=SystemVersion.Kind.UPLOAD)
    if made_here.exists() or corpus.authoring_tasks.exists():
        raise Refusal("This corpus has work by people or models that would be lost, so it cannot be deleted.")
    _release_trainings(corpus)
    forget_uploads(workspace, corpus.name)
    discard_derived(corpus, corpus.items.all())
    try:
        outputs.delete()
        corpus.delete()
    except ProtectedError:
        raise Refusal("A study was piloted on this corpus, so it cannot be deleted.") from None
    SystemVersion.objects.filter(system__workspace=workspace, settings__corpus=corpus.name).delete()
    workspace.systems.filter(versions=None, added__isnull=True).delete()


def _release_trainings(corpus: Corpus) -> None:
    """Detach finished trainings, whose weights outlive the corpus. Unfinished ones are deleted with it."""
    trainings = corpus.workspace.trainings.filter(corpus=corpus)
    if running := trainings.filter(job__status__in=Job.ACTIVE).first():
        raise Refusal(f"{running} is being trained on this corpus. Wait for it, or cancel it under Jobs.")
    trainings.filter(finished_at__isnull=False).update(corpus=None)
