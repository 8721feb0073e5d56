"""Studies and raters for tests, made through the same functions and views as real ones."""

from random import Random

from django.test import Client

from annotation import lifecycle, places, survey
from annotation.models import Kind, Rater
from annotation.rating.bots import Bot
from d2s_eval.accounts.models import Role, User
from d2s_eval.design.presets import default_design
from d2s_eval.identifiers.codes import new_code
from d2s_eval.jobs import runner
from d2s_eval.jobs.models import Job
from d2s_eval.readers.documents import ItemOutputs
from generation.importing import import_outputs

SYSTEMS = ("zebra", "yak", "xerus")
PASSWORD = "a long test password"


def make_researcher(workspace, email, role=Role.MEMBER):
    user = User(email=email, workspace=workspace, role=role)
    user.set_password(PASSWORD)
    user.save()
    return user


def make_rows(items=6, systems=SYSTEMS, papers=0):
    """Output n of item i reads "Text i-n ...", so that a test can tell whose it is and a rater cannot."""
    return [
        ItemOutputs(
            key=f"i{item}",
            paper=f"p{item % papers}" if papers else "",
            title="",
            source=f"Source {item}.",
            reference=f"Reference {item}.",
            outputs={system: f"Text {item}-{number} is here." for number, system in enumerate(systems)},
        )
        for item in range(items)
    ]


def make_study(workspace, name="trial", *, rows=None, open=True, **design):
    rows = rows or make_rows()
    import_outputs(workspace, name, rows, "outputs.csv")
    systems = design.pop("systems", list(rows[0].outputs))
    design = default_design(name, systems, **{"rounds": 2, "places": 3} | design)
    study = lifecycle.create_study(workspace, name, design)
    if open:
        lifecycle.open_study(study)
    return study


def link_of(study, kind=Kind.REAL):
    return lifecycle.shared_link(study, kind).get_absolute_url()


def join(study, kind=Kind.REAL, **posted):
    response = Client().post(link_of(study, kind), {"nonce": new_code()} | posted)
    assert response.status_code == 302, response.text
    return Rater.objects.get(code=response["Location"].split("/")[-2])


def stored_by_earlier_release(study, prolific_id):
    """A rater as earlier releases admitted them from Prolific: with any ID, and no submission."""
    return places.join(lifecycle.shared_link(study, Kind.REAL), new_code(), places.Participant(prolific_id))


def answers(rater, **changes):
    """Complete, valid answers to the rater's current step."""
    rater.refresh_from_db()
    bot = Bot(Random(f"{rater.number}-{rater.progress}"))
    return bot.answers(rater) | {"step": survey.step_key(rater)} | changes


def send(rater, **changes):
    response = Client().post(rater.get_absolute_url(), answers(rater, **changes))
    rater.refresh_from_db()
    return response


def finish(rater):
    while rater.status == Rater.Status.ACTIVE:
        assert send(rater).status_code == 302
    return rater


def work():
    """Run the queued jobs here, as a worker would."""
    while job := Job.objects.filter(status=Job.Status.QUEUED).last():
        runner.run(job.pk, "test")
        job.refresh_from_db()
        assert job.status == Job.Status.DONE, job.message
