import io
import json
import re
from collections import Counter, defaultdict
from random import Random

import pandas as pd
import pytest
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import setup_test_environment

import d2s_eval
from analysis import analyses
from analysis.answer_tables import rule_of
from analysis.looks import early_looks
from analysis.stages import review_stage
from annotation import lifecycle, moderation
from annotation.cohorts import cohort_of
from annotation.models import Kind, Place, StageLook, Study
from annotation.rating import batches, monitoring, stages
from annotation.rating.bots import Bot
from annotation.rating.checks import check_design
from annotation.rating.lifecycle import add_places
from annotation.rating.models import Slot
from d2s_eval.accounts.models import Workspace
from d2s_eval.design.errors import DesignError
from d2s_eval.design.files import from_settings, from_toml, to_toml
from d2s_eval.errors import Refusal
from d2s_eval.jobs.models import Job
from tests.building import join, link_of, send, work
from tests.installation import migrated_postgres
from tests.rating.staged import QUESTION, fill_stage, run_until_stopped, send_bot, staged_study

FAR_APART = {"zebra": 1.0, "yak": 4.0, "xerus": 7.0}


def shown(study, stage):
    slots = Slot.objects.filter(round__place__plan=study.plan, round__place__batch__stage=stage)
    return Counter(slots.values_list("output__version__system__name", "position"))


def stops_by_itself(workspace):
    study = staged_study(workspace)
    run_until_stopped(study)
    state = stages.describe_stages(study.plan)
    assert state.is_stopped
    assert 1 < state.stage < 5
    assert (state.open_pairs, state.retired) == ([], ["zebra"])
    assert study.raters.count() == study.plan.places.count() < 30
    last = shown(study, state.stage)
    assert {system for system, _ in last} == {"yak", "xerus"}
    assert max(last.values()) - min(last.values()) <= 1
    return study


def test_bots_take_a_study_until_it_stops_and_its_export_gives_the_same_verdicts(workspace, researcher):
    study = stops_by_itself(workspace)
    assert not early_looks(study).exists()
    assert "closed" in Client().get(link_of(study)).text

    analysis = analyses.analyse_study(study, Kind.REAL)
    work()
    analysis.refresh_from_db()
    verdicts = analysis.result["dimensions"]["quality"]["verdicts"]
    outcomes = {frozenset((each["a"], each["b"])): each["outcome"] for each in verdicts}
    assert outcomes[frozenset(("yak", "xerus"))] == "equivalent"
    assert outcomes[frozenset(("yak", "zebra"))] == "holds"

    exported = researcher.get(f"/studies/{study}/export/ratings.csv")
    table = pd.read_csv(io.BytesIO(exported.getvalue()))
    assert table.groupby("item")["stage"].nunique().max() == 1
    assert json.loads(d2s_eval.analyze(table).to_json())["dimensions"]["quality"]["verdicts"] == verdicts
    assert not early_looks(study).exists()


def test_a_study_stops_by_itself_on_postgres(installation, postgres):
    installation.environment["DATABASE_URL"] = migrated_postgres(postgres)
    script = "from tests.rating.test_stages import run_alone; run_alone()"
    assert installation.run("shell", "--no-imports", "--command", script).stdout.strip() == "postgresql"


def run_alone():
    setup_test_environment()
    stops_by_itself(Workspace.objects.create(name="staged"))
    print(connection.vendor)


def test_a_stage_waits_for_a_dropouts_place_and_newcomers_are_asked_to_come_back(workspace):
    study = staged_study(workspace)
    send(dropout := join(study))
    for _ in range(study.plan.stages[0] - 1):
        send_bot(study)
    assert "More places may open soon" in Client().get(link_of(study)).text
    assert not Job.objects.exists()

    moderation.release(dropout)
    assert send_bot(study).place == dropout.place
    assert monitoring.is_collecting(study)
    assert "More places may open soon" in Client().get(link_of(study)).text
    work()
    assert join(study).place.batch.stage == 2


