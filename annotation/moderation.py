"""What a researcher can do to one rater."""

from django.db import transaction
from django.db.models import QuerySet

from annotation import places
from annotation.models import Rater
from d2s_eval.accounts.models import User
from d2s_eval.errors import Refusal

Status = Rater.Status


def exclude(rater: Rater, reason: str, *, by: User | None = None) -> None:
    """Leave a rater out of the analysis. Their answers stay, and stay in the exports, marked."""
    if not reason.strip():
        raise Refusal("An exclusion needs a reason: it is reported with the results.")
    if not _not_withdrawn(rater).update(exclusion=reason.strip()):
        raise Refusal(f"{rater} withdrew, so there is nothing to exclude.")
    rater.study.log("exclude", f"Excluded {rater}.", by)


def include(rater: Rater, *, by: User | None = None) -> None:
    row = Rater.objects.filter(pk=rater.pk)
    if row.exclude(exclusion="").exclude(status=Status.RETURNED).update(exclusion=""):
        rater.study.log("include", f"Put {rater} back.", by)
    elif row.filter(status=Status.RETURNED).exists():
        raise Refusal(f"The submission of {rater} was returned or rejected, so their answers cannot be used.")


@transaction.atomic
def revoke(rater: Rater, *, by: User | None = None) -> None:
    """Lock a rater out, as when their link has been shared. Their answers stay, and an unfinished place is freed."""
    if _not_withdrawn(rater).filter(is_revoked=False).update(is_revoked=True):
        Rater.objects.filter(pk=rater.pk, status=Status.ACTIVE).update(status=Status.TIMED_OUT)
        rater.study.log("revoke", f"Revoked the link of {rater}.", by)


def restore(rater: Rater, *, by: User | None = None) -> None:
    """Undo a revocation. The rater can carry on if a place is free."""
    if _not_withdrawn(rater).filter(is_revoked=True).update(is_revoked=False):
        rater.study.log("restore", f"Restored the link of {rater}.", by)


@transaction.atomic
def release(rater: Rater, *, by: User | None = None) -> None:
    """Offer a rater's place to others at once. This never erases an answer.

    On Prolific a place is released because its rater has returned it, finished or not. So they cannot carry
    on, and their answers are excluded until `withdraw` erases them.
    """
    row = Rater.objects.filter(pk=rater.pk)
    if rater.study.is_on_prolific(rater.kind):
        if not row.filter(status__in=[*Rater.HOLDING, Status.TIMED_OUT]).update(status=Status.RETURNED):
            raise Refusal(f"{rater} has no place to release. To erase their answers, withdraw them.")
        row.filter(exclusion="").update(exclusion="Returned their submission on Prolific.")
    elif not row.filter(status=Status.ACTIVE).update(status=Status.TIMED_OUT):
        raise Refusal(f"{rater} is not at work, so their place cannot be released.")
    rater.study.log("release", f"Released the place of {rater}.", by)


@transaction.atomic
def withdraw(rater: Rater, *, by: User | None = None) -> None:
    """Withdraw for someone who has asked to, or who has returned their submission on Prolific."""
    if rater.status != Status.WITHDRAWN:
        places.withdraw(rater)
        rater.study.log("withdraw", f"Erased the answers of {rater}, who withdrew.", by)


def _not_withdrawn(rater: Rater) -> QuerySet[Rater]:
    return Rater.objects.filter(pk=rater.pk).exclude(status=Status.WITHDRAWN)
