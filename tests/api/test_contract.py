"""What holds for every endpoint. The requests are those of the table of permissions, which has them all."""

import re
import subprocess
import sys

import pytest
from django.core.validators import MaxLengthValidator, ProhibitNullCharactersValidator
from django.db import connection
from django.test.utils import CaptureQueriesContext
from drf_spectacular.drainage import GENERATOR_STATS, reset_generator_stats
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.validation import validate_schema
from jsonschema import Draft202012Validator
from rest_framework.serializers import CharField, Serializer

from analysis import analyses, low_scores
from analysis.filtering import labels, versions
from annotation import lifecycle
from annotation.authoring import commissioning
from annotation.models import Kind, Study
from d2s_eval.accounts import access
from d2s_eval.api.inputs import Input
from d2s_eval.corpus.models import Corpus
from d2s_eval.design.protocol import Design
from d2s_eval.jobs import runner
from d2s_eval.questions import question_types
from generation.importing import import_outputs, import_talks
from tests.api.bad_requests import bad_requests
from tests.api.client import LABELS, RATINGS, Api, as_body
from tests.api.world import World, undone
from tests.building import join, make_rows
from tests.installation import ROOT
from tests.prolific.people import add_to_world
from tests.test_permissions import addresses, resolved


@pytest.fixture(scope="module")
def schema():
    reset_generator_stats()
    generated = SchemaGenerator().get_schema(public=True)
    assert not GENERATOR_STATS, "The schema has warnings."
    return generated


def operations(schema):
    """Yield each request of the API: its method, its address and body in the table, and its description."""
    paths = {re.sub(r"{\w+}", "", path): methods for path, methods in schema["paths"].items()}
    for address, methods in addresses().items():
        if address.startswith("/api/") and address not in ("/api/", "/api/openapi.json"):
            described = paths[re.sub(r"<.*?>", "", f"/{resolved(address).route}")]
            for method, (_, body) in methods.items():
                yield method, address, body, described[method.lower()]


def test_the_schema_is_valid_and_takes_the_design_from_its_model(schema):
    validate_schema(schema)
    design = schema["components"]["schemas"]["Design"]["properties"]
    assert design.keys() == Design.model_fields.keys()
    assert design["rounds"] == Design.model_json_schema()["properties"]["rounds"]
    asked = [each["$ref"].rpartition("/")[2] for each in design["questions"]["items"]["anyOf"]]
    types = [schema["components"]["schemas"][name]["properties"]["type"]["const"] for name in asked]
    assert types == list(question_types())
    assert all(operation["security"] == [{"tokenAuth": []}] for *_, operation in operations(schema))


def test_web_processes_do_not_load_the_scientific_stack():
    code = "import d2s_eval.wsgi, d2s_eval.urls, sys; print({'pandas', 'numpy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"


def test_every_endpoint(db, small_filter, schema, subtests, prolific, settings):
    """All endpoints share one test, since the world is slow to build."""
    world = World()
    add_to_world(world, prolific, settings)
    client = Api(world.owner).client
    fill_lists(world)
    for method, address, body, operation in operations(schema):
        path, body = world.fill(address), world.fill(body)
        with subtests.test(f"{method} {address}"):
            check_answer_fits_schema(client, method, path, body, operation, schema)
            if "page" in [each["name"] for each in operation.get("parameters", [])]:
                check_paging(client, path)
            accepted = wrongly_accepted(client, method, path, body, operation, schema)
            assert not accepted, f"These were accepted: {'; '.join(accepted)}"


def fill_lists(world):
    """Put two rows in every list, so that a query for each row shows."""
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
        workspace, labels.read_label_set("second.csv", LABELS.replace("Line", "Row").encode())[0]
    )
    versions.start_training(workspace)
    runner.run(versions.start_applying(import_talks(workspace, "second", [world.talk])).pk, "test")
    for kind in (Kind.PILOT, Kind.SIMULATED):
        join(study, kind)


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


def wrongly_accepted(client, method, path, body, operation, schema):
    """Send every spoilt copy of a request, and list those that should have been refused and were not."""
    accepted = []
    for bad in bad_requests(path, body, operation, schema):
        with undone():
            response = client.generic(method, *bad.arguments)
            response.getvalue()
        if response.status_code >= 400:
            assert (response.status_code < 500, bool(response.json()["detail"])) == (True, True), bad.what
        elif bad.must_be_refused:
            accepted.append(bad.what)
    return accepted


@pytest.mark.parametrize(
    ("target", "attribute", "broken", "accepted"),
    [
        (Input, "to_internal_value", Serializer.to_internal_value, "an unknown field"),
        (ProhibitNullCharactersValidator, "__call__", lambda *_: None, r"name='\x00'"),
        (MaxLengthValidator, "__call__", lambda *_: None, "name='xxx"),
        (CharField, "to_internal_value", lambda _, value: str(value), "name=True"),
    ],
    ids=["unknown fields", "null characters", "length", "type"],
)
def test_a_serializer_that_accepts_a_bad_request_is_caught(
    api, schema, monkeypatch, target, attribute, broken, accepted
):
    monkeypatch.setattr(target, attribute, broken)
    monkeypatch.setattr(access, "create_token", lambda user, _: (user.tokens.first(), "secret"))
    operation = schema["paths"]["/api/tokens/"]["post"]
    found = wrongly_accepted(api.client, "POST", "/api/tokens/", {"name": "New"}, operation, schema)
    assert any(each.startswith(accepted) for each in found)


def test_a_misspelt_field_is_refused_by_name(api):
    refusal = api("POST tokens/", 400, name="Notebook", nmae="Notebook")
    assert refusal == {
        "detail": "These fields are not valid: nmae.",
        "fields": {"nmae": ["There is no such field."]},
    }
    assert "pilto" in api("GET studies/any/export/?pilto=true", 400)["fields"]
