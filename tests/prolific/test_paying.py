import json
from datetime import timedelta
from decimal import Decimal
from math import ceil

import pytest
from django.core.management import call_command
from django.db.models import F
from django.urls import reverse

from annotation.models import Rater
from annotation.prolific import drafting, listings, paying
from annotation.prolific.models import Payout
from annotation.prolific.review import review
from d2s_eval.errors import Refusal
from d2s_eval.jobs import runner
from d2s_eval.jobs.models import Job
from tests.annotation.visitors import withdraw
from tests.api.client import Api
from tests.building import answers, finish, send, work
from tests.labelling.projects import label, label_all, make_project
from tests.prolific.people import (
    FLUENT,
    PAID,
    confirmed,
    consent,
    enter_code,
    finisher,
    leaver,
    poll,
    published,
    quote,
)

BOTH = ["r001", "r002"]


@pytest.fixture
def study(workspace, prolific):
    """One rater has finished, and one timed out half way."""
    study = published(workspace)
    finisher(prolific)
    leaver(prolific)
    return study


def transfers(prolific):
    return sorted((kind, cents) for _, kind, cents in prolific.paid)


def run_last_job():
    job = Job.objects.first()
    runner.run(job.pk, "test")
    job.refresh_from_db()
    return job


def test_confirming_twice_and_running_twice_pays_once(study, prolific):
    prolific.lag = 1_000
    asked = quote(paying.pay, study, BOTH, extra=Decimal("0.10"))
    assert (asked.amount, prolific.paid) == (Decimal("4.43"), [])  # 2.50, and 1.45 with a fee of a third.
    paying.pay(study, BOTH, extra=Decimal("0.10"), confirm=asked.amount)
    for _ in range(2):
        with pytest.raises(Refusal, match="Nothing is due"):
            paying.pay(study, BOTH, extra=Decimal("0.10"), confirm=asked.amount)
        Job.objects.update(status="queued")
        work()
    assert transfers(prolific) == [("bonus", 10), ("bonus", 135), ("reward", 250)]
    prolific.catch_up()
    poll()
    assert (Payout.objects.get().state, [row.due for row in review(study)]) == ("paid", ["", ""])


def test_two_tabs_that_confirm_at_once_pay_once(study, prolific, monkeypatch):
    amount, check = quote(paying.pay, study, BOTH).amount, paying.require_confirmation

    def overtaken(*arguments):
        monkeypatch.setattr(paying, "require_confirmation", check)
        paying.pay(study, BOTH, confirm=amount)

    monkeypatch.setattr(paying, "require_confirmation", overtaken)
    with pytest.raises(Refusal, match="just changed"):
        paying.pay(study, BOTH, confirm=amount)
    work()
    assert transfers(prolific) == [("bonus", 125), ("reward", 250)]


def test_bonuses_that_prolific_reads_as_another_amount_are_not_paid(study, prolific):
    prolific.bonus_scale = 10_000
    with pytest.raises(Refusal, match="125 cents, but Prolific read them as 12500"):
        paying.pay(study, BOTH, confirm=Decimal("169.16"))
    assert (prolific.paid, Job.objects.count()) == ([], 0)


def test_a_batch_whose_reply_was_lost_is_neither_sent_again_nor_given_up(study, prolific):
    prolific.after_call, prolific.lag = lambda method, path: path.endswith("/pay/"), 1_000
    confirmed(paying.pay, study, ["r002"])
    assert "not yet known" in run_last_job().message
    for minutes in (29, 2):
        Payout.objects.update(changed_at=F("changed_at") - timedelta(minutes=minutes))
        with pytest.raises(Refusal, match="cannot be paid again"):
            paying.give_up(study, Payout.objects.get())
        prolific.catch_up()
    assert (Payout.objects.get().state, transfers(prolific)) == ("paid", [("bonus", 125)])


def test_a_bonus_that_was_paid_on_prolifics_pages_is_taken_off(study, prolific):
    confirmed(paying.pay, study, ["r002"])
    prolific.pay_bonus([*prolific.submissions.values()][1], 100)
    assert "due again" in run_last_job().message
    confirmed(paying.pay, study, ["r002"])
    work()
    assert transfers(prolific) == [("bonus", 25), ("bonus", 100)]


