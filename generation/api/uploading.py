"""Reading files of outputs that were sent to the API."""

from dataclasses import asdict
from typing import Any

from d2s_eval.accounts.models import Workspace
from d2s_eval.errors import Refusal
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs import Outputs, Release
from generation.importing import PREVIEWED_ITEMS, foresee, import_outputs
from generation.imports.threads import giving_way
from generation.uploads import Sent, corpus_name, known_items, queue_import, uploaded_release


@giving_way()
def preview(workspace: Workspace, corpus: str, **upload: Any) -> dict[str, Any]:
    """Describe what the files would import. A mapping that does not fit is reported, so that it can be corrected."""
    release, outputs = _read(workspace, corpus, **upload)
    name = corpus_name(corpus, release.name)
    try:
        changes, problem = foresee(workspace, name, outputs.checked()), ""
    except (InputError, Refusal) as error:
        changes, problem = None, str(error)
    return _described(outputs) | {
        "corpus": name,
        "encoding": release.encoding,
        "columns": release.columns(),
        "mapping": asdict(outputs.mapping),
        "problem": problem,
        "first_items": outputs.items[:PREVIEWED_ITEMS],
        "changes": changes,
    }


@giving_way()
def store(workspace: Workspace, corpus: str, background: bool, **upload: Any) -> dict[str, Any]:
    release, outputs = _read(workspace, corpus, **upload)
    name, rows = corpus_name(corpus, release.name), outputs.checked()
    if not (background or outputs.attachments):
        return (
            _described(outputs) | vars(import_outputs(workspace, name, rows, release.name)) | {"upload": None}
        )
    pending = {"corpus": name, "versions": [], "replaced": 0, "kept": 0, "changes": None}
    return _described(outputs) | pending | {"upload": queue_import(workspace, name, release, outputs)}


def _described(outputs: Outputs) -> dict[str, Any]:
    return {
        "items": len(outputs.items),
        "systems": outputs.systems,
        "reading": outputs.reading,
        "files": outputs.files,
        "failures": outputs.failures,
    }


def _read(
    workspace: Workspace,
    corpus: str,
    file: list[Sent],
    columns: dict[str, str],
    encoding: str,
    path: list[str],
    source_file: Sent | None = None,
    reference: Sent | None = None,
    questions: Sent | None = None,
) -> tuple[Release, Outputs]:
    if path and len(path) != len(file):
        raise Refusal(f"Give a path for each file, or none: there are {len(path)} for {len(file)}.")
    release = uploaded_release(
        file,
        source=source_file,
        reference=reference,
        questions=questions,
        encoding=encoding,
        paths=path,
        expected=list(columns.values()),
        known=known_items(workspace, corpus),
    )
    return release, release.read(columns)
