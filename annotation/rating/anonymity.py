"""Erasing a withdrawn rater's name from what other raters typed in their rounds."""

from typing import Any

from annotation.anonymity import Mask, rewrite
from annotation.models import Study
from annotation.rating.models import Answer, Submission


def mask_comments(study: Study, mask: Mask, **_: Any) -> None:
    rewrite(Submission.objects.filter(rater__study=study).exclude(comment=""), "comment", mask)
    rewrite(Answer.objects.filter(submission__rater__study=study).exclude(text=""), "text", mask)
