"""Several requests' writes in one SQLite commit."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import IntegrityError, OperationalError, connection, transaction

from d2s_eval.accounts.models import Workspace
from d2s_eval.storage import group_commit
from d2s_eval.storage.group_commit import committed
from tests.services import wait_until

pytestmark = pytest.mark.django_db(transaction=True)


def on_disk():
    """List the names that another connection sees."""
    with closing(sqlite3.connect(connection.settings_dict["NAME"])) as other:
        return {name for (name,) in other.execute(f"SELECT name FROM {Workspace._meta.db_table}")}


def create(name):
    return lambda: Workspace.objects.create(name=name).name


def together(*actions):
    """Queue the actions behind the first. Return each one's result or error, and what was on disk on its return."""
    has_begun = threading.Event()

    def first():
        if not has_begun.is_set():
            has_begun.set()
            wait_until(lambda: len(group_commit._GROUP.waiting) == len(actions) - 1, 20)
        return actions[0]()

    def request(action):
        with closing(connection):
            try:
                return committed(action), on_disk()
            except Exception as error:
                return error, on_disk()

    with ThreadPoolExecutor(len(actions)) as pool:
        leader = pool.submit(request, first)
        has_begun.wait()
        followers = pool.map(request, actions[1:])
        return [leader.result(), *followers]


def test_waiting_writes_share_one_commit_and_none_returns_before_it():
    def create_and_look(name):
        return lambda: (create(name)(), on_disk() & set("abcd"))

    replies = together(*map(create_and_look, "abcd"))
    assert [result for result, _ in replies] == [(name, set()) for name in "abcd"]
    assert all(seen >= set("abcd") for _, seen in replies)


@pytest.mark.parametrize("hides_it", [False, True])
def test_a_write_that_fails_halfway_leaves_nothing_and_spoils_no_other(hides_it):
    def faulty():
        create("half")()
        try:
            with transaction.atomic(savepoint=False):
                create("half")()
        except IntegrityError:
            if not hides_it:
                raise

    (first, _), (error, _), (last, seen) = together(create("a"), faulty, create("b"))
    assert (first, last) == ("a", "b")
    assert isinstance(error, transaction.TransactionManagementError if hides_it else IntegrityError)
    assert seen & {"a", "half", "b"} == {"a", "b"}


def test_a_commit_that_fails_acknowledges_nobody(monkeypatch):
    def refuse(_):
        raise OperationalError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr("d2s_eval.storage.sqlite3.base.DatabaseWrapper._commit", refuse)
        replies = together(create("a"), create("b"))
    assert [type(result) for result, _ in replies] == [OperationalError, OperationalError]
    assert committed(create("c")) == "c"
    assert on_disk() & set("abc") == {"c"}
