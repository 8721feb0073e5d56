import csv
import io
import json
import re
from dataclasses import replace

import pytest
from django.conf import settings
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from openpyxl import load_workbook

from analysis.exports import OTHER_TABLES
from analysis.models import Analysis
from annotation.models import Study
from annotation.rating.models import Slot
from d2s_eval.accounts.models import Token
from d2s_eval.corpus.models import Corpus
from d2s_eval.jobs.models import Job
from d2s_eval.readers.sciduet import read_sciduet
from generation.importing import import_outputs, import_talks
from tests.api.client import RATINGS, Api
from tests.building import SYSTEMS, finish, join, make_researcher, make_rows, make_study, work
from tests.rating.test_quiz import quiz_study

WIDE = ("My outputs.csv", "doc;Alpha;Beta;memo\nd1;First of alpha.;=First of beta.;Skip this one.\n")


def column(page, name):
    return [row[name] for row in page["results"]]


def test_an_upload_is_previewed_mapped_stored_and_exported(api):
    guess = api("POST uploads/preview/", file=WIDE)
    assert (guess["corpus"], guess["systems"]) == ("my-outputs", ["Alpha", "Beta", "memo"])
    wrong = api("POST uploads/preview/", file=WIDE, columns=["item=nothing"])
    assert "no column 'nothing'" in wrong["problem"]
    assert wrong["columns"] == ["doc", "Alpha", "Beta", "memo"]
    assert "no column 'nothing'" in api("POST uploads/", 400, file=WIDE, columns=["item=nothing"])["detail"]
    assert not Corpus.objects.exists()

    api("POST uploads/", 201, file=WIDE, corpus="news", columns=["item=doc", "systems=Alpha,Beta"])
    assert api("GET corpora/")["results"] == [{"name": "news", "items": 1}]
    assert column(api("GET corpora/news/systems/"), "system") == ["Alpha", "Beta"]
    assert column(api("GET corpora/news/items/"), "paper") == [None]
    assert column(api("GET corpora/news/outputs/?system=Beta&item=d1"), "text") == ["=First of beta."]
    exported = json.loads(api("GET outputs.jsonl?system=Alpha"))
    assert exported == {"paper": "", "slide": "d1", "system": "Alpha", "text": "First of alpha."}


def test_runs_become_jobs_that_can_be_cancelled(api, workspace):
    talks = read_sciduet(settings.ASSETS_DIR / "fixtures" / "demo")
    import_talks(
        workspace, "talks", [replace(talks[0], split="train"), replace(talks[1], split="val"), talks[2]]
    )
    job = api("POST runs/generation/", 202, system="bartsumm", corpus="talks", split="test", limit=2)
    assert len(Job.objects.get().arguments["item_ids"]) == 2
    assert api(f"GET jobs/{job['id']}/")["is_stranded"]
    assert api(f"POST jobs/{job['id']}/cancel/")["status"] == "cancelled"
    api("POST runs/training/", 202, system="bertsummext", seed=3)
    assert [(each["seed"], each["finished_at"]) for each in api("GET trainings/")["results"]] == [(3, None)]

    api("POST studies/", 201, name="models", corpus="talks", design={"places": 1, "rounds": 2})
    assert len(api("POST studies/models/generate/", 202)["jobs"]) == 3
    assert "yet to be generated" in api("POST studies/models/open/", 400)["detail"]


def test_a_design_comes_from_a_preset_a_file_or_json(api, workspace):
    import_outputs(workspace, "news", make_rows(), "outputs.csv")
    api("POST studies/", 201, name="a", corpus="news", toml="rounds = 3\nseed = 1", design={"seed": 2})
    design = api("GET studies/a/design/")
    assert (design["systems"], design["rounds"], design["seed"]) == (sorted(SYSTEMS), 3, 2)

    toml = api("GET studies/a/design.toml").decode()
    api("POST studies/", 201, name="b", toml=toml)
    api("POST studies/", 201, name="c", design=design)
    api("POST studies/a/clone/", 201, name="d")
    assert [api(f"GET studies/{name}/design/") for name in "bcd"] == [design] * 3

    assert api("PUT studies/a/design/", corpus="news", systems=["yak", "zebra"])["seed"] == 0
    assert api("GET studies/a/")["systems"] == ["yak", "zebra"]
    api("PUT studies/a/design.toml", file=("a.toml", toml))
    assert api("GET studies/a/design/") == design
    assert (
        api("PUT studies/a/design/", 400, **design | {"ronds": 1})["detail"]
        == "ronds: there is no such setting"
    )
    assert "no outputs from" in api("POST studies/", 400, name="e", corpus="news", preset="d2s")["detail"]
    assert "with abstracts" in api("POST studies/", 400, name="e", corpus="news", preset="summary")["detail"]
    api("DELETE studies/d/", 204)
    assert column(api("GET studies/"), "name") == ["c", "b", "a"]


