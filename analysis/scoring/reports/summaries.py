"""The report's parts for summaries: a warning that short ones inflate precision, and the published figures."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from analysis.scoring.reports.cells import rouge_value
from d2s_eval.engine.metrics.names import SUMMARY_ROUGE, WORDS
from d2s_eval.engine.summaries.body import BUDGET
from d2s_eval.engine.systems import EXTRACTOR
from d2s_eval.stats.blocks import Paragraph, Section, Table
from d2s_eval.stats.report.wording import Data

PUBLISHED = "published_rouge_n_precision"
FULL_ENOUGH = 0.9 * BUDGET
OTHER_CORPUS = (
    "Table 1 of Mehta, Arora and Majumder is on 2,801 other papers. The corpus differs, so only the order of "
    "the systems compares, not their figures."
)
VARIANT = (
    f" The shipped {EXTRACTOR} also reads the title and the headings, with a pretrained encoder, so its lead does "
    f"not reproduce the paper's. The paper's own model is {EXTRACTOR}-faithful."
)


def short_summaries(rows: Sequence[Data]) -> Iterator[Paragraph]:
    for row in rows:
        outputs, empty = row["coverage"]["outputs"], row["coverage"]["empty"]
        if "rouge_n_precision" not in row or outputs == empty:
            continue
        words = row["metrics"][WORDS]["value"] * outputs / (outputs - empty)  # An empty one inflates nothing.
        if words < FULL_ENOUGH:
            yield Paragraph(
                f"The summaries of {row['label']} average {words:.0f} of the {BUDGET} words, "
                "which inflates their precision."
            )


def published_sections(rows: Sequence[Data]) -> Iterator[Section]:
    """Set systems that wrote the same items beside their published figures."""
    rows = [row for row in rows if row.get(PUBLISHED) and row["coverage"]["items"]]
    if not rows:
        return
    header, columns = ["System"], [[row["label"] for row in rows]]
    for at, order in enumerate(SUMMARY_ROUGE.orders):
        ours, theirs = ([row[key][at] for row in rows] for key in ("rouge_n_precision", PUBLISHED))
        header += [f"R-{order} here", f"R-{order} paper"]
        columns += [
            _with_places(ours, partial(rouge_value, kind=SUMMARY_ROUGE)),
            _with_places(theirs, _as_printed),
        ]
    caption = "ROUGE-N precision"
    if len(rows) > 1:
        caption += ", with each system's place among these"
    table = Table(caption, header, list(zip(*columns, strict=True)))
    about = OTHER_CORPUS
    if any(row["system"] == EXTRACTOR for row in rows):
        about += VARIANT
    yield Section("published", "Beside the paper", [Paragraph(about), table])


def _with_places(values: Sequence[float], show: Callable[[float], str]) -> list[str]:
    if len(values) == 1:
        return [show(values[0])]
    return [f"{show(value)} ({1 + sum(other > value for other in values)})" for value in values]


def _as_printed(value: float) -> str:
    """Format a published figure as the paper does: with three decimals, and once with four."""
    return str(value).ljust(5, "0")
