"""Studies that ask every type of question, taken by bots."""

from dataclasses import replace

from d2s_eval.corpus.models import Item
from d2s_eval.questions import question_types
from tests.building import SYSTEMS, finish, join, make_rows
from tests.questions.asking import question, study_asking

SETTINGS = {
    "slider": {"min": -5, "max": 5, "step": 0.5, "anchors": ["Awful", "Splendid"]},
    "spans": {"categories": ["Wrong", "Clumsy"]},
    "preference": {"strengths": ["a bit better", "far better"]},
}


def every_question(outputs):
    """Return a question of each type that a round of so many outputs can ask, of items that have no quiz."""
    return [
        question(kind, **SETTINGS.get(kind, {}))
        for kind, each in question_types().items()
        if each.fewest_outputs <= outputs <= (each.most_outputs or outputs) and not each.asks_item_questions
    ]


def taken(workspace, *questions, systems=SYSTEMS, texts=None, places=4, finished=None, **settings):
    """Return a study of four items, two of news and one of law, which bots have taken as real raters."""
    rows = [replace(row, outputs=row.outputs | (texts or {})) for row in make_rows(4, systems)]
    study = study_asking(workspace, *questions, rows=rows, places=places, **{"rounds": 4} | settings)
    for item, topic in zip(Item.objects.all(), ("news", "news", "law", None), strict=True):
        Item.objects.filter(pk=item.pk).update(
            metadata={"id": item.key} | ({"topic": topic} if topic else {})
        )
    for _ in range(places if finished is None else finished):
        finish(join(study))
    return study
