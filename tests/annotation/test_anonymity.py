"""No publishable file names a rater, whoever typed the name, and a withdrawal erases it from the database."""

import pytest
from django.db import connection

from analysis.models import Analysis
from annotation import lifecycle, moderation
from annotation.anonymity import hide_names
from annotation.models import Kind, Link, Rater
from tests.analysis.reading import bundle, download, results
from tests.annotation.visitors import PID, PROLIFIC, ids_of, join_by, withdraw
from tests.building import finish, join, make_study, send, stored_by_earlier_release

PUBLISHABLE = ("ratings", "rankings", "rounds", "raters", "altered")
TYPED = {"comment": True, "background": [{"text": "Who told you of us?"}]}


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    monkeypatch.setattr("analysis.documents.draw_figures", lambda result, labels: {})


def published(researcher, study):
    tables = [download(researcher, study, table) for table in PUBLISHABLE]
    return f"{tables} {bundle(researcher, study)}".casefold()


def stored():
    with connection.cursor() as cursor:
        rows = []
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            rows += cursor.fetchall()
    return str(rows).casefold()


def two_raters(workspace, recruitment, name):
    """Return a study, the rater who has this name, and one who has not begun."""
    if recruitment == "prolific":
        study = make_study(workspace, **PROLIFIC | TYPED)
        named = join(study, **ids_of()) if name == PID else stored_by_earlier_release(study, name)
        other, third = (join(study, **ids_of(each * 24)) for each in "bc")
    else:
        study = make_study(workspace, recruitment="personal", **TYPED)
        named, other, third = map(join_by, lifecycle.make_personal_links(study, [name, "Someone", "Another"]))
    finish(third)
    return study, finish(named), other


def mention(rater, name):
    """Have the name in a rater's typed answer, in their comments and in the reason for excluding them."""
    send(rater)
    Rater.objects.filter(pk=rater.pk).update(answers={"Who told you of us?": f"It was {name.upper()}."})
    while rater.status == Rater.Status.ACTIVE:
        send(rater, comment=f"I sat beside {name.lower()}!")
    moderation.exclude(rater, f"Same answers as {name.swapcase()}, it seems")
    lifecycle.close_study(rater.study)


@pytest.mark.parametrize(
    ("recruitment", "name"), [("prolific", PID), ("prolific", "Tester-7"), ("personal", "Ada Byron")]
)
def test_a_name_is_never_published_and_a_withdrawal_erases_it(workspace, researcher, recruitment, name):
    study, named, other = two_raters(workspace, recruitment, name)
    mention(other, name)
    assert name.casefold() not in published(researcher, study)
    assert name.casefold() in stored()

    withdraw(named)
    assert name.casefold() not in stored()
    after = published(researcher, study)
    assert name.casefold() not in after
    for kept in ("same answers as [a rater], it seems", "i sat beside [a rater]!", "it was [a rater]."):
        assert kept in after


def test_an_id_that_is_typed_after_its_withdrawal_is_not_published(workspace, researcher):
    study, named, other = two_raters(workspace, "prolific", "Tester-7")
    withdraw(named)
    mention(other, "Tester-7")
    assert "tester-7" not in published(researcher, study)


def test_a_reason_hides_even_an_id_that_never_joined(workspace, researcher):
    study, _, other = two_raters(workspace, "prolific", "tester")
    moderation.exclude(other, f"Also known as {PID.upper()}")
    assert download(researcher, study, "raters")[1]["exclusion_reason"] == "Also known as [a rater]"


def test_a_withdrawal_erases_the_name_from_other_analyses_and_from_tags(workspace, researcher):
    study, named, _ = two_raters(workspace, "prolific", PID)
    finish(join(study, Kind.PILOT))
    moderation.exclude(finish(join(study, Kind.PILOT)), f"Is {PID}")
    results(researcher, study, "?data=pilot")
    output = named.submissions.first().ratings.first().slot.output
    study.error_tags.create(output=output, tag=f"only {PID} says so")

    withdraw(named)
    assert PID not in stored()
    assert Analysis.objects.get().exclusions == {"pilot002": "Is [a rater]"}
    assert study.error_tags.get().tag == "only [a rater] says so"


@pytest.mark.parametrize(
    ("label", "typed", "hidden"),
    [
        ("Ada Byron", "ADA\n byron's", "[a rater]'s"),
        ("Ada", "Canada, ada_1", "Canada, [a rater]_1"),
        ("Ada Byron <ada@example.org>", "ada byron, ADA@example.org", "[a rater], [a rater]"),
        ("Strauß", "STRAUSS", "[a rater]"),
        ("Işık", "IŞIK", "[a rater]"),
        ("Zoé", "zoe\u0301", "[a rater]"),
        ("Ольга", "ОЛЬГА", "[a rater]"),
        ("王芳", "我和王芳一起", "我和[a rater]一起"),
        ("7", "7 of 7", "7 of 7"),
    ],
)
def test_a_name_is_found_however_it_is_typed(workspace, label, typed, hidden):
    study = workspace.studies.create(name="names", settings={})
    Link.objects.create(study=study, kind=Kind.REAL, is_personal=True, label=label)
    assert hide_names(study)(typed) == hidden
