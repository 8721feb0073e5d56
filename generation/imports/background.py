"""Importing as a job: the rows and the files are stored for a worker, which renders the decks and publishes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import IO

from django.db import transaction
from pydantic import TypeAdapter

from d2s_eval.accounts.models import Workspace
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Queue
from d2s_eval.jobs.queueing import Outcome, Progress, enqueue
from d2s_eval.readers.documents import ItemOutputs, Pictures
from d2s_eval.readers.errors import InputError
from d2s_eval.wording import counted
from generation.importing import foresee, import_staged
from generation.imports.batches import batched
from generation.imports.publishing import Imported
from generation.imports.rendering import Renderer, is_rendered
from generation.imports.reports import Report, report_of
from generation.imports.staging import begin_upload, clean_up, clear_rows, take_over_pages
from generation.imports.storing import load_part, save_part
from generation.models import Upload

ROWS = TypeAdapter(list[ItemOutputs])
MAX_STORED_BYTES = 2 * 10**9

Attachments = Mapping[str, Callable[[], IO[bytes]]]


def start_import(
    workspace: Workspace,
    corpus: str,
    rows: Sequence[ItemOutputs],
    file: str,
    attachments: Attachments,
    failures: Sequence[str] = (),
) -> Upload:
    """Refuse what can be refused now, and hand the rest to a worker. `failures` are those of reading."""
    foresee(workspace, corpus, rows)
    upload = begin_upload(workspace, corpus, file)
    try:
        take_over_pages(upload)
        hand_over(upload, rows, attachments, failures)
    except BaseException:
        clean_up(upload)
        raise
    return upload


def hand_over(
    upload: Upload, rows: Sequence[ItemOutputs], attachments: Attachments, failures: Sequence[str]
) -> None:
    """Store the rows and each file that has yet to be rendered, and queue the job."""
    size = 0
    for pictures in _pictures(rows):
        for place, name in enumerate(() if is_rendered(upload, pictures) else pictures.files):
            with attachments[name]() as opened:
                size += save_part(upload, f"{pictures.checksum}/{place}", opened.read())
            if size > MAX_STORED_BYTES:
                raise Refusal(
                    f"One import may hold {MAX_STORED_BYTES // 10**9} GB of decks. Import them in parts."
                )
    sized = ((row, len(row.source) + sum(map(len, row.outputs.values()))) for row in rows)
    for number, batch in enumerate(batched(sized)):
        save_part(upload, f"rows/{number}", ROWS.dump_json(batch, exclude_defaults=True))
    count = counted(sum(len(row.outputs) for row in rows), "output")
    with transaction.atomic():
        upload.failures = list(failures)
        upload.job = enqueue(
            import_upload,
            workspace=upload.workspace,
            queue=Queue.CPU,
            title=f"Import {count} into {upload.corpus}",
            upload_id=upload.pk,
        )
        upload.save(update_fields=["failures", "job"])


def import_upload(progress: Progress, upload_id: int) -> Outcome:
    """Render and import an upload. A repeat keeps the pages that are there, and writes the rows afresh."""
    if not (upload := Upload.objects.exclude(state=Upload.State.DISCARDED).filter(pk=upload_id).first()):
        raise Refusal("This upload has been deleted. Upload the files again.")
    if upload.state == Upload.State.UNFINISHED:
        clear_rows(upload)
        _import(upload, progress)
    clean_up(upload)
    assert upload.report is not None
    failed = len(upload.report["failures"])
    warning = f" {counted(failed, 'file')} could not be used." if failed else ""
    return Outcome(upload.report["message"] + warning, upload.get_absolute_url(), "See what was imported")


def _import(upload: Upload, progress: Progress) -> None:
    names = (
        upload.parts.filter(name__startswith="rows/", number=0).order_by("pk").values_list("name", flat=True)
    )
    rows = [row for name in names for row in ROWS.validate_json(load_part(upload, name))]
    decks, renderer = _pictures(rows), Renderer(upload)
    for done, pictures in enumerate(decks):
        progress(done, len(decks))
        renderer.render(pictures)
    failures = list(upload.failures)
    if decks:
        rows = [row for row in (_rendered(row, renderer, failures) for row in rows) if row.outputs]
    failures = list(dict.fromkeys(failures))
    if not rows:
        raise Refusal(" ".join(["Nothing was imported.", *failures[:5]]))

    def report(imported: Imported) -> Report:
        return report_of(imported, rows, failures, renderer.notes)

    # While there are decks, they are the measure of progress.
    import_staged(upload, rows, (lambda *_: progress(len(decks), len(decks))) if decks else progress, report)


def _pictures(rows: Sequence[ItemOutputs]) -> list[Pictures]:
    """List what is to be rendered. Files with the same content are listed once."""
    every = (each for row in rows for each in (row.source_pictures, *row.pictures.values()) if each)
    return list({each.checksum: each for each in every}.values())


def _rendered(row: ItemOutputs, renderer: Renderer, failures: list[str]) -> ItemOutputs:
    """Give a row its pages' texts in place of its paths, and take away what could not be rendered."""
    if row.source_pictures:
        try:
            row = replace(row, source=renderer.text(row.source_pictures))
        except InputError as error:
            failures.append(row.source_failure(error))
            return replace(row, outputs={})
    outputs = dict(row.outputs)
    for system, pictures in row.pictures.items():
        try:
            outputs[system] = renderer.text(pictures)
        except InputError as error:
            failures.append(f"{error}.")
            del outputs[system]
    return replace(row, outputs=outputs)
