"""Putting a filter's evaluation into words. This module imports no numerical library."""

from d2s_eval.stats.blocks import Block, Figure, Paragraph, Report, Section, Table
from d2s_eval.stats.report.wording import Data, interval, number, percent
from d2s_eval.wording import counted

FEATURE_NAMES = {
    "default": "Default features",
    "paper": "The paper's nine features",
    "given": "The nine as the labels' table gave them",
}


def filter_report(evaluation: Data) -> Report:
    """Build a filter's report. `d2s_eval.filter.figures.render_filter_figure` draws its figures."""
    return Report(
        [
            Section("quality", "How well it predicts", _quality(evaluation)),
            Section("curves", "Curves", _curves(evaluation)),
            Section("importance", "What it relies on", _importance(evaluation)),
        ]
    )


def measured_sets(evaluation: Data) -> dict[str, Data]:
    """Return the results of each feature set by its name, this filter's first."""
    sets = {evaluation["feature_set"]: evaluation, **evaluation["other_features"]}
    return {FEATURE_NAMES[name]: results for name, results in sets.items()}


def _quality(evaluation: Data) -> list[Block]:
    own, protocol = evaluation["cross_validated"], evaluation["paper_protocol"]
    learned = (
        f"The filter learned from {counted(evaluation['n_lines'], 'line')} of "
        f"{counted(evaluation['n_papers'], 'paper')}, "
        f"{percent(evaluation['n_derivable'] / evaluation['n_lines'])} of them derivable."
    )
    if evaluation["n_evaluated"] < evaluation["n_lines"]:
        learned += f" It is evaluated only on the {evaluation['n_evaluated']:,} that were drawn at random."
    found = (
        f"On papers that it had not seen, it was right about {percent(own['accuracy'])} of the lines; always "
        f"saying no is right about {percent(own['always_no_accuracy'])}, and always saying yes about "
        f"{percent(1 - own['always_no_accuracy'])}. Its AUC, the chance that a derivable line scores higher "
        f"than one that is not, is {number(own['auc'])}."
    )
    if own["auc_ci"][0] <= 0.5:
        found += " These labels do not show that it is better than guessing."
    if evaluation["n_evaluated_papers"] < 10:
        found += " With fewer than ten papers, the intervals are too narrow."
    sets = measured_sets(evaluation)
    cross_validated = Table(
        f"Cross-validation grouped by paper: {own['folds']} folds, {own['repeats']} repeats. "
        "The intervals come from resampling papers.",
        ["Features", "AUC", "95% CI", "Accuracy", "95% CI"],
        [
            *(
                [
                    name,
                    *_cells(results["cross_validated"], "auc"),
                    *_cells(results["cross_validated"], "accuracy"),
                ]
                for name, results in sets.items()
            ),
            ["Always no", number(0.5), interval(None, None), *_cells(own, "always_no_accuracy")],
        ],
    )
    if protocol["accuracy"] is None:
        fixed_split: Block = Paragraph(
            "The D2S paper's protocol trains on the first 50 lines and tests on the rest, so it needs more."
        )
    else:
        fixed_split = Table(
            f"The D2S paper's protocol: one fit on the first {protocol['n_train']} lines with seed "
            f"{evaluation['seed']}, tested on {counted(protocol['n_test'], 'other line')}.",
            ["Features", "Accuracy"],
            [
                *([name, number(results["paper_protocol"]["accuracy"])] for name, results in sets.items()),
                ["Always no", number(protocol["always_no_accuracy"])],
            ],
        )
    return [Paragraph(learned), Paragraph(found), cross_validated, fixed_split]


def _cells(results: Data, measure: str) -> list[str]:
    return [number(results[measure]), interval(*results[f"{measure}_ci"])]


def _curves(evaluation: Data) -> list[Block]:
    bins, points = evaluation["calibration"], evaluation["learning_curve"]
    return [
        Figure(
            "roc",
            "The lines that each threshold keeps, on unseen papers. The diagonal is guessing.",
            f"ROC curve, with an area of {number(evaluation['cross_validated']['auc'])} under it.",
        ),
        Figure(
            "calibration",
            "Lines in bins by their probability. On the diagonal, a probability means what it says.",
            "Calibration: "
            + "; ".join(
                f"{percent(b['predicted'])} predicted, {percent(b['observed'])} observed" for b in bins
            ),
        ),
        Figure(
            "learning",
            "AUC by the number of lines learned from, in one repeat. While it rises, more labels help.",
            "Learning curve: "
            + "; ".join(f"{number(p['auc'])} with {counted(p['lines'], 'line')}" for p in points),
        ),
    ]


def _importance(evaluation: Data) -> list[Block]:
    first = "; ".join(row["description"] for row in evaluation["importance"][:3])
    return [
        Figure(
            "importance",
            "How far a line's probability moves when one feature is shuffled among the lines.",
            f"Feature importance. The highest are: {first}.",
        )
    ]
