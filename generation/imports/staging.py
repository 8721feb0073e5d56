"""Where a long import is written: a workspace of its own, which no researcher belongs to, and so none can see."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Item, Page, Paper
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.codes import new_code
from d2s_eval.identifiers.names import check_name
from d2s_eval.jobs.models import Job
from generation.imports.batches import delete_in_batches, short_transaction
from generation.models import Output, System, Upload

# How long an unfinished upload is kept. One whose job failed or was cancelled can be retried meanwhile.
KEPT_WITHOUT_A_JOB = timedelta(hours=1)
KEPT_FOR_A_RETRY = timedelta(days=7)
PAGES_AT_ONCE = 10


@transaction.atomic
def begin_upload(workspace: Workspace, corpus: str, file: str) -> Upload:
    check_name(corpus)
    staging = Workspace.objects.create(name=f".upload-{new_code()}")  # No user can give a name with a dot.
    staging.corpora.create(name=corpus)
    return Upload.objects.create(workspace=workspace, corpus=corpus, file=file, staging=staging)


@contextmanager
def working_on(upload: Upload) -> Iterator[None]:
    """Write one batch of an upload, unless it has been discarded."""
    with short_transaction():
        alive = Upload.objects.filter(pk=upload.pk, state=Upload.State.UNFINISHED)
        if not alive.update(touched_at=timezone.now()):
            raise Refusal(f"The import into {upload.corpus} was discarded, so nothing was imported.")
        yield


def take_over_pages(upload: Upload) -> None:
    """Carry on from an import of the same files that was stopped, whose decks need not be rendered again."""
    stopped = (Job.Status.CANCELLED, Job.Status.FAILED)
    alike = upload.workspace.uploads.filter(corpus=upload.corpus, file=upload.file, job__status__in=stopped)
    if earlier := alike.filter(state=Upload.State.UNFINISHED).first():
        clear_rows(earlier)
        earlier.staged_corpus().renderings.update(corpus=upload.staged_corpus())
        clean_up(earlier)


def clear_rows(upload: Upload) -> None:
    """Delete the outputs and the items that an attempt left behind. Its files and its pages stay."""
    delete_in_batches(Output.objects.filter(version__system__workspace=upload.staging_id))
    delete_in_batches(Output.objects.filter(item__corpus__workspace=upload.staging_id))
    delete_in_batches(Item.objects.filter(corpus__workspace=upload.staging_id))
    delete_in_batches(Paper.objects.filter(corpus__workspace=upload.staging_id))
    delete_in_batches(System.objects.filter(workspace=upload.staging_id))


def clean_up(upload: Upload) -> None:
    """Delete all that an upload holds out of sight. Only the report of a finished job stays."""
    uploads = Upload.objects.filter(pk=upload.pk)
    uploads.filter(state=Upload.State.UNFINISHED).update(state=Upload.State.DISCARDED)
    delete_in_batches(upload.parts.all(), 1)
    if upload.staging_id:
        clear_rows(upload)
        delete_in_batches(Page.objects.filter(rendering__corpus__workspace=upload.staging_id), PAGES_AT_ONCE)
        Workspace.objects.filter(pk=upload.staging_id).delete()
    uploads.exclude(state=Upload.State.IMPORTED, job__isnull=False).delete()


def clean_up_abandoned() -> None:
    """Delete what killed, failed and cancelled imports have left."""
    now = timezone.now()
    is_old = Q(job=None, touched_at__lt=now - KEPT_WITHOUT_A_JOB) | Q(touched_at__lt=now - KEPT_FOR_A_RETRY)
    for upload in Upload.objects.filter(is_old).exclude(staging=None).exclude(job__status__in=Job.ACTIVE):
        clean_up(upload)


def forget_uploads(workspace: Workspace, corpus: str) -> None:
    """Delete every upload into a corpus that is to be deleted. One that is under way then stops."""
    for upload in workspace.uploads.filter(corpus=corpus):
        clean_up(upload)
    workspace.uploads.filter(corpus=corpus).delete()
