"""A design's pay, and the payment sheet. None of this needs a token."""

import re
from collections import Counter

import pytest
from django.urls import reverse

from analysis.exports import export_table
from annotation import lifecycle, moderation
from annotation.cohorts import find_cohort
from annotation.models import Kind, Rater
from annotation.prolific import drafting
from annotation.rating.checks import check_design
from annotation.rating.lifecycle import start_pilot
from d2s_eval.design.files import from_toml, revised, to_toml
from d2s_eval.readers.errors import InputError
from d2s_eval.web.downloads import Format, encode
from tests.annotation.visitors import OTHER_PID, ids_of, withdraw
from tests.building import finish, join, link_of, make_study, send
from tests.prolific.people import FLUENT, PAID, PAY
from tests.rating.test_designing import DESIGN, fields

FILE = b'corpus = "c"\nsystems = ["a", "b"]\n[pay]\ncurrency = "usd"\nminutes = 9\nreward = '


def findings(study):
    return " ".join(map(str, check_design(study).findings))


@pytest.mark.parametrize(("written", "cents"), [(b"1.15", 115), (b"4.35", 435), (b"3", 300), (b'"0.29"', 29)])
def test_a_reward_is_exact_in_cents_and_survives_a_file(written, cents):
    design = from_toml("design.toml", FILE + written)
    assert (design.pay.cents, design.pay.currency) == (cents, "USD")
    assert from_toml("again.toml", to_toml(design).encode()) == design


@pytest.mark.parametrize("written", [b"1.155", b"0", b"-1", b"nan", b"true"])
def test_a_reward_that_cannot_be_paid_is_refused(written):
    with pytest.raises(InputError, match="reward"):
        from_toml("design.toml", FILE + written)


def test_the_check_gives_the_cost_and_the_rate_by_the_pilots_times(workspace):
    study = make_study(workspace, open=False, **PAID)
    assert "7.50 GBP in all" in findings(study)
    assert ("12.50 GBP an hour" in findings(study), "minimum" in findings(study)) == (True, False)

    start_pilot(study)
    for minutes in (20, 30, 90):
        Rater.objects.filter(pk=finish(join(study, Kind.PILOT)).pk).update(seconds_worked=60 * minutes)
    assert "5.00 GBP an hour, under Prolific's minimum of 6.00 GBP. A reward of 3.00 GBP" in findings(study)
    lifecycle.redesign(study, revised(study.design, {"rounds": 1}))
    assert "10.00 GBP an hour, by the median time of 3 pilot raters, 15 minutes" in findings(study)


def test_the_sheet_and_its_two_forms_pay_each_outcome(workspace, researcher, client):
    study = make_study(workspace, places=6, rounds=3, screening=[FLUENT], **PAID)
    consent = " ".join(client.get(link_of(study), ids_of()).text.split())
    assert ("pays 2.50 GBP" in consent, "store your Prolific ID" in consent) == (True, True)
    first, second, screened, left, returned, idle = (
        join(study, **ids_of(each * 23 + "0")) for each in "abcdef"
    )
    for rater in (first, second, returned):
        finish(rater)
    moderation.exclude(second, "Careless")
    moderation.release(returned)
    send(screened, **{"question-1": "No"})
    for _ in range(2):
        send(left)
    Rater.objects.filter(pk__in=[left.pk, idle.pk]).update(status="timed_out")

    sheet = export_table(find_cohort(study), "payment")
    rows = [dict(zip(sheet.header, row, strict=True)) for row in sheet.rows]
    assert [row["amount"] for row in rows] == [2.5, 2.5, 0.21, 0.84, 0, 0]
    assert (rows[0]["currency"], rows[0]["submission_id"]) == ("GBP", "0" + "a" * 23)
    assert b",2.50,GBP," in b"".join(encode(export_table(find_cohort(study), "payment"), Format.CSV))
    pasted = [
        researcher.get(reverse("prolific-paste", args=[study.name, kind])).getvalue().decode()
        for kind in ("approvals", "bonuses")
    ]
    assert pasted == [f"{'a' * 23}0,{'b' * 23}0", f"{'c' * 23}0,0.21\n{'d' * 23}0,0.84"]


def test_the_recruit_page_sets_a_draft_up_and_says_what_is_wrong(workspace, researcher):
    study = make_study(workspace, open=False)
    action = reverse("prolific-action", args=[study.name, "set-up"])
    assert "Reward: Ensure" in researcher.post(action, PAID["pay"] | {"reward": "0"}, follow=True).text
    page = researcher.post(action, PAID["pay"], follow=True).text
    study.refresh_from_db()
    codes = set(study.design.completion_codes.model_dump().values())
    assert (study.design.pay.cents, study.design.obstacles, len(codes)) == (250, [], 5)
    assert (sum(code in page for code in codes), "The pay is saved" in page) == (2, True)  # It has no checks.


def test_the_design_page_keeps_changes_and_removes_the_pay(workspace, researcher):
    study = make_study(workspace, open=False, **PAID)

    def save(**changes):
        sent = fields(researcher.get(DESIGN)) | {f"pay-{name}": value for name, value in changes.items()}
        response = researcher.post(DESIGN, sent)
        study.refresh_from_db()
        return response.text, study.design.pay and study.design.pay.cents

    assert [save()[1], save(reward="1.15")[1]] == [250, 115]
    assert "Fill in all three, or none." in save(minutes="")[0]
    assert save(reward="", currency="", minutes="")[1] is None


def test_a_stale_page_neither_replaces_the_pay_nor_opens_another_design(workspace, researcher):
    study = make_study(workspace, open=False, **PAID)
    page = researcher.get(reverse("recruit", args=[study.name])).text
    seen_pay, seen_design = re.findall(r'name="seen" value="([^"]+)"', page)
    assert seen_design in researcher.get(study.get_absolute_url()).text

    def press(action, route="prolific-action", **sent):
        text = researcher.post(reverse(route, args=[study.name, action]), sent, follow=True).text
        study.refresh_from_db()
        return text

    for _ in range(2):  # The first reply may be lost.
        assert "not in pence" in press("set-up", **PAY | {"reward": "250", "seen": seen_pay})
    assert str(study.events.first()).endswith("pay. It now pays 250.00 GBP.")
    assert "changed to 250.00 GBP" in press("set-up", **PAY | {"reward": "3", "seen": seen_pay})
    for route in ("prolific-action", "study-action"):
        assert "It pays 250.00 GBP" in press("open", route, seen=seen_design)
    assert (study.status, study.design.pay.cents) == ("draft", 25_000)
    press("open", seen=study.design_stamp)
    assert study.status == "open"


def test_without_a_token_the_page_says_who_pays_the_screened_out(workspace, researcher):
    study = make_study(workspace, screening=[FLUENT], **PAID)
    send(join(study, **ids_of()), **{"question-1": "No"})
    join(study, **ids_of(OTHER_PID))
    withdraw(join(study, **ids_of("c" * 24)))
    lifecycle.close_study(study)
    page = researcher.get(reverse("recruit", args=[study.name])).text
    for text in ("Do not make it a paid screen-out", "screened out: r001.", "at the close", "1 who returned"):
        assert text in page


def test_a_clone_gets_new_codes_in_place_of_generated_ones(workspace):
    study = make_study(workspace, open=False, completion_codes={"complete": "TYPED"})
    drafting.set_up(study, PAY)
    clone = lifecycle.clone_study(study, "second")
    studies = (study, clone, lifecycle.clone_study(clone, "third"))
    codes = Counter(code for each in studies for _, code in each.design.completion_codes)
    assert (codes.pop("TYPED"), len(codes)) == (3, 12)
