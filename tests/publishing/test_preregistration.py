"""A pre-registration's hash shows, after the study, whether it ran as registered."""

import hashlib
from dataclasses import replace

import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.publishing.preregistration import preregister, standing_of
from annotation import lifecycle
from d2s_eval.design.files import from_toml, revised
from d2s_eval.errors import Refusal
from generation.importing import import_outputs
from tests.analysis.reading import bundle
from tests.api.client import Api
from tests.building import finish, join, make_rows, make_study


@pytest.fixture
def draft(workspace):
    return make_study(
        workspace, open=False, contact="ann@example.org", completion_codes={"complete": "SECRET1"}
    )


def test_a_reviewer_can_hold_the_bundle_against_the_deposited_document(draft, researcher, capsys):
    page = reverse("paper", args=[draft.name])
    for _ in range(2):
        researcher.post(page)
    record = draft.preregistrations.get()
    document = researcher.get(reverse("preregistration", args=[draft.name, record.pk])).getvalue().decode()
    assert "SECRET1" not in document
    assert "ann@example.org" not in document
    stated = document.partition("````toml\n")[2].rpartition("````")[0]
    assert from_toml("design.toml", stated.encode()).asked == draft.design.asked

    lifecycle.redesign(draft, revised(draft.design, {"completion_codes": {"complete": "OTHER"}}))
    lifecycle.open_study(draft)
    for _ in range(3):
        finish(join(draft))
    files = bundle(researcher, draft)
    sha256 = hashlib.sha256(files["design.toml"].encode()).hexdigest()
    assert f"`{sha256}`" in document
    assert (files["design.toml"], files["preregistration.md"]) == (stated, document)
    assert sha256 in files["methods.md"]
    assert "opened with exactly that design" in files["methods.md"]
    assert "The hash matches" in researcher.get(page, {"hash": f" {sha256.upper()}"}).text
    assert "That is another hash" in researcher.get(page, {"hash": "0" * 64}).text
    call_command("paper", "verify", draft.name, sha256)
    assert "The study opened with a design whose hash" in capsys.readouterr().out


def test_what_changed_after_the_registration_is_named(draft, workspace, owner, researcher):
    api = Api(owner).client
    sha256 = api.post(f"/api/studies/{draft}/preregistrations/", {}, "application/json").json()["sha256"]
    lifecycle.redesign(draft, revised(draft.design, {"rounds": 3}))
    rewritten = [replace(row, outputs=row.outputs | {"yak": "Something better."}) for row in make_rows()]
    import_outputs(workspace, draft.name, rewritten, "outputs.csv")
    assert standing_of(draft).changes == ["rounds", "the outputs of yak"]
    lifecycle.open_study(draft)
    for _ in range(3):
        finish(join(draft))

    assert "differed from it in rounds and the outputs of yak." in bundle(researcher, draft)["methods.md"]
    found = api.get(f"/api/studies/{draft}/design/hash/").json()
    assert found["registered"] == sha256 != found["sha256"]
    assert api.get(f"/api/studies/{draft}/design/hash/", {"sha256": sha256}).status_code == 400


def test_an_open_study_cannot_be_registered_even_from_a_stale_page(draft, workspace):
    lifecycle.open_study(workspace.studies.get())
    with pytest.raises(Refusal, match="too late"):
        preregister(draft)
    assert not draft.preregistrations.exists()


def test_the_hash_outlasts_a_release_that_writes_designs_otherwise(draft, monkeypatch):
    sha256 = preregister(draft).sha256
    monkeypatch.setattr("analysis.publishing.preregistration.to_toml", lambda design: "new_setting = 1")
    assert standing_of(draft).sha256 == sha256
