"""Judges that the operator adds. Only a command adds one, since it decides where unpublished work is sent."""

from django.db import transaction

from analysis.judges.models import Judge
from d2s_eval.accounts.models import Workspace
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import check_name
from generation.added_systems import endpoint_name

MAX_MODEL = 200  # Characters.


@transaction.atomic
def add_judge(
    workspace: Workspace, name: str, endpoint: str, model: str, *, has_vision: bool = False
) -> Judge:
    check_name(name)
    if not 0 < len(model.strip()) <= MAX_MODEL:
        raise Refusal(f"Give the model's name at the endpoint, in at most {MAX_MODEL} characters.")
    known = workspace.judges.filter(name=name, replies__is_rejected=False).first()
    if known and known.model != model:
        raise Refusal(f"{name} has answered as {known.model}, so another model needs another name.")
    settings = {
        "endpoint": endpoint_name(endpoint),
        "model": model,
        "has_vision": has_vision,
        "is_offered": True,
    }
    return workspace.judges.update_or_create(name=name, defaults=settings)[0]


def find_judge(workspace: Workspace, name: str) -> Judge:
    offered = {judge.name: judge for judge in workspace.judges.filter(is_offered=True)}
    if name not in offered:
        raise Refusal(
            f"“{name}” is not a judge. The operator adds one with `d2s-eval judges add`, "
            f"and has added: {', '.join(offered) or 'none'}."
        )
    return offered[name]


def remove_judge(workspace: Workspace, name: str) -> None:
    """Send a judge nothing more, even from a job under way. Its answers stay."""
    workspace.judges.filter(pk=find_judge(workspace, name).pk).update(is_offered=False)
