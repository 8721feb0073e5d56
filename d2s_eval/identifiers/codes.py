"""The unguessable codes in links and tokens, and digests of stored values."""

import hashlib
import json
import secrets

# A code is hexadecimal, so that it never spells a word and survives any mail client.
CODE_PATTERN = "[0-9a-f]{32}"


def new_code() -> str:
    return secrets.token_hex(16)


def digest(value: object) -> str:
    """Return a stable fingerprint of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


class CodeConverter:
    """The converter for `<code:name>` in a URL pattern."""

    regex = CODE_PATTERN

    def to_python(self, value: str) -> str:
        return value

    def to_url(self, value: str) -> str:
        return value
