"""The whole analysis of a rating study, from a data frame."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from d2s_eval.design.scales import scale_values
from d2s_eval.stats import frames
from d2s_eval.stats.agreement import ordinal_alpha
from d2s_eval.stats.bias import dimension_correlations, position_effect
from d2s_eval.stats.comparison import compare_systems, count_sources
from d2s_eval.stats.frames import Factor, Floats, Mask, Scores
from d2s_eval.stats.limits import FORMAT
from d2s_eval.stats.rankings import analyze_rankings
from d2s_eval.stats.results import as_json, library_versions
from d2s_eval.stats.schema import Change, Claim, Dimension, PairVerdict, RatingsResult, Scale, SystemScores

MOST_SCALE_POINTS = 11


def analyze(
    ratings: pd.DataFrame,
    *,
    rankings: pd.DataFrame | None = None,
    excluded: Collection[str] = (),
    scale: Sequence[str] | None = None,
    seed: int = 0,
    mixed: bool = True,
) -> RatingsResult:
    """Compare systems on each dimension, by the D2S paper's ANOVA and by a mixed model.

    Scores are treated as equally spaced, and higher is called better. Raters, and papers (or items), are
    assumed to be samples of those that the findings should apply to. Where rounds show subsets of the systems,
    the verdicts rest on a dimension's `within_rounds`, which is None otherwise.

    Args:
        ratings: One row a rating, with the columns `rater`, `item`, `system`, `dimension` and `score`, and
            optionally `paper`, `position` (the output's place in its round) and `excluded` (true adds the
            rater to `excluded`). Items of different papers may share a name. Rows without a score are left
            out and counted.
        rankings: The columns `rater`, `item`, `system` and `rank` (1 is best), and optionally `paper`.
        excluded: Raters to leave out. The result says whether any verdict changes when they are put back.
        scale: The labels of a known scale's points. The scores must be the labels' own numbers where all the
            labels are numbers, such as 0 to 6, and otherwise 1, 2 and so on.
        seed: For the bootstrap interval of Krippendorff's alpha; nothing else is random.
        mixed: False skips the mixed model, and then no verdict can be "holds".

    Returns:
        Strict JSON data, with None for what is undefined. `d2s_eval.stats.report.build_report` puts it into words.

    Raises:
        ValueError: A column is missing, a value is not valid, or a rating occurs twice.
    """
    everyone, dimension, position = _read_ratings(ratings, scale)
    excluded = {*map(str, excluded), *_flagged_raters(ratings, everyone.rater)}
    scored = ~np.isnan(everyone.value)
    counted = scored & ~everyone.rater.among(excluded)
    scores = everyone.where(counted)
    described = _describe_scale(scores.value, scale)
    points = described["points"]
    ranks = None if rankings is None else _read_rankings(rankings, excluded)

    dimensions: dict[str, Dimension] = {}
    changes: list[Change] = []
    for code in pd.unique(dimension.codes).tolist():
        name, rows = dimension.names[code], dimension.codes == code
        if (rows & counted).any():
            part = everyone.where(rows & counted)
            dimensions[name] = {
                **compare_systems(part, mixed),
                "points": points,
                "by_system": _by_system(part, points),
                "krippendorff": ordinal_alpha(part, seed),
                "position": position_effect(part, position[rows & counted]),
            }
            if (rows & scored & ~counted).any():
                put_back = compare_systems(everyone.where(rows & scored), mixed)
                changes += _changed_verdicts(name, dimensions[name]["verdicts"], put_back["verdicts"])
    sources = count_sources(scores)
    result: RatingsResult = {
        "kind": "ratings",
        "format": FORMAT,
        "status": "ok" if len(scores) else "no_ratings",
        "n_ratings": len(scores),
        "n_without_score": int((~scored).sum()),
        "n_raters": len(scores.rater),
        "items_a_rater": _items_a_rater(scores),
        "n_items": sources["n_items"],
        "n_papers": sources["n_papers"],
        "some_without_paper": sources["some_without_paper"],
        "systems": list(scores.system.names),
        "scale": described,
        "dimensions": dimensions,
        "correlations": dimension_correlations(scores, dimension.where(counted)),
        "rankings": analyze_rankings(ranks) if ranks else None,
        "exclusions": {"raters": list(everyone.rater.where(scored & ~counted).names), "changes": changes},
        "seed": seed,
        "versions": library_versions("pingouin"),
    }
    return as_json(result)


def _read_ratings(ratings: pd.DataFrame, scale: Sequence[str] | None) -> tuple[Scores, Factor, Floats]:
    frames.require_columns(ratings, ["rater", "item", "system", "dimension", "score"], "ratings")
    scores = frames.read_scores(ratings, "score", "ratings")
    dimension = frames.read_names(ratings, "dimension", "ratings")
    if len(dimension) > frames.MAX_DIMENSIONS:
        raise ValueError(
            f"The ratings name {len(dimension):,} dimensions; the limit is {frames.MAX_DIMENSIONS}."
        )
    frames.refuse_repeats(
        ratings,
        [scores.rater, scores.item, scores.system, dimension],
        "ratings",
        "the rater has already rated this item, system and dimension",
    )
    if scale:
        points = scale_values(scale)
        off_scale: Mask = ~np.isin(scores.value, points) & ~np.isnan(scores.value)
        cause = f"the score is not a point from {min(points)} to {max(points)}"
        frames.refuse_rows(ratings, off_scale, "ratings", cause)
    if "position" not in ratings:
        return scores, dimension, np.full(len(ratings), np.nan)
    return scores, dimension, frames.read_numbers(ratings, "position", "ratings")


def _flagged_raters(ratings: pd.DataFrame, rater: Factor) -> Sequence[str]:
    if "excluded" not in ratings:
        return []
    flags = ratings["excluded"]
    flagged = flags.isin([True, "true", "True", "TRUE"]).to_numpy()
    clear = (flags.isna() | flags.isin([False, "false", "False", "FALSE", ""])).to_numpy()
    frames.refuse_rows(ratings, ~flagged & ~clear, "ratings", "excluded is neither true nor false")
    raters = rater.where(flagged).names
    frames.refuse_rows(
        ratings, clear & rater.among(raters), "ratings", "the rater is excluded only in other rows"
    )
    return raters


def _read_rankings(rankings: pd.DataFrame, excluded: Collection[str]) -> Scores:
    ranks = frames.read_scores(rankings, "rank", "rankings")
    frames.refuse_rows(rankings, np.isnan(ranks.value), "rankings", "the rank is blank")
    keys = [ranks.rater, ranks.item, ranks.system]
    frames.refuse_repeats(rankings, keys, "rankings", "the rater has already ranked this item and system")
    return ranks.where(~ranks.rater.among(excluded))


def _describe_scale(values: Floats, labels: Sequence[str] | None) -> Scale:
    """Give a scale's points from the lowest, with their labels. One that is finer than Likert's has no points."""
    points: Sequence[float] = ()
    if labels:
        points, labels = zip(*sorted(zip(scale_values(labels), labels, strict=True)), strict=True)
    elif len(values) and not (values % 1).any():
        points = range(min(1, int(values.min())), int(values.max()) + 1)
    return {
        "points": list(points) if 1 < len(points) <= MOST_SCALE_POINTS else None,
        "labels": list(labels) if labels else None,
    }


def _items_a_rater(scores: Scores) -> list[int]:
    """Return the fewest and the most items that one rater rated."""
    if not len(scores):
        return [0, 0]
    pairs = pd.unique(scores.rater.codes.astype(np.int64) * len(scores.item) + scores.item.codes)
    counts = np.bincount(pairs // len(scores.item))
    return [int(counts.min()), int(counts.max())]


def _by_system(scores: Scores, points: list[float] | None) -> list[SystemScores]:
    rows: list[SystemScores] = []
    for code, system in enumerate(scores.system.names):
        own = scores.system.codes == code
        values = scores.value[own]
        rows.append(
            {
                "system": system,
                "n_ratings": len(values),
                "n_raters": len(pd.unique(scores.rater.codes[own])),
                "n_items": len(pd.unique(scores.item.codes[own])),
                "mean": values.mean(),
                "counts": [(values == point).sum() for point in points] if points else None,
            }
        )
    return rows


def _changed_verdicts(
    dimension: str, without: list[PairVerdict], put_back: list[PairVerdict]
) -> list[Change]:
    def claim(verdict: PairVerdict) -> Claim:
        higher = None
        if verdict["outcome"] != "not_shown":
            higher = verdict["a"] if verdict["estimate"] > 0 else verdict["b"]
        return {"outcome": verdict["outcome"], "higher": higher}

    after = {(verdict["a"], verdict["b"]): claim(verdict) for verdict in put_back}
    return [
        {"dimension": dimension, "a": v["a"], "b": v["b"], "without": claim(v), "with": after[v["a"], v["b"]]}
        for v in without
        if claim(v) != after[v["a"], v["b"]]
    ]
