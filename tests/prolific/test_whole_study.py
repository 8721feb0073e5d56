"""Fifty places on a Prolific that throttles, loses replies and reports late, with a worker that is killed."""

import subprocess
import sys
from collections import Counter
from datetime import timedelta
from pathlib import Path
from random import Random

import pytest
from django.db import connection
from django.db.models import F

from annotation.models import Identity, Rater
from annotation.prolific import drafting, listings, paying
from annotation.prolific.confirming import Unconfirmed
from annotation.prolific.models import Listing, Payout
from annotation.prolific.review import review
from annotation.rating.models import Submission as Round
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from tests.building import finish, make_study, send, work
from tests.installation import ROOT
from tests.prolific.people import FLUENT, PAID, consent, enter_code, poll
from tests.prolific.stand_in import TOKEN

WORKER = """
import sys, django
django.setup()
from annotation.prolific import service
from d2s_eval.jobs import runner
service.sleep = lambda seconds: None
runner.run(int(sys.argv[1]), "doomed")
"""


def insist(action, *arguments, **options):
    """Press a button until it works, confirming whatever amount is shown."""
    for _ in range(20):
        try:
            return action(*arguments, **options)
        except Unconfirmed as asked:
            options["confirm"] = asked.amount
        except Refusal as error:
            last = error
    raise last


def take_part(prolific, random):
    """Have one participant do as they please. Return their ID, and the cents that they deserve."""
    submission = prolific.start()
    for _ in range(50):  # The page tries again by itself.
        if rater := consent(submission):
            break
        Listing.objects.update(read_at=None)
    fate = random.choices(["finish", "screened", "time out", "return", "return late"], [12, 2, 2, 1, 1])[0]
    send(rater, **{"question-1": "No" if fate == "screened" else "Yes"})
    if fate in ("time out", "return"):
        send(rater)
        prolific.set_status(submission, "TIMED-OUT" if fate == "time out" else "RETURNED")
    else:
        enter_code(prolific, submission, finish(rater))
    if fate == "return late":
        prolific.set_status(submission, "RETURNED")
    # A third of 2.50 is 83.3 pence, and one minute of twelve is 20.8.
    return submission["participant"], fate, {"finish": 250, "time out": 84, "screened": 21}.get(fate, 0)


def kill_during(prolific, job, hook, path_end):
    """Run a job in a process of its own, and kill that at one call. `before_call` loses the request too."""
    database = connection.settings_dict
    url = f"sqlite:///{database['NAME']}"
    environment = {"D2S_PROLIFIC_URL": prolific.url, "D2S_PROLIFIC_TOKEN": TOKEN, "DATABASE_URL": url}
    environment |= {
        "DJANGO_SETTINGS_MODULE": "d2s_eval.settings",
        "D2S_DATA_DIR": str(Path(database["NAME"]).parent),
    }
    with subprocess.Popen([sys.executable, "-c", WORKER, str(job.pk)], cwd=ROOT, env=environment) as worker:

        def kill(method, path):
            if path.endswith(path_end):
                worker.kill()
            return path.endswith(path_end)

        setattr(prolific, hook, kill)
        assert worker.wait(120) == -9
    setattr(prolific, hook, lambda method, path: None)
    assert Job.objects.filter(pk=job.pk, status="running").update(status="queued")  # As the sweeper does.


@pytest.mark.skipif(connection.vendor != "sqlite", reason="the worker is given the tests' SQLite file")
def test_every_place_is_filled_and_everyone_is_paid_once_and_rightly(transactional_db, workspace, prolific):
    prolific.throttled, prolific.lost, prolific.lag = 0.1, 0.1, 6
    study = make_study(workspace, places=50, rounds=3, screening=[FLUENT], **PAID)
    insist(drafting.create, study)
    insist(listings.publish, study)
    (remote,) = prolific.studies.values()

    random, people = Random(1), []
    while prolific.has_place(remote):
        people.append(take_part(prolific, random))
        if len(people) % 10 == 0:
            poll()
    prolific.catch_up()
    insist(paying.follow_study, study)
    fates = Counter(fate for _, fate, _ in people)
    assert (len(fates), fates["finish"]) == (5, 50)
    assert study.raters.filter(status="complete").values("place").distinct().count() == 50
    assert Rater.objects.filter(status="withdrawn").count() == fates["return"] + fates["return late"]
    assert not Round.objects.filter(rater__status="withdrawn").exists()
    assert Identity.objects.count() == len(people) - fates["return"] - fates["return late"]

    def due():
        return [str(row.rater) for row in review(study) if row.is_due]

    # One worker dies once Prolific has paid half the people, and before it hears so. The job then runs again.
    prolific.throttled = 0
    kill_during(prolific, insist(paying.pay, study, due()[::2]), "after_call", "/pay/")
    work()
    # Another dies with its attempt recorded, and its request never arrives.
    kill_during(prolific, insist(paying.pay, study, due()), "before_call", "/pay/")
    prolific.throttled = 0.1
    work()
    prolific.catch_up()
    insist(paying.follow_study, study)
    lost, paid = Payout.objects.all()
    assert (lost.state, paid.state, due()) == ("sent", "paid", [])

    Payout.objects.update(changed_at=F("changed_at") - timedelta(minutes=31))
    insist(paying.give_up, study, lost)
    insist(paying.pay, study, due())
    work()
    prolific.catch_up()
    insist(paying.follow_study, study)

    assert sorted((who, cents) for who, _, cents in prolific.paid) == sorted(
        (who, cents) for who, _, cents in people if cents
    )
    assert due() == []
    assert min(prolific.faults["429"], prolific.faults["lost"]) > 10
