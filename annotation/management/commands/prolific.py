import sys
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from typing import Annotated

import typer
from django.core.exceptions import ValidationError
from django_typer.management import Typer
from rich.console import Console
from rich.table import Table

from annotation.models import Study
from annotation.prolific import drafting, following, forms, listings, paying
from annotation.prolific.api import ProlificStandingSerializer, ReviewRowSerializer
from annotation.prolific.confirming import Unconfirmed
from annotation.prolific.models import Payout
from annotation.prolific.pasting import Paste, text_to_paste
from annotation.prolific.review import review as review_rows
from annotation.prolific.standing import standing
from d2s_eval.accounts.models import DEFAULT_WORKSPACE
from d2s_eval.design.pay import money
from d2s_eval.errors import Refusal
from d2s_eval.identifiers.names import find
from d2s_eval.jobs.models import Job
from d2s_eval.jobs.watching import see_through
from d2s_eval.management.common import JsonOption, WorkspaceOption, open_workspace, print_json

app: Typer[..., None] = Typer(help="Publish a study on Prolific, follow it, and pay its raters.")
ConfirmOption = Annotated[str, typer.Option(metavar="AMOUNT", help="Spend this amount without being asked.")]


def _study(workspace: str, name: str) -> Study:
    return find(open_workspace(workspace).studies.all(), name)


def _amount(option: str, text: str) -> Decimal | None:
    try:
        amount: Decimal | None = forms.PaymentForm.base_fields[option].clean(text)
    except ValidationError as error:
        raise Refusal(f"--{option}: {error.messages[0]}") from None
    return amount


def _spend(study: Study, action: Callable[..., Job | None], confirm: str) -> None:
    try:
        job = action(confirm=_amount("confirm", confirm))
    except Unconfirmed as asked:
        if confirm or not sys.stdin.isatty():
            raise Refusal(f"{asked} Nothing was spent. To go ahead, add --confirm {asked.amount}") from None
        typer.confirm(f"{asked} Go ahead?", abort=True)
        job = action(confirm=asked.amount)
    if job:
        see_through(job)
        print(job.message)
    _show(study)


def _show(study: Study) -> None:
    now = standing(study)
    if not (listing := now.listing):
        print(f"{study} has not been created on Prolific.")
        return
    print(
        f"{listing}: {listing.status.lower()}, with {listing.places_taken:,} of {listing.places:,} places taken."
    )
    if listing.status == listing.PAUSED and listing.pause_reason:
        print(f"It was paused for you, since {listing.get_pause_reason_display()}.")
    if now.places_wanted > listing.places:
        print(f"It needs {now.places_wanted:,} places there: d2s-eval prolific places {study}")
    for payout in now.payouts:
        print(
            f"Bonuses {payout.pk}, {money(payout.cents, '')}: {payout.get_state_display()}. {payout.problem}".strip()
        )
    for warning in now.warnings:
        print(f"Warning: {warning}")


@app.command()
def create(
    name: str,
    description: Annotated[str, typer.Option(help="What participants read on Prolific.")] = "",
    project: Annotated[str, typer.Option(help="A project's id on Prolific.")] = "",
    screen_outs: Annotated[int | None, typer.Option(min=1, help="The most people to screen out.")] = None,
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Create an open study on Prolific, unpublished. This spends nothing."""
    study = _study(workspace, name)
    drafting.create(study, description=description, project=project, screen_outs=screen_outs)
    _show(study)


@app.command()
def publish(name: str, confirm: ConfirmOption = "", workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Show what publishing costs, and publish once that is confirmed."""
    study = _study(workspace, name)
    _spend(study, partial(listings.publish, study), confirm)


@app.command()
def places(
    name: str,
    total: Annotated[int | None, typer.Option(min=1, help="By default, enough to fill the study.")] = None,
    confirm: ConfirmOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Offer more of the study's places on Prolific, such as those of a new stage."""
    study = _study(workspace, name)
    _spend(study, partial(listings.raise_places, study, total), confirm)


@app.command()
def pause(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Stop Prolific from sending more people."""
    listings.pause(study := _study(workspace, name))
    _show(study)


@app.command()
def resume(name: str, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Have Prolific send people again."""
    listings.resume(study := _study(workspace, name))
    _show(study)


@app.command()
def status(name: str, json: JsonOption = False, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Read Prolific now, and say where the study stands."""
    following.follow_study(study := _study(workspace, name))
    if json:
        print_json(ProlificStandingSerializer(standing(study)).data)
    else:
        _show(study)


@app.command()
def review(name: str, json: JsonOption = False, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """List what each rater has earned, and what is due."""
    rows = review_rows(_study(workspace, name))
    if json:
        print_json([ReviewRowSerializer(row).data for row in rows])
        return
    table = Table("Rater", "Here", "On Prolific", "Flags", "Earned", "Due")
    for row in rows:
        earned = "" if row.earned is None else money(row.earned, "")
        here, there = row.outcome, row.status.capitalize()
        table.add_row(str(row.rater), here, there, ", ".join(row.flags), earned, row.due)
    Console().print(table)


@app.command()
def pay(
    name: str,
    raters: Annotated[
        list[str] | None,
        typer.Option("--rater", help="Such as r001. Repeatable. By default, all who need no look."),
    ] = None,
    flagged: Annotated[bool, typer.Option("--flagged", help="Pay those who need a look too.")] = False,
    extra: Annotated[str, typer.Option(metavar="AMOUNT", help="A further bonus for each.")] = "",
    in_full: Annotated[bool, typer.Option("--in-full", help="Approve unfinished work too.")] = False,
    confirm: ConfirmOption = "",
    workspace: WorkspaceOption = DEFAULT_WORKSPACE,
) -> None:
    """Approve finished work, and pay other work as bonuses."""
    study = _study(workspace, name)
    _spend(
        study,
        partial(
            paying.pay, study, raters or None, flagged=flagged, extra=_amount("extra", extra), in_full=in_full
        ),
        confirm,
    )


@app.command("give-up")
def give_up(name: str, number: int, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Make a batch of bonuses due again, if Prolific has not paid it. `status` gives its number."""
    study = _study(workspace, name)
    if not (payout := Payout.objects.filter(listing__study=study, pk=number).first()):
        raise Refusal(f"{study} has no batch of bonuses with the number {number}.")
    paying.give_up(study, payout)
    _show(study)


@app.command()
def paste(name: str, kind: Paste, workspace: WorkspaceOption = DEFAULT_WORKSPACE) -> None:
    """Print what is due, as Prolific's pages take it for bulk approval or bulk bonuses. This needs no token."""
    print(text_to_paste(_study(workspace, name), kind))
