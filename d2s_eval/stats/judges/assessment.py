"""Adds, to the analysis of people's answers, how far each judge could have replaced them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from d2s_eval.stats.judges.alternative import rates
from d2s_eval.stats.judges.panels import Panel
from d2s_eval.stats.judges.schema import EVERY_QUESTION, MAX_JUDGES, Judging
from d2s_eval.stats.judges.units import OUTPUT
from d2s_eval.stats.report.wording import listing
from d2s_eval.stats.results import as_json

_NAMES = ("rater", "paper", "item", "system", "system_a", "system_b", "dimension")

Frames = Mapping[str, pd.DataFrame]


def add_judges(
    result: Mapping[str, Any],
    people: Frames,
    judges: Frames,
    *,
    lengths: pd.DataFrame | None = None,
    notes: Sequence[str] = (),
) -> dict[str, Any]:
    """Return a result of `analyze` with `judges` in each dimension. Nothing that it says of people changes.

    Args:
        result: What `analyze` found. The raters that it excluded are left out here too.
        people: The tables that it was given, by the names of its arguments.
        judges: Tables of the same form, whose `rater` is the judge. The dimension "*" stands for every question.
        lengths: The `length` of each `item` and `system`, for the bias toward long outputs.
        notes: Sentences for the report, about where the judges' answers came from.

    Raises:
        ValueError: A column is missing, or a value is not valid.
    """
    people, judges = ({kind: _with_names(frame) for kind, frame in each.items()} for each in (people, judges))
    names = sorted({name for frame in judges.values() for name in frame["rater"].unique()})
    if len(names) > MAX_JUDGES:
        raise ValueError(f"There are {len(names):,} judges; the limit is {MAX_JUDGES}.")
    known = _with_names(pd.DataFrame(columns=[*OUTPUT, "length"]) if lengths is None else lengths)
    known = known[[*OUTPUT, "length"]].astype({"length": float}).dropna().drop_duplicates(OUTPUT)

    dimensions = {name: {**found, "judges": {}} for name, found in result["dimensions"].items()}
    panels = list(_panels(result, people))
    unused = {(judge, asked) for frame in judges.values() for judge, asked in _askings(frame)}
    for panel in panels:
        for judge, (kind, frame) in _answers_to(panel, judges).items():
            if assessed := panel.assess(judge, kind, frame, known):
                dimensions[panel.name]["judges"][judge] = assessed
                unused -= _askings(frame)
    assessed_names = [name for name in names if any(name in each["judges"] for each in dimensions.values())]
    judging: Judging = {
        "judges": assessed_names,
        "notes": [*notes, *_left_out(unused), *_unrated(result["systems"], judges)],
    }
    together = {
        name: rates(pd.concat(leads))
        for name in names
        if (leads := [panel.leads[name] for panel in panels if name in panel.leads])
    }
    return as_json(
        {**result, "dimensions": dimensions, "judging": judging, "alt_test_all_dimensions": together}
    )


def _with_names(frame: pd.DataFrame) -> pd.DataFrame:
    """Make every name a string, so that the two sides match, and give a table without papers a blank one."""
    frame = frame if "paper" in frame else frame.assign(paper="")
    return frame.assign(**{name: frame[name].fillna("").astype(str) for name in _NAMES if name in frame})


def _panels(result: Mapping[str, Any], people: Frames) -> Iterator[Panel]:
    for name, found in result["dimensions"].items():
        for kind, frame in people.items():
            if "dimension" in frame and (asked := frame["dimension"].eq(name)).any():
                counted = frame[asked & ~frame["rater"].isin(result["exclusions"]["raters"])]
                yield Panel(name, kind, counted, found, result["seed"])
                break


def _askings(frame: pd.DataFrame) -> set[tuple[str, str]]:
    return set(frame[["rater", "dimension"]].drop_duplicates().itertuples(index=False, name=None))


def _answers_to(panel: Panel, judges: Frames) -> dict[str, tuple[str, pd.DataFrame]]:
    """Find each judge's answers to the panel's own question, or else those that it gave for every question."""
    found = {}
    for asked in (EVERY_QUESTION, panel.name):
        for kind, frame in judges.items():
            if panel.takes(kind):
                for judge, own in frame[frame["dimension"].eq(asked)].groupby("rater"):
                    found[str(judge)] = kind, own
    return dict(sorted(found.items()))


def _left_out(unused: set[tuple[str, str]]) -> list[str]:
    named = [judge if asked == EVERY_QUESTION else f"{judge} on “{asked}”" for judge, asked in sorted(unused)]
    if not named:
        return []
    return [f"Left out, since no rater answered such a question about the same outputs: {listing(named)}."]


def _unrated(systems: Sequence[str], judges: Frames) -> list[str]:
    sides = (
        frame[side]
        for frame in judges.values()
        for side in frame
        if side in ("system", "system_a", "system_b")
    )
    others = sorted({name for side in sides for name in side.unique()} - {"", *systems})
    return (
        [f"Left out of the judges' answers, as systems that nobody rated: {listing(others)}."]
        if others
        else []
    )
