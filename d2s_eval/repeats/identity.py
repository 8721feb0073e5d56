"""Telling a repeat from a new request.

Django masks the CSRF token differently each time that it renders a page. So two posts with the same token, address
and content are one form sent twice, while the same form on a fresh page is a new request. A program marks its
repeats with an `Idempotency-Key` header.
"""

import hashlib
from base64 import urlsafe_b64encode
from contextlib import suppress
from dataclasses import dataclass

from cryptography.fernet import Fernet
from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from d2s_eval.accounts.access import token_holder
from d2s_eval.identifiers.codes import digest


@dataclass(frozen=True)
class Identity:
    key: str
    cipher: Fernet  # Its key comes from the request's token, so the database alone cannot open a reply.


def identify_form(request: HttpRequest) -> Identity | None:
    """Identify a form. One that opens a new tab says that it is repeatable, since its page stays open for reuse."""
    if "csrfmiddlewaretoken" not in request.POST or "repeatable" in request.POST:
        return None
    return _identity(request, request.user.pk, _form_content(request))


def identify_call(request: HttpRequest) -> Identity | None:
    """Identify a call to the API. One that will be refused for its token or its size needs no identity."""
    key, token = request.headers.get("Idempotency-Key"), request.headers.get("Authorization", "")
    if key and token_holder(token.rpartition(" ")[2]):
        if request.content_type == "multipart/form-data":  # Its boundary differs at each sending.
            return _identity(request, token, key, _form_content(request))
        with suppress(RequestDataTooBig):
            return _identity(request, token, key, request.body.hex())
    return None


def _identity(request: HttpRequest, *parts: object) -> Identity:
    fingerprint = digest([request.get_full_path(), *parts])
    key, secret = (salted_hmac(salt, fingerprint, algorithm="sha256") for salt in ("receipt", "reply"))
    return Identity(key.hexdigest(), Fernet(urlsafe_b64encode(secret.digest())))


def _form_content(request: HttpRequest) -> object:
    files = {name: [(file.name, _checksum(file)) for file in sent] for name, sent in request.FILES.lists()}
    return [dict(request.POST.lists()), files]


def _checksum(file: UploadedFile[bytes]) -> str:
    checksum = hashlib.sha256()
    for chunk in file.chunks():
        checksum.update(chunk)
    file.seek(0)
    return checksum.hexdigest()
