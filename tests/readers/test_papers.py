import json
import random
import re

import pytest

from benchmarks.reading import body_headings
from d2s_eval.engine.keywords import keyword_tree, keywords_for
from d2s_eval.readers.errors import InputError
from d2s_eval.readers.papers import read_paper
from d2s_eval.readers.papers.spelling import Speller
from d2s_eval.readers.prose import sentences_of
from d2s_eval.readers.sentences import split_sentences

MARKDOWN = """\
# Reading *Papers*

Ann Author

## Abstract

We read them.

## 1. Introduction {#intro}

Papers are long.[^1] See Eq. (2) and
[the site](https://example.org).

[^1]: A footnote.

```python
print("code")
```

### 1.1 Aims

- Be brief.

![Figure 1: A plot.](/nowhere/plot.png)

Table 1: Scores.

| a | b |
|---|---|
| 1 | 2 |

Table 1 shows the scores.

**Acknowledgments.** We thank everyone.

## References

Someone. A book.

## Appendix A: Proofs

None are needed.
"""
TEI = """\
<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>A Title</title></titleStmt></fileDesc>
<profileDesc><abstract><div><p><s>One.</s><s>Two.</s></p></div></abstract></profileDesc></teiHeader><text><body>
<div><head n="2">Model 2.1 Loss</head><p>It is<ref type="foot">3</ref> given by</p><formula>x=1</formula>
<p>where all is well.</p></div>
<figure><head>Fig. 2 .</head><figDesc>Fig. 2. A plot.</figDesc></figure>
<figure type="table"><head>Table 1 :</head><figDesc>Scores.</figDesc></figure>
<figure><figDesc>Stray words</figDesc></figure>
</body><back><div type="references"><listBibl><title>A book</title></listBibl></div></back></text></TEI>
"""


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_paper(tmp_path / name)

    return write_and_read


def sections(read_one):
    return [(each.number, each.heading, *each.sentences) for each in read_one.paper.sections]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_markdown(read, encoding, end):
    paper = read("paper.MD", MARKDOWN.replace("\n", end).encode(encoding))
    assert (paper.paper.key, paper.paper.title, paper.paper.abstract) == (
        "paper",
        "Reading Papers",
        "We read them.",
    )
    assert sections(paper) == [
        ("1", "Introduction", "Papers are long.", "See Eq. (2) and the site."),
        ("1.1", "Aims", "Be brief.", "Table 1 shows the scores."),
        ("A", "Proofs", "None are needed."),
    ]
    summary = json.loads(json.dumps(paper.summary()))
    assert summary["captions"] == ["Figure 1: A plot.", "Table 1: Scores."]
    assert summary["appendix_headings"] == [{"number": "A", "text": "Proofs"}]


def test_front_matter_gives_the_title_and_abstract(read):
    paper = read(
        "a.md", '---\ntitle: "On: Things"\nabstract: |\n  One.\n  Two.\ndate: 2020\n---\n# Start\nText.\n'
    )
    assert (paper.paper.title, paper.paper.abstract) == ("On: Things", "One. Two.")
    assert sections(paper) == [("", "Start", "Text.")]


def test_tei(read):
    paper = read("paper.xml", TEI)
    assert (paper.paper.title, paper.paper.abstract) == ("A Title", "One. Two.")
    assert sections(paper) == [("2", "Model"), ("2.1", "Loss", "It is given by where all is well.")]
    assert [figure.caption for figure in paper.paper.figures] == ["Figure 2: A plot.", "Table 1: Scores."]


