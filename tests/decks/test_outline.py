import pytest

from d2s_eval.engine.presenting.evidence import bullets_of
from d2s_eval.engine.presenting.illustrating import choose_figures
from d2s_eval.engine.presenting.outline import propose_outline
from d2s_eval.engine.presenting.slides import Bullet, Written
from d2s_eval.engine.systems import Draft
from d2s_eval.readers.documents import Figure, Paper, Section
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.titles import read_titles

TEXT = ("We train the BERT model on text.",) * 5


def titles(*headings):
    """Each heading is "NUMBER|TEXT", or "##|TEXT" for a level."""
    parts = (heading.split("|") for heading in headings)
    sections = (Section(mark.strip("#"), text, TEXT, mark.count("#")) for mark, text in parts)
    return [topic.title for topic in propose_outline(Paper("p", "", "", tuple(sections)))]


def test_the_outline_reads_like_a_talk():
    assert titles(
        *("1|Introduction", "1.1|Roadmap", "2|Related Work", "3|Model", "3.1|Overview", "3.2|Decoder"),
        *("3.2.1|Beams", "4|TUNING BERT", "5|Results", "6|Acknowledgments", "7|Conclusions", "8|Proofs"),
    ) == ["Motivation", "Model: Overview", "Decoder", "Tuning BERT", "Results", "Conclusions"]


@pytest.mark.parametrize("ending", ["A|Proofs", "#|Appendix: Proofs", "#|Funding"])
def test_a_paper_with_no_conclusion_gets_one_and_still_no_appendix(ending):
    assert titles("1|Method", ending) == ["Motivation", "Method", "Conclusion"]


def test_unnumbered_headings_and_none_at_all():
    assert titles("#|Introduction", "#|Results", "##|Costs", "###|Tax", "##|Gains")[1:-1] == [
        "Costs",
        "Gains",
    ]
    assert titles("|") == ["Motivation", "Approach", "Results", "Conclusion"]


def test_a_subsection_of_nothing_but_formulas_gets_no_slide():
    texts = {"Encoder": TEXT, "Loss": ("We set h_t = W x.",) * 5, "Decoder": TEXT}
    sections = (Section("", "Model", (), 1), *(Section("", name, text, 2) for name, text in texts.items()))
    assert [each.title for each in propose_outline(Paper("p", "", "", sections))][1:-1] == [
        "Encoder",
        "Decoder",
    ]


@pytest.mark.parametrize("heading", ["", "Cats"])
def test_an_introduction_may_have_no_heading_or_the_papers_title(heading):
    first, second = Section("", heading, TEXT, 1), Section("", "Method", TEXT, 1)
    opening, middle, _ = propose_outline(Paper("p", "Cats", "", (first, second)))
    assert (opening.sections, middle.title) == ((first,), "Method")


def test_a_long_paper_is_shortened_but_keeps_its_results():
    found = titles("1|Results", *(f"{number}|Topic {number}" for number in range(2, 40)))
    assert len(found) == 14
    assert "Results" in found


def test_a_figure_goes_once_to_the_slide_whose_section_discusses_it():
    figures = tuple(
        Figure(name, f"{name}: Things.") for name in ("Table 1", "Table II", "Figure 1", "Figure 12")
    )
    texts = {
        "Introduction": "See Fig. 1.",
        "Model": "Figure 1a shows it, as does Fig. 1b.",
        "Data": "No figure is here, except Figure 12.",
        "Results": "Tables 1 and II have them.",
        "Conclusion": "Recall Table II.",
    }
    paper = Paper(
        "p", "", "", tuple(Section("", heading, (text,)) for heading, text in texts.items()), figures
    )
    slides = [
        Written(title, (), figures) for title in ("Motivation", "Model", "Data", "Results", "Conclusion")
    ]
    slides.append(Written("Who wins?", (Bullet("We do", heading="Results"),), figures))
    chosen = choose_figures(paper, slides, {"Table 1", "Table II", "Figure 1"})
    assert [each and each.name for each in chosen] == [None, "Figure 1", None, "Table 1", None, "Table II"]


def test_a_caption_wins_a_figure_only_if_no_other_section_claims_it():
    figures = tuple(Figure(f"Table {n}", f"Table {n}: Accuracy of the parser.") for n in (1, 2))
    texts = {"Parser": "It is new.", "Ablations": "See Table 1."}
    paper = Paper("p", "", "", tuple(Section("", name, (text,)) for name, text in texts.items()), figures)
    assert choose_figures(paper, [Written("Parser", (), figures)], {"Table 1", "Table 2"}) == [figures[1]]


def test_evidence_is_the_systems_own_or_else_is_called_the_closest_sentence():
    paper = Paper("p", "", "", (Section("1", "Pets", ("Cats sleep all day.", "Dogs bark at night.")),))
    [own] = bullets_of(
        Draft("Naps", {"evidence": [{"text": "Cats sleep all day.", "heading": "Pets"}]}), paper
    )
    assert (own.source, own.evidence) == ("From Pets", "Cats sleep all day.")
    closest, unsupported = bullets_of(Draft("- Barking dogs\n\nQuarks", {}), paper)
    assert closest == Bullet("Barking dogs", "Dogs bark at night.", "Pets", is_closest=True)
    assert (closest.source, unsupported.evidence) == ("Closest sentence, in Pets", "")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("titles", "Café, “why”?\n3 results".encode()),
        ("a.txt", "\ufeffCafé, “why”?  \r\n\r\n3 results\r\n".encode()),
        ("a.txt", "1. Café, “why”?\r2) 3 results".encode("utf-16")),
        ("a.md", "# Café, “why”?\n---\n\t• **3 results**\n".encode("cp1252")),
        ("a.csv", "Slide;Title\n1;Café, “why”?\n2;3 results\n;\n".encode()),
        ("a.csv", '"Café, “why”?"\n3 results\n'.encode()),
    ],
)
def test_titles_as_people_save_them(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    assert read_titles(path) == ["Café, “why”?", "3 results"]


def test_a_spreadsheet_of_titles_says_which_columns_were_left_out(tmp_path):
    (path := tmp_path / "a.csv").write_text("Title,Notes\nResults,Keep it short\n")
    told = []
    assert read_titles(path, told.append) == ["Results"]
    assert told[1:] == ["Columns used: “Title” as title.", "Columns left out: “Notes”."]


@pytest.mark.parametrize(("name", "content"), [("a.txt", b" \n"), ("a.docx", b"PK"), ("a.txt", b"a\0b")])
def test_a_file_without_titles_is_refused_by_name(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"^{name}: .* on each line"):
        read_titles(tmp_path / name)
