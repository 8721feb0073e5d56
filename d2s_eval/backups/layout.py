"""What a backup holds. Tables have the shape that its own migrations gave them, not that of today's models."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.template.defaultfilters import pluralize

from d2s_eval.errors import Refusal

MANIFEST = "d2s-eval.json"
FILES = "files/"
ROWS_AT_ONCE = 200  # A row may hold a whole paper.
# Sign-ins, heartbeats and receipts belong to one installation. Files go through whichever storage is in use.
LEFT_OUT = {"sessions.Session", "jobs.Worker", "repeats.Receipt", "storage.SharedKey", "storage.StoredFile"}

Migration = tuple[str, str]  # An app and a name.


@dataclass(frozen=True)
class Summary:
    rows: int
    files: int

    def __str__(self) -> str:
        return f"{self.rows:,} rows and {self.files:,} stored file{pluralize(self.files)}"


def models_after(migrations: Iterable[Migration]) -> list[type[Model]]:
    loader, known = MigrationLoader(None), list(migrations)
    if unknown := set(known) - loader.graph.nodes.keys():
        name = ".".join(min(unknown))
        raise Refusal(
            f"This data is from a later release, which has the migration {name}. Upgrade d2s-eval first."
        )
    models = loader.project_state(known).apps.get_models(include_auto_created=True)
    return [model for model in models if model._meta.label not in LEFT_OUT]


def member_for(model: type[Model]) -> str:
    """Name a table's file in the archive. Its first line names the fields, and each further line is a row."""
    return f"tables/{model._meta.db_table}.jsonl"
