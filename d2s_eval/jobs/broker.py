"""The embedded broker: kombu's SQLAlchemy transport on an SQLite file, with fixes for its races and leaks."""

from queue import Empty
from typing import Any

from django.conf import settings
from filelock import FileLock
from kombu.transport import sqlalchemy
from sqlalchemy.exc import OperationalError

from d2s_eval.storage.data_folder import is_in_place, moved_away


class Channel(sqlalchemy.Channel):  # type: ignore[misc]
    def _get_or_create(self, queue: str) -> Any:
        if not is_in_place(settings.DATA_DIR):  # Taking the lock would make a new folder.
            raise ConnectionError(moved_away(settings.DATA_DIR))
        # Two processes that both find a table or a queue missing would both create it.
        with FileLock(settings.DATA_DIR / "broker.lock"):
            return super()._get_or_create(queue)

    def _get(self, queue: str) -> Any:
        try:
            message = super()._get(queue)
            # The transport only hides what it has delivered, so the file would grow for ever.
            self.session.query(self.message_cls).filter_by(visible=False).delete()
            self.session.commit()
        except (
            OperationalError,
            ConnectionError,
        ):  # On a full disk, Celery would otherwise reconnect without pause.
            self.session.rollback()
            raise Empty from None
        return message

    def close(self) -> None:
        super().close()
        if self._session:  # Left open, sessions would use up the pool, and every later call would wait.
            self._session.close()


class Transport(sqlalchemy.Transport):  # type: ignore[misc]
    Channel = Channel
    polling_interval = 0.2  # As a transport option, this would be passed on to SQLAlchemy.
