"""Checking that all processes have one SECRET_KEY.

With different keys they would sign researchers out, and give a rater who clicks twice two places.
"""

from django.utils.crypto import salted_hmac

from d2s_eval.errors import Refusal
from d2s_eval.storage.models import SharedKey


def check_key() -> None:
    if SharedKey.objects.get_or_create(pk=1, defaults=_ours())[0].fingerprint != _ours()["fingerprint"]:
        raise Refusal(
            "This SECRET_KEY is not the one that the database is used with. Give every process the same one. "
            "To change it on purpose, stop them all and run `d2s-eval rekey` with the new one."
        )


def adopt_key() -> None:
    SharedKey.objects.update_or_create(pk=1, defaults=_ours())


def _ours() -> dict[str, str]:
    return {"fingerprint": salted_hmac("shared key", "", algorithm="sha256").hexdigest()}
