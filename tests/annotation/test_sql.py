"""Each hand-written query gives what the ORM gives, on SQLite and on PostgreSQL."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from django.db import connection, transaction
from django.test.utils import setup_test_environment

from annotation import sql
from annotation.models import Rater
from annotation.rating.models import Rating, Round, Submission
from d2s_eval.accounts.models import Workspace
from d2s_eval.storage.inserting import insert_rows
from tests.building import join, make_rows, make_study
from tests.installation import migrated_postgres

AWKWARD = 'It\'s 100%s "so" \\ שלום\n  [1]'


def values(row):
    """Return every column, with its type, since 1 equals True."""
    return [(type(value), value) for value in (getattr(row, each.attname) for each in row._meta.fields)]


def two_raters(workspace):
    rows = [
        replace(row, source=AWKWARD, outputs=row.outputs | {"yak": AWKWARD}) for row in make_rows(3, papers=1)
    ]
    study = make_study(workspace, rows=rows, unit="slide", practice=True, attention_checks=1, places=2)
    return join(study), join(study)


def finding_a_rater(workspace):
    _, rater = two_raters(workspace)
    Rater.objects.filter(pk=rater.pk).update(draft={"comment": AWKWARD}, is_revoked=True, round_order=[2, 1])
    expected = Rater.objects.get(code=rater.code)
    for lock in (False, True):
        found = sql.find_rater(rater.code, lock=lock)
        for ours, theirs in ((found, expected), (found.study, expected.study), (found.plan, expected.plan)):
            assert values(ours) == values(theirs)
    assert sql.find_rater("0" * 32) is None


def finding_a_round(workspace):
    two_raters(workspace)
    assert Round.objects.count() == 6
    for expected in Round.objects.all():
        found = sql.find_round(expected.place_id, expected.number)
        assert (found.id, found.attention_score) == (expected.pk, expected.attention_score)
        assert found.slots == list(
            expected.slots.values_list("pk", "position", "lines", "turns", "output__rendering")
        )
        assert values(found.item) == values(expected.item)


def inserting_rows(workspace):
    round_ = (raters := two_raters(workspace))[0].place.rounds.get(number=1)
    ours, theirs = (Submission.objects.create(rater=rater, round=round_, seconds=1) for rater in raters)
    columns = ("submission_id", "slot_id", "dimension", "score", "scale_points")
    rows = [(slot.pk, AWKWARD, slot.position, 6) for slot in round_.slots.all()]
    insert_rows(Rating, columns, [])
    insert_rows(Rating, columns, [(ours.pk, *row) for row in rows])
    Rating.objects.bulk_create(Rating(**dict(zip(columns, (theirs.pk, *row), strict=True))) for row in rows)
    for submission in (ours, theirs):
        assert list(submission.ratings.order_by("pk").values_list(*columns[1:])) == rows


def inserting_one_row(workspace):
    ours, theirs = two_raters(workspace)
    columns = {
        "round_id": ours.place.rounds.get(number=1).pk,
        "seconds": 1.5,
        "comment": AWKWARD,
        "pattern": "",
    }
    columns |= {"failed_attention": True, "straight_line": False, "speeding": True, "contradictory": False}
    expected = Submission.objects.create(rater=theirs, **columns)
    found = Submission.objects.get(pk=sql.insert_row(Submission, columns | {"rater_id": ours.pk}))
    assert found.rater == ours
    assert values(found)[2:] == values(expected)[2:]


def updating_rows(workspace):
    ours, theirs = two_raters(workspace)
    changes = {
        "draft": {"comment": AWKWARD, "_changes": {"comment": ["a", 1, 0.5]}},
        "seen_at": datetime(2026, 3, 29, 1, 30, 0, 123456, UTC),
        "seconds_worked": 1.25,
        "status": Rater.Status.COMPLETE,
        "exclusion": AWKWARD,
    }
    for statuses, matches in ((["withdrawn"], 0), (["timed_out", "active"], 1)):
        assert sql.update_rows(Rater, {"id": [ours.pk], "status": statuses}, changes) == matches
        assert Rater.objects.filter(pk=theirs.pk, status__in=statuses).update(**changes) == matches
        assert Rater.objects.filter(**changes).count() == 2 * matches


CHECKS = [finding_a_rater, finding_a_round, inserting_rows, inserting_one_row, updating_rows]


@pytest.mark.parametrize("check", CHECKS)
def test_on_sqlite(workspace, check):
    check(workspace)


def test_on_postgres(installation, postgres):
    installation.environment["DATABASE_URL"] = migrated_postgres(postgres)
    script = "from tests.annotation.test_sql import run_checks; run_checks()"
    assert installation.run("shell", "--no-imports", "--command", script).stdout.strip() == "postgresql"


def run_checks():
    setup_test_environment()
    for check in CHECKS:
        with transaction.atomic():
            check(Workspace.objects.create(name=check.__name__))
            transaction.set_rollback(True)
    print(connection.vendor)
