"""A run goes on past a small device, a bad item and a dying worker. The model is a stand-in that fails to order."""

from contextlib import suppress

import pytest
from django.utils import timezone

from annotation import lifecycle
from annotation.rating.lifecycle import generate_missing
from annotation.rating.models import Slot
from d2s_eval.design.presets import default_design
from d2s_eval.engine.systems import Draft
from d2s_eval.jobs import runner, sweeper
from d2s_eval.jobs.models import Job
from d2s_eval.readers.documents import AuthorSlide, Paper, Section, Talk
from generation import runs, tasks, versions
from generation.importing import import_talks
from generation.models import Output

TITLES = [f"Slide {number}" for number in range(12)]


class Model:
    batch_size = 8

    def __init__(self):
        self.batches = []
        self.trouble = lambda titles: None

    def write(self, requests):
        self.batches.append([request.title for request in requests])
        if error := self.trouble(self.batches[-1]):
            raise error
        return enumerate(Draft(f"About {request.title}.", {}) for request in requests)


@pytest.fixture
def model(workspace, monkeypatch):
    paper = Paper("p", "A paper", "", (Section("1", "Start", ("It starts.",)),))
    deck = tuple(AuthorSlide(str(page), title, ("A line",), (page + 1,)) for page, title in enumerate(TITLES))
    import_talks(workspace, "talks", [Talk(paper, "test", deck)])
    model = Model()
    monkeypatch.setattr(tasks, "load_writer", lambda *_, **__: model)
    monkeypatch.setattr(sweeper, "send", lambda *_: True)
    return model


def see_out(job):
    """Run it as workers would, each of which dies if it meets `SystemExit`."""
    while job.is_active:
        with suppress(SystemExit):
            runner.run(job.pk, "doomed")
        Job.objects.update(due_at=timezone.now())
        sweeper.sweep("next", "gpu")
        job.refresh_from_db()
    return job


def generate(workspace):
    version = versions.model_version(workspace, "bartsumm")
    return see_out(runs.start_generation(version, runs.select_items(workspace)))


def written():
    return {
        output.item.title for output in Output.objects.all() if output.text == f"About {output.item.title}."
    }


def test_out_of_memory_halves_the_batch_for_the_rest_of_the_run(workspace, model):
    model.trouble = lambda titles: len(titles) > 3 and MemoryError()
    assert generate(workspace).status == "done"
    assert list(map(len, model.batches)) == [8, 4, 2, 2, 2, 2, 2, 2]
    assert written() == set(TITLES)


@pytest.mark.parametrize(
    ("error", "reason"),
    [(ValueError("Too odd"), "ValueError: Too odd"), (SystemExit(), "The worker died 3 times")],
)
@pytest.mark.parametrize("bad", [TITLES[:1], TITLES[5:8]])
def test_an_item_that_always_fails_is_marked_and_the_run_goes_on(
    workspace, model, researcher, bad, error, reason
):
    model.trouble = lambda titles: set(titles) & set(bad) and error
    job = generate(workspace)
    assert (job.status, job.done, written()) == ("done", 12, set(TITLES) - set(bad))
    assert job.message.startswith(f"{len(bad)} could not be written")
    assert reason in job.message
    assert reason in researcher.get(f"/items/{Output.objects.get(item__title=bad[0]).item_id}/").text

    model.trouble = lambda titles: None
    generate(workspace)
    assert written() == set(TITLES)


def test_a_broken_worker_fails_the_job_and_marks_no_item(workspace, model):
    model.trouble = lambda titles: RuntimeError("CUDA error")
    assert (generate(workspace).message, Output.objects.count()) == ("RuntimeError: CUDA error", 0)


def test_deaths_that_are_no_items_fault_lose_nothing(workspace, model):
    model.trouble = lambda titles: len(model.batches) % 2 and SystemExit()
    assert (generate(workspace).status, written()) == ("done", set(TITLES))
    assert len(model.batches) > 12


def test_a_study_opens_with_failed_outputs_and_keeps_them_for_rating(workspace, model):
    model.trouble = lambda titles: TITLES[0] in titles and ValueError()
    design = default_design("talks", ["bartkeyword", "bartsumm"], "slide", rounds=4, places=3)
    study = lifecycle.create_study(workspace, "small", design)
    for job in generate_missing(study):
        see_out(job)
    lifecycle.open_study(study)
    assert Output.objects.filter(text="").count() == 2
    failed = set(Output.objects.filter(text="").values_list("pk", flat=True))
    assert failed <= set(Slot.objects.values_list("output", flat=True))

    model.trouble = lambda titles: None
    generate(workspace)
    assert set(Output.objects.filter(text="").values_list("pk", flat=True)) == failed
