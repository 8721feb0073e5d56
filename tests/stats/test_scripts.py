"""Figures and LaTeX keep names that are not in the Latin alphabet."""

import re
import subprocess

import pypdfium2
import pytest
from matplotlib.figure import Figure

from d2s_eval.stats import fonts
from d2s_eval.stats.blocks import Report, Section, Table
from d2s_eval.stats.drawing import render, wrap
from d2s_eval.stats.latex import latex_tables
from tests.services import missing, require

NAMES = ["模型甲", "Модель-Б", "نموذج أول", "हिन्दी प्रणाली"]
REPORT = Report([Section("s", "", [Table("On 流畅度", ["System", "Mean"], [[name, "1"] for name in NAMES])])])


def drawn(label, format):
    def draw():
        figure = Figure(figsize=(2, 0.5))
        figure.text(0, 0, wrap(label))
        return figure

    return render(draw, format)


@pytest.fixture
def noto():
    if fonts.fonts_for("".join(NAMES)).missing:
        missing("the Noto fonts")


@pytest.mark.usefixtures("noto")
@pytest.mark.parametrize(("one", "other"), [("模型", "系统"), ("कमल", "नयन"), ("باب", "دار"), ("дом", "кот")])
def test_a_figure_draws_each_letter_and_not_one_box_for_all(one, other):
    assert drawn(one, "png") != drawn(other, "png")
    assert b"LastResort" not in drawn(one, "pdf")


def test_without_a_font_an_svg_keeps_the_text_and_a_pdf_says_what_to_do(monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    assert re.search("<text[^>]*>模型<", drawn("模型", "svg").decode())
    assert (
        "No font here has U+578B"
        in pypdfium2.PdfDocument(drawn("模型", "pdf"))[0].get_textpage().get_text_range()
    )


def test_labels_keep_joiners_and_the_order_of_a_pair():
    assert wrap("می\u200cشود") == "می\u200cشود"
    assert wrap("باب − دار") == "باب\n− دار"
    assert wrap("模" * 20).split() == ["模" * 12, "模" * 8]


@pytest.mark.usefixtures("noto")
def test_lualatex_sets_every_name_with_the_preamble_that_the_tables_give(tmp_path):
    tables = latex_tables(REPORT)
    assert all(name in tables for name in NAMES)
    preamble = "\n".join(re.findall("^%   (.*)", tables, re.MULTILINE))
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}{preamble}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "t.tex").write_text(document, encoding="utf-8")
    command = [require("lualatex"), "-halt-on-error", "-interaction=nonstopmode", "t.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1000:]  # A letter that its font lacks is an error.
    text = pypdfium2.PdfDocument(tmp_path / "t.pdf")[0].get_textpage().get_text_range()
    assert "U+" not in text
    assert all(name in text for name in ("流畅度", *NAMES[:2]))
