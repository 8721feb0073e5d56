from typing import Annotated

import typer
from django_typer.management import Typer

from d2s_eval.accounts import access
from d2s_eval.accounts.models import DEFAULT_WORKSPACE, AccessLink, Role, User, Workspace
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import check_name
from d2s_eval.management.common import WorkspaceOption
from d2s_eval.storage.database import migrate
from d2s_eval.web.addresses import absolute_url

app: Typer[..., None] = Typer(help="Invite a researcher, reset a password, or make an API token.")


@app.command()
def invite(
    owner: Annotated[bool, typer.Option("--owner", help="Let them invite and remove others.")] = False,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Print a one-time link that creates an account. A new workspace is created, with them as its owner."""
    migrate()
    space, _ = Workspace.objects.get_or_create(name=check_name(workspace))
    role = Role.OWNER if owner or not space.researchers.exists() else Role.MEMBER
    print(absolute_url(access.invite(space, role)))


@app.command()
def reset(email: str) -> None:
    """Print a one-time link that lets a researcher choose a new password."""
    print(absolute_url(access.personal_link(_researcher(email), AccessLink.Purpose.RESET)))


@app.command()
def token(email: str) -> None:
    """Print a new API token that acts as a researcher. They can revoke it on their Account page."""
    print(access.create_token(_researcher(email), "Made by a command")[1])


def _researcher(email: str) -> User:
    migrate()
    if user := User.objects.filter(email=email.lower()).first():
        return user
    raise Refusal(f"No researcher has the address {email}.")
