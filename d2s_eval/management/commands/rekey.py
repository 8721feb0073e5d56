from django_typer.management import Typer

from d2s_eval.storage.database import update_schema
from d2s_eval.storage.keys import adopt_key

app: Typer[..., None] = Typer()


@app.command()
def rekey() -> None:
    """Make this SECRET_KEY the one that every process must have. Raters' links and API tokens still work."""
    update_schema()
    adopt_key()
    print("From now on, every process needs this key. Researchers will have to sign in again.")
