"""What a finished import tells its user."""

from collections.abc import Sequence
from typing import TypedDict

from d2s_eval.readers.documents import ItemOutputs
from generation.imports.publishing import Imported


class Report(TypedDict):
    message: str
    corpus: str
    items: int
    systems: list[str]
    outputs: int
    changes: dict[str, int] | None
    failures: list[str]  # Each names a file that could not be used, and says why.
    notes: list[str]  # What the pictures lack.


def report_of(
    imported: Imported, rows: Sequence[ItemOutputs], failures: Sequence[str], notes: Sequence[str] = ()
) -> Report:
    changes = imported.changes
    return Report(
        message=str(imported),
        corpus=imported.corpus.name,
        items=imported.items,
        systems=sorted(version.system.name for version in imported.versions),
        outputs=sum(len(row.outputs) for row in rows),
        changes={"replaced": changes.replaced, "added": changes.added} if changes else None,
        failures=list(dict.fromkeys(failures)),
        notes=list(notes),
    )


def sentences_of(report: Report) -> list[str]:
    return [
        *report["notes"],
        *(f"Not imported: {failure}" for failure in report["failures"]),
        report["message"],
    ]
