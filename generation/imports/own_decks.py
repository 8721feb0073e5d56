"""Entering our own systems' whole decks, and the authors' real ones, as outputs: an item for each paper."""

import io
from collections.abc import Callable, Sequence
from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from d2s_eval.corpus.models import Corpus, Document, Paper
from d2s_eval.errors import USER_ERRORS, Refusal
from d2s_eval.jobs.models import Queue
from d2s_eval.jobs.queueing import Outcome, Progress, enqueue
from d2s_eval.readers.documents import ItemOutputs, Pictures
from d2s_eval.wording import counted
from generation.decks.editing import proposed_titles
from generation.decks.systems import deck_version, load_drafter
from generation.imports.background import hand_over
from generation.imports.staging import begin_upload
from generation.imports.storing import load_part, save_part
from generation.models import SystemVersion, Upload

AUTHOR = "author"


@transaction.atomic
def enter_decks(
    corpus: Corpus, systems: Sequence[str], *, author: bool, papers: Sequence[str] = (), into: str = ""
) -> Upload:
    """Have a worker write each system's deck for each paper, and import them into another corpus."""
    workspace, into = corpus.workspace, into or decks_corpus_name(corpus)
    chosen = _chosen_papers(corpus, papers)
    if not (systems or author):
        raise Refusal("Choose at least one system, or the authors' decks.")
    if author and not corpus.documents.decks().filter(paper__in=chosen).exists():
        raise Refusal("None of these papers came with the file of its author's deck.")
    if Paper.objects.filter(corpus__workspace=workspace, corpus__name=into).exists():
        raise Refusal(
            f"Whole decks have an item for each paper, so they cannot join {into}. Choose another name."
        )
    versions = {system: deck_version(workspace, system).pk for system in systems}
    upload = begin_upload(workspace, into, corpus.name)
    ids = list(chosen.values_list("pk", flat=True))
    upload.job = enqueue(
        make_decks,
        workspace=workspace,
        queue=Queue.GPU if systems else Queue.CPU,
        title=f"Make whole decks for {counted(len(ids), 'paper')} of {corpus}",
        upload_id=upload.pk,
        paper_ids=ids,
        versions=versions,
        author=author,
    )
    upload.save(update_fields=["job"])
    return upload


def decks_corpus_name(corpus: Corpus) -> str:
    return f"{corpus.name[:44]}-decks"


def _chosen_papers(corpus: Corpus, keys: Sequence[str]) -> QuerySet[Paper]:
    papers = corpus.papers.filter(content__isnull=False)
    if unknown := set(keys) - set(papers.values_list("key", flat=True)):
        raise Refusal(f"{corpus} has no paper “{min(unknown)}”.")
    if not papers.exists():
        raise Refusal(f"Decks are made from whole papers, and {corpus} has none.")
    return papers.filter(key__in=keys) if keys else papers


def make_decks(
    progress: Progress, upload_id: int, paper_ids: list[int], versions: dict[str, int], author: bool
) -> Outcome:
    """Write the decks that are not yet stored with the upload, and hand them all to the job that renders."""
    upload = Upload.objects.filter(pk=upload_id, state=Upload.State.UNFINISHED).first()
    if upload is None:
        raise Refusal("These decks have been deleted, or are already imported.")
    papers, failures = Paper.objects.filter(pk__in=paper_ids), []
    models = {name: SystemVersion.objects.get(pk=pk) for name, pk in versions.items()}
    for place, version in enumerate(models.values()):
        write = _deck_writer(version)
        for done, paper in enumerate(papers, place * len(paper_ids)):
            progress(done, len(models) * len(paper_ids))
            if not upload.parts.filter(name=_part(version, paper)).exists():
                try:
                    content = write(paper)
                except USER_ERRORS as error:
                    failures.append(f"{version} wrote no deck for {paper.key}: {error}")
                else:
                    with transaction.atomic():
                        save_part(upload, _part(version, paper), content)
    progress(len(models) * len(paper_ids), len(models) * len(paper_ids))
    files = _Files()
    rows = [row for paper in papers if (row := _row(upload, paper, models, author, files)).outputs]
    hand_over(upload, rows, files.openers, failures)
    return Outcome("The decks are written, and are being rendered.", upload.get_absolute_url(), "Follow them")


def _deck_writer(version: SystemVersion) -> Callable[[Paper], bytes]:
    from d2s_eval.engine.presenting.powerpoint import write_pptx  # These load NumPy.
    from generation.decks.making import illustrated

    drafter = load_drafter(version)

    def write(paper: Paper) -> bytes:
        document, images = paper.document, paper.figure_images()
        titles = proposed_titles(document)
        slides = illustrated(document, drafter.write(document, titles, range(len(titles))), images, version)
        return write_pptx(str(paper), slides, images)

    return write


def _part(version: SystemVersion, paper: Paper) -> str:
    return f"made/{version.pk}/{paper.pk}"


class _Files:
    def __init__(self) -> None:
        self.openers: dict[str, Callable[[], io.BytesIO]] = {}

    def add(self, path: str, read: Callable[[], bytes]) -> Pictures:
        self.openers[path] = lambda: io.BytesIO(read())
        return Pictures.of(path, [(path, read())])


def _row(
    upload: Upload, paper: Paper, models: dict[str, SystemVersion], author: bool, files: _Files
) -> ItemOutputs:
    pictures, metadata = {}, {}
    for system, version in models.items():
        if upload.parts.filter(name=_part(version, paper)).exists():
            name = f"{system} ({version.note})" if version.note else system
            pictures[name] = files.add(
                f"{system}/{paper.key}.pptx", partial(load_part, upload, _part(version, paper))
            )
            metadata[name] = {"written by": f"{version.system}, version {version.number}"}
    documents = Document.objects.filter(paper=paper).defer("slides")
    if author and (deck := documents.decks().first()):
        pictures[AUTHOR] = files.add(f"{AUTHOR}/{deck.name}", deck.read)
    pdf = next((each for each in documents.papers() if each.is_pdf), None)
    return ItemOutputs(
        *(paper.key, "", paper.title, "" if pdf else _plain_text(paper), ""),
        outputs={system: each.path for system, each in pictures.items()},
        files={system: each.path for system, each in pictures.items()},
        output_metadata=metadata,
        pictures=pictures,
        source_pictures=files.add(pdf.name, pdf.read) if pdf else None,
    )


def _plain_text(paper: Paper) -> str:
    document = paper.document
    sections = (
        f"{each.number} {each.heading}\n{' '.join(each.sentences)}".strip() for each in document.sections
    )
    return "\n\n".join(filter(None, [document.abstract, *sections]))