def test_a_look_that_is_killed_leaves_nothing_and_one_that_is_repeated_does_nothing(workspace, monkeypatch):
    study = staged_study(workspace)
    fill_stage(study)
    arguments, first = Job.objects.get().arguments, study.plan.stages[0]

    def die(done, total):
        raise SystemExit

    with monkeypatch.context() as killed:
        killed.setattr(batches, "_abandon", lambda _: None)  # A killed process cleans nothing up.
        with pytest.raises(SystemExit):
            review_stage(die, **arguments)
    assert Place.objects.count() > study.plan.places.count() == first
    assert not StageLook.objects.exists()

    for _ in range(2):
        review_stage(lambda done, total: None, **arguments)
        assert Place.objects.count() == study.plan.places.count() == sum(study.plan.stages[:2])
    assert study.events.filter(action="stage").count() == 1


def test_a_withdrawal_before_the_look_delays_it_and_one_after_it_leaves_the_place_empty(workspace):
    study = staged_study(workspace)
    first, second, *_ = fill_stage(study)
    moderation.withdraw(first)
    work()
    assert not StageLook.objects.exists()
    assert send_bot(study).place == first.place
    work()
    moderation.withdraw(second)
    assert join(study).place.batch.stage == 2
    assert monitoring.progress(study.plan, Kind.REAL).free == study.plan.stages[1] - 1


def test_exclusions_after_the_stop_let_the_study_go_on(workspace, researcher):
    study = staged_study(workspace, FAR_APART)
    run_until_stopped(study)
    assert study.plan.batches.count() == 1
    assert not stages.describe_stages(study.plan).is_outdated
    with pytest.raises(Refusal, match="every pair was settled"):
        lifecycle.open_study(study)

    for rater in study.raters.all()[1:]:
        moderation.exclude(rater, "Copied from each other.")
    assert stages.describe_stages(study.plan).is_outdated
    page = researcher.get(study.get_absolute_url()).text
    assert "have changed since the study stopped" in page
    assert "Every comparison is settled" not in page
    lifecycle.open_study(study)
    work()
    assert len(stages.describe_stages(study.plan).open_pairs) == 3
    assert join(study).place.batch.stage == 2


def test_the_last_stage_ends_a_study_whose_pairs_are_open(workspace, researcher):
    study = staged_study(workspace, difference=0.01, budget=10, rounds=2)
    with pytest.raises(Refusal, match="fixed beforehand"):
        add_places(study, 1)
    run_until_stopped(study)
    assert "the budget is spent" in researcher.get(study.get_absolute_url()).text
    with pytest.raises(Refusal, match="all its stages"):
        lifecycle.open_study(study)


def test_the_dashboard_is_the_same_whoever_leads(db):
    pages = []
    for means in ({"zebra": 1.0, "yak": 4.0, "xerus": 4.0}, {"zebra": 7.0, "yak": 4.0, "xerus": 4.0}):
        study = staged_study(Workspace.objects.create(name=f"w{len(pages)}"), means, difference=0.1)
        fill_stage(study)
        work()
        state = stages.describe_stages(study.plan)
        pages.append((state.open_pairs, state.retired, [event.text for event in study.events.all()]))
    assert pages[0] == pages[1]
    assert pages[0][1] == ["zebra"]


def test_a_paused_study_gets_its_next_stage_and_stays_paused(workspace):
    study = staged_study(workspace)
    fill_stage(study)
    lifecycle.pause_study(study)
    work()
    study.refresh_from_db()
    assert (study.status, study.plan.batches.count()) == (Study.Status.PAUSED, 2)


