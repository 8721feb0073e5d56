import signal
from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.backups.saving import back_up

app: Typer[..., None] = Typer()


@app.command()
def backup(file: Annotated[Path, typer.Argument(help="The zip file to create.")]) -> None:
    """Save every workspace, with its stored files, as it is at one moment. Raters can go on meanwhile."""
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Under nohup, it carries on.
        signal.signal(signal.SIGHUP, signal.default_int_handler)  # Clean up as after Ctrl-C.
    print(f"Saved {back_up(file)} to {file}")
