from decimal import Decimal

import pytest
from django.apps import apps
from django.urls import reverse

from annotation import lifecycle
from annotation.prolific import drafting, listings
from annotation.prolific.models import Listing
from annotation.prolific.standing import standing
from annotation.rating.lifecycle import add_places
from d2s_eval.accounts.models import Workspace
from d2s_eval.errors import Refusal
from d2s_eval.web.addresses import PublicAddress, remember_shared
from tests.annotation.visitors import withdraw
from tests.building import finish, link_of, make_study, send, work
from tests.prolific.people import (
    FLUENT,
    PAID,
    confirmed,
    consent,
    enter_code,
    finisher,
    poll,
    published,
    quote,
)
from tests.prolific.stand_in import TOKEN


def remote(prolific):
    return [*prolific.studies.values()][-1]


@pytest.fixture
def share():
    yield lambda url: remember_shared(url and PublicAddress(url, is_fixed=False))
    remember_shared(None)


def test_the_draft_has_the_designs_pay_and_codes_and_none_rejects(workspace, prolific):
    study = make_study(workspace, screening=[FLUENT], **PAID)
    drafting.create(study, project="b" * 24, screen_outs=4)
    draft = remote(prolific)
    assert (draft["reward"], draft["estimated_completion_time"], draft["total_available_places"]) == (
        250,
        12,
        3,
    )
    actions = {each["code"]: each["actions"] for each in draft["completion_codes"]}
    assert actions["C0MPLETE"] == [{"action": "MANUALLY_REVIEW"}]
    assert actions["SCR33N"] == [
        {"action": "FIXED_SCREEN_OUT_PAYMENT", "fixed_screen_out_reward": 21, "slots": 4}
    ]
    assert (len(actions), draft["status"]) == (5, "UNPUBLISHED")
    assert quote(listings.publish, study).amount == Decimal("11.12")  # 7.50 and 0.84, and a third of each.
    assert "8.34 GBP for participants, and 2.78 GBP for" in str(quote(listings.publish, study))


def test_a_lost_reply_or_a_repeat_makes_no_second_study(workspace, prolific):
    study = make_study(workspace, **PAID)
    prolific.after_call = lambda method, path: method == "POST" and "calculator" not in path
    for _ in range(2):
        drafting.create(study)
    amount = quote(listings.publish, study).amount
    for _ in range(2):
        listings.publish(study, confirm=amount)
    assert [each["status"] for each in prolific.studies.values()] == ["ACTIVE"]


def test_nothing_is_published_at_another_amount_reward_or_currency(workspace, prolific):
    study = make_study(workspace, **PAID)
    prolific.currency = "USD"
    with pytest.raises(Refusal, match="would pay in USD"):
        drafting.create(study)
    prolific.currency = "GBP"
    drafting.create(study)
    assert quote(listings.publish, study, confirm=Decimal("7.50")).has_changed
    remote(prolific)["reward"] = 25_000
    with pytest.raises(Refusal, match=r"250\.00 GBP"):
        listings.publish(study, confirm=Decimal(1_000))
    assert remote(prolific)["status"] == "UNPUBLISHED"


def test_only_the_operators_workspaces_spend_and_the_token_is_never_stored_or_shown(
    workspace, researcher, prolific
):
    with pytest.raises(Refusal, match="D2S_PROLIFIC_WORKSPACES"):
        drafting.create(make_study(Workspace.objects.create(name="guests"), **PAID))
    study = published(workspace)
    finisher(prolific)
    poll()
    stored = str([list(model.objects.values()) for model in apps.get_models() if hasattr(model, "objects")])
    for secret in (TOKEN, "203.0.113.7", "not for storing"):
        assert secret not in stored + researcher.get(reverse("recruit", args=[study.name])).text


def test_new_places_are_offered_once_and_never_more_than_the_study_has(workspace, prolific):
    study = published(workspace, places=2)
    finisher(prolific)
    add_places(study, 3)
    with pytest.raises(Refusal, match="room for 5"):
        listings.raise_places(study, 6)
    for _ in range(2):
        listings.raise_places(study, 5, confirm=Decimal(10))
    assert (remote(prolific)["total_available_places"], standing(study).places_wanted) == (5, 5)


def test_a_place_that_prolific_counts_as_taken_but_nobody_filled_is_wanted_again(workspace, prolific):
    study = published(workspace, places=2)
    submission = prolific.start()
    rater = finish(consent(submission))
    enter_code(prolific, submission, rater)
    withdraw(rater)
    prolific.complete(prolific.start(), "N0PE")
    poll()
    now = standing(study)
    assert (now.places_wanted, "no rater here: 1" in now.warnings[0]) == (3, True)


