from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.backups import restoring

app: Typer[..., None] = Typer()


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A file that `d2s-eval backup` made.")]) -> None:
    """Load a backup into a new database, SQLite or PostgreSQL. Raters' links work as before."""
    print(f"Restored {restoring.restore(file)}.")
