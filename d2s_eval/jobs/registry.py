"""The tasks that a job can run. A job stores its task's name, so a function may move but a name never changes."""

from collections.abc import Callable
from typing import Any

from django.utils.module_loading import import_string

# The functions are named by path, since most belong to apps above this one.
TASKS = {
    "documents.read": "d2s_eval.corpus.reading.read_documents",
    "systems.generate": "generation.tasks.generate",
    "systems.train": "generation.training.train",
    "outputs.import": "generation.imports.background.import_upload",
    "outputs.make_decks": "generation.imports.own_decks.make_decks",
    "decks.write": "generation.decks.tasks.write_slides",
    "studies.check": "annotation.rating.checks.stored.store_check",
    "studies.start": "annotation.rating.tasks.start_study",
    "studies.add_places": "annotation.rating.tasks.add_places",
    "studies.review_stage": "analysis.stages.review_stage",
    "studies.simulate": "annotation.rating.bots.run_bots",
    "labelling.find_evidence": "annotation.labelling.tasks.find_evidence",
    "prolific.pay": "annotation.prolific.paying.send_payments",
    "results.analyse": "analysis.tasks.analyse",
    "filter.gather_labels": "analysis.filtering.loop.gather_labels",
    "filter.train": "analysis.filtering.versions.train",
    "filter.apply": "analysis.filtering.tasks.apply",
    "filter.score": "analysis.filtering.tasks.score",
    "judges.take_rounds": "analysis.judges.runs.take_rounds",
    "judges.assess": "analysis.judges.reports.assess",
    "scoring.corpus": "analysis.scoring.corpora.describe",
    "scoring.outputs": "analysis.scoring.storing.score_outputs",
    "scoring.retrieval": "analysis.scoring.retrieval.score_retrieval",
}


def task_name(task: Callable[..., Any]) -> str:
    """Give the name under which a function is listed in `TASKS`."""
    names = {path: name for name, path in TASKS.items()}
    return names[f"{task.__module__}.{task.__name__}"]


def load_task(name: str) -> Callable[..., Any]:
    task: Callable[..., Any] = import_string(TASKS[name])
    return task