def test_prolific_is_paused_with_the_study_which_cannot_be_deleted_under_it(workspace, prolific):
    study = published(workspace)
    with pytest.raises(Refusal, match="Pause it there"):
        lifecycle.delete_study(study)
    lifecycle.pause_study(study)
    poll()
    assert remote(prolific)["status"] == "PAUSED"
    with pytest.raises(Refusal, match="Open the study"):
        listings.resume(study)


def test_a_changed_address_reaches_prolific_or_pauses_the_study_there(workspace, prolific, share):
    share("https://first.example")
    study = make_study(workspace, **PAID)
    drafting.create(study)
    assert "address changes" in str(quote(listings.publish, study))
    confirmed(listings.publish, study)
    finisher(prolific)

    share("https://second.example")
    poll()
    assert remote(prolific)["external_study_url"].startswith(f"https://second.example{link_of(study)}?")

    prolific.takes_new_links = False
    for address, status in (("third", "PAUSED"), ("second", "ACTIVE"), ("fourth", "PAUSED")):
        share(f"https://{address}.example")
        poll()
        assert remote(prolific)["status"] == status
    drafting.create(study)
    confirmed(listings.publish, study)
    assert (remote(prolific)["total_available_places"], Listing.objects.count()) == (2, 2)
    assert consent(prolific.start())


def test_a_link_that_only_this_machine_can_open_is_never_given_to_prolific(workspace, settings):
    settings.PROLIFIC_URL = "https://prolific.invalid"  # Nothing is called.
    with pytest.raises(Refusal, match="--share"):
        listings.public_url(make_study(workspace, **PAID))


def test_a_study_in_stages_is_offered_stage_by_stage(workspace, prolific):
    study = published(workspace, places=None, difference=0.05, budget=10, stages=2)
    first = remote(prolific)["total_available_places"]
    while prolific.has_place(remote(prolific)):
        finisher(prolific)
    work()
    poll()
    study.refresh_from_db()
    assert remote(prolific)["total_available_places"] == first == study.plan.stages[0]
    confirmed(listings.raise_places, study)
    assert remote(prolific)["total_available_places"] == sum(study.plan.stages[:2])
    assert consent(prolific.start())


def test_prolific_sends_nobody_for_the_place_of_a_finisher_who_timed_out(workspace, researcher, prolific):
    study, codeless = published(workspace, places=2), prolific.start()
    finish(consent(codeless))
    prolific.set_status(codeless, "TIMED-OUT")
    poll()
    assert (remote(prolific)["status"], "1 place more" in standing(study).warnings[0]) == ("ACTIVE", True)

    last = prolific.start()
    for _ in ("while they read the consent page", "while they work"):
        poll()
        assert remote(prolific)["status"] == "PAUSED"
        consent(last)
    assert "since every place here is taken" in researcher.get(reverse("recruit", args=[study.name])).text
    with pytest.raises(Refusal, match="nothing to offer"):
        listings.resume(study)

    prolific.set_status(last, "RETURNED")
    poll()
    replacement = prolific.start()
    assert consent(replacement)
    assert {event.by for event in study.events.all()[:3]} == {Listing.FOLLOWER}

    poll()
    listings.pause(study)
    prolific.set_status(replacement, "RETURNED")
    poll()
    assert remote(prolific)["status"] == "PAUSED"


def test_a_study_that_fills_as_planned_is_not_paused(workspace, prolific):
    published(workspace, places=2)
    finisher(prolific)
    prolific.start()
    poll()
    assert remote(prolific)["status"] == "ACTIVE"


def test_replaced_links_reach_prolific_at_once(workspace, researcher, prolific):
    study = published(workspace)
    assert "Prolific is given the new link" in researcher.get(reverse("recruit", args=[study.name])).text
    researcher.post(reverse("replace-links", args=[study.name]))
    assert consent(prolific.start())


def test_the_recruit_page_names_those_whom_a_new_address_cut_off(workspace, researcher, prolific, share):
    def page():
        return researcher.get(reverse("recruit", args=[study.name])).text

    share("https://first.example")
    study = published(workspace)
    _, back = consent(prolific.start()), consent(prolific.start())
    share(None)
    share("https://first.example")
    assert "not heard from" not in page()
    share(None)
    share("https://second.example")
    send(back)
    for text in ("older links no longer work", "changed: r001.", f"https://second.example{link_of(study)}?"):
        assert text in page()
