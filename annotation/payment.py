"""The payment sheet. Besides the personal links, only this table says who anyone is."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from django.db.models import QuerySet

from annotation.models import Identity, Link, Rater
from d2s_eval.web.downloads import Cell


def with_prolific_id(raters: QuerySet[Any], prolific_id: str) -> QuerySet[Any]:
    """Find one person by their Prolific ID, so that no page has to list IDs beside answers."""
    wanted = prolific_id.strip().replace("\x00", "")
    return raters.filter(identity__prolific_id__iexact=wanted) if wanted else raters


def payment_sheet(
    raters: QuerySet[Any], unit: str, done: Callable[[Any], int], flags: Callable[[Any], list[str]]
) -> tuple[Sequence[str], Iterator[Sequence[Cell]]]:
    """List everyone to be paid, in whole or in part. A rater's number stands in only if nothing else names them."""
    ids = raters.values("pk")
    names = dict(Link.objects.filter(rater__in=ids).values_list("rater", "label"))
    prolific = dict(Identity.objects.filter(rater__in=ids).values_list("rater", "prolific_id"))
    rows = (
        (
            prolific.get(rater.pk, ""),
            "" if rater.pk in prolific else names.get(rater.pk) or str(rater),
            *(rater.status, done(rater), rater.minutes, "; ".join(flags(rater)), bool(rater.exclusion)),
        )
        for rater in raters.exclude(status=Rater.Status.WITHDRAWN)
    )
    return ("prolific_id", "participant", "outcome", unit, "minutes", "flags", "excluded"), rows
