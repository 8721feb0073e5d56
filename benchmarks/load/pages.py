"""Every researcher's page, API read and command that needs no model: on SciDuet, and on ten times as much."""

import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.load.reporting import print_table
from benchmarks.load.run import Run
from benchmarks.load.tools.ours import DATABASES, STUDY, call, installed
from benchmarks.load.work import SYSTEMS
from d2s_eval.readers.sciduet import SPLITS, read_sciduet
from tests.installation import Installation

SIZES = (1, 10)
RATERS = 23  # As in the D2S paper.
BOTS = 5
CORPUS, EXPERTS = "SciDuet-ACL", "non-Author-Human-Generated-Slides"
STAND_INS = SYSTEMS[:3]

Timing = tuple[str, float, str]  # What was done, its seconds, and a page's queries.


async def measure(run: Run) -> None:
    assert run.sciduet
    for database in run.databases:
        usual, large = (_timings(database, run.sciduet, size) for size in SIZES)
        print_table(
            f"Pages and commands, on {DATABASES[database]}",
            ["", "ms on SciDuet", "ms on ten times", "Ratio", "Queries", "On ten times"],
            [
                [
                    *(name, f"{1000 * usual[name][0]:,.0f}", f"{1000 * seconds:,.0f}"),
                    *(f"{seconds / usual[name][0]:.1f}x", usual[name][1], queries),
                ]
                for name, (seconds, queries) in sorted(large.items(), key=lambda row: -row[1][0])
            ],
        )


def _timings(database: str, sciduet: Path, size: int) -> dict[str, tuple[float, str]]:
    with installed(database) as (installation, _):
        _multiply(sciduet, installation.folder, size)
        _write_stand_ins(installation.folder)
        timings = list(_commands(installation, size, sciduet / "sciduet-build" / "deriv_rouge.xlsx"))
        timings += call(installation, "visiting.visit_all", STUDY)
    return {name: (seconds, queries) for name, seconds, queries in timings}


def _commands(installation: Installation, size: int, labels: Path) -> Iterator[Timing]:
    def timed(command: str, *arguments: object, save_as: str = "") -> Timing:
        began = time.perf_counter()
        printed = installation.run(*command.split(), *arguments).stdout
        seconds = time.perf_counter() - began
        if save_as:
            (installation.folder / save_as).write_text(printed)
        return f"d2s-eval {command}", seconds, ""

    installation.run("corpus", "list")  # Creates the tables.
    yield timed("--help")
    yield timed("corpus import", ".")
    yield timed("corpus list")
    yield timed("outputs import", "outputs.jsonl", "--corpus", "sciduet")
    yield timed("outputs export", "--system", STAND_INS[0])
    design = ("--corpus", "sciduet", "--d2s", "--config", "design.toml", "--raters", RATERS * size)
    yield timed("study create", STUDY, *design)
    yield timed("study check", STUDY)
    yield timed("study design", STUDY)
    yield timed("study clone", STUDY, "draft")
    yield timed("study pilot", STUDY, "--raters", BOTS)
    yield timed("study open", STUDY)
    yield timed("study pause", STUDY)
    yield timed("study add-places", STUDY, size)
    call(installation, "seeding.finish_places", STUDY, (RATERS + 1) * size)
    yield timed("study close", STUDY)
    yield timed("study list")
    yield timed("study export", STUDY, save_as="ratings.csv")
    yield timed("analyze", "ratings.csv", "--report", "report.html")
    yield timed("power")
    yield timed("filter import", labels.resolve())


def _multiply(sciduet: Path, folder: Path, size: int) -> None:
    """Write SciDuet with every paper, its deck and its experts' slides repeated under new names."""
    old, new = sciduet / CORPUS, folder / CORPUS
    for part in (new / "paper_jsons", new / "train-test-split", folder / EXPERTS):
        part.mkdir(parents=True)
    decks = json.loads((old / "slides_w_images.json").read_bytes())
    prefixes = ["", *(f"copy{number}-" for number in range(1, size))]
    copies = {prefix + paper: deck for prefix in prefixes for paper, deck in decks.items()}
    (new / "slides_w_images.json").write_text(json.dumps(copies))
    for split in SPLITS:
        papers = (old / (file := f"train-test-split/{split}.txt")).read_text().split()
        (new / file).write_text("\n".join(prefix + paper for prefix in prefixes for paper in papers))
    for path in [*old.glob("paper_jsons/*.json"), *sciduet.glob(f"{EXPERTS}/*.csv")]:
        for prefix in prefixes:
            shutil.copyfile(path, folder / path.relative_to(sciduet).with_name(prefix + path.name))


def _write_stand_ins(folder: Path) -> None:
    """Write stand-ins for the three models' slides: the author's lines, starting at another for each system."""
    with (folder / "outputs.jsonl").open("w") as file:
        for talk in read_sciduet(folder):
            for slide in talk.deck:
                for start, system in enumerate(STAND_INS):
                    text = "\n".join([*slide.lines[start:], *slide.lines[:start]])
                    record = {"paper": talk.paper.key, "item": slide.key, "system": system, "text": text}
                    print(json.dumps(record), file=file)
    (folder / "design.toml").write_text(f"systems = {json.dumps([*STAND_INS, 'human'])}")
