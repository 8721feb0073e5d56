"""The embedded broker: kombu's SQLAlchemy transport on an SQLite file, with three of its habits mended."""

from typing import Any

from django.conf import settings
from filelock import FileLock
from kombu.transport import sqlalchemy


class Channel(sqlalchemy.Channel):  # type: ignore[misc]
    def _get_or_create(self, queue: str) -> Any:
        # Two processes that both find a table or a queue missing would both create it.
        with FileLock(settings.DATA_DIR / "broker.lock"):
            return super()._get_or_create(queue)

    def _get(self, queue: str) -> Any:
        message = super()._get(queue)
        # The transport only hides what it has delivered, so the file would grow for ever.
        self.session.query(self.message_cls).filter_by(visible=False).delete()
        self.session.commit()
        return message


class Transport(sqlalchemy.Transport):  # type: ignore[misc]
    Channel = Channel
    polling_interval = 0.2  # As a transport option, this would be passed on to SQLAlchemy.
