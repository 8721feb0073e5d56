"""What holds for every endpoint. The requests are those of the table of permissions, which has them all."""

import re
import subprocess
import sys

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from drf_spectacular.drainage import GENERATOR_STATS, reset_generator_stats
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from jsonschema import Draft202012Validator

from analysis import analyses, low_scores
from analysis.filtering import labels, versions
from annotation import lifecycle
from annotation.authoring import commissioning
from annotation.models import Study
from d2s_eval.corpus.models import Corpus
from d2s_eval.design.protocol import Design
from d2s_eval.jobs import runner
from generation.importing import import_outputs
from tests.api.client import LABELS, RATINGS, Api, as_body, as_form
from tests.api.world import World, undone
from tests.building import join, make_rows
from tests.installation import ROOT
from tests.test_permissions import addresses, resolved

BAD_VALUES = [
    None,
    True,
    -1,
    10**30,
    1.5,
    "",
    "\x00",
    "=\x00",
    "x" * 600,
    [],
    [None],
    ["\x00"],
    [[1]],
    {"\x00": {}},
]
BAD_BODIES = [
    *(b"", b"{", b"[]", b"1", b"null", b"\xff\xfe", b'{"name": NaN}', b'{"count": 1e999}'),
    *(b'{"name": "\\ud800"}', b'{"\\ud800": 1}', b'{"count": ' + b"9" * 5_000 + b"}"),
    *(b'{"design": ' * 100 + b"1" + b"}" * 100, b"[" * 100_000, b'{"name": "' + b"x" * 3_000_000 + b'"}'),
]


@pytest.fixture(scope="module")
def schema():
    reset_generator_stats()
    generated = SchemaGenerator().get_schema(public=True)
    assert not GENERATOR_STATS, "The schema has warnings."
    return generated


def operations(schema):
    """Each request of the API: its method, its address and body in the table, and its description."""
    paths = {re.sub(r"{\w+}", "", path): methods for path, methods in schema["paths"].items()}
    for address, methods in addresses().items():
        if address.startswith("/api/") and address not in ("/api/", "/api/openapi.json"):
            described = paths[re.sub(r"<.*?>", "", f"/{resolved(address).route}")]
            for method, (_, body) in methods.items():
                yield method, address, body, described[method.lower()]


def body_fields(schema, operation):
    for content in operation.get("requestBody", {}).get("content", {}).values():
        yield from schema["components"]["schemas"][content["schema"]["$ref"].split("/")[-1]]["properties"]


def test_the_schema_is_valid_and_takes_the_design_from_its_model(schema):
    validate_schema(schema)
    design = schema["components"]["schemas"]["Design"]["properties"]
    assert design.keys() == Design.model_fields.keys()
    assert design["rounds"] == Design.model_json_schema()["properties"]["rounds"]
    assert all(operation["security"] == [{"tokenAuth": []}] for *_, operation in operations(schema))


def test_web_processes_do_not_load_the_scientific_stack():
    code = "import d2s_eval.wsgi, d2s_eval.urls, sys; print({'pandas', 'numpy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_every_endpoint(db, small_filter, schema, subtests):
    """One test, since the world is slow to build."""
    world = World()
    client = Api(world.owner).client
    fill_lists(world)
    for method, address, body, operation in operations(schema):
        path, body = world.fill(address), world.fill(body)
        with subtests.test(f"{method} {address}"):
            check_answer_fits_schema(client, method, path, body, operation, schema)
            if "page" in [each["name"] for each in operation.get("parameters", [])]:
                check_paging(client, path)
            for bad in bad_requests(method, path, body, operation, schema):
                with undone():
                    response = client.generic(method, *bad)
                    response.getvalue()
                assert response.status_code < 400 or response.json()["detail"], bad


def fill_lists(world):
    """Two rows in every list, so that a query for each row shows."""
    names, workspace = world.names, world.workspace
    study, draft = (Study.objects.get(name=names[each]) for each in ("open", "draft"))
    lifecycle.make_personal_links(draft, ["Second"])
    low_scores.set_tags(study, names["output"], ["one", "two"])
    analyses.analyse_upload(workspace, "second.csv", RATINGS.encode(), {})
    import_outputs(workspace, names["talks"], make_rows(papers=2), "outputs.csv")
    commissioning.create_task(Corpus.objects.get(name=names["open"]))
    commissioning.add_writers(commissioning.tasks_of(workspace).get(pk=names["task"]), ["Second"])
    join(Study.objects.get(name=names["project"]))
    labels.import_labels(
        workspace, labels.read_label_set("second.csv", LABELS.replace("Line", "Row").encode())
    )
    versions.start_training(workspace)
    runner.run(versions.start_applying(Corpus.objects.get(name=names["talks"])).pk, "test")


def check_answer_fits_schema(client, method, path, body, operation, schema):
    with undone():
        response = client.generic(method, path, *as_body(body))
    content = operation["responses"][str(response.status_code)].get("content", {})
    assert response.streaming == ("*/*" in content)
    if "application/json" in content:
        described = content["application/json"]["schema"] | {"components": schema["components"]}
        Draft202012Validator(described).validate(response.json())
    else:
        assert response.streaming or not response.content


def check_paging(client, path):
    def page(query):
        with CaptureQueriesContext(connection) as queries:
            return client.get(f"{path}{'&' if '?' in path else '?'}{query}").json(), len(queries)

    (second, few), (everything, many) = page("page_size=1&page=2"), page("page_size=500")
    assert second["results"] == everything["results"][1:2]
    assert second["count"] == len(everything["results"]) > 1
    assert few == many


def bad_requests(method, path, body, operation, schema):
    yield (re.sub(r"/\d+/", f"/{10**30}/", path), *as_body(body))
    yield (re.sub(r"/\d+/$", f"/{10**30}/", path).replace("results.json", "%00.svg"), *as_body(body))
    for parameter in operation.get("parameters", []):
        if parameter["in"] == "query":
            for value in ("", "%00", "%ff", "-1", "9" * 30, "9" * 5_000):
                yield (f"{path}{'&' if '?' in path else '?'}{parameter['name']}={value}",)
    for name in body_fields(schema, operation):
        if "file" not in body:
            yield from ((path, *as_body(body | {name: value})) for value in BAD_VALUES)
        elif name == "file":
            files = [
                ("a.csv", ""),
                ("a.xlsx", "x"),
                ("a.jsonl", "[" * 100_000),
                ("a", "\x00"),
                ("a\x00.csv", "a\n\x00"),
            ]
            yield from ((path, *as_form({"file": file})) for file in files)
        else:
            values = ("", "\x00", "x=y", "item=", "systems=", "rot13", "x" * 600, ["x"] * 6_000)
            yield from ((path, *as_form(body | {name: value})) for value in values)
    if "requestBody" in operation:
        yield from ((path, content, "application/json") for content in BAD_BODIES)
        yield from (
            (path, b"--x", kind) for kind in ("multipart/form-data", "multipart/form-data; boundary=x", "a/b")
        )


def test_a_misspelt_field_is_refused_by_name(api):
    refusal = api("POST tokens/", 400, name="Notebook", nmae="Notebook")
    assert refusal == {
        "detail": "These fields are not valid: nmae.",
        "fields": {"nmae": ["There is no such field."]},
    }
    assert "pilto" in api("GET studies/any/export/?pilto=true", 400)["fields"]
