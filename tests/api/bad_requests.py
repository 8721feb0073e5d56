"""Spoilt copies of a good request. None may crash the server, and those that are plainly wrong must be refused."""

import re
from typing import NamedTuple

from jsonschema import Draft202012Validator

from tests.api.client import as_body, as_form

HUGE = 10**30
# Whatever the schema says, no field takes these.
NEVER_VALID = ["\x00", "=\x00", [None], ["\x00"], [[1]], {"\x00": {}}]
SELDOM_VALID = [None, True, -1, HUGE, 1.5, "", "x" * 600, []]
NEVER_VALID_IN_FORMS = ["\x00", ["x"] * 6_000]
SELDOM_VALID_IN_FORMS = ["", "x=y", "item=", "systems=", "rot13", "x" * 600]
BAD_FILES = [
    ("a.csv", ""),
    ("a.xlsx", "x"),
    ("a.jsonl", "[" * 100_000),
    ("a", "\x00"),
    ("a\x00.csv", "a\n\x00"),
]
BAD_BODIES = [
    *(b"{", b"[]", b"1", b"null", b"\xff\xfe", b'{"name": NaN}', b'{"count": 1e999}'),
    *(b'{"name": "\\ud800"}', b'{"\\ud800": 1}', b'{"count": ' + b"9" * 5_000 + b"}"),
    *(b'{"design": ' * 100 + b"1" + b"}" * 100, b"[" * 100_000, b'{"name": "' + b"x" * 3_000_000 + b'"}'),
]


class BadRequest(NamedTuple):
    what: str
    arguments: tuple  # A path, and perhaps a body and its type.
    must_be_refused: bool = True


def bad_requests(path, body, operation, schema):
    yield from _bad_addresses(path, body)
    for parameter in operation.get("parameters", []):
        if parameter["in"] == "query":
            yield from _bad_queries(path, parameter["name"], parameter["schema"])
    for content in operation.get("requestBody", {}).get("content", {}).values():
        described = schema["components"]["schemas"][content["schema"]["$ref"].split("/")[-1]]
        for name, field in described["properties"].items():
            if "file" in body:
                yield from _bad_forms(path, body, name, field)
            else:
                yield from _bad_values(path, body, name, field | {"components": schema["components"]})
        yield BadRequest("an unknown field", (path, *as_body(body | {"no_such_field": "x"})))
        yield from _bad_bodies(path, has_required_fields="required" in described)


def _bad_addresses(path, body):
    for spoilt in {
        re.sub(r"/\d+/", f"/{HUGE}/", path),
        re.sub(r"/\d+/$", f"/{HUGE}/", path).replace("results.json", "%00.svg"),
    } - {path}:
        yield BadRequest(spoilt, (spoilt, *as_body(body)))


def _bad_queries(path, name, field):
    def query(value, must_be_refused):
        address = f"{path}{'&' if '?' in path else '?'}{name}={value}"
        return BadRequest(f"{name}={value[:40]}", (address,), must_be_refused)

    is_free_text = field.get("items", field).get("type") == "string" and "enum" not in field
    yield query("", False)  # An empty parameter counts as absent.
    yield query("%00", True)
    yield from (query(value, not is_free_text) for value in ("%ff", "9" * 5_000))
    yield query("-1", not is_free_text and not Draft202012Validator(field).is_valid(-1))
    yield query("9" * 30, not is_free_text and not Draft202012Validator(field).is_valid(int("9" * 30)))


def _bad_values(path, body, name, field):
    is_described = Draft202012Validator(field).is_valid
    for value in NEVER_VALID + SELDOM_VALID:
        is_number_for_text = type(value) in (int, float) and is_described(str(value))  # DRF converts these.
        is_wrong = value in NEVER_VALID or not (is_described(value) or is_number_for_text)
        yield BadRequest(f"{name}={value!r:.40}", (path, *as_body(body | {name: value})), is_wrong)


def _bad_forms(path, body, name, field):
    if name == "file":
        is_read_at_once = field["type"] != "array"  # Of several files, a job says which it could not read.
        for file in BAD_FILES:
            yield BadRequest(f"the file {file[0]!r}", (path, *as_form({"file": file})), is_read_at_once)
        return
    for value in NEVER_VALID_IN_FORMS + SELDOM_VALID_IN_FORMS:
        is_wrong = value in NEVER_VALID_IN_FORMS
        yield BadRequest(f"{name}={value!r:.40}", (path, *as_form(body | {name: value})), is_wrong)


def _bad_bodies(path, has_required_fields):
    yield BadRequest("no body", (path, b"", "application/json"), has_required_fields)
    for content in BAD_BODIES:
        yield BadRequest(f"the body {content!r:.40}", (path, content, "application/json"))
    for kind in ("multipart/form-data", "multipart/form-data; boundary=x", "a/b"):
        yield BadRequest(f"a broken body of {kind}", (path, b"--x", kind))