def test_a_withdrawal_leaves_no_id_in_the_ledger(study, prolific):
    confirmed(paying.pay, study, BOTH)
    work()
    withdraw(Rater.objects.get(number=2))
    poll()
    left = [*prolific.submissions.values()][1]
    stored = str([list(model.objects.values()) for model in (Job, Payout, paying.Bonus, paying.Submission)])
    assert (left["id"] in stored, left["participant"] in stored, len(review(study))) == (False, False, 1)


@pytest.mark.parametrize(("in_full", "paid"), [(False, [("bonus", 167)]), (True, [("reward", 250)])])
def test_someone_who_failed_the_checks_waits_for_the_researchers_choice(workspace, prolific, in_full, paid):
    study, submission = published(workspace, rounds=3, attention_checks=3), prolific.start()
    rater = consent(submission)
    for _ in range(2):
        send(rater, attention="2" if answers(rater)["attention"] == "1" else "1")
    enter_code(prolific, submission, rater)
    with pytest.raises(Refusal, match="Nothing is due"):
        paying.pay(study)
    confirmed(paying.pay, study, ["r001"], in_full=in_full)
    work()
    with pytest.raises(Refusal, match="Nothing is due"):
        paying.pay(study, ["r001"], in_full=not in_full)
    assert (transfers(prolific), submission["return_requested"]) == (paid, not in_full)


def test_a_finisher_who_entered_no_code_is_paid_in_full_and_prolific_sends_no_other(workspace, prolific):
    study, submission = published(workspace, places=1), prolific.start()
    finish(consent(submission))
    prolific.set_status(submission, "TIMED-OUT")
    confirmed(paying.pay, study, ["r001"])
    work()
    assert (transfers(prolific), study.listings.get().status) == ([("bonus", 250)], "PAUSED")


def test_a_program_is_told_the_amount_and_then_pays(study, prolific, owner, capsys):
    api = Api(owner)
    asked = api("POST studies/trial/prolific/pay/", raters=BOTH)
    assert (asked["is_done"], asked["amount"], asked["currency"]) == (False, "4.16", "GBP")
    rows = api("GET studies/trial/prolific/review/")["results"]
    assert [(row["approval_due"], row["bonus_due_cents"]) for row in rows] == [(True, 0), (False, 125)]
    with pytest.raises(Refusal, match=r"add --confirm 1\.66"):
        call_command("prolific", "pay", "trial", "--rater", "r002")

    assert api("POST studies/trial/prolific/pay/", raters=BOTH, confirm="4.16")["job"]["status"] == "queued"
    work()
    call_command("prolific", "status", "trial", "--json")
    assert json.loads(capsys.readouterr().out)["payouts"][0]["state"] == "paid"


def test_annotators_are_recruited_and_paid_by_their_lines(workspace, prolific, researcher):
    project = make_project(workspace, lines_per_annotator=10, labels_per_line=1, **PAID)
    drafting.create(project)
    confirmed(listings.publish, project)
    assert project.listings.get().places == ceil(project.plan.lines.count() / 10)
    whole, part = prolific.start(), prolific.start()
    enter_code(prolific, whole, label_all(consent(whole)))
    label(consent(part), count=3)
    prolific.set_status(part, "TIMED-OUT")
    confirmed(paying.pay, project)
    work()
    assert transfers(prolific) == [("bonus", 75), ("reward", 250)]
    assert "Bonus 0.75 GBP" in researcher.get(reverse("recruit", args=[project.name])).text


def test_the_confirmation_names_everyone_and_an_extra_passes_over_the_screened_out(workspace, prolific):
    study = published(workspace, screening=[FLUENT])
    finisher(prolific)
    rater = consent(submission := prolific.start())
    send(rater, **{"question-1": "No"})
    enter_code(prolific, submission, rater)

    def named(raters):
        asked = quote(paying.pay, study, raters, flagged=True, extra=Decimal("0.10"))
        return [line for line in asked.lines if line.startswith("r00")]

    assert named(None) == ["r001: approval of 2.50 GBP, extra bonus of 0.10 GBP."]
    assert named(["r002"]) == ["r002: extra bonus of 0.10 GBP."]
