import json
from pathlib import Path
from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.engine.training.recipes import MAX_SEED, RECIPE_NAMES, TRAINABLE
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import JsonOption, WorkspaceOption, open_workspace, print_json, write_file
from generation.added_systems import locate
from generation.training import start_training
from generation.weights import write_weights

app: Typer[..., None] = Typer()


@app.command()
def train(
    system: Annotated[str, typer.Argument(help=f"One of {', '.join(TRAINABLE)}.")],
    recipe: Annotated[str, typer.Option(help="light suits two cores; paper wants a GPU.")] = RECIPE_NAMES[0],
    corpus: Annotated[str, typer.Option(help="Only this corpus.")] = "",
    seed: Annotated[int, typer.Option(min=0, max=MAX_SEED)] = 0,
    base_model: Annotated[str, typer.Option(help="Start from this Hugging Face model or folder.")] = "",
    out: Annotated[
        Path | None,
        typer.Option(
            exists=True, file_okay=False, help="Also write the weights and their record to this folder."
        ),
    ] = None,
    as_json: JsonOption = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Train on the train split, and keep the weights that are best on val. A stopped run carries on."""
    space = open_workspace(workspace)
    within = find(space.corpora.all(), corpus) if corpus else None
    training = start_training(
        space, system, recipe=recipe, corpus=within, seed=seed, base_model=locate(base_model)
    )
    assert training.job
    see_through(training.job)
    training.refresh_from_db()
    if out:
        write_weights(training, out / f"{system}.safetensors")
        write_file(out / f"{system}.json", json.dumps(training.record, indent=1) + "\n")
    if as_json:
        print_json(training.record)
        return
    print(f"{'Step':>7}  Train loss  Val loss")
    for check in training.curve:
        kept = "  kept" if check == training.record["best"] else ""
        print(f"{check['step']:>7,}  {check['train_loss']:>10.4f}  {check['val_loss']:>8.4f}{kept}")
    print(training.job.message)
    print(
        f"This is training {training.pk}. To go back to the shipped weights: d2s-eval systems use {system} 0"
    )
