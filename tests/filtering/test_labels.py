import re
from random import Random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from analysis.filtering import labels
from annotation.labelling.models import Line
from d2s_eval.readers.errors import InputError
from tests.api.client import Api
from tests.building import join
from tests.labelling.projects import NO, YES, demo_corpus, label_all, make_project


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("table", ["labels", "lines"])
def test_exported_labels_import_as_the_same_examples(workspace, researcher, table, suffix):
    study, random = make_project(workspace, papers=["demo-1"]), Random(0)
    Line.objects.filter(pk=Line.objects.first().pk).update(text="=1+1 or -2", slide=["=1+1 or -2"])
    for _ in range(3):
        label_all(join(study), lambda line: random.choice([YES, NO]))
    content = researcher.get(reverse("project-export", args=[study.name, table, suffix])).getvalue()
    imported = labels.labels_of(workspace, [labels.read_label_set(f"labels.{suffix}", content)[0]])
    assert set(imported.examples) == set(labels.all_labels(workspace).examples)


def test_an_import_leaves_out_excluded_labels_and_refuses_lines_that_training_could_not_use(workspace):
    demo_corpus(workspace)
    rows = b"paper,line,label,excluded\ndemo-1,Kept,yes,False\ndemo-1,Left out,yes,True\n"
    imported = labels.import_labels(workspace, labels.read_label_set("good.csv", rows)[0])
    assert [example.line for example in labels.labels_of(workspace, [imported]).examples] == ["Kept"]
    with pytest.raises(InputError, match=r"bad\.csv, row 4: paper '99999' is not imported"):
        labels.import_labels(workspace, labels.read_label_set("bad.csv", rows + b"99999,Stray,no,no\n")[0])


CYRILLIC = "paper,line,label,sentences,remark\np,Мох растёт в тени,yes,Мох любит тень.,sure\n".encode(
    "cp1251"
)


def test_every_way_to_import_labels_takes_an_encoding_and_says_what_it_left_out(
    workspace, researcher, owner, tmp_path, monkeypatch, capsys
):
    def sent(encoding):
        return {"file": SimpleUploadedFile("moss.csv", CYRILLIC), "credit": "", "encoding": encoding}

    def command(*options):
        call_command("filter", "import", str(tmp_path / "moss.csv"), *options)

    monkeypatch.setattr("d2s_eval.management.common.migrate", lambda: None)
    (tmp_path / "moss.csv").write_bytes(CYRILLIC)
    assert "the field “Encoding”" in researcher.post(reverse("filters"), sent("")).text
    with pytest.raises(InputError, match="with --encoding"):
        command()
    assert not workspace.label_sets.exists()

    page = researcher.post(reverse("filters"), sent("cp1251"), follow=True).text
    command("--encoding", "cp1251")
    for said in (page, capsys.readouterr().err):
        assert re.search("Columns left out: .{1,6}remark", said)
    assert Api(owner)("POST filter/labels/", 201, file=("moss.csv", CYRILLIC), encoding="cp1251")["reading"][
        "left_out"
    ] == ["remark"]
    assert workspace.label_sets.get().lines[0]["line"] == "Мох растёт в тени"