def test_a_study_is_run_from_draft_to_closed(api, workspace):
    make_study(workspace, open=False, recruitment="personal")
    assert any("3 raters" in each["text"] for each in api("GET studies/trial/check/")["findings"])
    assert "This is a preview" in Client().get(api("POST studies/trial/preview/")["url"]).text
    assert api("POST studies/trial/generate/") == {"jobs": []}
    assert api("POST studies/trial/pilot/")["status"] == "pilot"
    assert api("GET studies/trial/links/")["raters"] is None
    api("POST studies/trial/bots/", 202, count=2)
    work()
    assert api("GET studies/trial/progress/?data=simulated")["finished"] == 2
    assert "simulated" in api("GET studies/trial/results/?data=simulated", 202)["warning"]

    assert api("POST studies/trial/open/")["status"] == "open"
    api("POST studies/trial/places/", count=2)
    (link,) = api("POST studies/trial/personal-links/", 201, people=["Ada"])["links"]
    Client().post(link["url"], {"nonce": "1"})
    assert column(api("GET studies/trial/personal-links/"), "status") == ["active"]
    progress = api("GET studies/trial/progress/")
    assert (progress["places"], progress["free"], progress["funnel"]["Consented"]) == (5, 4, 1)

    rater = f"studies/trial/raters/{column(api('GET studies/trial/raters/'), 'id')[0]}"
    assert api(f"POST {rater}/exclude/", reason="A bot")["exclusion"] == "A bot"
    assert api(f"POST {rater}/include/")["exclusion"] == ""
    assert api(f"POST {rater}/release/")["flags"] == ["unfinished"]
    assert api("POST studies/trial/pause/")["status"] == "paused"
    assert api("POST studies/trial/close/")["status"] == "closed"
    assert "cannot be deleted" in api("DELETE studies/trial/", 400)["detail"]
    log = api("GET studies/trial/log/")
    actions = ["close", "pause", "release", "include", "exclude", "add_places", "open", "pilot", "create"]
    assert column(log, "action") == actions
    assert set(column(log, "by")[:-1]) == {"owner@example.org"}


def test_results_wait_behind_a_logged_look_and_then_a_job(api, workspace):
    study = make_study(workspace)
    looks = study.events.filter(action="look", by="owner@example.org")
    finish(join(study))
    finish(join(study))
    assert "The look is logged" in api("GET studies/trial/results/", 409)["detail"]
    assert not Analysis.objects.exists()
    assert api("POST studies/trial/results/", 202)["result"] is None
    api("GET studies/trial/results/", 202)
    work()
    results = api("GET studies/trial/results/")
    analysis = f"analyses/{results['id']}"
    assert results["result"] == json.loads(api(f"GET {analysis}/files/results.json"))
    assert b"<svg" in api(f"GET {analysis}/files/{results['figures'][0]}.svg")
    assert looks.count() == 1

    cases = api(f"GET {analysis}/errors/?under=11&system=yak&page_size=3")
    assert (cases["count"], {case["output"]["system"] for case in cases["results"]}) == (4, {"yak"})
    api(f"PUT {analysis}/errors/{cases['results'][0]['output']['id']}/", 204, tags=["Made  up"])
    assert api(f"GET {analysis}/tags/")["results"] == [{"tag": "made up", "system": "yak", "outputs": 1}]

    api("GET studies/trial/export/")
    assert looks.count() == 2
    finish(join(study))
    assert not api(f"GET {analysis}/")["is_current"]
    assert api("GET studies/trial/results/", 202)["id"] != results["id"]


