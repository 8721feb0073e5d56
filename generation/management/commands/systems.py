from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.engine.systems import chat_variables
from d2s_eval.management.common import WorkspaceOption, open_workspace
from generation import added_systems
from generation.models import SystemVersion
from generation.training import use_weights
from generation.versions import Models

app: Typer[..., None] = Typer(help="List the systems that can generate, and add more.")

Name = Annotated[str, typer.Argument(help="What to call the system.")]
Prompt = Annotated[
    str, typer.Option(help="In place of the default. It may hold {title}, {keywords} and {context}.")
]


@app.command(name="list")
def list_systems(workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List the systems that can generate."""
    for name, spec in Models(open_workspace(workspace)).ready.items():
        print(f"{name:<30}{spec.description}")


@app.command()
def add_checkpoint(
    name: Name,
    model: Annotated[str, typer.Argument(help="A name on Hugging Face, or a folder.")],
    prompt: Prompt = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Add a sequence-to-sequence checkpoint, such as google/flan-t5-base."""
    _announce(added_systems.add_checkpoint(open_workspace(workspace), name, model, prompt))


@app.command()
def add_chat(
    name: Name,
    model: Annotated[str, typer.Option(help="The model's name at the endpoint.")],
    endpoint: Annotated[str, typer.Option(help="A name for it: local means D2S_CHAT_LOCAL_URL.")],
    prompt: Prompt = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Add a model behind an OpenAI-compatible endpoint. It will be sent passages of your papers."""
    _announce(added_systems.add_chat(open_workspace(workspace), name, endpoint, model, prompt))
    prefix = chat_variables(endpoint)
    print(f"Where the worker runs, set {prefix}_URL and, if the endpoint wants one, {prefix}_KEY.")


@app.command()
def remove(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Stop offering a checkpoint or a chat model that was added. Its outputs stay."""
    added_systems.remove_system(open_workspace(workspace), name)
    print(f"{name} will write no more. What it has written is kept.")


@app.command()
def use(
    model: Annotated[str, typer.Argument(help="A system, or retriever.")],
    training: Annotated[int, typer.Argument(min=0, max=2**31, help="Its number; 0 is the shipped weights.")],
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Go back to the shipped weights, or to those of an earlier training."""
    use_weights(open_workspace(workspace), model, training or None)
    print(f"{model} now uses {f'the weights of training {training}' if training else 'the shipped weights'}.")


def _announce(version: SystemVersion) -> None:
    print(
        f"Stored as version {version.number} of {version}. Try: d2s-eval generate --system {version} --limit 1"
    )
