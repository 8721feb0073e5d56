import pytest

from d2s_eval.engine.keywords import keyword_tree, keywords_for
from d2s_eval.readers.documents import Paper, Section
from d2s_eval.readers.papers import read_paper


@pytest.mark.parametrize(
    ("title", "keywords"),
    [
        ("Experiments", ["Experiments", "Watering", "Fog", "Lighting"]),
        ("  WATERING ", ["Watering", "Fog"]),
        ("Introduction", ["Introduction"]),  # Section 10 is no child of section 1.
        ("Conclusions", ["Conclusion"]),
        ("Conclusiom", ["Conclusion"]),  # A ratio of exactly 18 / 20.
        ("Lightink", []),  # 14 / 16.
        ("", []),
    ],
)
def test_a_title_gets_the_heading_it_names_and_all_below_it(paper, title, keywords):
    assert keywords_for(title, keyword_tree(paper)) == keywords


def test_skipped_levels_missing_numbers_and_numbering_that_starts_again():
    headings = [("1.", "Method"), ("1.1.1", "Deep"), ("", "Aside"), ("1.2", "Data"), ("", "")]
    headings += [("1", "Appendix"), ("1.1", "Proofs")]
    tree = keyword_tree(Paper("p", "", "", tuple(Section(*heading, ()) for heading in headings)))
    assert [[heading.text for heading in root.walk()] for root in tree] == [
        ["Method", "Deep", "Data"],
        ["Aside"],
        ["Appendix", "Proofs"],
    ]


def test_headings_without_numbers_nest_by_their_level(tmp_path):
    headings = ["# Title", "## Methods", "### Data", "#### Cleaning", "### Models", "## Results"]
    (path := tmp_path / "paper.md").write_text("".join(f"{each}\n\nSome words.\n\n" for each in headings))
    tree = keyword_tree(read_paper(path).paper)
    assert keywords_for("Methods", tree) == ["Methods", "Data", "Cleaning", "Models"]
    assert keywords_for("Data", tree) == ["Data", "Cleaning"]
