"""Simulated answers of every type, and R's results. `python -m tests.stats.r_questions` remakes r_questions.json."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import simulated_answers as simulated
from benchmarks.simulated_studies import simulate
from d2s_eval import stats

STORED = Path(__file__).with_suffix(".json")
DESIGN = {"raters": 14, "papers": 9, "means": (0.9, 0, 0.3)}


def tables():
    """Give one study with every table, an excluded rater, repeated ratings, and a system that lacks some items."""
    ratings = simulate(1, **DESIGN)
    options = [
        simulated.yes_no(2, last_system_papers=6, **DESIGN)["options"],
        simulated.several(3, **DESIGN)["options"].query("option != 'rude'"),
        simulated.yes_no(4, **DESIGN)["options"]
        .query("system == 's00'")
        .assign(system="", dimension="clear"),
    ]
    found = {
        "ratings": pd.concat([ratings, ratings.head(12).assign(score=2)], ignore_index=True),
        **simulated.preference(5, **DESIGN),
        **simulated.best_worst(6, **DESIGN | {"means": (0.9, 0, 0.3, 0)}),
        **simulated.ranking(7, **DESIGN),
        "options": pd.concat(options, ignore_index=True),
        **simulated.spans(8, **DESIGN),
    }
    return {name: table.assign(excluded=table.rater == "r03") for name, table in found.items()}


def reproduce_tables_in_r(folder, tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    script = shutil.copy(Path(stats.__file__).with_name("reproduce.R"), folder)
    run = subprocess.run(["Rscript", script], capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stderr
    return json.loads((folder / "reproduced.json").read_text(encoding="utf-8"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        answer = reproduce_tables_in_r(Path(folder), tables())["dimensions"]
    lines = [f"{json.dumps(name)}: {json.dumps(data)}" for name, data in answer.items()]
    STORED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