@pytest.mark.parametrize("wrapped", [False, True])
def test_science_parse(read, wrapped):
    text = "It is an egre-\n1http://example.org\ngious fault.\nFigure 1: A plot."
    parsed = {"title": "T", "abstractText": None, "sections": [{"heading": "1 Start", "text": text}]}
    paper = read("paper.json", json.dumps({"metadata": parsed} if wrapped else parsed))
    assert sections(paper) == [("1", "Start", "It is an egregious fault.")]
    assert paper.summary()["figures"] == 1


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.docx", "", "not a supported kind"),
        ("a.md", "# Only a title", "has no body text"),
        ("a.md", "## Heading\ntext\n" * 2100, "limit of 2,000 sections"),
        ("a.md", "a" * 10_000_001, "too large"),
        ("a.xml", "<TEI>", "broken XML"),
        ("a.xml", "<a>" * 5000 + "</a>" * 5000, "broken XML"),
        ("a.xml", "<article/>", "not the TEI"),
        ("a.xml", '<!DOCTYPE TEI [<!ENTITY e SYSTEM "other.txt">]><TEI>&e;</TEI>', "entities"),
        ("a.json", "[" * 5000, "not the JSON"),
        ("a.json", '{"sections": [{"text": 3}]}', "sections.0.text"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_refused_by_name(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(name, content)


def test_roman_and_lettered_headings_give_the_keywords_their_tree(read):
    headings = ["I. Start", "II. Model", "A. Input", "1) Words", "B. Loss", "C. Search", "III. End"]
    paper = read("a.md", "# Title\n" + "".join(f"## {heading}\nText.\n" for heading in headings)).paper
    assert [each.number for each in paper.sections] == ["I", "II", "II.A", "II.A.1", "II.B", "II.C", "III"]
    assert keywords_for("Model", keyword_tree(paper)) == ["Model", "Input", "Words", "Loss", "Search"]


@pytest.mark.parametrize("seed", range(10))
def test_any_tree_of_unnumbered_headings_keeps_its_levels(read, seed):
    chance, levels = random.Random(seed), [1]
    for _ in range(12):
        levels.append(chance.randint(1, min(levels[-1] + 1, 4)))
    paper = read("a.md", "# Title\n" + "".join(f"#{'#' * level} A Topic\nText.\n" for level in levels))
    assert [(each.number, each.level) for each in paper.outline] == [("", level) for level in levels]


@pytest.mark.parametrize(
    ("printed", "elsewhere", "mended"),
    [
        ("infor-\nmation", "", "information"),
        ("pre-\ntrained", "pre-trained", "pre-trained"),
        ("pre-\ntrained", "pretrained", "pretrained"),
        ("graph-\nbased", "", "graph-based"),
        ("state-of-\nthe-art", "", "state-of-the-art"),
        ("BERT-\nlarge", "", "BERT-large"),
        ("pre-\nand post-test", "", "pre- and post-test"),
        ("train-\ndev-test", "dev", "train-dev-test"),
        ("some-\ntimes", "some times", "sometimes"),
        ("net-\nwork", "net work", "network"),
        ("e\ufb03cient, co\xad\nded", "", "efficient, coded"),
    ],
)
def test_words_are_mended_as_the_paper_spells_them(printed, elsewhere, mended):
    assert Speller(f"{printed} {elsewhere}").mend(printed) == mended


@pytest.mark.parametrize(
    "first",
    ["See Ex. 1.", "Prop. 2 needs Lem. 3.", "It is in Suppl. Fig. S1 and App. B.", "So say Kim et al."],
)
def test_an_abbreviation_ends_a_sentence_only_before_a_new_one(first):
    assert sentences_of(f"{first} We agree.") == [first, "We agree."]


def test_neither_a_lists_mark_nor_a_comparison_holds_sentences_together():
    sentences = ["(a) It rose at p < 0.05.", "Then it fell.", "Ages > 5 were worse."]
    assert sentences_of(" ".join(sentences)) == sentences


@pytest.mark.parametrize("space", "\xa0\u2009\u2028")
def test_a_wide_space_before_a_full_stop(space):
    assert " ".join(split_sentences(f"It is set A{space}. We agree.")) == "It is set A . We agree."


@pytest.mark.parametrize("seed", range(5))
def test_splitting_sentences_loses_no_word(seed):
    parts = [
        "(a)",
        "Fig.",
        "2.",
        "Cats",
        "nap.",
        "<",
        ">",
        "“",
        "”",
        "(",
        ")",
        "é猫。",
        "😀",
        "...",
        "\n",
        "e.g.",
    ]
    text = " ".join(random.Random(seed).choices(parts, k=2_000))
    assert re.findall(r"[^\W\d]", "".join(sentences_of(text))) == re.findall(r"[^\W\d]", text)


def test_real_pdfs(shared):
    paths = sorted((shared / "documents/papers").glob("*.pdf"))
    assert len(paths) == 9
    for path in paths:
        read, expected = read_paper(path), json.loads(path.with_suffix(".expected.json").read_text())
        summary = read.summary()
        assert body_headings(summary) == body_headings(expected), path.name
        for key in ("title", "pages", "figures", "tables"):
            assert summary[key] == expected[key], path.name
        assert set(read.images) == {figure.name for figure in read.paper.figures}
        assert 50 < len(summary["abstract"].split()) < 700


def test_a_pdf_has_the_sentences_that_grobid_found_in_it(shared):
    def sentences(name):
        """Identify sentences by their ends, since Grobid leaves a run-in heading at the start of one."""
        sections = read_paper(shared / "documents" / name).paper.sections
        return {re.sub("[^a-z]", "", text.lower())[-40:] for each in sections for text in each.sentences}

    ours, grobids = sentences("papers/acl2020-specter.pdf"), sentences("tei/acl2020-specter.tei.xml")
    assert len(ours & grobids) > 0.8 * max(len(ours), len(grobids))