@pytest.mark.parametrize("table", ["ratings", "rankings", *OTHER_TABLES])
def test_exports_equal_the_pages_in_every_format(api, workspace, researcher, table):
    finish(join(quiz_study(workspace, name="trial") if table in ("pages", "quiz") else make_study(workspace)))
    Slot.objects.update(lines=["Not as written"])  # This gives the table of altered outputs some rows.
    address = f"studies/trial/export/?table={table}"
    assert api.client.get(f"/api/{address}", headers={"Accept": "text/csv"}).streaming
    page = researcher.get(reverse("export", args=["trial", table, "csv"])).getvalue().decode("utf-8-sig")
    assert api(f"GET {address}").decode() == page
    header, *rows = csv.reader(io.StringIO(page))
    assert [list(json.loads(line)) for line in api(f"GET {address}&format=jsonl").splitlines()] == [
        header
    ] * len(rows)
    assert load_workbook(io.BytesIO(api(f"GET {address}&format=xlsx"))).active.max_row == len(rows) + 1 > 1
    if table != "altered":  # That table is of the plan, which a pilot would share.
        assert len(api(f"GET {address}&pilot=true").splitlines()) == 1


def test_an_uploaded_table_is_analysed_retried_and_deleted(api):
    file = ("mine.csv", RATINGS.replace("rater", "who", 1))
    assert "mine.csv" in api("POST analyses/", 400, file=file, columns=["rater=nobody"])["detail"]
    started = api("POST analyses/", 202, file=file, columns=["rater=who"])
    address = f"analyses/{started['id']}/"
    api(f"POST jobs/{started['job']['id']}/cancel/")
    assert api(f"GET {address}")["job"]["status"] == "cancelled"
    api(f"POST {address}retry/", 202)
    work()
    assert api(f"GET {address}")["result"]
    assert b"\\toprule" in api(f"GET {address}files/tables.tex")
    api(f"DELETE {address}", 204)
    assert api("GET analyses/")["count"] == 0


def test_authoring(api, workspace):
    import_outputs(workspace, "news", make_rows(), "outputs.csv")
    task = api("POST authoring/", 201, corpus="news", items=["i1", "i2"])
    assert (task["system"], task["items"]) == ("human", 2)
    writers = f"authoring/{task['id']}/writers/"
    (ada,) = api(f"POST {writers}", 201, names=["Ada"])["writers"]
    assert "Source 2." in Client().get(ada["url"]).text
    assert api(f"POST {writers}{ada['id']}/revoke/")["is_revoked"]
    assert Client().get(ada["url"]).status_code == 410
    assert Client().get(api(f"POST {writers}{ada['id']}/renew/")["url"]).status_code == 200
    api(f"DELETE authoring/{task['id']}/", 204)
    assert api("GET authoring/")["count"] == 0


def test_an_owner_manages_people_and_a_removed_researchers_token_dies(api, workspace, owner):
    colleague = make_researcher(workspace, "member@example.org")
    theirs = Api(colleague)
    assert theirs("GET me/") == {
        "id": colleague.pk,
        "email": colleague.email,
        "role": "member",
        "workspace": "default",
    }
    for link in (api("POST invitations/", 201), api(f"POST people/{colleague.pk}/reset/", 201)):
        assert Client().get(link["url"]).status_code == 200
    assert "cannot remove yourself" in api(f"DELETE people/{owner.pk}/", 400)["detail"]
    api(f"DELETE people/{colleague.pk}/", 204)
    theirs("GET me/", 401)


def status_with(secret):
    return Client().get("/api/me/", headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_token_is_shown_once_kept_as_a_digest_and_revoked(researcher):
    page = researcher.post(reverse("new-token"), {"name": "Notebook"})
    secret = re.search(r'value="([0-9a-f]{32})"', page.text)[1]
    token = Token.objects.get()
    assert "no-store" in page["Cache-Control"]
    assert secret not in repr(vars(token))
    account = researcher.get(reverse("account")).text
    assert "Notebook" in account
    assert secret not in account
    assert (status_with(secret), status_with(token.digest)) == (200, 401)
    researcher.post(reverse("revoke-token", args=[token.pk]))
    assert status_with(secret) == 401


def test_tokens_are_made_by_the_api_and_by_a_command(api, capsys):
    made = api("POST tokens/", 201, name="Second")
    assert column(api("GET tokens/"), "name") == ["Second", "Tests"]
    assert status_with(made["secret"]) == 200
    api(f"DELETE tokens/{made['token']['id']}/", 204)
    assert status_with(made["secret"]) == 401
    call_command("researcher", "token", "Owner@example.org")
    assert status_with(capsys.readouterr().out.strip()) == 200


def test_a_session_is_no_token(researcher, workspace):
    make_study(workspace)
    assert researcher.post("/api/studies/trial/close/").status_code == 401
    assert Study.objects.get().status == "open"
