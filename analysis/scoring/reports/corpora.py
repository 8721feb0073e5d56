"""The report's sections on a whole split: retrieval, and the corpus's statistics."""

from collections.abc import Iterator

from analysis.scoring.reports.cells import INTERVALS, estimate, scaled
from analysis.scoring.retrieval import TOP
from analysis.scoring.scope import place
from d2s_eval.engine.metrics.names import NOVELTY, WORDS
from d2s_eval.stats.blocks import Paragraph, Section, Table
from d2s_eval.stats.report.wording import Data, number, p_cell
from d2s_eval.wording import counted

BOUNDS = {"longest": "longest passages", "oracle": "oracle (sees the reference)"}
PARTS = {"title": "Titles", "content": "Contents"}


def retrieval_sections(result: Data) -> Iterator[Section]:
    if not (methods := result["methods"]):
        return
    recall = Table(
        f"On the {counted(result['items'], 'slide')} of {place(result)}",
        ["Method", "IDF-recall", "Words retrieved", "Minus bm25", "p"],
        [
            [
                _label(row),
                estimate(row["metrics"]["idf_recall"], scale=1, digits=4),
                number(row["metrics"]["words"]["value"], 0),
                estimate(row["idf_recall_over_bm25"], scale=1, digits=4),
                p_cell((row["idf_recall_over_bm25"] or {}).get("p")),
            ]
            for row in methods
        ],
    )
    about = (
        "IDF-recall, as the D2S authors released it, is a weighted share of the slide's words that the passages "
        f"hold. More words raise it, so the longest passages, taken whatever the title, are a baseline. {INTERVALS}"
    )
    yield Section("retrieval", "Retrieval", [Paragraph(about), recall])

    if ranking := [row for row in methods if row["slides_with_figures"]]:
        rows = [
            [label, *(estimate(row["metrics"][f"{name}_at_{k}"], scale=1) for k in TOP)]
            for label, row, name in [
                *((_label(row), row, "p") for row in ranking),
                ("chance", ranking[0], "chance"),
            ]
        ]
        slides = counted(ranking[0]["slides_with_figures"], "slide")
        caption = f"Of the {slides} with figures, the share with a right one in the top k"
        yield Section(
            "figures", "Figure recommendation", [Table(caption, ["Method", *(f"p@{k}" for k in TOP)], rows)]
        )


def statistics_sections(result: Data) -> Iterator[Section]:
    if not (splits := {split["split"] or "all": split for split in result["splits"]}):
        return
    lengths = [(part, unit) for unit in (WORDS, "tokens") for part in PARTS]
    sizes = Table(
        "Slides with text, and their mean length in words (cut at spaces) and in spaCy's tokens",
        ["Split", "Papers", "Slides", *(f"{part.capitalize()} {unit}" for part, unit in lengths)],
        [
            [
                name,
                f"{split['papers']:,}",
                f"{split['slides']:,}",
                *(number(split[part][unit]) for part, unit in lengths),
            ]
            for name, split in splits.items()
        ],
    )
    novelty = Table(
        "The mean percentage of a slide's n-grams that its paper lacks",
        ["Split", "Part", *NOVELTY.values()],
        [
            [name, label, *(scaled(split[part][metric], digits=1) for metric in NOVELTY)]
            for name, split in splits.items()
            for part, label in PARTS.items()
        ],
        text_columns=2,
    )
    yield Section("statistics", result["corpus"], [sizes, novelty])


def _label(row: Data) -> str:
    method: str = row["method"]
    return BOUNDS.get(method) or (f"{method} (not fine-tuned)" if row["fine_tuned"] is False else method)
