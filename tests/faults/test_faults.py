"""The short form of the fault harness, and proof that each of its checks can fail."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest

from tests.faults import checks
from tests.faults.databases import PostgresDatabase, SqliteDatabase
from tests.faults.deployment import MODES
from tests.faults.outcome import RANK
from tests.faults.schedule import SINGLE_BLOWS
from tests.faults.summary import summary
from tests.faults.trial import trials
from tests.faults.volume import keep_full

ROUNDS = 810
FAULTS = 9  # This gives each mode one of each of its kinds below.
BLOWS = [fault.__name__ for fault in SINGLE_BLOWS]
KINDS = {
    "embedded": [*BLOWS, "move_the_data_folder", "pass_a_place_on", "kill_the_web_server_and_kill_a_worker"],
    "shared": [*BLOWS, "restart_redis_between_jobs"],
}


@pytest.fixture(scope="module")
def futures(tmp_path_factory):
    logs = tmp_path_factory.mktemp("faults")
    with trials(MODES, ROUNDS, FAULTS, seed=0, logs=logs, lease=8, kinds=KINDS) as started:
        yield started


@pytest.mark.parametrize("mode", MODES)
def test_nothing_is_lost_or_doubled(futures, mode, capsys):
    outcome = futures[mode].result()
    found = checks.violations(outcome)
    assert not found, "\n".join(summary(outcome, found))
    assert (len(outcome.acknowledged), len(outcome.faults)) == (ROUNDS, FAULTS)
    assert outcome.duplicated_requests
    assert all(fault.failed_requests for fault in outcome.faults if fault.kind == "kill the web server")
    assert bool(outcome.redis_outages) == (mode == "shared")
    with capsys.disabled():
        for note in outcome.notes:
            print(f"\n{mode}: {note}")


def altered(answers, question, **changes):
    first = next(answer for answer in answers if answer.question == question)
    return [answer._replace(**changes) if answer is first else answer for answer in answers]


def without_a_round(outcome):
    lost = outcome.submissions[0]
    answers = [answer for answer in outcome.answers if (answer.code, answer.round) != lost]
    return {"submissions": outcome.submissions[1:], "answers": answers}


def with_a_shared_place(outcome):
    first, (code, number, _), *rest = outcome.raters
    return {"raters": [first, (code, number, first[2]), *rest]}


CORRUPTIONS = {
    "a lost round": (checks.stored_as_sent, without_a_round),
    "another score": (checks.stored_as_sent, lambda o: {"answers": altered(o.answers, "clear", value=7)}),
    "another rank": (checks.stored_as_sent, lambda o: {"answers": altered(o.answers, RANK, value=5)}),
    "another system": (checks.stored_as_sent, lambda o: {"answers": altered(o.answers, RANK, system="elm")}),
    "a round never sent": (checks.stored_as_sent, lambda o: {"acknowledged": o.acknowledged[1:]}),
    "a row not exported": (checks.exported_as_sent, lambda o: {"exported": o.exported[1:]}),
    "a row exported twice": (checks.exported_as_sent, lambda o: {"exported": o.exported + o.exported[:1]}),
    "a doubled round": (checks.none_doubled, lambda o: {"submissions": o.submissions + o.submissions[:1]}),
    "half a round": (checks.none_half_stored, lambda o: {"answers": o.answers[:-1]}),
    "a shared place": (checks.no_place_given_twice, with_a_shared_place),
    "a second rater": (checks.one_rater_a_consent, lambda o: {"raters": [*o.raters, ("twin", 0, 0)]}),
    "a lost slide": (checks.each_slide_stored_once, lambda o: {"slides": o.slides[1:]}),
    "a doubled slide": (checks.each_slide_stored_once, lambda o: {"slides": o.slides + o.slides[:1]}),
    "a failed job": (checks.generation_finished, lambda o: {"jobs": [*o.jobs, ("Generate", "failed", "")]}),
    "an idle outage": (checks.rating_went_on_without_redis, lambda o: {"redis_outages": [(0, 1)]}),
    "a damaged database": (checks.database_intact, lambda o: {"damage": ["row 1 missing from index"]}),
    "a stall": (checks.recovered_unaided, lambda o: {"mishaps": ["Waited 90 s for a round."]}),
}


@pytest.mark.parametrize(("check", "corrupt"), CORRUPTIONS.values(), ids=CORRUPTIONS)
def test_a_corrupted_outcome_is_caught(futures, check, corrupt):
    outcome = futures["embedded"].result()
    assert not list(check(outcome))
    assert check.__name__ in checks.violations(replace(outcome, **corrupt(outcome)))


def test_every_check_is_shown_to_fail():
    assert {check for check, _ in CORRUPTIONS.values()} == set(checks.CHECKS)


def test_a_row_missing_from_an_index_is_damage_on_sqlite(tmp_path):
    database = SqliteDatabase(tmp_path / "damaged.sqlite3")
    with closing(sqlite3.connect(database.path)) as connection:
        connection.executescript(
            "CREATE TABLE t (a, b); CREATE INDEX i ON t (a); INSERT INTO t VALUES (1, 2)"
        )
        assert not database.damage()
        connection.executescript(
            "PRAGMA writable_schema = ON; UPDATE sqlite_master SET sql = 'CREATE INDEX i ON t (b)' WHERE name = 'i'"
        )
    assert "missing from index" in database.damage()[0]


def test_a_row_missing_from_an_index_is_damage_on_postgres(postgres):
    database = PostgresDatabase(postgres)
    with psycopg.connect(database.url, autocommit=True) as connection:
        connection.execute(
            "CREATE TABLE t (a int, b int); CREATE INDEX i ON t (a); INSERT INTO t VALUES (1, 2)"
        )
        assert not database.damage()
        connection.execute("UPDATE pg_index SET indkey = '2' WHERE indexrelid = 'i'::regclass")
    assert "lacks matching index tuple" in database.damage()[0]


def test_a_plain_folder_is_never_filled(tmp_path):
    with pytest.raises(AssertionError, match="not a volume of its own"):
        keep_full(tmp_path, seconds=0)