def test_one_output_a_round_keeps_whole_squares_after_a_system_retires(workspace):
    study = staged_study(
        workspace, {"zebra": 1.0, "yak": 6.0, "xerus": 6.0}, systems_per_round=1, rounds=6, difference=0.1
    )
    fill_stage(study)
    work()
    assert study.plan.batches.last().size == study.plan.stages[1] * 2 // 3
    rated = defaultdict(Counter)
    slots = Slot.objects.filter(round__place__batch__stage=2)
    for item, system in slots.values_list("round__item", "output__version__system__name"):
        rated[item][system] += 1
    assert all(
        counts.keys() == {"yak", "xerus"} and counts["yak"] == counts["xerus"] for counts in rated.values()
    )


def test_the_check_gives_the_costs_and_warns_of_a_small_budget(workspace):
    study = staged_study(workspace, open=False, difference=0.4)
    report = "\n".join(map(str, check_design(study).findings))
    for expected in (
        "5 stages of 6.",
        "30 places (270 outputs, ",
        "expected cost",
        "A fixed study",
    ):
        assert expected in report
    assert "Warning: The budget may end with pairs still open" in report
    assert from_toml("design.toml", to_toml(study.design).encode()) == study.design


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"budget": 20}, "needs a value for `difference`"),
        ({"difference": 30}, "must be below 5, the widest gap"),
        ({"difference": 0.3, "claim": "all"}, "claim"),
        ({"budget": 20, "difference": 0.3, "systems": ["a"]}, "two systems"),
        ({"budget": 20, "difference": 0.3, "places": 5}, "either this or `places`"),
        ({"difference": float("nan")}, "difference"),
        ({"difference": 0.3, "primary_questions": ["taste"]}, "“taste”"),
        ({"difference": 0.3, "questions": [{"type": "text", "name": "n", "text": "Why?"}]}, "compares"),
    ],
)
def test_a_design_that_cannot_be_staged_is_refused(settings, message):
    with pytest.raises(DesignError, match=message):
        from_settings({"corpus": "c", "systems": ["a", "b"]} | settings)


@pytest.mark.parametrize(
    "design",
    [
        {"questions": (), "systems_per_round": 2},
        {"questions": [{"type": "preference", "name": "better", "text": "Which?"}], "systems_per_round": 2},
        {"questions": [{"type": "yes_no", "name": "true", "text": "Is it?"}, QUESTION]},
    ],
)
def test_other_questions_are_looked_at_and_an_early_look_is_counted(workspace, design):
    study = staged_study(workspace, difference=0.2, budget=10, rounds=2, **design)
    for _ in range(5):
        Bot(Random(study.raters.count())).take(link_of(study))
    work()
    assert stages.describe_stages(study.plan).pairs == 3 * len(study.design.primary)
    send(join(study))
    analysis = analyses.analyse_study(study, Kind.REAL)
    work()
    analysis.refresh_from_db()
    assert "stopping_rule" in analysis.result_json
    assert early_looks(study).count() == 1


def test_a_study_for_these_raters_settles_where_new_raters_could_not_be_tested(workspace):
    study = staged_study(workspace, FAR_APART, claim="these_raters", rounds=6)
    assert rule_of(cohort_of(study.plan, Kind.REAL)).claim == "these_raters"
    fill_stage(study)
    for rater in study.raters.all()[2:]:
        moderation.exclude(rater, "Not an expert.")
    work()
    study.refresh_from_db()
    assert study.status == Study.Status.CLOSED


def test_the_check_prices_the_claim_that_was_chosen(workspace, capsys):
    corpus = staged_study(workspace, open=False, rounds=20).design.corpus

    def places_needed(claim):
        options = ["--corpus", corpus, "--rounds", 20, "--difference", 0.3, "--budget", 10, "--claim", claim]
        call_command(
            "study", "create", claim.replace("_", "-"), "--workspace", workspace.name, *map(str, options)
        )
        return int(re.search(r"about ([0-9]+) places would", capsys.readouterr().out)[1])

    assert places_needed("these_raters") < 0.8 * places_needed("holds")
