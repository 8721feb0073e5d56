"""Compares a fixed design with a study in stages, by resampling a real table of scores.

`fixed` rates each output three times, and is sized for 80% power at the difference. `staged` has the same power,
rates most items once, and stops by the rule. Each question is a study of its own. `found` is the share of the
table's differences of that size or more that a design shows for new items.
"""

import argparse
import json
import math
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

from benchmarks.replay.studies import Tallies, at_margin, plan_for, replay
from d2s_eval.python_api.tables import ReadingOptions, read_sources
from d2s_eval.readers.errors import InputError, advice_naming
from d2s_eval.stats.frames import Scores, read_scores
from d2s_eval.stats.sequential.rule import STAGES

STUDIES = 600  # By default, in all.
STUDIES_A_SET = 4
OPTION_NAMES = {"columns": "--column", "scale": "--scale", "missing": "--missing", "encoding": "--encoding"}


def read_questions(path: Path, reading: ReadingOptions) -> Iterator[tuple[str, Scores]]:
    """Read each question's scores. An output's errors count as its penalty, and yes or no as 1 or 0."""
    frames = read_sources([path], reading).frames
    scored = [frames["ratings"].dropna(subset="score")] if "ratings" in frames else []
    if (spans := frames.get("spans")) is not None:
        keys = [key for key in ("dimension", "rater", "paper", "item", "system", "round") if key in spans]
        scored.append(spans.groupby(keys, dropna=False).agg(score=("weight", "sum")).reset_index())
    if (options := frames.get("options")) is not None:
        scored.append(options[options.option == "yes"].rename(columns={"chosen": "score"}))
    if not any(map(len, scored)):
        raise InputError(path, "has no scores to replay")
    for frame in scored:
        for name, rows in frame.groupby("dimension", sort=False):
            yield str(name), read_scores(rows, "score", "ratings").averaged()


def replay_question(table: Scores, arguments: argparse.Namespace, studies: int) -> Tallies:
    """Replay all the systems together, or else random sets of them."""
    rng, tallies = np.random.default_rng(arguments.seed), Tallies(Counter(), Counter())
    size = min(arguments.systems, len(table.system))
    sets = 1 if size == len(table.system) else math.ceil(studies / STUDIES_A_SET)
    for _ in range(sets):
        own = table.where(np.isin(table.system.codes, rng.choice(len(table.system), size, replace=False)))
        if arguments.at_margin:
            own = at_margin(own, arguments.difference)
        replay(
            own,
            plan_for(own, arguments.difference, arguments.stages),
            math.ceil(studies / sets),
            rng,
            tallies,
        )
    return tallies


def summarise(tallies: Sequence[Tallies]) -> dict[str, Any]:
    def figures(total: Counter[str]) -> dict[str, float | None]:
        return {
            "outputs_read": total["outputs_read"] / total["studies"],
            "found": total["found"] / total["due"] if total["due"] else None,
            "called_equivalent": total["denied"] / total["due"] if total["due"] else None,
        }

    fixed, staged = (
        sum((getattr(each, name) for each in tallies), Counter[str]()) for name in ("fixed", "staged")
    )
    return {
        "studies": fixed["studies"],
        "fixed": figures(fixed),
        "staged": figures(staged),
        "saving": fixed["outputs_read"] / staged["outputs_read"],
    }


def describe(name: str, summary: dict[str, Any]) -> str:
    def design(figures: dict[str, Any]) -> str:
        found = "" if figures["found"] is None else f" and finds {figures['found']:.1%}"
        denied = (
            f" (calls {figures['called_equivalent']:.1%} equivalent)" if figures["called_equivalent"] else ""
        )
        return f"reads {figures['outputs_read']:,.0f}{found}{denied}"

    fixed, staged = design(summary["fixed"]), design(summary["staged"])
    return f"{name}: fixed {fixed}; staged {staged}; a saving of {summary['saving']:.2f} times"


def main(words: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.replay", description=__doc__)
    parser.add_argument("ratings", type=Path, help="A table of scores, as `d2s-eval analyze` reads it.")
    parser.add_argument(
        "--difference", type=float, required=True, help="The smallest difference that matters."
    )
    parser.add_argument("--systems", type=int, default=4, help="How many systems a study compares.")
    parser.add_argument("--stages", type=int, default=STAGES, help="The most stages.")
    parser.add_argument(
        "--studies", type=int, default=STUDIES, help="How many to replay, over all the questions."
    )
    parser.add_argument(
        "--at-margin", action="store_true", help="Shift the systems, so that `found` is the power."
    )
    parser.add_argument("--column", action="append", default=[], metavar="ROLE=COLUMN")
    parser.add_argument(
        "--scale", default="", help="The scale's words or numbers, lowest first, with commas."
    )
    parser.add_argument("--missing", action="append", default=[], help="What stands for no answer.")
    parser.add_argument("--encoding")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args(words)
    if arguments.studies < 1 or arguments.systems < 2:
        parser.error("there must be a study, and two systems")
    if not all("=" in each for each in arguments.column):
        parser.error("name a column as ROLE=COLUMN, such as rater=Who")
    reading = ReadingOptions(
        columns=dict(each.split("=", 1) for each in arguments.column),
        scale=[point.strip() for point in arguments.scale.split(",") if point.strip()],
        missing=arguments.missing,
        encoding=arguments.encoding,
    )
    try:
        with advice_naming(OPTION_NAMES):
            tables = dict(read_questions(arguments.ratings, reading))
        studies = math.ceil(arguments.studies / len(tables))
        tallies = {name: replay_question(table, arguments, studies) for name, table in tables.items()}
    except (InputError, ValueError) as error:
        sys.exit(str(error))
    questions = {name: summarise([each]) for name, each in tallies.items()}
    overall = summarise(list(tallies.values()))
    if arguments.json:
        middle = median(each["saving"] for each in questions.values())
        print(
            json.dumps(
                {
                    "difference": arguments.difference,
                    **overall,
                    "median_saving": middle,
                    "questions": questions,
                },
                indent=2,
            )
        )
    else:
        total = [("All questions", overall)] if len(questions) > 1 else []
        print(*(describe(*each) for each in (*questions.items(), *total)), sep="\n")


if __name__ == "__main__":
    main()
