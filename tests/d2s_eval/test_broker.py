"""The embedded broker, on its real SQLite file."""

import resource
from contextlib import closing
from queue import Empty

import pytest

from d2s_eval.celery import app
from d2s_eval.identifiers.codes import new_code


def test_a_message_waits_while_nothing_can_be_written():
    with app.connection_for_write() as broker, closing(broker.SimpleQueue(new_code())) as queue:
        queue.put("waiting")
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
        try:
            with pytest.raises(Empty):
                queue.get_nowait()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert queue.get_nowait().payload == "waiting"


def test_a_closed_connection_goes_back_to_the_pool():
    with app.connection_for_write() as broker:
        channel = broker.default_channel
        channel.queue_declare(new_code())
        pool = channel.session.bind.pool
        assert pool.checkedout() == 1
    assert pool.checkedout() == 0
