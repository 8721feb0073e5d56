"""The whole analysis of a rating study, from long tables of answers."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from d2s_eval.stats import frames
from d2s_eval.stats.answers.comparisons import Choices, Picks, Ranks
from d2s_eval.stats.answers.options import Options
from d2s_eval.stats.answers.ratings import Ratings, describe_scale
from d2s_eval.stats.answers.spans import Spans
from d2s_eval.stats.answers.table import Answers, Settings
from d2s_eval.stats.bias import dimension_correlations
from d2s_eval.stats.comparison import count_sources
from d2s_eval.stats.frames import Factor, Mask, Scores
from d2s_eval.stats.limits import FORMAT, MAX_GROUPS
from d2s_eval.stats.pairs import Pairs
from d2s_eval.stats.rankings import analyze_rankings
from d2s_eval.stats.results import as_json, library_versions
from d2s_eval.stats.schema import (
    DIFFERENT,
    Change,
    Claim,
    Dimension,
    Group,
    PairVerdict,
    Question,
    RatingsResult,
    Scale,
    Split,
)
from d2s_eval.stats.stopping import StoppingRule


def analyze(
    ratings: pd.DataFrame | None = None,
    *,
    choices: pd.DataFrame | None = None,
    picks: pd.DataFrame | None = None,
    rankings: pd.DataFrame | None = None,
    options: pd.DataFrame | None = None,
    spans: pd.DataFrame | None = None,
    questions: Mapping[str, Question] = {},
    by: str | None = None,
    excluded: Collection[str] = (),
    scale: Sequence[str] | None = None,
    seed: int = 0,
    mixed: bool = True,
    difference: float | Mapping[str, float] | None = None,
    stopping: StoppingRule | None = None,
) -> RatingsResult:
    """Compare systems on each question, from any mix of tables.

    Every table has the columns `rater`, `item` and `dimension` (the question's name). It may have `paper`,
    `position` (the output's place in its round), `excluded` (true adds the rater to `excluded`) and `round`, which
    tells apart a rater's several looks at one item. Items of different papers may share a name. Raters, and papers
    (or items), are assumed to be samples of those that the findings should apply to.

    Args:
        ratings: `system` and `score`. Scores are treated as equally spaced, and higher is called better. Rows
            without a score are left out and counted, and a rater's repeated scores for an output are averaged.
        choices: `system_a` (shown first), `system_b` and `choice` ("a", "b" or "tie"), and perhaps `strength`.
        picks: `system` and `pick` ("best", "worst" or empty), with a row for each output shown.
        rankings: `system` and `rank` (1 is best). Rows without a `dimension` of their own fill the
            result's `rankings`.
        options: `system` (empty if about the item), `option` and `chosen` (0 or 1), for each option offered.
        spans: `system` and `weight`, and perhaps `start`, `end`, `category` and `severity`, with a row for each
            error. An output without errors has one row, with the weight 0.
        questions: What the tables cannot say about each question. Their order is that of the result.
        by: A column of every table, by whose values the standings are also split.
        excluded: Raters to leave out. The result says whether any verdict changes when they are put back.
        scale: The labels of the points, for ratings whose question gives none. The scores must be the labels' own
            numbers where all the labels are numbers, such as 0 to 6, and otherwise 1, 2 and so on.
        seed: For the bootstrap interval of Krippendorff's alpha; nothing else is random.
        mixed: False skips the mixed model, and then no verdict on ratings or spans can be "holds".
        difference: The smallest difference that matters, which makes the verdict "equivalent" possible. It is in
            points for scores and penalties, and otherwise a difference in shares: 0.2 is 60% against 40%. One
            number is for all the questions of the first one's type, and a mapping names its questions.
        stopping: The rule of a study in stages, whose verdicts replace the fixed ones. Tables then need `stage`.

    Returns:
        Strict JSON data, with None for what is undefined. `d2s_eval.stats.report.build_report` puts it into words.

    Raises:
        ValueError: A column is missing, or a value is not valid.
    """
    settings = Settings(questions, seed, mixed, stopping=stopping)
    tables, round_ranks = _read_tables(settings, scale, ratings, choices, picks, rankings, options, spans)
    excluded = _all_excluded(tables, excluded)
    parts = [_Part.of(table, excluded) for table in tables]
    ranks = None if round_ranks is None else _read_rankings(round_ranks, excluded)
    correlations = []
    if parts and isinstance(scored := parts[0].table, Ratings):
        scored.share_scale(counted := parts[0].counted)
        correlations = dimension_correlations(scored.scores.where(counted), scored.dimension.where(counted))

    asked = _questions_in_order(parts, questions)
    if not stopping:  # A study's rule may name questions that are in another of its tables.
        _refuse_unknown_questions(difference, parts, questions)
    settings.differences.update(_differences(difference, asked))
    if not stopping:  # A rule's difference was checked against the study's own scales.
        _refuse_impossible(settings.differences, asked)
    dimensions: dict[str, Dimension] = {}
    changes: list[Change] = []
    for name, part in asked.items():
        dimensions[name] = part.table.summarise(name, part.counted)
        if (part.answered & ~part.counted).any():
            changes += _changed_verdicts(
                name, dimensions[name]["verdicts"], part.table.verdicts(name, part.answered)
            )
    everything = frames.join([part.table.scores.where(part.counted) for part in parts])
    left_out = {
        name for part in parts for name in part.table.scores.rater.where(part.answered & ~part.counted).names
    }
    sources = count_sources(everything)
    result: RatingsResult = {
        "kind": "ratings",
        "format": FORMAT,
        "status": "ok" if dimensions else "no_ratings",
        "n_ratings": sum(data["n_ratings"] for data in dimensions.values()),
        "n_without_score": sum(part.table.count(~part.answered) for part in parts),
        "n_raters": len(everything.rater),
        "items_a_rater": _items_a_rater(everything),
        "n_items": sources["n_items"],
        "n_papers": sources["n_papers"],
        "some_without_paper": sources["some_without_paper"],
        "systems": [system for system in everything.system.names if system],
        "scale": _common_scale(dimensions.values(), scale),
        "dimensions": dimensions,
        "by": _split(by, asked) if by else None,
        "correlations": correlations,
        "rankings": analyze_rankings(ranks) if ranks else None,
        "exclusions": {"raters": sorted(left_out), "changes": changes},
        "seed": seed,
        "versions": library_versions("pingouin"),
    }
    return as_json(result)


def looks_of(
    ratings: pd.DataFrame | None = None,
    *,
    choices: pd.DataFrame | None = None,
    picks: pd.DataFrame | None = None,
    rankings: pd.DataFrame | None = None,
    options: pd.DataFrame | None = None,
    spans: pd.DataFrame | None = None,
    questions: Mapping[str, Question] = {},
    excluded: Collection[str] = (),
    difference: float | Mapping[str, float] | None = None,
) -> dict[str, tuple[list[Pairs], float | None]]:
    """Give each question's pairs after each stage, and its margin, as `analyze` hands them to a stopping rule."""
    tables = _read_tables(Settings(questions), None, ratings, choices, picks, rankings, options, spans)[0]
    excluded = _all_excluded(tables, excluded)
    parts = [_Part.of(table, excluded) for table in tables]
    asked = _questions_in_order(parts, questions)
    differences = _differences(difference, asked)
    return {
        name: (part.table.looks(name, part.counted), part.table.margin(differences.get(name)))
        for name, part in asked.items()
    }


def _read_tables(
    settings: Settings,
    scale: Sequence[str] | None,
    ratings: pd.DataFrame | None,
    choices: pd.DataFrame | None,
    picks: pd.DataFrame | None,
    rankings: pd.DataFrame | None,
    options: pd.DataFrame | None,
    spans: pd.DataFrame | None,
) -> tuple[list[Answers], pd.DataFrame | None]:
    """Check the tables, and set aside the rankings that close a round of scores."""
    tables: list[Answers] = [] if ratings is None else [Ratings(ratings, settings, scale)]
    named_ranks, round_ranks = _split_rankings(rankings, tables[0].dimension.names if tables else [])
    others = (Choices, choices), (Picks, picks), (Ranks, named_ranks), (Options, options), (Spans, spans)
    tables += [read(frame, settings) for read, frame in others if frame is not None and len(frame)]
    return tables, round_ranks


def _all_excluded(tables: Sequence[Answers], excluded: Collection[str]) -> set[str]:
    return {*map(str, excluded), *(rater for table in tables for rater in table.flagged_raters())}


@dataclass(frozen=True)
class _Part:
    """A table's rows that hold an answer, and those of them whose rater is not excluded."""

    table: Answers
    answered: Mask
    counted: Mask

    @classmethod
    def of(cls, table: Answers, excluded: Collection[str]) -> "_Part":
        answered = ~np.isnan(table.scores.value)
        return cls(table, answered, answered & ~table.scores.rater.among(excluded))

    def by_question(self) -> Iterator[tuple[str, "_Part"]]:
        dimension = self.table.dimension
        for code in pd.unique(dimension.codes).tolist():
            rows = dimension.codes == code
            yield dimension.names[code], _Part(self.table, self.answered & rows, self.counted & rows)


def _questions_in_order(parts: Sequence[_Part], declared: Collection[str]) -> dict[str, _Part]:
    """Find each question that has answers: the declared ones first, and the rest in the tables' order."""
    if (total := sum(len(part.table.dimension) for part in parts)) > frames.MAX_DIMENSIONS:
        raise ValueError(f"The ratings name {total:,} dimensions; the limit is {frames.MAX_DIMENSIONS}.")
    found: dict[str, _Part] = {}
    for part in parts:
        for name, own in part.by_question():
            if name in found:
                tables = f"{found[name].table.what} and the {part.table.what}"
                raise ValueError(f"Both the {tables} have a question named {name!r}; give each its own name.")
            found[name] = own
    return {name: found[name] for name in (*declared, *found) if name in found and found[name].counted.any()}


def _differences(
    difference: float | Mapping[str, float] | None, asked: Mapping[str, _Part]
) -> dict[str, float]:
    """Give each question its smallest difference that matters. One number cannot serve several units."""
    if difference is None:
        return {}
    if not isinstance(difference, Mapping):
        units = {name: part.table.unit(name, part.counted) for name, part in asked.items()}
        first = next(iter(units.values()), None)
        difference = {name: difference for name, unit in units.items() if unit == first}
    for name, value in difference.items():
        if not isinstance(value, Real) or not 0 < value < math.inf:
            raise ValueError(
                f"The smallest difference that matters must be a number above zero, not {value!r}."
            )
        if name in asked and asked[name].table.is_share and value >= 1:
            raise ValueError(f"For {name!r} the difference is one between shares, so it must be below 1.")
    return {name: float(value) for name, value in difference.items()}


def _refuse_impossible(differences: Mapping[str, float], asked: Mapping[str, _Part]) -> None:
    for name, part in asked.items():
        if differences.get(name, 0) >= (widest := part.table.widest(name, part.counted)):
            raise ValueError(
                f"The scale of {name!r} spans {widest:g} points, so the smallest difference that matters must be "
                "below that."
            )


def _refuse_unknown_questions(
    difference: float | Mapping[str, float] | None, parts: Sequence[_Part], declared: Collection[str]
) -> None:
    known = {*declared, *(name for part in parts for name in part.table.dimension.names)}
    if isinstance(difference, Mapping) and (unknown := difference.keys() - known):
        listed = ", ".join(sorted(known))
        raise ValueError(f"A difference is given for {min(unknown)!r}, but the questions are {listed}.")


def _split_rankings(
    rankings: pd.DataFrame | None, scored: Sequence[str]
) -> tuple[pd.DataFrame | None, pd.DataFrame | None]:
    """Part the rankings that answer a question of their own from those that close a round of scores."""
    if rankings is None or "dimension" not in rankings:
        return None, rankings
    is_unnamed = frames.read_optional_names(rankings, "dimension").among(["", *scored])
    return rankings[~is_unnamed], rankings[is_unnamed]


def _read_rankings(rankings: pd.DataFrame, excluded: Collection[str]) -> Scores:
    ranks = frames.read_scores(rankings, "rank", "rankings")
    frames.refuse_rows(rankings, np.isnan(ranks.value), "rankings", "the rank is blank")
    keys = [ranks.rater, ranks.item, ranks.system]
    frames.refuse_repeats(rankings, keys, "rankings", "the rater has already ranked this item and system")
    return ranks.where(~ranks.rater.among(excluded))


def _common_scale(dimensions: Collection[Dimension], labels: Sequence[str] | None) -> Scale:
    """Describe the scale that all the scores share, which has neither points nor labels if they share none."""
    scales: list[Scale] = [
        {"points": data["points"], "labels": data["labels"]}
        for data in dimensions
        if data["type"] == "scale" or data["type"] == "slider"
    ]
    if not scales:
        return describe_scale(np.empty(0), labels)
    return scales[0] if all(each == scales[0] for each in scales) else {"points": None, "labels": None}


def _split(column: str, asked: Mapping[str, _Part]) -> Split:
    groups: dict[Answers, Factor] = {}
    for table in dict.fromkeys(part.table for part in asked.values()):
        frames.require_columns(table.frame, [column], table.what)
        groups[table] = group = table.optional_names(column)
        first = np.unique(table.answer, return_index=True)[1][table.answer]
        table.refuse(
            group.codes != group.codes[first], f"the {column} differs from that of the answer's other rows"
        )
    names = sorted({name for group in groups.values() for name in group.names})
    if len(names) > MAX_GROUPS:
        raise ValueError(
            f"The column {column!r} has {len(names):,} values; results split into {MAX_GROUPS} at most."
        )
    found: list[Group] = []
    for name in names:
        rows = {title: part.counted & groups[part.table].among([name]) for title, part in asked.items()}
        if rows := {title: own for title, own in rows.items() if own.any()}:
            everything = frames.join([asked[title].table.scores.where(own) for title, own in rows.items()])
            standings = {title: asked[title].table.standings(title, own) for title, own in rows.items()}
            found.append({"group": name, "n_items": len(everything.item), "standings": standings})
    return {"column": column, "groups": found}


def _items_a_rater(scores: Scores) -> list[int]:
    """Return the fewest and the most items that one rater rated."""
    if not len(scores):
        return [0, 0]
    pairs = pd.unique(scores.rater.codes.astype(np.int64) * len(scores.item) + scores.item.codes)
    counts = np.bincount(pairs // len(scores.item))
    return [int(counts.min()), int(counts.max())]


def _changed_verdicts(
    dimension: str, without: list[PairVerdict], put_back: list[PairVerdict]
) -> list[Change]:
    def claim(verdict: PairVerdict) -> Claim:
        higher = None
        if verdict["outcome"] in DIFFERENT:
            higher = verdict["a"] if verdict["estimate"] > 0 else verdict["b"]
        return {"outcome": verdict["outcome"], "higher": higher}

    after = {(verdict["a"], verdict["b"]): claim(verdict) for verdict in put_back}
    return [
        {"dimension": dimension, "a": v["a"], "b": v["b"], "without": claim(v), "with": after[v["a"], v["b"]]}
        for v in without
        if claim(v) != after[v["a"], v["b"]]
    ]
