"""A study in stages, and bots whose opinions are known."""

from random import Random

from annotation.models import Study
from annotation.rating.bots import Bot
from d2s_eval.readers.documents import ItemOutputs
from tests.building import link_of, make_study, work

QUESTION = {"type": "scale", "name": "quality", "text": "How good?", "points": list("1234567")}
MEANS = {"zebra": 2.0, "yak": 5.0, "xerus": 5.0}


class KnowingBot(Bot):
    """Rates each output by the mean that is written in it."""

    def _rate(self, round_):
        means = {panel.position: float(panel.text.split()[-1]) for panel in round_.panels}
        scores = {position: round(self.random.gauss(mean, 0.7)) for position, mean in means.items()}
        return {each.name: str(min(7, max(1, scores[each.position]))) for each in round_.prompts}


def staged_study(workspace, means=MEANS, **changes):
    rows = [
        ItemOutputs(
            key=f"i{item}",
            paper="",
            title="",
            source=f"Source {item}.",
            reference="",
            outputs={system: f"Text {item}-{n} {mean}" for n, (system, mean) in enumerate(means.items())},
        )
        for item in range(100)
    ]
    design = {
        "questions": [QUESTION],
        "rounds": 3,
        "difference": 0.6,
        "budget": 30,
        "places": None,
        "stages": 5,
    }
    return make_study(workspace, rows=rows, **design | changes)


def send_bot(study):
    return KnowingBot(Random(study.raters.count())).take(link_of(study))


def fill_stage(study):
    return [send_bot(study) for _ in range(study.plan.batches.last().size)]


def run_until_stopped(study):
    while study.status == Study.Status.OPEN:
        fill_stage(study)
        work()
        study.refresh_from_db()
