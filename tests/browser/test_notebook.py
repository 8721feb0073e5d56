"""`d2s_eval.Client` and the example notebook, against the server that the browser tests share."""

import json

import pandas as pd
import pytest

from d2s_eval import ApiError, Client, TableAnalysis, analyze
from tests.installation import ROOT
from tests.services import free_port


@pytest.fixture
def remote(site):
    return Client(f"{site.url}/", site.token, timeout=300)


def test_the_example_notebook_runs(site, remote, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("D2S_URL", site.url)
    monkeypatch.setenv("D2S_TOKEN", site.token)
    names = {}
    for cell in json.loads((ROOT / "examples" / "study.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)

    study, trial = remote.study("libraries"), names["trial"]
    assert isinstance(trial, TableAnalysis)
    assert "The raters were simulated." in trial.methods
    again = analyze(study.ratings(data="simulated"), mixed=False).standings
    assert dict(again.groupby("system")["raw"].sum()) == pytest.approx(
        dict(trial.standings.groupby("system")["raw"].sum())
    )
    study.download("heds.md", "heds.md", "simulated")
    assert "### 3.2.1" in (tmp_path / "heds.md").read_text()
    assert (
        remote.request("GET", "studies/libraries/design/hash/")["sha256"]
        in (tmp_path / "preregistration.md").read_text()
    )

    assert study.progress()["free"] == 6
    assert (len(study.ratings()), "score" in study.ratings()) == (0, True)
    with pytest.raises(ApiError, match="look=True"):
        study.results()
    with pytest.raises(TimeoutError, match="the raters of libraries"):
        Client(site.url, site.token, timeout=0).study("libraries").wait()
    study.close()
    study.wait()


def test_a_frames_index_and_texts_arrive_as_they_are(remote):
    texts = {"007": ["=1+1", "模型\nnext"], "NA": ["null", ' "a", b ']}
    frame = pd.DataFrame(texts, index=["one", "two"]).T.rename_axis("key")
    assert remote.upload(frame, "odd-frame", columns={"item": "key", "systems": "one,two"})["outputs"] == 4
    stored = remote.request("GET", "corpora/odd-frame/outputs/")["results"]
    assert {(row["item"], row["system"]): row["text"] for row in stored} == frame.stack().to_dict()


def test_a_refusal_says_why_and_never_shows_the_token(site, remote):
    with pytest.raises(ApiError, match="rounds") as refusal:
        remote.create_study("bad", "", systems=["a", "b"], rounds=0)
    assert refusal.value.status == 400
    with pytest.raises(ApiError) as refusal:
        Client(site.url, "wrong").study("libraries")
    assert refusal.value.status == 401
    with pytest.raises(ApiError, match="No answer came from"):
        Client(f"http://127.0.0.1:{free_port()}", "token").study("libraries")
    assert site.token not in repr(remote)
