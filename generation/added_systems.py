"""Systems that the operator adds: Hugging Face checkpoints and chat models.

Only a command adds one, since it decides what a worker loads and where papers are sent.
"""

from copy import deepcopy
from pathlib import Path

from django.db import transaction

from d2s_eval.accounts.models import Workspace
from d2s_eval.engine.prompts import FIELD
from d2s_eval.engine.systems import KINDS, RETRIEVERS, Settings, installed_systems
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import check_name
from generation.models import SystemVersion
from generation.tasks import require_models
from generation.versions import Models

MAX_PROMPT = 20_000  # Characters.


def locate(model: str) -> str:
    """Make a folder's path absolute, since a worker runs elsewhere. A repository's name is unchanged."""
    return str(Path(model).resolve()) if model and Path(model).is_dir() else model


def add_checkpoint(workspace: Workspace, name: str, model: str, prompt: str = "") -> SystemVersion:
    require_models()
    from d2s_eval.engine.seq2seq import describe_checkpoint

    try:
        pinned = describe_checkpoint(locate(model))
    except ValueError as error:
        raise Refusal(f"{model} cannot be used: {str(error).splitlines()[0]}") from None
    return _add(workspace, name, "seq2seq", pinned, prompt)


def add_chat(workspace: Workspace, name: str, endpoint: str, model: str, prompt: str = "") -> SystemVersion:
    return _add(workspace, name, "chat", {"endpoint": endpoint_name(endpoint), "model": model}, prompt)


def endpoint_name(endpoint: str) -> str:
    try:
        check_name(endpoint)
    except Refusal:  # Its text would repeat what was typed, which may be an address with a key in it.
        raise Refusal(
            "Give the endpoint a short name, such as local, and its address in D2S_CHAT_LOCAL_URL."
        ) from None
    return endpoint.lower()


def remove_system(workspace: Workspace, name: str) -> None:
    """Stop offering an added system. Its outputs stay, for the studies and scores that rest on them."""
    if name not in (added := Models(workspace).added):
        raise Refusal(f"“{name}” is not a system that was added. Those are: {', '.join(added) or 'none'}.")
    workspace.systems.filter(name=name).update(added=None)


@transaction.atomic
def _add(workspace: Workspace, name: str, kind: str, model: Settings, prompt: str) -> SystemVersion:
    check_name(name)
    versions = SystemVersion.objects.filter(system__workspace=workspace, system__name=name)
    is_taken = any(version.settings.get("system") not in KINDS for version in versions)
    if is_taken or name in installed_systems() or name.endswith(tuple(f"-{each}" for each in RETRIEVERS)):
        raise Refusal(f"The name {name} belongs to another system. Choose another.")
    if prompt and "context" not in FIELD.findall(prompt):
        raise Refusal(
            "A prompt must hold {context}, where the passages go. It may hold {title} and {keywords}."
        )
    if len(prompt) > MAX_PROMPT:
        raise Refusal(f"A prompt can have at most {MAX_PROMPT:,} characters.")

    settings = {"system": kind, **deepcopy(KINDS[kind].settings), **model} | (
        {"prompt": prompt} if prompt else {}
    )
    workspace.systems.update_or_create(name=name, defaults={"added": settings})
    return Models(workspace).version(name)
