"""What people have earned, and the payment sheet. Besides the personal links, only it says who anyone is."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from annotation.models import Identity, Link, Plan, Rater
from d2s_eval.web.downloads import Cell

Status = Rater.Status


class Amount(float):
    """A sum of money: a number, so that a spreadsheet can add it, which is written with two decimals."""

    def __repr__(self) -> str:
        return f"{self:.2f}"


def with_prolific_id(raters: QuerySet[Any], prolific_id: str) -> QuerySet[Any]:
    """Find one person by their Prolific ID, so that no page has to list IDs beside answers."""
    wanted = prolific_id.strip().replace("\x00", "")
    return raters.filter(identity__prolific_id__iexact=wanted) if wanted else raters


def earnings(plan: Plan, raters: QuerySet[Rater]) -> dict[int, int]:
    """Return each rater's pay in cents, or nothing if the design has no pay. An exclusion takes none away."""
    design = plan.design
    if design.pay is None:
        return {}
    fixed: dict[str, int] = {
        Status.COMPLETE: design.pay.cents,
        Status.SCREENED_OUT: design.pay.for_screening(len(design.screening)),
        Status.RETURNED: 0,
        Status.WITHDRAWN: 0,
    }
    statuses = dict(raters.values_list("pk", "status"))
    return {
        pk: fixed[statuses[pk]] if statuses[pk] in fixed else design.pay.for_share(share)
        for pk, share in plan.type.shares_done(plan, raters).items()
        if pk in statuses
    }


def payment_sheet(
    raters: QuerySet[Any], unit: str, done: Callable[[Any], int], flags: Callable[[Any], list[str]]
) -> tuple[Sequence[str], Iterator[Sequence[Cell]]]:
    """List everyone to be paid, in whole or in part. A rater's number stands in only if nothing else names them."""
    ids = raters.values("pk")
    names = dict(Link.objects.filter(rater__in=ids).values_list("rater", "label"))
    identities = Identity.objects.filter(rater__in=ids).in_bulk()
    plan = Plan.objects.filter(raters__in=ids).defer("frame").first()
    earned = earnings(plan, Rater.objects.filter(pk__in=ids)) if plan else {}
    currency = plan.design.pay.currency if plan and plan.design.pay else ""

    def row(rater: Any) -> Sequence[Cell]:
        identity = identities.get(rater.pk)
        return (
            identity.prolific_id if identity else "",
            "" if identity else names.get(rater.pk) or str(rater),
            *(rater.status, done(rater), rater.minutes, "; ".join(flags(rater)), bool(rater.exclusion)),
            Amount(earned[rater.pk] / 100) if rater.pk in earned else None,
            currency,
            identity.prolific_session if identity else "",
        )

    header = ("prolific_id", "participant", "outcome", unit, "minutes", "flags", "excluded")
    return (*header, "amount", "currency", "submission_id"), map(row, raters.exclude(status=Status.WITHDRAWN))
