"""Taking in the files of papers and decks. A worker reads them, and pairs them by their names."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

from django.core.files.base import ContentFile
from django.db import transaction
from django.template.defaultfilters import pluralize

from d2s_eval.accounts.models import Workspace
from d2s_eval.corpus.models import Corpus, Document, Status
from d2s_eval.corpus.reading import read_documents
from d2s_eval.corpus.storing import lock_corpus, open_corpus
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job, Queue
from d2s_eval.jobs.queueing import enqueue
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.filenames import Kind, check_suffix, key_of, kind_of
from d2s_eval.readers.limits import MAX_BYTES

DEFAULT_CORPUS = "papers"
NAME_BYTES = 200  # A worker puts the file on its disk under this name.


@dataclass(frozen=True)
class Upload:
    corpus: Corpus
    ids: list[int]
    job: Job | None  # None where every file was there already.

    @property
    def documents(self) -> list[Document]:
        """Fetch the uploaded files in their present state."""
        return list(self.corpus.documents.filter(pk__in=self.ids))


def upload_documents(
    workspace: Workspace, name: str, files: Iterable[tuple[str, bytes]], split: str = ""
) -> Upload:
    """Store files, given as names and contents, and queue their reading.

    A file that the corpus already has is left as it is, or tried again if it was refused.
    """
    with transaction.atomic():
        corpus = open_corpus(workspace, name)
        if corpus.items.filter(paper=None).exists():
            raise Refusal(
                f"The items of {corpus} have no papers, so papers cannot join them. Choose another name."
            )
    documents = [_store(corpus, file, content, split) for file, content in files]
    ids = [document.pk for document in documents]
    for refused in corpus.documents.filter(status=Status.FAILED):
        if refused.pk not in ids and any(refused.name == each.name for each in documents):
            refused.delete()  # A mended file of the same name replaces it.
    return Upload(corpus, ids, _start_reading(corpus, documents))


@transaction.atomic
def pair_deck(deck: Document, key: str) -> Job | None:
    """Give a deck to a paper whose file has another name."""
    corpus = deck.corpus
    lock_corpus(corpus.pk)
    if not corpus.documents.without_deck().filter(key=key).exists():
        raise Refusal(f"{corpus} has no uploaded paper “{key}” that lacks a deck.")
    corpus.documents.filter(key=key, checksum=deck.checksum).exclude(pk=deck.pk).filter(paper=None).delete()
    unpaired = corpus.documents.filter(pk=deck.pk, status=Status.UNPAIRED)
    if not unpaired.update(key=key, status=Status.WAITING, note=""):
        raise Refusal(f"{deck} is not a deck that waits for its paper.")
    deck.refresh_from_db()
    return _start_reading(corpus, [deck])


@transaction.atomic
def _store(corpus: Corpus, name: str, content: bytes, split: str) -> Document:
    lock_corpus(corpus.pk)
    key, checksum = key_of(name), hashlib.sha256(content).hexdigest()
    name = name.encode(errors="replace")[-NAME_BYTES:].decode(errors="ignore")
    same = corpus.documents.filter(checksum=checksum)
    # A deck that was paired on its page has kept its name, and not its key.
    document = (same.filter(key=key) | same.filter(name=name)).first()
    if document and _is_settled(document):
        return document
    document = document or Document(corpus=corpus, key=key, checksum=checksum)
    document.name, document.kind, document.split = name, kind_of(name) or "", split
    document.status, document.note = Status.WAITING, ""
    try:
        check_suffix(name)
        if len(content) > MAX_BYTES:
            raise InputError(name, f"is too large: the limit is {MAX_BYTES // 10**6} MB")
        document.file = document.file or ContentFile(content, checksum)
    except InputError as error:
        document.refuse(error)
    document.save()
    return document


def _is_settled(document: Document) -> bool:
    if document.status == Status.SPARE:  # Until the file that has its place is removed.
        return document.sibling(Kind(document.kind)) is not None
    return document.status in (Status.ADDED, Status.UNPAIRED)


def _start_reading(corpus: Corpus, documents: list[Document]) -> Job | None:
    waiting = [document for document in documents if document.status == Status.WAITING]
    if not waiting:
        return None
    with transaction.atomic():
        job = enqueue(
            read_documents,
            workspace=corpus.workspace,
            queue=Queue.CPU,
            title=f"Read {len(waiting):,} file{pluralize(len(waiting))} into {corpus}",
            corpus=corpus.pk,
            ids=sorted(document.pk for document in waiting),
        )
        corpus.documents.filter(pk__in=[document.pk for document in waiting]).update(job=job)
    return job
