"""What a researcher can do to one rater."""

from annotation.models import Rater
from d2s_eval.accounts.models import User
from d2s_eval.codes import new_code
from d2s_eval.errors import Refusal

Status = Rater.Status


def exclude(rater: Rater, reason: str, *, by: User | None = None) -> None:
    """Leave a rater out of the analysis. Their answers stay, and stay in the exports, marked."""
    if not reason.strip():
        raise Refusal("An exclusion needs a reason: it is reported with the results.")
    if (
        not Rater.objects.filter(pk=rater.pk)
        .exclude(status=Status.WITHDRAWN)
        .update(exclusion=reason.strip())
    ):
        raise Refusal(f"{rater} withdrew, so there is nothing to exclude.")
    rater.study.log("exclude", f"Excluded {rater}.", by)


def include(rater: Rater, *, by: User | None = None) -> None:
    if Rater.objects.filter(pk=rater.pk).exclude(exclusion="").update(exclusion=""):
        rater.study.log("include", f"Put {rater} back.", by)


def revoke(rater: Rater, *, by: User | None = None) -> None:
    """End a rater's own link, as when it has been shared. Their answers stay, and an unfinished place is freed."""
    Rater.objects.filter(pk=rater.pk).update(code=new_code())
    Rater.objects.filter(pk=rater.pk, status=Status.ACTIVE).update(status=Status.TIMED_OUT)
    rater.study.log("revoke", f"Revoked the link of {rater}.", by)


def release(rater: Rater, *, by: User | None = None) -> None:
    """Free a place at once, as when its rater has returned their submission on Prolific."""
    if not Rater.objects.filter(pk=rater.pk, status=Status.ACTIVE).update(status=Status.TIMED_OUT):
        raise Refusal(f"{rater} is not at work, so their place cannot be released.")
    rater.study.log("release", f"Released the place of {rater}.", by)
