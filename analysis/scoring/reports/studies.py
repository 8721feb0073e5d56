"""How the metrics agree with a study's raters."""

from collections.abc import Iterator

from analysis.scoring.reports.cells import INTERVALS, estimate
from d2s_eval.engine.metrics.names import NOVELTY, WORDS, rouges_of
from d2s_eval.stats.blocks import Paragraph, Section, Table
from d2s_eval.stats.report import TRIALS, trial_mark
from d2s_eval.stats.report.wording import Data, number
from d2s_eval.wording import counted


def correlation_sections(result: Data) -> Iterator[Section]:
    if mark := trial_mark(result):
        yield Section("trial", mark, [Paragraph(TRIALS[result["trial"]])])
    if not result["dimensions"]:
        return
    about = (
        f"Spearman's correlation of each metric with the mean rating of {counted(result['outputs'], 'output')}, by "
        f"{counted(result['raters'], 'rater')} (leaving out {result['excluded_raters']:,} excluded). {INTERVALS} "
        "Over systems, it compares each one's mean metric with its adjusted mean rating. That needs three "
        "systems, and is rough with so few."
    )
    if reversed_ := [f"“{each['name']}”" for each in result["dimensions"] if each["lower_is_better"]]:
        about += f" Lower is better on {', '.join(reversed_)}; those scores are reversed, so positive is agreement."
    if left_out := [f"“{name}”" for name in result["left_out"]]:
        about += (
            f" Only scales and sliders give a score to correlate, which leaves out {', '.join(left_out)}."
        )
    tables = [
        Table(
            f"{mark}. {dimension['name']}" if mark else dimension["name"],
            ["Metric", "Over outputs", "Over systems"],
            [
                [label, estimate(found["outputs"], scale=1), number(found["systems"])]
                for name, label in _shown(result["task"]).items()
                if (found := dimension["metrics"][name])
            ],
        )
        for dimension in result["dimensions"]
    ]
    yield Section("correlations", "Do the metrics agree with the raters?", [Paragraph(about), *tables])


def _shown(task: str) -> dict[str, str]:
    rouges = {
        name: f"{label} ({kind.source})" for kind in rouges_of(task) for name, label in kind.headlines.items()
    }
    return rouges | NOVELTY | {WORDS: "Length in words"}
