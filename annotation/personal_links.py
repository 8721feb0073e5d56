"""A study's personal links as a table. Besides the payment sheet, only this says who anyone is."""

from django.db.models import QuerySet
from django.http import HttpRequest

from annotation.models import Link, Study
from d2s_eval.web.addresses import absolute_url
from d2s_eval.web.downloads import Export


def personal_links(study: Study) -> QuerySet[Link]:
    return study.links.filter(is_personal=True).select_related("rater")


def export_links(study: Study, request: HttpRequest | None = None) -> Export:
    """List each link with whom it is for, and with the name that its rater has in the other tables."""
    rows = [
        (
            link.label,
            absolute_url(link.get_absolute_url(), request),
            str(link.rater) if link.rater else "",
            link.rater.status if link.rater else "",
        )
        for link in personal_links(study)
    ]
    return Export(f"{study}-links", ("participant", "url", "rater", "outcome"), rows)
