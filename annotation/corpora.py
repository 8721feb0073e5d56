"""Taking back an upload. It lives here, since only this app knows what depends on a corpus."""

from typing import Any

from django.db import transaction
from django.db.models import ProtectedError

from annotation.models import Plan
from corpus.models import Corpus, Paper
from corpus.storing import open_corpus
from d2s_eval.errors import Refusal
from generation.models import Output, SystemVersion


@transaction.atomic
def delete_corpus(corpus: Corpus) -> None:
    """Only while it holds nothing that an upload could not bring back."""
    workspace = corpus.workspace
    open_corpus(workspace, corpus.name)
    if study := workspace.studies.filter(settings__corpus=corpus.name).first():
        raise Refusal(f"{study} uses this corpus. A draft can be deleted from its overview.")
    if corpus.papers.filter(decks__isnull=False).exists():
        raise Refusal("A deck was made from one of its papers. Delete that first, under Slides.")
    outputs = Output.objects.filter(item__corpus=corpus)
    made_here = outputs.exclude(version__kind=SystemVersion.Kind.UPLOAD)
    if made_here.exists() or corpus.authoring_tasks.exists() or corpus.training_sets.exists():
        raise Refusal("This corpus has work by people or models that would be lost, so it cannot be deleted.")
    try:
        outputs.delete()
        corpus.delete()
    except ProtectedError:
        raise Refusal("A study was piloted on this corpus, so it cannot be deleted.") from None
    SystemVersion.objects.filter(system__workspace=workspace, settings__corpus=corpus.name).delete()
    workspace.systems.filter(versions=None).delete()


def study_drawing_from(paper: Paper, **_: Any) -> str:
    """A plan's frame holds the ids of items that have no round or output yet, and that later places may draw."""
    from annotation.planning import FRAME  # Imported here, since this module is loaded at every start.

    corpus = paper.corpus
    plans = Plan.objects.filter(study__workspace=corpus.workspace_id, settings__corpus=corpus.name)
    for study, frame in plans.values_list("study__name", "frame"):
        if any(candidate.paper == paper.key for candidate in FRAME.validate_python(frame).candidates):
            return f"the study {study}"
    return ""
