from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

from annotation import lifecycle
from annotation.models import Kind, Study
from annotation.rating import demo
from annotation.rating.lifecycle import generate_missing
from d2s_eval.accounts.access import personal_link
from d2s_eval.accounts.models import AccessLink
from d2s_eval.design.protocol import MAX_PLACES
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import open_workspace
from d2s_eval.server.serving import PortOption, serving
from d2s_eval.web.addresses import DEFAULT_PORT, absolute_url

app: Typer[..., None] = Typer()


@app.command(name="demo")
def run_demo(
    port: PortOption = DEFAULT_PORT,
    sciduet: Annotated[
        Path | None,
        typer.Option(help="Use this clone of IBM/document2slides, and generate the slides needed."),
    ] = None,
    raters: Annotated[int, typer.Option(min=1, max=MAX_PLACES, help="The number of places.")] = 23,
) -> None:
    """Start the platform with the D2S paper's study, ready to take."""
    workspace = open_workspace()
    study = (
        demo.sciduet_study(workspace, sciduet, raters) if sciduet else demo.bundled_study(workspace, raters)
    )
    with serving(port):
        while jobs := generate_missing(study):
            see_through(*jobs)
        if not study.is_frozen:
            lifecycle.open_study(study)
        elif study.status == Study.Status.PAUSED:
            print(f"The study {study} is still paused. Open it again from its page to admit raters.")
        sign_in = personal_link(demo.demo_researcher(workspace), AccessLink.Purpose.SIGN_IN)
        print(f"Researcher: {absolute_url(sign_in)}")
        print(f"Rater: {absolute_url(lifecycle.shared_link(study, Kind.REAL).get_absolute_url())}")
