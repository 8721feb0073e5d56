"""Give stored jobs their tasks' names in place of Python paths."""

from typing import Any

from django.db import migrations

from d2s_eval.identifiers.codes import digest

NAMES = {
    "corpus.reading.read_documents": "documents.read",
    "generation.tasks.generate": "systems.generate",
    "generation.training.train": "systems.train",
    "generation.decks.tasks.write_slides": "decks.write",
    "annotation.bots.run_bots": "studies.simulate",
    "annotation.labelling.tasks.find_evidence": "labelling.find_evidence",
    "analysis.tasks.analyse": "results.analyse",
    "analysis.filtering.loop.gather_labels": "filter.gather_labels",
    "analysis.filtering.tasks.train": "filter.train",
    "analysis.filtering.tasks.apply": "filter.apply",
    "analysis.filtering.tasks.score": "filter.score",
    "analysis.scoring.corpora.describe": "scoring.corpus",
    "analysis.scoring.storing.score_outputs": "scoring.outputs",
    "analysis.scoring.retrieval.score_retrieval": "scoring.retrieval",
}


def name_tasks(apps: Any, schema_editor: Any) -> None:
    """Renew each fingerprint too, so that work which was asked for before is still recognised."""
    jobs = apps.get_model("jobs", "Job").objects.using(schema_editor.connection.alias)
    renamed = list(jobs.filter(task__in=NAMES))
    for job in renamed:
        job.task = NAMES[job.task]
        job.fingerprint = digest([job.task, job.arguments])
    jobs.bulk_update(renamed, ["task", "fingerprint"], batch_size=500)


class Migration(migrations.Migration):
    dependencies = [("jobs", "0002_job_result")]

    operations = [migrations.RunPython(name_tasks)]
