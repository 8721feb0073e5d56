"""The ways in which a researcher reads a study's results."""

import csv
import io
import json
from zipfile import ZipFile

from django.core.management import call_command
from django.urls import reverse
from openpyxl import load_workbook

from analysis.models import Analysis
from tests.building import work


def results(researcher, study, query=""):
    page = reverse("results", args=[study.name]) + query
    researcher.get(page)
    work()
    return researcher.get(page).text


def csv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def download(researcher, study, table, suffix="csv", query=""):
    content = researcher.get(reverse("export", args=[study.name, table, suffix]) + query).getvalue()
    if suffix == "csv":
        return csv_rows(content)
    if suffix == "jsonl":
        return [json.loads(line) for line in content.splitlines()]
    header, *rows = load_workbook(io.BytesIO(content)).active.rows
    assert all(cell.data_type != "f" for row in rows for cell in row)
    return [{name.value: cell.value for name, cell in zip(header, row, strict=True)} for row in rows]


def analysis_file(researcher, name):
    return researcher.get(reverse("analysis-file", args=[Analysis.objects.last().pk, name])).getvalue()


def bundle(researcher, study, query=""):
    """Analyse the study, and return the text of each file of its bundle."""
    results(researcher, study, query)
    archive = ZipFile(io.BytesIO(analysis_file(researcher, "bundle.zip")))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def command(capsys, *arguments):
    """Run `d2s-eval study` in this process, and return what it printed."""
    capsys.readouterr()
    call_command("study", *map(str, arguments))
    return capsys.readouterr()
