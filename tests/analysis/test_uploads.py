"""Judgements of every kind, through the function, the command, the page and the API."""

import json
import math

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

import d2s_eval
from analysis.models import Analysis
from d2s_eval.errors import Refusal
from tests.building import work

HEADER = "rater,item,domain,model_a,model_b,winner\n"
# elm wins three of the four votes on news, and one of the four on sport.
FILES = {
    f"{domain}.csv": HEADER
    + "".join(f"r{n % 2},{domain}{n},{domain},elm,oak,{won}\n" for n, won in enumerate(votes))
    for domain, votes in {"news": "aaab", "sport": "abbb"}.items()
}
SHARES = {("news", "elm"): 0.75, ("news", "oak"): 0.25, ("sport", "elm"): 0.25, ("sport", "oak"): 0.75}


def shares(result):
    groups = result["by"]["groups"]
    return {
        (each["group"], row["system"]): row["raw"]
        for each in groups
        for row in each["standings"]["preference"]
    }


def uploads():
    return [SimpleUploadedFile(name, text.encode()) for name, text in FILES.items()]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "votes").mkdir()
    for name, text in FILES.items():
        (tmp_path / "votes" / name).write_text(text)
    return tmp_path / "votes"


def test_a_folder_files_and_frames_are_split_alike(folder, capsys):
    paths = sorted(folder.iterdir())
    for data in (folder, paths, map(pd.read_csv, paths)):
        groups = d2s_eval.analyze(data, by="domain").groups
        assert groups.set_index(["group", "system"]).raw.to_dict() == SHARES
    assert groups.estimate.max() == pytest.approx(math.log(3) / 2)
    call_command("analyze", *map(str, paths), "--by", "file", "--json")
    assert shares(json.loads(capsys.readouterr().out)) == SHARES


def test_no_input_is_written_over(folder):
    with pytest.raises(Refusal, match="is the input"):
        call_command("analyze", str(folder), "--latex", str(folder / "sport.csv"))
    assert (folder / "sport.csv").read_text() == FILES["sport.csv"]


def test_the_page_and_the_api_store_several_files_as_one_analysis(researcher, api, no_figures):
    for _ in range(2):
        researcher.post(reverse("analyse"), {"file": uploads(), "by": "domain"})
    work()
    analysis = Analysis.objects.get()
    assert (analysis.title, shares(analysis.result)) == ("news.csv and sport.csv", SHARES)
    started = api("POST analyses/", 202, file=uploads(), by="file")
    work()
    assert shares(api(f"GET analyses/{started['id']}/")["result"]) == SHARES


def test_the_page_and_the_api_take_the_smallest_difference_that_matters(researcher, api, no_figures):
    assert "above zero" in researcher.post(reverse("analyse"), {"file": uploads(), "difference": "much"}).text
    researcher.post(reverse("analyse"), {"file": uploads(), "difference": "0.2"})
    api("POST analyses/", 202, file=uploads(), difference=["preference=0.4"])
    work()
    assert [each.result["dimensions"]["preference"]["difference"] for each in Analysis.objects.all()] == [
        0.2,
        0.4,
    ]


def test_one_bad_file_is_named_and_nothing_is_stored(researcher):
    bad = SimpleUploadedFile("late.csv", f"{HEADER}r9,x,news,elm,oak,dunno".encode())
    page = researcher.post(reverse("analyse"), {"file": [*uploads(), bad]}).text
    assert "late.csv, row 2" in page
    assert not Analysis.objects.exists()


def test_an_export_that_says_lower_is_better_puts_the_lowest_first():
    frame = pd.DataFrame({"rater": "r", "item": [1, 2] * 2, "system": [*"aabb"], "score": [4, 5, 1, 2]})
    assert d2s_eval.analyze(frame.assign(lower_is_better=True), mixed=False).standings.system.tolist() == [
        "b",
        "a",
    ]


def test_advice_is_in_pythons_syntax_and_a_wrong_type_is_refused():
    frame = pd.DataFrame({"who": ["r"], "item": [1], "system": ["a"], "score": [4]})
    with pytest.raises(d2s_eval.InputError, match=r"with columns=\{'rater': 'NAME'\}"):
        d2s_eval.analyze(frame)
    with pytest.raises(d2s_eval.InputError, match="must be a dictionary"):
        d2s_eval.analyze(frame, columns="rater=who")
