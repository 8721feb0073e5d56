import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pandas as pd
import pytest

from benchmarks.simulated_studies import rank_by_score, simulate
from d2s_eval.stats.analysis import analyze
from d2s_eval.stats.figures import render_figure
from d2s_eval.stats.latex import latex_tables
from d2s_eval.stats.report import build_report
from d2s_eval.stats.report.wording import p_value
from tests.services import require

pytestmark = pytest.mark.filterwarnings("error")
AWKWARD = {
    "s00": r"[1] $\frac$ 100% a_b & {c} #1 ~^ \input{nowhere}",
    "s01": '*Zoë "Ł" <b>--|`\n\n模型 🙂\x01',
    "s02": "(long) " + "name " * 600,
}


@pytest.fixture(scope="module")
def result():
    ratings = simulate(
        0, raters=14, means=(1.2, 0, 0, 0.5), last_system_papers=4, dimensions=("a_$1$", "clarity")
    )
    found = analyze(ratings, rankings=rank_by_score(ratings), excluded=["r02"], scale=list("uvwxyz"))
    return json.loads(json.dumps(found))


def blocks(report):
    return [block for section in report.sections for block in section.blocks]


def test_the_papers_numbers_are_printed_as_in_the_paper(shared):
    text = repr(build_report(analyze(pd.read_csv(shared / "statistics/synth_d2s_paper_matched.csv"))))
    for printed in ("F(1.77, 39.04) = 6.80", "F(1.59, 35.09) = 13.10", "t(66) = 3.171, p = .012"):
        assert printed in text
    assert "new raters and new items" in text
    assert "new papers" not in text


def test_verdicts_stand_above_both_tables(result):
    sections = build_report(result).sections
    assert [block.name for block in sections[0].blocks if block.kind == "figure"] == [
        "means",
        "differences",
        "scores",
    ]
    verdicts, *rest = sections[1].blocks
    assert verdicts.items[0].headline.endswith("holds for new raters and new papers.")
    assert [block.text for block in rest if block.kind == "heading"] == [
        "On these slides: the D2S paper's method",
        "On new papers: the mixed model",
    ]
    assert len({section.slug for section in sections}) == len(sections)


def test_what_was_not_shown_gives_the_differences_still_possible(result):
    verdict = next(
        v for v in result["dimensions"]["clarity"]["verdicts"] if (v["a"], v["b"]) == ("s01", "s02")
    )
    low, high = verdict["general"]["ci_low"], verdict["general"]["ci_high"]
    text = repr(build_report(result))
    assert f"from s01 ahead by {high:.2f} points to s02 ahead by {-low:.2f} is still possible" in text
    assert "no difference" not in text.lower()


def test_dropped_and_excluded_raters_and_different_items_are_named(result):
    text = repr(build_report(result))
    assert f"every system: {result['dimensions']['clarity']['dropped'][0]}" in text
    assert "Excluded: r02." in text
    assert "rated on different items" in text


def test_dropped_terms_are_explained():
    report = build_report(analyze(simulate(0, papers=24, team=1)))
    assert "item × system was dropped, because no item, or too few, had been rated twice" in repr(report)


def test_a_display_name_replaces_the_name_everywhere(result):
    report = build_report(result, labels={"s00": "bart (not fine-tuned)"})
    assert "s00" not in repr(report)
    assert all(len(row) == len(b.header) for b in blocks(report) if b.kind == "table" for row in b.rows)


@pytest.mark.parametrize(
    ("p", "text"), [(0.0123, "p = .012"), (0.0009, "p < .001"), (0.0499, "p < .050"), (1, "p > .999")]
)
def test_p_values(p, text):
    assert p_value(p) == text


@pytest.mark.parametrize("name", ["means", "differences", "scores", "ranks"])
def test_names_stay_text_in_figures(result, name):
    svg = render_figure(result, name, "svg", labels=AWKWARD)
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert rb"$\frac$" in svg


def test_each_format_is_the_same_from_any_thread(result):
    formats = ["pdf", "png", "svg"] * 2
    with ThreadPoolExecutor(3) as pool:
        files = list(pool.map(lambda format: render_figure(result, "ranks", format), formats))
    assert [file[:4] for file in files[:3]] == [b"%PDF", b"\x89PNG", b"<?xm"]
    assert files[:3] == files[3:]


def test_what_was_read_follows_the_overview(result):
    sections = build_report({**result, "reading": {"sentences": ["Left out: notes."]}}).sections
    assert (sections[1].slug, sections[1].blocks[0].text) == ("reading", "Left out: notes.")


def test_a_figure_that_the_report_lacks_is_refused(result):
    with pytest.raises(ValueError, match="no figure named 'ranks'"):
        render_figure({**result, "rankings": None}, "ranks", "svg")


def test_latex_compiles_whatever_the_names(result, tmp_path):
    require("pdflatex")
    tables = latex_tables(build_report(result, labels=AWKWARD))
    assert r"100\% a\_b \& \{c\}" in tables
    document = (
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables * 4}\end{{document}}"
    )
    (tmp_path / "tables.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "tables.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-1000:]
