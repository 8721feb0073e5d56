"""Erasing a withdrawn rater from stored analyses and error tags."""

from typing import Any

from analysis.models import Analysis, ErrorTag
from annotation.anonymity import Mask, rewrite
from annotation.models import Rater, Study


def forget_analyses(rater: Rater, **_: Any) -> None:
    """Delete the analyses of a withdrawn rater's cohort, since they hold each rater's means."""
    rater.plan.analyses.filter(kind=rater.kind).delete()


def forget_name(study: Study, mask: Mask, **_: Any) -> None:
    """Erase a name from the reasons that the study's other analyses hold, and from its error tags."""
    rewrite(Analysis.objects.filter(plan__study=study), "exclusions", mask)
    longest = ErrorTag._meta.get_field("tag").max_length
    for tag in study.error_tags.all():
        if (masked := mask(tag.tag)) != tag.tag:
            tag.delete()  # The output may already have the masked tag.
            study.error_tags.get_or_create(output_id=tag.output_id, tag=masked[:longest])
