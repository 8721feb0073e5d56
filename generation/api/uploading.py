"""Reading files of outputs that were sent to the API."""

from dataclasses import asdict
from typing import Any

from d2s_eval.accounts.models import Workspace
from d2s_eval.errors import Refusal
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.outputs import Outputs, Release
from generation.importing import PREVIEWED_ITEMS, foresee, import_outputs
from generation.uploads import Upload, corpus_name, uploaded_release


def preview(workspace: Workspace, corpus: str, **upload: Any) -> dict[str, Any]:
    """Describe what the files would import. A mapping that does not fit is reported, so that it can be corrected."""
    release, outputs = _read(**upload)
    name = corpus_name(corpus, release.name)
    try:
        changes, problem = foresee(workspace, name, outputs.checked()), ""
    except (InputError, Refusal) as error:
        changes, problem = None, str(error)
    return {
        "corpus": name,
        "encoding": release.encoding,
        "columns": release.columns(),
        "mapping": asdict(outputs.mapping),
        "reading": outputs.reading,
        "files": outputs.files,
        "problem": problem,
        "systems": outputs.systems,
        "items": len(outputs.items),
        "first_items": outputs.items[:PREVIEWED_ITEMS],
        "changes": changes,
    }


def store(workspace: Workspace, corpus: str, **upload: Any) -> dict[str, Any]:
    release, outputs = _read(**upload)
    imported = import_outputs(workspace, corpus_name(corpus, release.name), outputs.checked(), release.name)
    return vars(imported) | {"systems": outputs.systems, "reading": outputs.reading, "files": outputs.files}


def _read(
    file: list[Upload],
    columns: dict[str, str],
    encoding: str,
    source_file: Upload | None = None,
    reference: Upload | None = None,
) -> tuple[Release, Outputs]:
    expected = list(columns.values())
    release = uploaded_release(
        file, source=source_file, reference=reference, encoding=encoding, expected=expected
    )
    return release, release.read(columns)
