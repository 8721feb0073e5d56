"""A program that holds a token."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils.encoding import force_bytes

from d2s_eval.accounts.access import create_token

RATINGS = "rater,item,system,score\n" + "".join(
    f"r{rater},i{item},{system},{(rater * item + len(system)) % 5 + 1}\n"
    for rater in range(4)
    for item in range(3)
    for system in ("a", "bb")
)
LABELS = "paper,line,label,sentences\n" + "".join(
    f"p{n % 4},Line {n} says {'this' if n % 3 else 'that'},{int(n % 3 > 0)},The paper says this.\n"
    for n in range(24)
)
OUTPUTS = "item,system,text\n1,a,One text here.\n1,b,Another text here.\n"
NOTES = "# Notes\n\n## Aim\n\nWe take notes.\n"


def as_form(fields):
    """Return a multipart body and its type. A tuple stands for a file: its name, and a text or bytes."""
    files = {
        field: SimpleUploadedFile(value[0], force_bytes(value[1]))
        for field, value in fields.items()
        if isinstance(value, tuple)
    }
    return encode_multipart(BOUNDARY, fields | files), MULTIPART_CONTENT


def as_body(fields):
    return as_form(fields) if "file" in fields else (json.dumps(fields), "application/json")


class Api:
    def __init__(self, user):
        self.client = Client(headers={"Authorization": f"Bearer {create_token(user, 'Tests')[1]}"})

    def __call__(self, request, status=200, /, **fields):
        """Return the answer to, say, "POST studies/", which must have this status."""
        method, path = request.split()
        response = self.client.generic(method, f"/api/{path}", *as_body(fields))
        content = response.getvalue()
        assert response.status_code == status, content
        return json.loads(content) if content and not response.streaming else content
